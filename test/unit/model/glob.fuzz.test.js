const assert = require("node:assert/strict");
const { test } = require("node:test");
const fc = require("fast-check");
const { matchesGlob } = require("../../../dist/src/model/glob");
const { holds } = require("../support/property");

test("a pattern matches as a regular expression would", () => {
  const text = fc.string({ unit: fc.constantFrom(..."ab*"), maxLength: 7 });
  holds(text, text, (pattern, subject) =>
    assert.equal(matchesGlob(pattern, subject), new RegExp(`^${pattern.replaceAll("*", ".*")}$`).test(subject)),
  );
});
