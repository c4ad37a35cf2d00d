// Follows CONTRIBUTING.md in a copy of the source: adds its policy and its line, compiles, and runs its test.
const assert = require("node:assert/strict");
const { spawnSync } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");
const { test } = require("node:test");
const { folder } = require("./support/documents");
const { ROOT, blocks, read, section } = require("./support/manual");

test("the first policy compiles, and passes its test", () => {
  const shown = (title, language) => `${blocks(section(read("CONTRIBUTING.md"), title), language)[0]}\n`;
  const copy = folder({
    "policies/keep-load-balancer.ts": shown("The policy", "ts"),
    "policies/index.ts": read("policies/index.ts") + shown("The line", "ts"),
    "test/unit/policies/keep-load-balancer.test.js": shown("The test", "js"),
  });
  for (const name of ["package.json", "tsconfig.json", "src", "policies", "test/unit/support"]) {
    fs.cpSync(path.join(ROOT, name), path.join(copy, name), { recursive: true, force: false });
  }
  fs.symlinkSync(path.join(ROOT, "node_modules"), path.join(copy, "node_modules"), "junction");
  const env = { ...process.env, NODE_TEST_CONTEXT: undefined };
  const node = (...args) => spawnSync(process.execPath, args, { cwd: copy, env, encoding: "utf8" });

  const compiled = node(require.resolve("typescript/bin/tsc"));
  assert.equal(compiled.status, 0, compiled.stdout);
  const tested = node("--test-reporter=tap", "test/unit/policies/keep-load-balancer.test.js");
  assert.match(tested.stdout, /^# pass 4\n# fail 0$/m);
});
