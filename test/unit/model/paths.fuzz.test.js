const assert = require("node:assert/strict");
const { test } = require("node:test");
const fc = require("fast-check");
const { parsePath } = require("../../../dist/src/model/paths");
const { holds } = require("../support/property");
const { anyText } = require("../support/damage");

test("a property path with any keys is read back", () => {
  holds(fc.array(fc.oneof(anyText, fc.nat()), { minLength: 1 }), (path) => {
    assert.deepEqual(
      parsePath(
        path.map((each) => (typeof each === "number" ? `[${each}]` : `["${each.replace(/["\\]/g, "\\$&")}"]`)).join(""),
      ),
      path,
    );
  });
});
