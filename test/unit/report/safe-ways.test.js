const assert = require("node:assert/strict");
const { test } = require("node:test");
const { SAFE_WAYS } = require("../../../dist/src/report/safe-ways");
const { filesIn, read } = require("../support/manual");

const namedIn = (folders, pattern) =>
  new Set(folders.flatMap(filesIn).flatMap((file) => [...read(file).matchAll(pattern)].map((match) => match[1])));
const missingFrom = (names) => Object.keys(SAFE_WAYS).filter((name) => !names.has(name));

test("every safe way is followed by a test on the real engine", () => {
  assert.deepEqual(missingFrom(namedIn(["test/e2e"], /\bfollows\("(\w+)"\)/g)), []);
});

test("every safe way is given by some finding", () => {
  assert.deepEqual(missingFrom(namedIn(["src", "policies"], /\bSAFE_WAYS\.(\w+)/g)), []);
});
