const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { before, describe, test } = require("node:test");
const { pathToFileURL } = require("node:url");
const { lab, must, run, shopProgram, violated } = require("../rig");
const { NPM_ENV, copyCheckout, npm } = require("../rig/package");

const ENTRY_POINTS = {
  "pulumi-holdfast": "policies",
  "pulumi-holdfast/testing": "evaluate",
  "pulumi-holdfast/automation": "guardedUp",
};

const SOURCES = {
  async "the tarball of npm pack"() {
    const copy = copyCheckout({ dependencies: true });
    const [{ filename }] = JSON.parse((await npm(copy, "pack", "--json")).stdout);
    return path.join(copy, filename);
  },
  async "a git URL"() {
    const cwd = copyCheckout({ dependencies: false });
    const git = (...args) =>
      must(
        run(
          "git",
          ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false", ...args],
          { cwd },
        ),
      );
    await git("init", "--quiet");
    await git("add", "--all");
    await git("commit", "--quiet", "--no-verify", "--message=The sources");
    return `git+${pathToFileURL(cwd)}`;
  },
};

/** To compile a git dependency npm installs its devDependencies, and @pulumi/kubernetes then asks `pulumi` for a download. */
function pathWithIdlePulumi() {
  const folder = lab.folder("bin");
  fs.writeFileSync(path.join(folder, "pulumi"), "#!/bin/sh\n", { mode: 0o755 });
  return `${folder}${path.delimiter}${process.env.PATH}`;
}

let shop;
before(async () => {
  shop = await lab.project({ program: shopProgram(), nodeHost: true });
  await must(shop.pulumi(["up", "--yes", "--skip-preview"]));
});

for (const [source, make] of Object.entries(SOURCES)) {
  describe(`installed outside the checkout from ${source}`, () => {
    let cwd, installed;
    before(async () => {
      cwd = lab.folder("consumer");
      installed = path.join(cwd, "node_modules/pulumi-holdfast");
      fs.writeFileSync(path.join(cwd, "package.json"), '{ "private": true }');
      await must(run("npm", ["install", await make()], { cwd, env: { ...NPM_ENV, PATH: pathWithIdlePulumi() } }));
    });

    test("the pack passes an unchanged stack and blocks a downgrade", async () => {
      const preview = (version) => (
        shop.declare(shopProgram({ version })),
        shop.pulumi(["preview", "--policy-pack", installed])
      );
      await must(preview("4.25.0"));
      const downgrade = await preview("4.18.0");
      assert.deepEqual(violated(downgrade), ["no-provider-downgrade"], downgrade.output);
    });

    test("each entry point loads by require and by import, has its types, and starts nothing", async () => {
      const script = Object.entries(ENTRY_POINTS).map(
        ([entry, name]) => `
        assert.ok(require("${entry}").${name}, "${entry} lacks ${name}");
        assert.ok(fs.existsSync(require.resolve("${entry}").replace(/js$/, "d.ts")));
        import("${entry}").then((module) => assert.ok(module.${name}, "${entry} lacks the named export ${name}"));`,
      );
      const { code, output } = await run(process.execPath, ["--eval", script.join("")], { cwd });
      assert.deepEqual({ code, output }, { code: 0, output: "" });
    });

    test("the holdfast command runs", async () => {
      const { stdout } = await must(run(path.join(cwd, "node_modules/.bin/holdfast"), ["--help"], { cwd }));
      assert.match(stdout, /check[^]*doctor/);
    });

    test("it brings compiled code, and no sources, tests or provider SDK", () => {
      assert.deepEqual(
        ["dist", "src", "policies", "test"].filter((name) => fs.existsSync(path.join(installed, name))),
        ["dist"],
      );
      assert.deepEqual(fs.readdirSync(path.join(cwd, "node_modules/@pulumi")).sort(), ["policy", "pulumi"]);
    });
  });
}
