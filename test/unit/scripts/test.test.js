// What `npm test` says and does first, in a clone that has one test of each suite, and can get no tools.
const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { describe, test } = require("node:test");
const { TOOLS } = require("../../../scripts/tools");
const { run } = require("../../rig/run");
const { folder } = require("../support/documents");
const { ROOT } = require("../support/manual");

const passing = (name) => `require("node:test").test("${name}", () => {});`;

function npmTest({ args = [], installed = [] } = {}) {
  const clone = folder({
    "node_modules/typescript/bin/tsc": "",
    "package.json": JSON.stringify({ bin: { holdfast: "holdfast" } }),
    holdfast: "",
    "test/unit/a.test.js": passing("a unit test"),
    "test/e2e/b.test.js": passing("an end-to-end test"),
    ...Object.fromEntries(installed.map(({ name, version }) => [`tools/${name}-${version}/installed`, ""])),
  });
  fs.cpSync(path.join(ROOT, "scripts"), path.join(clone, "scripts"), { recursive: true });
  const env = { PATH: clone, HOLDFAST_TOOLS: "tools", HOLDFAST_DOWNLOADS: "off", NODE_TEST_CONTEXT: undefined };
  return run(process.execPath, ["scripts/test.js", ...args], { cwd: clone, env });
}

describe("npm test", { skip: process.platform === "win32" && "no tools are installed on Windows" }, () => {
  test("tools are missing: it lists only those, and runs the unit tests before it installs any", async () => {
    const { code, stdout, stderr } = await npmTest({ installed: [TOOLS.cli] });
    const [opening, rest] = stderr.split("Compiling the pack");
    assert.match(opening, /^The unit tests run first.*15 minutes.*\n.*That adds about \d+ min:\n/);
    assert.match(opening, /go [\d.]+ \(1 min\)[^]*pulumi-kubernetes [\d.]+, built from source \(10 min\)/);
    assert.ok(!opening.includes(TOOLS.cli.version) && !opening.includes("npm dependencies"), opening);
    assert.match(stdout, /a unit test[^]*unit: 1 passed, 0 failed/);
    assert.match(rest, /error: kubernetes .* could not be downloaded/);
    assert.equal(code, 1);
  });

  test("only the unit tests are asked for: it speaks of no tool", async () => {
    const { code, stdout, stderr } = await npmTest({ args: ["unit"] });
    assert.deepEqual([code, stderr], [0, "Compiling the pack\n"]);
    assert.match(stdout, /\n1 passed, 0 failed\n$/);
  });
});
