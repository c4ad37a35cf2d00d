// The driver: the stream, the questions, and the queue of findings.
const assert = require("node:assert/strict");
const { describe, test } = require("node:test");
const { defineRule } = require("../../dist/src/judge/rule");
const { Rulebook } = require("../../dist/src/judge/rulebook");
const { NO_HOST } = require("../../dist/src/kubernetes/clusters");
const { ask, askAhead, together } = require("../../dist/src/model/asking");
const { CannotJudge } = require("../../dist/src/model/errors");
const { Notices } = require("../../dist/src/report/notices");
const { answerAtOnce, Asker } = require("../../dist/src/run/answers");
const { Queue } = require("../../dist/src/run/queue");
const { RULES } = require("../../dist/src/run/rules");
const { Run } = require("../../dist/src/run/run");
const { deploy, propose } = require("../../dist/src/testing/literals");
const { NOW } = require("./support/cases");
const { claim, deployment, provider } = require("./support/literals");
const { unknown } = require("pulumi-holdfast/testing");

const STACK = { project: "shop", stack: "prod" };
const about = (urn) => ask("step", { urn });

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
    const step = ({ urn }) =>
      new Promise((resolve) => waiting.push(() => resolve(urn)) === 2 && waiting.forEach((go) => go()));
    assert.deepEqual(await new Asker({ step }, 60).answer(together([about("a"), about("b")])), [
      { value: "a" },
      { value: "b" },
    ]);
  });

  test("a question that was started ahead is not asked again", async () => {
    const asked = [];
    const asker = new Asker({ step: ({ urn }) => asked.push(urn) }, 60);
    await asker.answer(together([askAhead("step", { urn: "a" })]));
    assert.deepEqual(asked, ["a"]);
    assert.deepEqual([await asker.answer(about("a")), asked], [{ value: 1 }, ["a"]]);
  });

  test("a source that never answers is told to stop at the deadline", async () => {
    let told;
    const step = (_, signal) => new Promise(() => (told = signal));
    assert.deepEqual(await new Asker({ step }, 0.01).answer(about("a")), { unanswered: "no answer came in 0.01 s" });
    assert.equal(told.aborted, true);
  });

  test("a run that has used up its budget asks no more", async () => {
    let asked = 0;
    const asker = new Asker({ step: () => new Promise(() => asked++) }, 0.01);
    let last;
    for (let n = 0; n < 30; n++) last = await asker.answer(about(`${n}`));
    assert.match(last.unanswered, /already waited/);
    assert.ok(asked < 30);
  });

  test("a source fails, and only a message that is known to be safe is passed on", async () => {
    const failing = (error) => new Asker({ step: () => Promise.reject(error) }, 60).answer(about("a"));
    assert.deepEqual(await failing(new CannotJudge("it is not installed")), { unanswered: "it is not installed" });
    assert.match(
      (await failing(new Error("password hunter2"))).unanswered,
      /^an unexpected Error in Holdfast( \(.*\))?$/,
    );
  });
});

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

describe("the stream", () => {
  const rule = (name, hooks) => defineRule({ name, level: "mandatory", compares: true, ...hooks });
  const named = (name) => RULES.find((each) => each.name === name);

  function drive(rules, before, after, configured = {}) {
    const [rulebook, found, deployed] = [new Rulebook([]), [], deploy(before, STACK)];
    const enable = (each) => rulebook.enable(each, { level: each.level, options: {}, ...configured });
    rules.forEach(enable);
    const start = { stack: STACK, preview: true, now: NOW, stackConfig: {}, env: {}, host: NO_HOST, deployed };
    const run = new Run(start, rulebook, new Notices(() => {}), (findings, at) =>
      found.push(...findings.map((each) => ({ ...each, at }))),
    );
    run.begin();
    for (const { proposed } of propose(after, deployed, STACK)) answerAtOnce(run.resource(proposed), {});
    answerAtOnce(run.end(new Map()), {});
    return { run, found, enable };
  }
  const reclassed = [
    [provider(), claim({ storageClassName: "a" })],
    [provider(), claim({ storageClassName: "b" })],
  ];

  test("the settings come first, and the preview gate last", () => {
    assert.deepEqual([RULES[0].name, RULES.at(-1).name], ["pack-settings", "preview-before-update"]);
  });

  test("a step tells its kind, and whether a path changed", () => {
    const seen = [];
    const spy = rule("spy", { onStep: ({ kind, changed }) => void seen.push([kind, changed("spec.template")]) });
    const web = (name, more) => deployment({ name, ...more });
    drive(
      [spy],
      [provider(), web("a"), web("b"), web("c")],
      [provider(), web("a", { image: "web:2" }), web("b", { image: unknown }), web("c", { app: "site" }), web("d")],
    );
    assert.deepEqual(seen, [
      ["same", undefined],
      ["update", "will"],
      ["update", "may"],
      ["replace", undefined],
      ["create", undefined],
    ]);
  });

  test("a policy that is enabled late still stops the resource that came before it", () => {
    const { run, found, enable } = drive([], ...reclassed);
    run.catchUp(enable(named("no-guarded-replacement")));
    assert.deepEqual(
      found.map(({ policy, at }) => [policy, at.split("::").at(-1)]),
      [["no-guarded-replacement", "uploads"]],
    );
  });

  test("a policy that throws blocks, without the error's text, and the others still run", () => {
    const broken = rule("broken", { onLoss: () => assert.fail("password hunter2") });
    const { found } = drive([broken, named("no-guarded-replacement")], ...reclassed);
    assert.deepEqual(
      found.map(({ policy, level }) => [policy, level]),
      [
        ["broken", "mandatory"],
        ["no-guarded-replacement", "mandatory"],
      ],
    );
    assert.doesNotMatch(found[0].message, /hunter2/);
  });

  test("where levels cannot be seen, no policy stands in for another", () => {
    const renamed = [
      [provider(), claim()],
      [provider(), claim({}, { name: "files" })],
    ];
    const policies = (configured) =>
      drive(["one-resource-per-object", "no-guarded-removal"].map(named), ...renamed, configured).found.map(
        ({ policy }) => policy,
      );
    assert.deepEqual(policies({}), ["one-resource-per-object"]);
    assert.deepEqual(policies({ assumed: true }), ["one-resource-per-object", "no-guarded-removal"]);
  });
});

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
