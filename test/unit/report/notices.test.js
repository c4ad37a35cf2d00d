const assert = require("node:assert/strict");
const { test } = require("node:test");
const { Notices } = require("../../../dist/src/report/notices");

test("important notices come first, and the rest are counted", () => {
  const printed = [];
  const notices = new Notices((text) => printed.push(text));
  for (let n = 0; n < 8; n++) notices.mention(`minor ${n}`);
  for (const text of ["let through", "let through"]) notices.say(text);
  notices.close();
  assert.deepEqual(printed, [
    "let through",
    "minor 0",
    "minor 1",
    "minor 2",
    "minor 3",
    "minor 4",
    "3 more notices left out.",
  ]);
});
