const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const path = require("node:path");
const { test } = require("node:test");

/** What a new process has after it has run `first`, and then loaded the policy SDK. */
function loadedAfter(first) {
  const script = `${first}
    const { PolicyPack } = require("@pulumi/policy");
    const { asset } = require("@pulumi/pulumi");
    const hasInstaller = Object.keys(require.cache).some((file) => file.includes("arborist"));
    console.log(JSON.stringify({ hasInstaller, works: Boolean(PolicyPack && new asset.StringAsset("a")) }));`;
  return JSON.parse(execFileSync(process.execPath, ["--eval", script], { cwd: path.join(__dirname, "../../..") }));
}

test("the policy SDK loads without npm's installer", () => {
  assert.deepEqual(loadedAfter(""), { hasInstaller: true, works: true });
  const lighten = 'require("./dist/src/pulumi/lighten-sdk").lightenSdk();';
  assert.deepEqual(loadedAfter(lighten), { hasInstaller: false, works: true });
});
