const assert = require("node:assert/strict");
const { test } = require("node:test");
const fc = require("fast-check");
const { unknown } = require("pulumi-holdfast/testing");
const { CLAIM, DOWNGRADE, REMOVAL, preview, provider, stateOf, step, written } = require("../../support/documents");
const literals = require("../../support/literals");
const { holds } = require("../../support/property");
const { damaged, mutated, scrap, word } = require("../../support/damage");
const { judged } = require("../../support/outcome");
const { BUSY, STATE } = require("../../support/busy-stack");

test("any values in it are wrong", () =>
  holds(mutated(BUSY), fc.constantFrom(undefined, STATE), (document, state) => void judged(document, { state })));
test("any of its bytes are wrong", () => holds(damaged(written(BUSY)), (text) => void judged(text)));

test("a deletion blocks, whatever is wrong with the other steps", () => {
  holds(mutated(REMOVAL.steps.slice(0, -1)), (others) => {
    fc.pre(!JSON.stringify(others).includes("uploads"));
    assert.notEqual(judged({ ...REMOVAL, steps: [...others, REMOVAL.steps.at(-1)] })?.blocked, false);
  });
});

test("a claim's replacement blocks, whatever reasons the engine gives and whatever becomes of its provider", () => {
  const reason = fc.oneof(word, fc.constantFrom("id", "provider", "spec", "spec.storageClassName", "metadata.name"));
  const providers = fc
    .tuple(
      fc.constantFrom("cluster", "other", "default_4_25_0", "default_4_26_0"),
      fc.constantFrom("p1", "p2", unknown),
      fc.constantFrom("[secret]", unknown, literals.kubeconfig()),
    )
    .map(([name, id, kubeconfig]) => ({ ...provider({ kubeconfig }, name), id }));
  const diffs = fc.dictionary(reason, fc.constant({ kind: "update-replace" }), { maxKeys: 2 });
  holds(
    fc.array(reason, { maxLength: 3 }),
    diffs,
    providers,
    providers,
    fc.constantFrom("hidden", "same", "update", "replace"),
    fc.boolean(),
    (replaceReasons, detailedDiff, from, to, op, withState) => {
      // Under a provider that is not configured yet the engine's steps say nothing, and the tables decide.
      fc.pre(
        from.id !== unknown &&
          from.inputs.kubeconfig !== unknown &&
          (to.inputs.kubeconfig !== unknown || replaceReasons.includes("provider")),
      );
      const [old, next] = [from, to].map((under) => ({ ...CLAIM, provider: `${under.urn}::${under.id}` }));
      const own =
        op === "hidden" || to.urn.includes("default")
          ? []
          : [from.urn === to.urn ? step(op, from, to) : step("create", undefined, to)];
      const document = preview([...own, step("replace", old, next, { replaceReasons, detailedDiff })]);
      assert.equal(judged(document, { state: withState ? stateOf([from, old]) : undefined }).blocked, true);
    },
  );
});

test("whatever stands around it, a downgrade never passes", () => {
  const log = fc.array(scrap, { maxLength: 8 }).map((parts) => parts.join(""));
  holds(log, log, (before, after) =>
    assert.notEqual(judged(`${before}\n${written(DOWNGRADE)}${after}`)?.blocked, false),
  );
});
