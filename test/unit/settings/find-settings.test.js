const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { test } = require("node:test");
const { findSettingsFile, readSettings } = require("../../../dist/src/settings/find-settings");
const { POSIX_ONLY, folder } = require("../support/documents");

const PROJECT = { "repo/infra/shop/Pulumi.yaml": "name: shop", "repo/infra/shop/src/index.js": "" };
const REPOSITORY = { ...PROJECT, "repo/.git/HEAD": "" };
const inside = (top) => path.join(top, "repo/infra/shop/src");

for (const [situation, files, expected] of [
  ["it is at the top of the repository", { ...REPOSITORY, "repo/holdfast.json": "{}" }, "repo/holdfast.json"],
  [
    "there are two, and the nearer one counts",
    { ...REPOSITORY, "repo/holdfast.json": "{}", "repo/infra/holdfast.json": "{}" },
    "repo/infra/holdfast.json",
  ],
  ["the repository is a worktree", { ...PROJECT, "repo/.git": "", "repo/holdfast.json": "{}" }, "repo/holdfast.json"],
  ["it is above the repository", { ...REPOSITORY, "holdfast.json": "{}" }, undefined],
  ["it is above a project that is in no repository", { ...PROJECT, "repo/infra/holdfast.json": "{}" }, undefined],
  ["it is below the project's folder", { ...REPOSITORY, "repo/infra/shop/src/holdfast.json": "{}" }, undefined],
  ["a script has Holdfast's name", { ...REPOSITORY, "repo/holdfast.js": "", "repo/holdfast/a": "" }, undefined],
  [
    "holdfast.yaml lies beside it",
    { ...REPOSITORY, "repo/holdfast.yaml": "", "repo/holdfast.json": "{}" },
    "repo/holdfast.json",
  ],
]) {
  test(situation, () => {
    const top = fs.realpathSync(folder(files));
    assert.equal(findSettingsFile(inside(top)), expected && path.join(top, expected));
  });
}

for (const name of ["holdfast.yaml", "holdfast.yml", ".holdfast.json", "holdfast.jsonc", "holdfast.json.txt"]) {
  test(`${name} is nearer than any holdfast.json`, () => {
    const top = folder({ ...REPOSITORY, "repo/holdfast.json": "{}", [`repo/infra/${name}`]: "all: mandatory" });
    assert.throws(() => readSettings(inside(top)), { message: new RegExp(`${name}" looks like settings`) });
  });
}

test("holdfast.json is a dangling link", POSIX_ONLY, () => {
  const top = folder(REPOSITORY);
  fs.symlinkSync("moved.json", path.join(top, "repo/holdfast.json"));
  assert.throws(() => readSettings(inside(top)), { message: /holdfast\.json": it is a link that leads to no file/ });
});

test("there is no file, and the settings are empty", () =>
  assert.deepEqual(readSettings(inside(folder(REPOSITORY))), { file: undefined, configuration: {} }));
