const assert = require("node:assert/strict");
const { describe, test } = require("node:test");
const { CannotJudge } = require("../../../dist/src/model/errors");
const { blocking, granted } = require("../support/cases");
const { judgeChange, previewOf } = require("../support/engine");
const { claim, configMap, deployment, provider } = require("../support/literals");

const SHOP = [provider(), claim()];
const update = (before, after, engine, more) => judgeChange(before, after, { preview: false, engine, ...more });
const failing = () => {
  throw new CannotJudge("its preview fails, as a server reports an error of its own");
};

test("a removal is reported under its own policy, before the first step", () => {
  const { findings } = update(SHOP, [provider()], () => previewOf(SHOP, [provider()]));
  assert.equal(findings[0].policy, "no-guarded-removal");
  assert.match(findings[0].message, /1 object goes/);
});

test("a waiver from the preview holds for the update's plan", () => {
  const stackConfig = granted(blocking(judgeChange(SHOP, [provider()])));
  assert.deepEqual(update(SHOP, [provider()], () => previewOf(SHOP, [provider()]), { stackConfig }).blocks, []);
});

describe("the engine is asked", () => {
  const times = (program, more) => update(program, program, () => previewOf(program, program), more).asked.length;

  test("once, with no preview", () => assert.equal(times(SHOP), 1));
  test("once, after a prompt", () => assert.equal(times(SHOP, { confirms: "at a prompt" }), 1));
  test("not after the preview of `up --yes`", () => assert.equal(times(SHOP, { confirms: "at once" }), 0));
  test("not where every policy is advisory", () => assert.equal(times(SHOP, { config: { all: "advisory" } }), 0));
  test("once for an unguarded object, which may be another's", () =>
    assert.equal(times([provider(), configMap("a")]), 1));
  test("not where the stack has no object", () => assert.equal(times([provider()]), 0));
});

describe("the update's own preview fails", () => {
  test("it is refused, with the cause", () => {
    const { blocks, findings } = update(SHOP, SHOP, failing);
    assert.deepEqual(blocks, ["preview-before-update"]);
    assert.match(findings[0].summary, /a server reports an error of its own/);
  });

  test("its waiver lets it through, and says what is then not checked", () => {
    const stackConfig = granted(update(SHOP, SHOP, failing).findings);
    const { blocks, notices } = update(SHOP, SHOP, failing, { stackConfig });
    assert.deepEqual(blocks, []);
    assert.match(notices.join(), /not checked for removals/);
  });

  test("its waiver is spent once the stack has changed", () => {
    const stackConfig = granted(update(SHOP, SHOP, failing).findings);
    const grown = [...SHOP, configMap("a")];
    assert.deepEqual(update(grown, grown, failing, { stackConfig }).blocks, ["preview-before-update"]);
  });
});

describe("the passphrase was typed", () => {
  const sealed = (more) => update(SHOP, SHOP, () => "needs the passphrase", more).blocks;

  test("the command has had its preview", () => assert.deepEqual(sealed({ confirms: "at a prompt" }), []));
  test("it has skipped that", () => assert.deepEqual(sealed(), ["preview-before-update"]));
});

describe("a stack with no Kubernetes object is updated with no preview", () => {
  const DATABASE = [{ type: "aws:rds/instance:Instance", name: "orders" }];
  const from = (missing) =>
    update(DATABASE, [], () => previewOf(DATABASE, []), { sources: { checkout: () => missing } });

  test("from an old checkout", () => {
    const { findings, asked } = from({ commit: "4f2a9c1".padEnd(40, "0") });
    assert.equal(asked.length, 1);
    assert.match(findings[0].message, /does not contain commit 4f2a9c1/);
    assert.doesNotMatch(findings[0].message, /This update deleted/);
  });

  test("from a current one", () => assert.deepEqual([from(null).blocks, from(null).asked], [[], []]));
});

describe("a replacementTrigger that no preview sees change", () => {
  const source = (tier) => configMap("a", { metadata: { labels: { tier } } });
  const program = (tier, replacementTrigger) => [provider(), source(tier), claim({}, { replacementTrigger })];
  const before = program("a", "700");
  const after = program("b", "700");
  const atOnce = (...args) => update(...args, { confirms: "at once" });

  test("changes once its source is saved", () => {
    const later = () => previewOf(after, program("b", "701"), { uploads: { op: "replace" } });
    const { blocks, findings } = atOnce(before, after, later);
    assert.deepEqual(blocks, ["no-guarded-replacement"]);
    assert.match(findings[0].summary, /its replacementTrigger changed/);
  });

  test("stays the same", () => assert.deepEqual(atOnce(before, after, () => previewOf(after, after)).blocks, []));
  test("costs no preview while nothing changes", () => assert.deepEqual(atOnce(before, before, failing).asked, []));

  const workers = (tier, image) => [
    provider(),
    source(tier),
    ...["a", "b", "c"].map((name) => deployment({ name, image }, { replacementTrigger: "1" })),
  ];
  const asks = (next, steps) => atOnce(workers("a", "web:1"), next, () => previewOf(next, next, steps)).asked.length;

  test("costs no preview for a new image on the workloads that have one", () =>
    assert.equal(asks(workers("a", "web:2")), 0));
  test("costs one preview for all that follow a change", () => assert.equal(asks(workers("b", "web:1")), 1));
  test("is asked about again while its source is not saved", () =>
    assert.equal(asks(workers("b", "web:1"), { settings: { op: "update" } }), 3));
});

test("a trigger holds the resourceVersion of an object that is deleted first, so that step is stopped", () => {
  const outputs = { metadata: { name: "settings", namespace: "shop", resourceVersion: "700" } };
  const program = (mode, replacementTrigger) => [
    provider(),
    configMap(mode, {}, { outputs }),
    claim({}, { replacementTrigger }),
  ];
  const judged = (trigger) => update(program("a", trigger), program("b", trigger), undefined, { confirms: "at once" });
  assert.match(judged("700").findings[0].summary, /PersistentVolumeClaim shop\/uploads, because ConfigMap/);
  assert.deepEqual(judged("v700").blocks, []);
});
