// Where the engine's steps say less than the update will do.
const assert = require("node:assert/strict");
const { test } = require("node:test");
const { unknown } = require("pulumi-holdfast/testing");
const { readSavedPreview } = require("../../../../dist/src/plan/engine/saved-preview");
const { judgeSavedPreview } = require("../../../../dist/src/run/whole-run");
const { blocking, lost, NOW } = require("../../support/cases");
const { previewOf } = require("../../support/engine");
const {
  AUTO_NAMED,
  claim,
  component,
  configMap,
  deployment,
  kubeconfig,
  object,
  provider,
} = require("../../support/literals");

const findingsIn = (preview) => blocking(judgeSavedPreview(readSavedPreview(preview), {}, { env: {}, now: NOW }));
const findings = (before, after, steps) =>
  findingsIn(previewOf([provider(), ...before], [provider(), ...after], steps));
const losses = (...change) => findings(...change).flatMap(lost);
const user = deployment({}, { dependsOn: { spec: ["settings"] } });

test("it plans to create first, as a ConfigMap's name is unknown", () => {
  const steps = { settings: { op: "replace", blames: ["data", "metadata.name"] }, web: { op: "update" } };
  const renamed = (name) => losses([configMap("a"), user], [configMap("b", { metadata: { name } }), user], steps);
  assert.deepEqual(renamed(unknown), ["Deployment web"]);
  assert.deepEqual(renamed("other"), []);
});

test("it blames a claim's provider, which stays as it is while the claim moves to another", () => {
  const second = provider({ kubeconfig: kubeconfig({ server: "https://two.example.com" }) }, { name: "second" });
  const [before, after] = ["cluster", "second"].map((name) => [second, claim({}, { provider: name })]);
  const [finding, ...others] = findings(before, after, { uploads: { op: "replace", blames: ["provider"] } });
  assert.match(finding.message, /it moves from provider "cluster" to provider "second"/);
  assert.deepEqual(others, []);
});

test("it lists removed children before their parent", () => {
  const app = [component("app"), component("inner", { parent: "app" }), claim({}, { parent: "inner" })];
  const preview = previewOf([provider(), ...app, deployment({}, { parent: "app" })], [provider()]);
  const keys = (steps) => findingsIn({ ...preview, steps }).map(({ waiver }) => waiver.key);
  assert.match(keys(preview.steps).join(), /^allow-remove-app-\w+$/);
  assert.deepEqual(keys(preview.steps.toReversed()), keys(preview.steps));
});

test("it plans an update for a dependent, as an apply that it did not run hides the dependency", () => {
  const planned = (op) =>
    losses([configMap("a"), user], [deployment({ image: unknown }), configMap("b")], {
      settings: { op: "replace", deleteFirst: true, blames: ["data"] },
      web: { op },
    });
  assert.deepEqual(planned("update"), ["Deployment web"]);
  assert.deepEqual(planned("same"), []);
});

test("it replaces a claim for its deletedWith, whose target may be replaced", () => {
  const program = (mode) => [configMap(mode, { metadata: AUTO_NAMED }), claim({}, { deletedWith: "settings" })];
  const planned = (deleteFirst) =>
    losses(program("a"), program(unknown), {
      settings: { op: "replace", blames: ["data"] },
      uploads: { op: "replace", deleteFirst, blames: ["deletedWith"] },
    });
  assert.deepEqual(planned(false), []);
  assert.deepEqual(planned(true), ["PersistentVolumeClaim uploads"]);
});

test("it replaces a claim whose provider is not configured", () => {
  const program = (more) => [provider({ clusterIdentifier: "prod", ...more }), claim()];
  const planned = (op) =>
    findingsIn(previewOf(program(), program({ kubeconfig: unknown }), { cluster: { op: "update" }, uploads: { op } }));
  assert.deepEqual(planned("replace").flatMap(lost), ["PersistentVolumeClaim uploads"]);
  assert.deepEqual(planned("update"), []);
});

test("it replaces a claim for its replaceWith, whose target may be replaced", () => {
  const program = (mode) => [configMap(mode, { metadata: AUTO_NAMED }), claim({}, { replaceWith: ["settings"] })];
  const steps = { settings: { op: "replace", blames: ["data"] }, uploads: { op: "replace", blames: ["replaceWith"] } };
  assert.deepEqual(
    findings(program("a"), program(unknown), steps).map(({ certainty }) => certainty),
    ["may"],
  );
});

test("it replaces a masked Secret, whose stringData is left only if it is unknown", () => {
  const program = (field) => [
    object("core/v1:Secret", "login", { [field]: "[secret]" }),
    deployment({}, { dependsOn: { spec: ["login"] } }),
  ];
  const steps = {
    login: { op: "replace", deleteFirst: true, blames: ["data"] },
    web: { op: "replace", deleteFirst: true, blames: ["spec"] },
  };
  const certainties = (field) => findings(program("data"), program(field), steps).map(({ certainty }) => certainty);
  assert.deepEqual([certainties("data"), certainties("stringData")], [["will"], ["may"]]);
});
