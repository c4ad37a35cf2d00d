const assert = require("node:assert/strict");
const { describe, test } = require("node:test");
const { Queue } = require("../../../dist/src/run/queue");

describe("the queue of findings", () => {
  const [one, two] = ["one", "two"].map((policy) => ({ policy }));

  test("a finding waits for its own policy and its own resource, and is given once", () => {
    const queue = new Queue();
    queue.put([one, two], "web");
    assert.deepEqual(
      [queue.take("one", "db"), queue.take("one"), queue.take("one", "web"), queue.take("one", "web")],
      [[], [], [one], []],
    );
    assert.deepEqual([queue.holdsFor("one"), queue.holdsFor("two")], [false, true]);
  });

  test("a finding about the whole run goes with its policy's next callback", () => {
    const queue = new Queue();
    queue.put([one, two]);
    assert.deepEqual([queue.take("one", "web"), queue.take("two")], [[one], [two]]);
  });
});
