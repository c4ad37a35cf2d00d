const assert = require("node:assert/strict");
const { test } = require("node:test");
const fc = require("fast-check");
const { blocking, granted, judge } = require("../support/cases");
const { TOKEN } = require("../support/literals");
const { changesOf, moves, oddStacks, reordered, stacks } = require("./stacks");

const RUNS = { seed: Number(process.env.FUZZ_SEED ?? 1), numRuns: Number(process.env.FUZZ_RUNS ?? 200) };
const changes = changesOf(3);
const orders = fc.array(fc.nat(), { minLength: 12, maxLength: 12 });
const holds = (...args) => fc.assert(fc.property(...args), RUNS);
const messages = (verdict) => blocking(verdict).map(({ message }) => message);
const keys = (verdict) =>
  blocking(verdict)
    .map(({ waiver }) => waiver.key)
    .sort();

test("the generated changes both pass and block, by each policy that compares", () => {
  const verdicts = fc.sample(changes, RUNS).map(judge);
  assert.ok(verdicts.filter(({ blocked }) => !blocked).length > verdicts.length / 5);
  assert.deepEqual([...new Set(verdicts.flatMap(blocking).map(({ policy }) => policy))].sort(), [
    "no-guarded-removal",
    "no-guarded-replacement",
    "no-provider-downgrade",
    "no-provider-replacement",
    "one-resource-per-object",
  ]);
});

test("any stack is proposed as it is deployed", () => {
  holds(stacks, orders, (stack, order) =>
    assert.deepEqual(messages(judge({ deployed: stack, proposed: reordered(stack, order) })), []),
  );
});

test("any change gets the same verdict in any order of registration", () => {
  holds(changes, orders, ({ deployed, proposed }, order) => {
    assert.equal(
      judge({ deployed, proposed: reordered(proposed, order) }).blocked,
      judge({ deployed, proposed }).blocked,
    );
  });
});

// A resource is judged when it comes. So of two causes of one loss the second can go unsaid, and an object that comes
// before its Namespace can get a finding of its own: docs/blind-spots.md.
test("one edit prints the same waivers in any order that has the Namespace before its contents", () => {
  holds(changesOf(1), orders, ({ deployed, proposed }, order) => {
    const contents = proposed.findIndex(({ type }) => type.endsWith(":Namespace")) + 1;
    const shuffled = [proposed.slice(0, contents), proposed.slice(contents)].flatMap((part) => reordered(part, order));
    assert.deepEqual(keys(judge({ deployed, proposed: shuffled })), keys(judge({ deployed, proposed })));
  });
});

test("one edit is waived in one order of registration, and deployed in another", () => {
  holds(changesOf(1), orders, orders, ({ deployed, proposed }, one, another) => {
    const stackConfig = granted(blocking(judge({ deployed, proposed: reordered(proposed, one) })));
    assert.deepEqual(
      messages(judge({ deployed, proposed: reordered(proposed, another), stackConfig, preview: false })),
      [],
    );
  });
});

test("any two stacks, with unknown and malformed inputs, get a verdict with no fault and no credential in it", () => {
  holds(oddStacks, oddStacks, fc.boolean(), (deployed, proposed, preview) => {
    const text = JSON.stringify(judge({ deployed, proposed, preview }));
    assert.doesNotMatch(text, /cannot judge/);
    assert.ok(!text.includes(TOKEN));
  });
});

test("any change is given the waivers that it printed", () => {
  holds(fc.oneof(changes, moves), fc.boolean(), (change, preview) => {
    assert.deepEqual(messages(judge({ ...change, preview, stackConfig: granted(blocking(judge(change))) })), []);
  });
});

const COMPARING = [
  "no-guarded-removal",
  "no-guarded-replacement",
  "no-provider-downgrade",
  "no-provider-replacement",
  "one-resource-per-object",
];

test("relaxing one policy never removes another's block", () => {
  holds(changes, fc.constantFrom(...COMPARING), fc.constantFrom("advisory", "disabled"), (change, relaxed, level) => {
    const others = (config) =>
      blocking(judge({ ...change, config }))
        .map(({ policy }) => policy)
        .filter((policy) => policy !== relaxed);
    const left = others({ [relaxed]: level });
    assert.deepEqual(
      others({}).filter((policy) => !left.includes(policy)),
      [],
    );
  });
});

test("what one policy would block by itself is blocked beside the others, however they are relaxed", () => {
  holds(changes, fc.constantFrom(...COMPARING), fc.constantFrom("advisory", "mandatory"), (change, policy, level) => {
    const blocks = (all) =>
      judge({
        ...change,
        config: { ...Object.fromEntries(COMPARING.map((name) => [name, all])), [policy]: "mandatory" },
      }).blocked;
    assert.ok(!blocks("disabled") || blocks(level));
  });
});
