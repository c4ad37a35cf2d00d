// What a preview's outputs show, where the engine cannot be asked.
const assert = require("node:assert/strict");
const { test } = require("node:test");
const { unknown } = require("pulumi-holdfast/testing");
const { judgeModel } = require("../../support/run");
const { deploy, propose } = require("../../../../dist/src/testing/literals");
const { blocking, lost } = require("../../support/cases");
const { claim, configMap, deployment, provider, release } = require("../../support/literals");

const STACK = { organisation: "organization", project: "project", stack: "test" };
const [UID, OTHER_UID] = ["1", "2"].map((digit) => `${digit.repeat(8)}-0000-4000-8000-000000000000`);
const live = (literal, metadata, more) => ({
  ...literal,
  outputs: { ...literal.inputs, metadata: { ...literal.inputs.metadata, uid: UID, ...metadata }, ...more },
});

/** The blocking findings of a preview that gives its last resource these outputs. */
function verdictOn(deployed, proposed, outputs, start) {
  return blocking(
    judgeModel({
      stack: STACK,
      deployed,
      ...start,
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
