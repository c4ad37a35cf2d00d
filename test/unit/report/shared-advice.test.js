const assert = require("node:assert/strict");
const { test } = require("node:test");
const { SharedAdvice } = require("../../../dist/src/report/shared-advice");

test("a second finding shares the first piece of advice, and has an alternative of its own", () => {
  const advice = new SharedAdvice();
  assert.deepEqual(advice.unsaid(["Give it a value.", "Or ignore a."], '"one"'), ["Give it a value.", "Or ignore a."]);
  assert.deepEqual(advice.unsaid(["Give it a value.", "Or ignore b."], '"two"'), [
    'The other advice is the same as for "one".',
    "Or ignore b.",
  ]);
  assert.deepEqual(advice.unsaid(["Give it a value."], '"three"'), ['The advice is the same as for "one".']);
});
