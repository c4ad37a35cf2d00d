const { SAFE_WAYS } = require("../../../dist/src/report/safe-ways");

/**
 * The pattern of a safe way's text. A test that calls this asserts that a finding gives that way, and then follows it.
 * test/unit/report/safe-ways.test.js looks for a call with each name.
 */
function follows(name) {
  const parts = SAFE_WAYS[name]("\0", "\0", "\0").split("\0");
  return new RegExp(
    parts.map((part) => part.replace(/[^\w\s]/g, "\\$&")).join("(.+?)") + (parts.at(-1) ? "" : "$"),
    "m",
  );
}

module.exports = { follows };
