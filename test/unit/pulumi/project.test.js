const assert = require("node:assert/strict");
const path = require("node:path");
const { test } = require("node:test");
const { LIMITS } = require("../../../dist/src/model/limits");
const { findProject, projectOptions } = require("../../../dist/src/pulumi/project");
const { folder } = require("../support/documents");

const SHOP = { "Pulumi.yaml": "name: shop\n" };
const find = (clues) => findProject({ name: "shop", env: {}, ...clues });
const named = (place) => ({ folder: place, by: "projectDirectory" });

test("the engine runs below the project's folder, and outranks a setting", () => {
  const root = folder({ ...SHOP, "deep/Pulumi.yml/.keep": "" });
  assert.deepEqual(find({ engineFolder: path.join(root, "deep"), named: named(folder(SHOP)) }), {
    cwd: path.join(root, "deep"),
    file: path.join(root, "Pulumi.yaml"),
  });
});

test("of two project files, the one that the CLI takes is read", () => {
  assert.equal(
    path.basename(find({ engineFolder: folder({ ...SHOP, "Pulumi.json": { name: "shop" } }) }).file),
    "Pulumi.json",
  );
});

test("the engine's folder does not exist, and the project above it is not taken for it", () => {
  assert.throws(() => find({ engineFolder: path.join(folder(SHOP), "gone") }), /folder was not found/);
});

test("a setting names the folder", () => {
  const [root, numbered] = [folder(SHOP), folder({ "Pulumi.yml": "name: 2027" })];
  assert.equal(find({ named: named(root) }).cwd, root);
  assert.equal(find({ name: "2027", named: named(numbered) }).cwd, numbered);
});

for (const [situation, place] of Object.entries({
  "another project's folder": folder({ "Pulumi.yaml": "name: blog" }),
  "a folder with a malformed project file": folder({ "Pulumi.yaml": "name: [shop" }),
  "a misspelt folder below the project": path.join(folder(SHOP), "infar"),
  "a relative path": ".",
})) {
  test(`a setting names ${situation}`, () => {
    assert.throws(
      () => find({ named: named(place), env: { PULUMI_BACKEND_URL: "s3://state" } }),
      /projectDirectory names no folder of the project "shop"/,
    );
  });
}

test("with no folder, only a backend URL that needs none will do", () => {
  const using = (url) => () => find({ env: { PULUMI_BACKEND_URL: url } });
  for (const url of ["s3://state", "https://pulumi.example.com", "file:///state", "file://~", "file://C:/state"])
    assert.equal(using(url)().file, undefined);
  for (const url of [undefined, "", "file://.", "file://state"])
    assert.throws(using(url), { message: /folder was not found/, remedy: /HOLDFAST_PROJECT_DIR/ });
});

for (const [situation, content] of Object.entries({
  "plain YAML": "name: shop\nmain: app\noptions:\n  refresh: always\n",
  "single quotes": "'name': shop\n'main': 'app'\n'options':\n  'refresh': 'always'\n",
  "an indented document": "  name: shop\n  main: app/index.js\n  options:\n    refresh: always\n",
  "UTF-16 with CRLF": Buffer.from("\uFEFFname: shop\r\nmain: app\r\noptions: {refresh: always}\r\n", "utf16le"),
  JSON: { name: "shop", main: "app", options: { refresh: "always" } },
})) {
  test(`main and refresh are read from ${situation}`, () => {
    const root = folder({ "Pulumi.yaml": content, "app/index.js": "" });
    assert.deepEqual(projectOptions(find({ engineFolder: root })), {
      programFolder: path.join(root, "app"),
      refreshes: true,
    });
  });
}

test("with no main, the program is in the project's folder", () => {
  const root = folder(SHOP);
  assert.deepEqual(projectOptions(find({ engineFolder: root })), { programFolder: root, refreshes: false });
});

test("the project file cannot be read, so the program's folder is not guessed", () => {
  for (const content of ["main: [app", `main: app\n#${"x".repeat(LIMITS.smallFileBytes)}`]) {
    assert.equal(projectOptions(find({ engineFolder: folder({ "Pulumi.yaml": content }) })).programFolder, undefined);
  }
});
