const assert = require("node:assert/strict");
const { describe, test } = require("node:test");
const { unknown } = require("pulumi-holdfast/testing");
const { defineRule } = require("../../../dist/src/judge/rule");
const { Rulebook } = require("../../../dist/src/judge/rulebook");
const { NO_HOST } = require("../../../dist/src/kubernetes/clusters");
const { CannotJudge } = require("../../../dist/src/model/errors");
const { changeAt } = require("../../../dist/src/plan/plan");
const { Notices } = require("../../../dist/src/report/notices");
const { answerAtOnce } = require("../../../dist/src/run/answers");
const { RULES } = require("../../../dist/src/run/rules");
const { Run } = require("../../../dist/src/run/run");
const { Update } = require("../../../dist/src/run/update");
const { deploy, propose } = require("../../../dist/src/testing/literals");
const { granted, NOW } = require("../support/cases");
const { claim, deployment, provider } = require("../support/literals");
const { judgeModel, STACK } = require("../support/run");

describe("the policies of a run", () => {
  const rule = (name, hooks) => defineRule({ name, level: "mandatory", compares: true, ...hooks });
  const named = (name) => RULES.find((each) => each.name === name);

  function drive(rules, before, after, configured = {}) {
    const [rulebook, found, deployed] = [new Rulebook([]), [], deploy(before, STACK)];
    const enable = (each) => rulebook.enable(each, { level: each.level, options: {}, ...configured });
    rules.forEach(enable);
    const start = { stack: STACK, preview: false, now: NOW, stackConfig: {}, env: {}, host: NO_HOST, deployed };
    const run = new Run(start, rulebook, new Notices(() => {}), (findings, at) =>
      found.push(...findings.map((each) => ({ ...each, at }))),
    );
    const update = new Update(run);
    answerAtOnce(update.begin(), {});
    for (const { proposed } of propose(after, deployed, STACK)) answerAtOnce(update.resource(proposed), {});
    answerAtOnce(update.end(new Map()), {});
    return { run, found, enable };
  }
  const reclassed = [
    [provider(), claim({ storageClassName: "a" })],
    [provider(), claim({ storageClassName: "b" })],
  ];

  test("the settings come first", () => {
    assert.equal(RULES[0].name, "pack-settings");
  });

  test("a step tells its operation, and whether a path changed", () => {
    const seen = [];
    const spy = rule("spy", { onStep: (step) => void seen.push([step.op, changeAt(step, "spec.template")]) });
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

describe("a run that is left unchecked says so", () => {
  const run = (deployed, stackConfig, config) => judgeModel({ deployed, stackConfig, config });

  test("by the waiver for an unreadable state", () => {
    const unreadable = new CannotJudge("access is denied");
    assert.match(
      run(unreadable, granted(run(unreadable, {}).findings)).notices[0],
      /^Let through .* This run is not checked/,
    );
  });

  for (const name of ["ignoreNamespaces", "unguardTypes"]) {
    test(`by ${name}`, () => {
      assert.match(
        run([], {}, { "pack-settings": { [name]: ["*"] } }).notices[0],
        new RegExp(`${name} matches everything`),
      );
    });
  }
});
