const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { test } = require("node:test");
const { CommandLine } = require("../../../dist/src/pulumi/command-line");
const { preview } = require("../../../dist/src/pulumi/preview");
const { POSIX_ONLY, folder } = require("../support/documents");

const invocationIn = (cwd, args) => ({
  commandLine: new CommandLine(args, {}),
  stack: { project: "shop", stack: "prod" },
  project: { file: "Pulumi.yaml" },
  stackArgument: "prod",
  cli: { command: process.execPath, cwd },
});

test("a flag that Holdfast does not know is passed on, unless a preview has no such flag", POSIX_ONLY, async () => {
  const cwd = folder({
    preview: `
      const args = process.argv.slice(2);
      require("node:fs").writeFileSync("args", args.join(" "));
      if (args.includes("--only-up")) { console.error("error: unknown flag: --only-up"); process.exit(1); }
      console.log('a warning\\n{"steps":[],"changeSummary":{}}');`,
  });
  const { ok, digest } = await preview(invocationIn(cwd, ["up", "-f", "--only-up", "3", "--for-both", "4", "-r"]), []);
  assert.deepEqual([ok, digest.steps], [true, []]);
  assert.match(
    fs.readFileSync(path.join(cwd, "args"), "utf8"),
    /^--show-sames --json --stack=prod --refresh=true --for-both 4 --non/,
  );
});

test("the command line cannot be seen, so the whole program is previewed", POSIX_ONLY, async () => {
  const cwd = folder({ preview: `console.log(JSON.stringify({ steps: process.argv.slice(2), changeSummary: {} }));` });
  const { digest } = await preview({ ...invocationIn(cwd, []), commandLine: undefined }, []);
  assert.match(digest.steps.join(" "), /^--show-sames --json --stack=prod --non/);
});

test("the project was not found", async () => {
  await assert.rejects(preview({ ...invocationIn(".", []), project: {} }, []), /HOLDFAST_PROJECT_DIR is not set/);
});
