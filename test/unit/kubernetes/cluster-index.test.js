// The indexes that keep large stacks quick must find all that a plain search finds.
const assert = require("node:assert/strict");
const { test } = require("node:test");
const fc = require("fast-check");
const { unknown } = require("pulumi-holdfast/testing");
const { ClusterIndex } = require("../../../dist/src/kubernetes/cluster-index");
const { Clusters, NO_HOST } = require("../../../dist/src/kubernetes/clusters");
const { globIndex, matchesGlob } = require("../../../dist/src/model/glob");
const { SHAPES } = require("../../../scripts/bench/shapes");
const { change, judge } = require("../support/cases");
const { claim, component, kubeconfig, namespace, provider } = require("../support/literals");
const { holds } = require("../support/property");

const textOf = (...parts) => fc.array(fc.constantFrom(...parts), { maxLength: 4 }).map((each) => each.join(""));

test("any patterns and any text", () => {
  holds(
    fc.array(textOf("web", "::", "a", "*"), { minLength: 30, maxLength: 60 }),
    textOf("web", "::", "a"),
    (patterns, text) => {
      const matching = (places) => places.filter((place) => matchesGlob(patterns[place], text));
      assert.deepEqual(matching(globIndex(patterns)(text)), matching([...patterns.keys()]));
    },
  );
});

test("any providers, looked up by cluster", () => {
  const servers = ["https://localhost:1", "https://127.0.0.1:1", "https://a", "https://b"];
  const configs = servers.flatMap((server) => [
    kubeconfig({ server }),
    kubeconfig({ server, entry: { "certificate-authority-data": "YQ==" } }),
  ]);
  const inputs = fc.record(
    {
      kubeconfig: fc.constantFrom(...configs, unknown, "[secret]", "missing.yaml"),
      context: fc.constantFrom("main", "other"),
      clusterIdentifier: fc.constantFrom("a", "b"),
      renderYamlToDirectory: fc.constantFrom("", "", "", "out"),
    },
    { requiredKeys: [] },
  );
  holds(fc.array(inputs, { minLength: 10, maxLength: 20 }), (all) => {
    const [clusters, providers] = [
      new Clusters(NO_HOST),
      [undefined, ...all.map((each, n) => ({ urn: `${n}`, inputs: each }))],
    ];
    const index = new ClusterIndex(clusters);
    for (const each of providers) index.add("web", each, each);
    for (const one of providers) {
      const those = (found, ...verdicts) => found.filter((other) => verdicts.includes(clusters.compare(one, other)));
      assert.deepEqual(those(index.likely("web", one), "same"), those(providers, "same"));
      assert.deepEqual(those(index.get("web", one), "same", "perhaps"), those(providers, "same", "perhaps"));
    }
  });
});

for (const used of ["paymnts", "paymeents", "paymints", "paymetns", "pay-ments"]) {
  test(`${used} is used before and after the Namespace payments`, () => {
    const parts = [namespace("payments"), claim({ metadata: { namespace: used } })];
    for (const resources of [parts, parts.toReversed()]) {
      const { findings } = judge({ deployed: [], proposed: [provider(), ...resources] });
      assert.equal(findings.filter(({ policy }) => policy === "known-namespace").length, 1);
    }
  });
}

test("the benchmark's awkward stacks get a verdict", () => {
  for (const shape of Object.values(SHAPES)) assert.doesNotMatch(JSON.stringify(judge(shape(50))), /cannot judge/);
});

test("a resource with a very long name is renamed or moved with no alias", () => {
  const name = "x".repeat(100_000);
  for (const after of [{ name: "data" }, { name, parent: "app" }]) {
    const scenario = change((next) => [provider(), component("app"), claim({}, next ? after : { name })]);
    const { message } = judge(scenario).findings.find(({ policy }) => policy === "one-resource-per-object");
    assert.match(message, /--show-urns/);
    assert.ok(message.length < 3000, `${message.length}`);
  }
});
