// Cases that need what `evaluate` does not take: triggers in the state, a preview's outputs and the engine's plan.
const assert = require("node:assert/strict");
const { test } = require("node:test");
const { unknown } = require("pulumi-holdfast/testing");
const { judgeStream } = require("../support/run");
const { deploy, propose } = require("../../../dist/src/testing/literals");
const { blocking, lost } = require("../support/cases");
const {
  AUTO_NAMED,
  claim,
  component,
  configMap,
  deployment,
  object,
  provider,
  release,
} = require("../support/literals");

const STACK = { organisation: "organization", project: "project", stack: "test" };
const [UID, OTHER_UID] = ["1", "2"].map((digit) => `${digit.repeat(8)}-0000-4000-8000-000000000000`);
const live = (literal, metadata, more) => ({
  ...literal,
  outputs: { ...literal.inputs, metadata: { ...literal.inputs.metadata, uid: UID, ...metadata }, ...more },
});

/** The blocking findings of a preview that gives its last resource these outputs. */
function verdictOn(deployed, proposed, outputs, { plan, ...start } = {}) {
  return blocking(
    judgeStream({
      stack: STACK,
      deployed,
      ...start,
      sources: plan && { step: ({ urn }) => plan.get(urn) ?? null },
      proposed,
      settled: new Map(
        proposed.map(({ urn }) => [
          urn,
          { dependencies: [], outputs: urn === proposed.at(-1).urn ? outputs : undefined },
        ]),
      ),
    }),
  );
}

function losses(before, after, outputs, { inputs, ...start } = {}) {
  const deployed = deploy([provider(inputs), ...before], STACK);
  return verdictOn(
    deployed,
    propose([provider(inputs), ...after], deployed, STACK).map(({ proposed }) => proposed),
    outputs,
    start,
  ).flatMap(lost);
}

const web = (image, outputs, more) =>
  losses([live(deployment(), {}, { status: {} })], [deployment({ image })], outputs, more);

test("a workload is previewed with and without its status", () => {
  assert.deepEqual(web("web:2", { metadata: { uid: UID }, status: {} }), []);
  assert.deepEqual(web("web:2", { metadata: { uid: UID } }), ["Deployment web"]);
  assert.deepEqual(web("web:2", { metadata: { uid: OTHER_UID } }), ["Deployment web"]);
});

test("a refresh finds a workload gone", () => {
  assert.deepEqual(web("web:1", { metadata: { uid: OTHER_UID } }, { refreshes: true }), []);
});

test("the API server forbids a preview's dry run", () => {
  assert.deepEqual(web("web:2", { metadata: {} }), []);
  assert.deepEqual(web("web:1", { metadata: {} }), ["Deployment web"]);
});

test("a create is not dry-run, as server-side apply is off", () => {
  assert.deepEqual(web("web:2", { metadata: {} }, { inputs: { enableServerSideApply: "false" } }), ["Deployment web"]);
});

const manager = (name, ...fields) => ({
  manager: name,
  fieldsV1: { "f:spec": Object.fromEntries(fields.map((field) => [`f:${field}`, {}])) },
});
const own = manager("pulumi-kubernetes-own", "size", "retention");
const another = manager("pulumi-kubernetes-another", "size", "retention");
function topic(deployedManagers, managedFields) {
  const literal = object("kafka.strimzi.io/v1:KafkaTopic", "orders", { spec: { size: 1, retention: 7 } });
  return losses([live(literal, { managedFields: deployedManagers })], [literal], {
    metadata: { uid: UID, managedFields },
  });
}

test("an object with no status is previewed under a new field manager", () => {
  assert.deepEqual(topic([own], [own]), []);
  assert.deepEqual(topic([own], [own, another]), ["KafkaTopic orders"]);
});

test("the other field manager is an earlier owner, a Patch or an operator", () => {
  assert.deepEqual(topic([own, another], [own, another]), []);
  assert.deepEqual(topic([own], [own, manager("pulumi-kubernetes-patch", "size")]), []);
  assert.deepEqual(topic([own], [own, manager("operator", "size", "retention")]), []);
});

test("a replacementTrigger holds the UID of an object that is deleted first", () => {
  const triggered = (replacementTrigger, more) =>
    losses([live(configMap("a", {}, more)), claim({}, { replacementTrigger })], [configMap("b", {}, more), claim()]);
  assert.deepEqual(triggered([`settings-${UID}`]), ["PersistentVolumeClaim uploads"]);
  assert.deepEqual(triggered(OTHER_UID), []);
  assert.deepEqual(triggered(UID, { retainOnDelete: true }), []);
});

test("an edited Release is previewed under its own auto-name, and under a new one", () => {
  const store = (image) => release({ name: "store-1a2b3c4d", values: { image } });
  const previewed = (name) =>
    losses([{ ...store(1), outputs: { name: "store-1a2b3c4d", status: {} } }], [store(2)], { name });
  assert.deepEqual(previewed("store-1a2b3c4d"), []);
  assert.deepEqual(previewed("store-5e6f7a8b"), ["Release store-1a2b3c4d"]);
});

test("a saved preview plans to create first, as a ConfigMap's name is unknown", () => {
  const user = deployment({}, { dependsOn: { spec: ["settings"] } });
  const [, settings, workload] = deploy([provider(), configMap("a"), user], STACK);
  const plan = new Map([
    [settings.urn, { op: "replace", deleteFirst: false, keys: ["data", "metadata.name"] }],
    [workload.urn, { op: "update", deleteFirst: false, keys: [] }],
  ]);
  const renamed = (name) =>
    losses([configMap("a"), user], [configMap("b", { metadata: { name } }), user], undefined, { plan });
  assert.deepEqual(renamed(unknown), ["Deployment web"]);
  assert.deepEqual(renamed("other"), []);
});

test("a saved preview lists removed children before their parent", () => {
  const deployed = deploy(
    [
      provider(),
      component("app"),
      component("inner", { parent: "app" }),
      claim({}, { parent: "inner" }),
      deployment({}, { parent: "app" }),
    ],
    STACK,
  );
  const keys = (entries) => verdictOn(entries, []).map(({ waiver }) => waiver.key);
  assert.match(keys(deployed).join(), /^allow-remove-app-\w+$/);
  assert.deepEqual(keys(deployed.toReversed()), keys(deployed));
});

test("a saved preview plans an update for a dependent, as an apply that it did not run hides the dependency", () => {
  const user = deployment({}, { dependsOn: { spec: ["settings"] } });
  const [, settings, workload] = deploy([provider(), configMap("a"), user], STACK);
  const planned = (op) =>
    new Map([
      [settings.urn, { op: "replace", deleteFirst: true, keys: ["data"] }],
      [workload.urn, { op, deleteFirst: false, keys: [] }],
    ]);
  const as = (op) =>
    losses([configMap("a"), user], [deployment({ image: unknown }), configMap("b")], undefined, { plan: planned(op) });
  assert.deepEqual(as("update"), ["Deployment web"]);
  assert.deepEqual(as("same"), []);
});

test("a saved preview replaces a claim for its deletedWith, whose target may be replaced", () => {
  const program = (mode) => [configMap(mode, { metadata: AUTO_NAMED }), claim({}, { deletedWith: "settings" })];
  const [, settings, uploads] = deploy([provider(), ...program("a")], STACK);
  const planned = (deleteFirst) =>
    new Map([
      [settings.urn, { op: "replace", deleteFirst: false, keys: ["data"] }],
      [uploads.urn, { op: "replace", deleteFirst, keys: ["deletedWith"] }],
    ]);
  assert.deepEqual(losses(program("a"), program(unknown), undefined, { plan: planned(false) }), []);
  assert.deepEqual(losses(program("a"), program(unknown), undefined, { plan: planned(true) }), [
    "PersistentVolumeClaim uploads",
  ]);
});

test("an unknown value hides whether a replacementTrigger changed", () => {
  const hidden = (more) =>
    losses([live(deployment({}, more), {}, { status: {} })], [deployment({ image: unknown })], { metadata: {} });
  assert.deepEqual(hidden({ replacementTrigger: "a" }), ["Deployment web"]);
  assert.deepEqual(hidden({}), []);
});

test("a claim is previewed as a create, since an unknown value seems to replace what it is tied to", () => {
  const tied = (option, labels) =>
    losses(
      [configMap("a"), live(claim({}, option), {}, { status: {} })],
      [configMap("a", { metadata: { labels } }), claim({}, option)],
      { metadata: { uid: UID } },
    );
  for (const option of [{ deletedWith: "settings" }, { replaceWith: ["settings"] }]) {
    assert.deepEqual(tied(option, unknown), []);
    assert.deepEqual(tied(option, {}), ["PersistentVolumeClaim uploads"]);
  }
});

test("a saved preview replaces a claim whose provider is not configured", () => {
  const deployed = deploy([provider({ clusterIdentifier: "prod" }), claim()], STACK);
  const proposed = propose(
    [provider({ clusterIdentifier: "prod", kubeconfig: unknown }), claim()],
    deployed,
    STACK,
  ).map((each) => each.proposed);
  const as = (op) =>
    verdictOn(deployed, proposed, undefined, {
      plan: new Map([[deployed[1].urn, { op, deleteFirst: false, keys: [] }]]),
    }).flatMap(lost);
  assert.deepEqual(as("replace"), ["PersistentVolumeClaim uploads"]);
  assert.deepEqual(as("update"), []);
});

test("a saved preview replaces a claim for its replaceWith, whose target may be replaced", () => {
  const program = (mode) => [
    provider(),
    configMap(mode, { metadata: AUTO_NAMED }),
    claim({}, { replaceWith: ["settings"] }),
  ];
  const deployed = deploy(program("a"), STACK);
  const plan = new Map(
    [["data"], ["replaceWith"]].map((keys, index) => [
      deployed[index + 1].urn,
      { op: "replace", deleteFirst: false, keys },
    ]),
  );
  const findings = verdictOn(
    deployed,
    propose(program(unknown), deployed, STACK).map(({ proposed }) => proposed),
    undefined,
    { plan },
  );
  assert.deepEqual(
    findings.map(({ certainty }) => certainty),
    ["may"],
  );
});

test("a saved preview replaces a masked Secret, whose stringData is left only if it is unknown", () => {
  const program = (field) => [
    provider(),
    object("core/v1:Secret", "login", { [field]: "[secret]" }),
    deployment({}, { dependsOn: { spec: ["login"] } }),
  ];
  const deployed = deploy(program("data"), STACK);
  const plan = new Map(
    [["data"], ["spec"]].map((keys, index) => [deployed[index + 1].urn, { op: "replace", deleteFirst: true, keys }]),
  );
  const certainty = (field) =>
    verdictOn(
      deployed,
      propose(program(field), deployed, STACK).map(({ proposed }) => proposed),
      undefined,
      { plan },
    ).map((each) => each.certainty);
  assert.deepEqual([certainty("data"), certainty("stringData")], [["will"], ["may"]]);
});
