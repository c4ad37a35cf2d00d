const assert = require("node:assert/strict");
const { spawnSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { test } = require("node:test");
const { SAFE_WAYS } = require("../../../dist/src/report/safe-ways");
const { unfollowed } = require("../../rig/followed-ways");
const { filesIn, read } = require("../support/manual");

const namedIn = (folders, pattern) =>
  new Set(folders.flatMap(filesIn).flatMap((file) => [...read(file).matchAll(pattern)].map((match) => match[1])));
const missingFrom = (names) => Object.keys(SAFE_WAYS).filter((name) => !names.has(name));

test("only a safe way whose pattern was run, in a file that passed, counts as followed", (t) => {
  const site = fs.mkdtempSync(path.join(os.tmpdir(), "holdfast-ways-"));
  t.after(() => fs.rmSync(site, { recursive: true }));
  const helper = JSON.stringify(require.resolve("../../e2e/support/safe-ways"));
  for (const body of [
    'assert.match(SAFE_WAYS.undo(), follows("undo")); follows("protect"); // follows("untaint")',
    'assert.match("something else", follows("putBack"));',
  ]) {
    const ways = `SAFE_WAYS = { undo: () => ${JSON.stringify(SAFE_WAYS.undo())} }`;
    const script = `const { follows } = require(${helper}), assert = require("node:assert"), ${ways}; ${body}`;
    spawnSync(process.execPath, ["-e", script], { env: { ...process.env, HOLDFAST_LAB: site } });
  }
  assert.deepEqual(unfollowed(site, ["undo", "protect", "untaint", "putBack"]), ["protect", "untaint", "putBack"]);
});

test("every safe way is given by some finding", () => {
  assert.deepEqual(missingFrom(namedIn(["src", "policies"], /\bSAFE_WAYS\.(\w+)/g)), []);
});
