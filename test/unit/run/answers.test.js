const assert = require("node:assert/strict");
const { describe, test } = require("node:test");
const { ask, askAhead, together } = require("../../../dist/src/model/asking");
const { CannotJudge } = require("../../../dist/src/model/errors");
const { answerAtOnce, Asker } = require("../../../dist/src/run/answers");

const about = (urn) => ask("diff", { urn });

describe("questions", () => {
  function* twice(urn) {
    return [(yield* about(urn)).value, (yield* about(`${urn}${urn}`)).value];
  }

  test("computations that run together ask in rounds, and each gets its own answers", () => {
    const asking = together([twice("a"), together([]), twice("b")]);
    const urns = ({ value }) => value.questions.map(({ about: { urn } }) => urn);
    assert.deepEqual(urns(asking.next()), ["a", "b"]);
    assert.deepEqual(urns(asking.next([{ value: 1 }, { value: 2 }])), ["aa", "bb"]);
    assert.deepEqual(asking.next([{ value: 3 }, { value: 4 }]).value, [[1, 3], [], [2, 4]]);
  });

  test("there is nobody to ask", async () => {
    assert.deepEqual(answerAtOnce(about("a"), {}), { value: undefined });
    assert.deepEqual(await new Asker({}, 1).answer(about("a")), {});
  });

  test("the questions of one round are open at the same time", async () => {
    const waiting = [];
    const diff = ({ urn }) =>
      new Promise((resolve) => waiting.push(() => resolve(urn)) === 2 && waiting.forEach((go) => go()));
    assert.deepEqual(await new Asker({ diff }, 60).answer(together([about("a"), about("b")])), [
      { value: "a" },
      { value: "b" },
    ]);
  });

  test("a question that was started ahead is not asked again", async () => {
    const asked = [];
    const asker = new Asker({ diff: ({ urn }) => asked.push(urn) }, 60);
    await asker.answer(together([askAhead("diff", { urn: "a" })]));
    assert.deepEqual(asked, ["a"]);
    assert.deepEqual([await asker.answer(about("a")), asked], [{ value: 1 }, ["a"]]);
  });

  test("a source that never answers is told to stop at the deadline", async () => {
    let told;
    const diff = (_, signal) => new Promise(() => (told = signal));
    assert.deepEqual(await new Asker({ diff }, 0.01).answer(about("a")), { unanswered: "no answer came in 0.01 s" });
    assert.equal(told.aborted, true);
  });

  test("a run that has used up its budget asks no more", async () => {
    let asked = 0;
    const asker = new Asker({ diff: () => new Promise(() => asked++) }, 0.01);
    let last;
    for (let n = 0; n < 30; n++) last = await asker.answer(about(`${n}`));
    assert.match(last.unanswered, /already waited/);
    assert.ok(asked < 30);
  });

  test("a source fails, and only a message that is known to be safe is passed on", async () => {
    const failing = (error) => new Asker({ diff: () => Promise.reject(error) }, 60).answer(about("a"));
    assert.deepEqual(await failing(new CannotJudge("it is not installed")), { unanswered: "it is not installed" });
    assert.match(
      (await failing(new Error("password hunter2"))).unanswered,
      /^an unexpected Error in Holdfast( \(.*\))?$/,
    );
  });
});
