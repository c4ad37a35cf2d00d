const assert = require("node:assert/strict");
const { describe, test } = require("node:test");
const { CannotJudge } = require("../../../dist/src/model/errors");
const { deploy } = require("../../../dist/src/testing/literals");
const { judgeChange, previewOf } = require("../support/engine");
const { claim, component, configMap, deployment, namespace, provider } = require("../support/literals");
const { STACK } = require("../support/run");

const STANDS = { status: {} };
const live = (literal) => ({ ...literal, outputs: { ...literal.inputs, ...STANDS } });
const asking = (before, after, steps, more) =>
  judgeChange(before, after, { engine: () => previewOf(before, after, steps), ...more });

describe("nothing is in doubt, and the engine is not asked", () => {
  const shop = (image) => [provider(), live(namespace()), live(claim()), live(deployment({ image }))];
  const outputs = { shop: STANDS, uploads: STANDS, web: STANDS };

  for (const [situation, after] of Object.entries({
    "nothing changes": shop("web:1"),
    "a workload gets a new image": shop("web:2"),
    "a ConfigMap is added": [...shop("web:1"), configMap("a")],
    "a workload is removed": shop("web:1").slice(0, -1),
  })) {
    test(situation, () =>
      assert.deepEqual(judgeChange(shop("web:1"), after, { engine: assert.fail, outputs }).asked, []),
    );
  }
});

describe("only the engine knows", () => {
  const triggered = (replacementTrigger) => [provider(), claim({}, { replacementTrigger })];

  test("a claim's replacementTrigger has changed", () => {
    const { findings } = asking(triggered("a"), triggered("b"), { uploads: { op: "replace" } });
    assert.match(findings[0].summary, /replacementTrigger/);
  });

  test("a claim's replacementTrigger is the same", () => {
    const { blocks, asked } = asking(triggered("a"), triggered("a"));
    assert.deepEqual([blocks, asked.length], [[], 1]);
  });

  test("a claim gains replaceOnChanges with the label that it names", () => {
    const labelled = (tier, more) => [provider(), claim({ metadata: { labels: { tier } } }, more)];
    const after = labelled("b", { replaceOnChanges: ["metadata"] });
    const { blocks } = asking(labelled("a"), after, { uploads: { op: "replace", blames: ["metadata"] } });
    assert.deepEqual(blocks, ["no-guarded-replacement"]);
  });

  test("a claim drops replaceOnChanges with the label that it named", () => {
    const labelled = (tier, more) => [provider(), claim({ metadata: { labels: { tier } } }, more)];
    const before = labelled("a", { replaceOnChanges: ["metadata"] });
    assert.deepEqual(asking(before, labelled("b"), { uploads: { op: "update" } }).blocks, []);
    assert.deepEqual(judgeChange(before, labelled("b")).blocks, ["no-guarded-replacement"]);
  });
});

describe("the engine cannot settle a doubt", () => {
  const program = [provider(), claim({}, { replacementTrigger: "a" })];
  const engine = () => {
    throw new CannotJudge("its preview fails");
  };

  test("the update will ask again", () => {
    const { blocks, notices } = judgeChange(program, program, { engine });
    assert.deepEqual(blocks, []);
    assert.match(notices.join(), /could not ask the engine about a doubt: its preview fails/);
  });

  test("the update follows at once, and will not", () => {
    assert.deepEqual(judgeChange(program, program, { engine, confirms: "at once" }).blocks, ["preview-before-update"]);
  });
});

describe("a component's claim has a new URN and no alias", () => {
  const program = (name, inputs = {}) => [provider(), component("app"), claim(inputs, { name, parent: "app" })];
  const before = program("old");
  const after = program("new");

  for (const preview of [true, false]) {
    const run = preview ? "a preview" : "an update";

    test(`it is migrated, in ${run}`, () => {
      assert.deepEqual(asking(before, after, { new: { migratedFrom: "old" } }, { preview }).blocks, []);
    });

    test(`it is renamed, in ${run}`, () => {
      assert.deepEqual(asking(before, after, {}, { preview }).blocks, ["one-resource-per-object"]);
    });

    test(`it is migrated and replaced at once, in ${run}`, () => {
      const steps = { new: { migratedFrom: "old", op: "replace", blames: ["spec.storageClassName"] } };
      const reclassed = [program("old", { storageClassName: "a" }), program("new", { storageClassName: "b" })];
      assert.deepEqual(asking(...reclassed, steps, { preview }).blocks, ["no-guarded-replacement"]);
    });
  }

  test("a guarded cloud resource is migrated in an update that has not asked the engine", () => {
    const stored = (name) => [
      component("app"),
      { type: "acme:index:Disk", name, id: "d-1", parent: "app", inputs: {} },
    ];
    const savedAs = (name) =>
      judgeChange(stored("old"), stored("new"), {
        preview: false,
        config: { "pack-settings": { guardTypes: ["acme:*"] } },
        sources: { savedIds: () => ({ [deploy(stored(name), STACK).at(-1).urn]: "d-1" }) },
      }).blocks;
    assert.deepEqual([savedAs("new"), savedAs("old")], [[], ["no-guarded-removal"]]);
  });
});
