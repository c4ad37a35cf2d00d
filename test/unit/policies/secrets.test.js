// Plants a secret in each text of a change, and looks for it in all that the verdict holds.
const assert = require("node:assert/strict");
const { test } = require("node:test");
const fc = require("fast-check");
const { secret } = require("pulumi-holdfast/testing");
const { change, judge } = require("../support/cases");
const { claim, deployment, kubeconfig, object, provider, release, statefulSet } = require("../support/literals");
const { holds } = require("../support/property");
const { changesOf } = require("./stacks");

const MARK = "planted";
/** These stand in a resource's type, URN or ID, which Pulumi never keeps secret. */
const PUBLIC = /^(apiVersion|kind|(metadata\.)?name(space)?|resourceNames\..*)$/;

const cluster = (type, inputs) => ({ type, name: "main", inputs });
/** What the generated changes lack. */
const EDITS = [
  (value) => [provider(), statefulSet({ serviceName: value, podManagementPolicy: value, storage: value })],
  (value) => [provider(), claim({ volumeName: value, accessModes: [value] })],
  (value) => [provider(), object("core/v1:PersistentVolume", "disk", { spec: { csi: { volumeHandle: value } } })],
  (value) => [provider(), object("core/v1:Service", "door", { spec: { type: "LoadBalancer", clusterIP: value } })],
  (value) => [provider(), release({ version: value, chart: value, values: { word: value } })],
  (value) => [provider(), deployment({ image: value }, { replaceOnChanges: ["spec"] })],
  (value) => [provider({ clusterIdentifier: value }), claim()],
  (value) => [provider({ renderYamlToDirectory: value }), claim()],
  (value) => [provider({ kubeconfig: `${value}: [` }), claim()],
  (value) => [
    provider({ kubeconfig: kubeconfig({ others: { a: "https://a", b: "https://b" } }), context: value }),
    claim(),
  ],
  (value) => [cluster("aws:eks/cluster:Cluster", { roleArn: value, computeConfig: { nodeRoleArn: value } })],
  (value) => [
    cluster("gcp:container/cluster:Cluster", { description: value, nodePools: [{ name: value, namePrefix: value }] }),
  ],
  (value) => [cluster("azure-native:containerservice:ManagedCluster", { networkProfile: { outboundType: value } })],
].map((program) => change((next) => program(next ? "b" : "a")));

/** Marks each text, and makes it secret, or the part around it that is `depth` deep. */
function planted(value, depth, path = []) {
  const marked = (() => {
    if (typeof value === "string") {
      if (PUBLIC.test(path.join(".")) || value === "LoadBalancer") return value;
      return value.includes("https://") ? value.replaceAll("https://", `https://${MARK}.`) : value + MARK;
    }
    if (typeof value !== "object" || value === null) return value;
    if (value.plaintext) return planted(JSON.parse(value.plaintext), depth, path);
    const entries = Object.entries(value).map(([key, inner]) => [key, planted(inner, depth, [...path, key])]);
    return Array.isArray(value) ? entries.map(([, inner]) => inner) : Object.fromEntries(entries);
  })();
  const isHere = path.length === depth || (path.length < depth && typeof value === "string");
  return isHere && JSON.stringify(marked)?.includes(MARK) ? secret(marked) : marked;
}

const PLAIN = -1;

/** A policy is never told which new values are secret, so those are left plain. */
function withSecrets({ deployed, proposed }, inInputs, inOutputs) {
  return {
    deployed: deployed.map(({ inputs = {}, outputs, ...rest }) => ({
      ...rest,
      inputs: planted(inputs, inInputs),
      outputs: planted({ ...inputs, ...outputs }, inOutputs),
    })),
    proposed: proposed.map(({ inputs = {}, ...rest }) => ({ ...rest, inputs: planted(inputs, PLAIN) })),
  };
}

const printed = (scenario) => JSON.stringify(judge({ config: { all: "mandatory" }, ...scenario }));
const DEPTHS = [1, 2, 3, 9];
const PLACES = DEPTHS.flatMap((depth) => [
  [depth, PLAIN],
  [PLAIN, depth],
  [depth, depth],
]);

test("an old value that is no secret is quoted", () => {
  assert.match(printed(withSecrets(EDITS[0], PLAIN, PLAIN)), new RegExp(MARK));
});

test("an edit of a value that is secret in the inputs, the outputs or both", () => {
  for (const edit of EDITS)
    for (const places of PLACES) assert.doesNotMatch(printed(withSecrets(edit, ...places)), new RegExp(MARK));
});

test("any change with a secret in every text, in a preview and in an update", () => {
  holds(changesOf(3), fc.constantFrom(...PLACES), fc.boolean(), (each, places, preview) => {
    assert.doesNotMatch(printed({ ...withSecrets(each, ...places), preview }), new RegExp(MARK));
  });
});

test("a live value that has drifted, and is secret only in the outputs", () => {
  const db = statefulSet();
  const outputs = { ...db.inputs, spec: { ...db.inputs.spec, serviceName: secret(MARK) } };
  const text = printed({ deployed: [provider(), { ...db, outputs }], proposed: [provider(), db] });
  assert.match(text, /spec\.serviceName/);
  assert.doesNotMatch(text, new RegExp(MARK));
});

test("a waiver's key is the same whether or not the outputs are secret", () => {
  const keys = [PLAIN, 1].map((depth) => judge(withSecrets(EDITS[0], PLAIN, depth)).findings[0].waiver.key);
  assert.equal(keys[0], keys[1]);
});

test("the provider blames every field, and the chart drops every object", () => {
  const replacedBy = ["roleArn", "computeConfig.nodeRoleArn", "nodePools[0].name", "networkProfile"];
  const answers = { provider: { main: { replacedBy } }, chart: { store: { proposed: [] } }, cluster: [] };
  for (const edit of EDITS)
    for (const places of PLACES)
      assert.doesNotMatch(printed({ ...withSecrets(edit, ...places), answers }), new RegExp(MARK));
});

test("a key inside a map that is secret only in the outputs", () => {
  const tags = (value) => ({ [MARK]: value });
  const text = printed({
    deployed: [{ ...cluster("aws:eks/cluster:Cluster", { tags: tags("a") }), outputs: { tags: secret(tags("a")) } }],
    proposed: [cluster("aws:eks/cluster:Cluster", { tags: tags("b") })],
    answers: { provider: { main: { replacedBy: [`tags.${MARK}`] } } },
  });
  assert.match(text, /will be replaced: tags/);
  assert.doesNotMatch(text, new RegExp(MARK));
});
