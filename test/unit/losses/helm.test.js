const assert = require("node:assert/strict");
const { describe, test } = require("node:test");
const { secret, unknown } = require("pulumi-holdfast/testing");
const { upgradeValues } = require("../../../dist/src/kubernetes/helm");
const { blocking, cases, granted, judge, lost } = require("../support/cases");
const {
  TOKEN,
  claim: declaredClaim,
  configMap,
  deployment,
  namespace,
  provider,
  release,
} = require("../support/literals");

const REMOVAL = "no-guarded-removal";
const manifest = (apiVersion, kind) => (name, fields, annotations) => ({
  apiVersion,
  kind,
  metadata: { name, annotations },
  ...fields,
});
const claim = manifest("v1", "PersistentVolumeClaim");
const service = (type) => manifest("v1", "Service")("door", { spec: { type } });
const worker = manifest("apps/v1", "Deployment");
const database = (replicas, policy) =>
  manifest("apps/v1", "StatefulSet")("db", {
    spec: {
      replicas,
      persistentVolumeClaimRetentionPolicy: { whenScaled: policy, whenDeleted: policy },
      volumeClaimTemplates: [claim("data")],
    },
  });
const withPolicy = (object, policy = "keep") => ({
  ...object,
  metadata: { ...object.metadata, annotations: { "helm.sh/resource-policy": policy } },
});
const [files, logs] = [claim("files"), claim("logs")];

/** A Release that has installed these objects. */
function holding(objects, inputs, { name = "store", revision = 1, ...more } = {}) {
  const resourceNames = {};
  for (const { apiVersion, kind, metadata } of objects) {
    const group = apiVersion.includes("/") ? `.${apiVersion.split("/")[0]}` : "";
    (resourceNames[`${kind}${group}/${apiVersion}`] ??= []).push(metadata.name);
  }
  const outputs = { resourceNames, status: { status: "deployed", revision } };
  return release({ name, version: "1.0.0", postrender: "", ...inputs }, { name, outputs, ...more });
}

/** An upgrade from one manifest to another. `from` and `to` are the Release's inputs. */
const upgrade = (
  deployed,
  proposed,
  { from = { values: { on: true } }, to = { values: { on: false } }, answer, revision } = {},
) => ({
  deployed: [provider(), holding(deployed, from, { revision })],
  proposed: [provider(), holding(deployed, to)],
  answers: { chart: { store: { deployed, proposed, ...answer } } },
});
const UNRENDERED = { answer: { deployed: undefined, unanswered: "no answer came in 30 s" } };

describe("an upgrade", () => {
  cases({
    "drops a claim": {
      ...upgrade([files, logs], [logs]),
      blocks: REMOVAL,
      loses: ["PersistentVolumeClaim files"],
      says: /will drop PersistentVolumeClaim shop\/files from its chart: values.on changed/,
    },
    "drops a GitOps root that prunes": {
      ...upgrade([manifest("kustomize.toolkit.fluxcd.io/v1", "Kustomization")("apps", { spec: { prune: true } })], []),
      blocks: REMOVAL,
      loses: ["Kustomization apps"],
    },
    "scales down a StatefulSet that is not guarded": {
      ...upgrade([database(2, "Delete")], [database(1, "Delete")]),
      settings: { unguardTypes: ["StatefulSet"] },
      blocks: REMOVAL,
      loses: ["PersistentVolumeClaim data-db-1"],
    },
    "drops a claim, in the update": { ...upgrade([files], []), preview: false, blocks: REMOVAL },
    "drops a claim with a new version": {
      ...upgrade([files], [], { from: {}, to: { version: "2.0.0" } }),
      blocks: REMOVAL,
      says: /chart: the chart goes from 1.0.0 to 2.0.0\.$/m,
    },
    "drops a claim of a chart that was edited in place": {
      ...upgrade([files], [], { answer: { deployed: [] } }),
      blocks: REMOVAL,
      says: /will drop/,
    },
    "seems to drop a claim that its postrender command never shows": {
      ...upgrade([files], [], {
        from: { postrender: "./add" },
        to: { postrender: "./add", timeout: 1 },
        answer: { deployed: [] },
      }),
      blocks: REMOVAL,
      says: /may drop[^]*renders differently than it deploys/,
    },
    "moves a claim to another namespace": {
      ...upgrade([files], [{ ...files, metadata: { name: "files", namespace: "other" } }]),
      blocks: REMOVAL,
    },
    "spells out the namespace": upgrade([files], [{ ...files, metadata: { name: "files", namespace: "shop" } }]),
    "moves a workload to another API version": {
      ...upgrade([manifest("extensions/v1beta1", "Deployment")("web")], [worker("web")]),
      notes: /^$/,
    },
    "puts a claim in a List": upgrade([files], [{ apiVersion: "v1", kind: "List", items: [files] }]),
    "turns a claim into a hook": {
      ...upgrade([files], [claim("files", {}, { "helm.sh/hook": "pre-install" })]),
      blocks: REMOVAL,
    },
    "drops a kept claim": { ...upgrade([withPolicy(files)], []), notes: /^$/ },
    "drops a claim whose policy is misspelt": { ...upgrade([withPolicy(files, "Keep")], []), blocks: REMOVAL },
    "drops a kept claim with its Namespace": {
      ...upgrade([manifest("v1", "Namespace")("shop"), withPolicy(files)], []),
      blocks: REMOVAL,
      says: /PersistentVolumeClaim shop\/files \(data\)/,
    },
    "drops a LoadBalancer": { ...upgrade([service("LoadBalancer")], []), blocks: REMOVAL, loses: ["Service door"] },
    "drops another Service": upgrade([service("ClusterIP")], []),
    "drops a Service whose type cannot be learnt": {
      ...upgrade([service("ClusterIP")], [], { answer: { deployed: undefined } }),
      blocks: REMOVAL,
      says: /may drop[^]*may be a LoadBalancer/,
    },
    "drops a claim in an ignored namespace": { ...upgrade([files], []), settings: { ignoreNamespaces: ["shop"] } },
    "scales down a StatefulSet that deletes its claims": {
      ...upgrade([database(3, "Delete")], [database(1, "Delete")]),
      blocks: REMOVAL,
      loses: ["PersistentVolumeClaim data-db-1", "PersistentVolumeClaim data-db-2"],
    },
    "scales down one that retains them": upgrade([database(3, "Delete")], [database(1, "Retain")]),
    "drops a StatefulSet that deletes its claims": {
      ...upgrade([database(1, "Delete")], []),
      blocks: REMOVAL,
      loses: ["StatefulSet db", "PersistentVolumeClaim data-db-0"],
    },
    "scales one up": upgrade([database(1, "Delete")], [database(3, "Delete")]),
    "reuses its values with another version": {
      ...upgrade([files], [files], { from: {}, to: { version: "2.0.0", reuseValues: true } }),
      blocks: REMOVAL,
      says: /may drop[^]*reuseValues/,
    },
    "reuses its values with the same version": upgrade([files], [files], { to: { reuseValues: true } }),
    "changes a secret, whose keys are secret too": {
      ...upgrade([files], [], {
        from: { values: { login: secret({ [TOKEN]: "a" }) } },
        to: { values: { login: secret({ [TOKEN]: TOKEN }) } },
      }),
      blocks: REMOVAL,
      says: /: values.login changed/,
    },
  });
});

describe("an upgrade that the cluster knows more of", () => {
  const live = (object, metadata) => ({
    ...object,
    metadata: { ...object.metadata, namespace: "shop", uid: object.metadata.name, ...metadata },
  });
  const on = (scenario, ...cluster) => ({ ...scenario, answers: { ...scenario.answers, cluster } });
  const queue = manifest("example.com/v1", "Queue")("jobs");
  const ownerReferences = [{ apiVersion: queue.apiVersion, kind: "Queue", name: "jobs", uid: "jobs" }];
  const settings = manifest("v1", "ConfigMap")("settings");
  const ownedBySettings = {
    ownerReferences: [{ apiVersion: "v1", kind: "ConfigMap", name: "settings", uid: "settings" }],
  };
  const volume = (policy) =>
    manifest("v1", "PersistentVolume")("disk", { spec: { persistentVolumeReclaimPolicy: policy } });
  const unretaining = upgrade([volume("Retain")], [volume("Delete")]);
  const retaining = live(volume("Retain"), { namespace: undefined });
  const released = { ...retaining, status: { phase: "Released" } };
  const bound = { ...retaining, spec: { ...retaining.spec, claimRef: { namespace: "shop", name: "files" } } };
  cases({
    "the claim was marked to be kept by hand": on(upgrade([files], []), live(withPolicy(files))),
    "its mark was taken off by hand": { ...on(upgrade([withPolicy(files)], []), live(files)), blocks: REMOVAL },
    "its mark is a label": {
      ...on(upgrade([files], []), live(files, { labels: { "helm.sh/resource-policy": "keep" } })),
      blocks: REMOVAL,
      says: /kubectl annotate --overwrite --namespace shop persistentvolumeclaim\/files helm.sh\/resource-policy=keep/,
    },
    "it is gone already": on(upgrade([files], [])),
    "a custom resource that owns a claim leaves": {
      ...on(upgrade([queue], []), live(queue), live(logs, { ownerReferences })),
      blocks: REMOVAL,
      loses: ["PersistentVolumeClaim logs"],
      says: /will drop Queue shop\/jobs/,
    },
    "it is of a kind that lives in no namespace": {
      ...on(upgrade([queue], []), live(queue, { namespace: undefined }), live(logs, { ownerReferences })),
      blocks: REMOVAL,
      loses: ["PersistentVolumeClaim logs"],
    },
    "a ConfigMap that owns a claim leaves": {
      ...on(upgrade([settings, files], [files]), live(settings), live(logs, ownedBySettings)),
      blocks: REMOVAL,
      loses: ["PersistentVolumeClaim logs"],
      says: /will drop ConfigMap shop\/settings/,
    },
    "that ConfigMap is kept": on(
      upgrade([settings, files], [files]),
      live(withPolicy(settings)),
      live(logs, ownedBySettings),
    ),
    "a ConfigMap that owns nothing leaves": { ...on(upgrade([settings, files], [files]), live(settings)), notes: /^$/ },
    "a claim leaves, and its volume stops retaining": {
      ...on(
        upgrade([files, volume("Retain")], [volume("Delete")]),
        live({ ...files, spec: { volumeName: "disk" } }),
        live(volume("Retain"), { namespace: undefined }),
      ),
      blocks: REMOVAL,
      says: /disk deleted with it/,
    },
    "a released volume stops retaining": {
      ...on(unretaining, released),
      blocks: REMOVAL,
      loses: ["PersistentVolume disk"],
      says: /upgrade of Release "store" takes PersistentVolume disk from Retain to Delete/,
    },
    "a released volume was set to retain by hand": {
      ...on(upgrade([volume("Delete")], [volume("Delete")]), released),
      blocks: REMOVAL,
    },
    "a released volume goes on retaining": on(upgrade([volume("Retain")], [volume("Retain")]), released),
    "a volume stops retaining, and its claim stays": {
      ...on(unretaining, bound, live(files)),
      advises: "no-weakened-protection",
    },
    "a bound volume never retained": {
      ...on(upgrade([volume("Delete")], [volume("Delete")]), live(volume("Delete"), { namespace: undefined })),
      advises: [],
    },
    "a volume stops retaining, and the same upgrade drops its claim": {
      ...on(upgrade([files, volume("Retain")], [volume("Delete")]), bound, live(files)),
      blocks: [REMOVAL, REMOVAL],
      says: /from Retain to Delete, and its claim is gone or goes/,
    },
    "a volume stops retaining, and the program removes its claim": {
      ...on(unretaining, bound, live(files)),
      deployed: [...unretaining.deployed, declaredClaim({ metadata: { name: "files" } })],
      blocks: [REMOVAL, REMOVAL],
      says: /from Retain to Delete, and its claim is gone or goes/,
    },
    "forceUpdate resets a count that the chart leaves out": {
      ...on(
        upgrade([database(undefined, "Delete")], [database(undefined, "Delete")], { to: { forceUpdate: true } }),
        live(database(2, "Delete")),
      ),
      blocks: REMOVAL,
      loses: ["PersistentVolumeClaim data-db-1"],
    },
    "a count that was raised by hand leaves the chart": {
      ...on(upgrade([database(1, "Delete")], [database(undefined, "Delete")]), live(database(2, "Delete"))),
      blocks: REMOVAL,
      loses: ["PersistentVolumeClaim data-db-1"],
    },
    "a count that the chart never had was raised by hand": on(
      upgrade([database(undefined, "Delete")], [database(undefined, "Delete")]),
      live(database(2, "Delete")),
    ),
    "one that owns nothing leaves": { ...on(upgrade([queue], []), live(queue), live(logs)), notes: /^$/ },
    "a Namespace with another's claim in it leaves": {
      ...on(upgrade([manifest("v1", "Namespace")("shop")], []), manifest("v1", "Namespace")("shop"), live(logs)),
      blocks: REMOVAL,
      says: /PersistentVolumeClaim shop\/logs/,
    },
  });
});

describe("a hook", () => {
  const hook = (object, events = "pre-install, Pre-Upgrade", more) => ({
    ...object,
    metadata: { ...object.metadata, annotations: { "helm.sh/hook": events, ...more } },
  });
  const deletedWhen = (policy) => hook(files, undefined, { "helm.sh/hook-delete-policy": policy });
  const rerun = (hooks, more) => upgrade([], hooks, { answer: { deployed: hooks }, ...more });
  const on = (scenario, ...cluster) => ({ ...scenario, answers: { ...scenario.answers, cluster } });
  const inShop = (object) => ({ ...object, metadata: { ...object.metadata, namespace: "shop" } });
  const space = hook(manifest("v1", "Namespace")("shop"));
  const LOST = { blocks: REMOVAL, loses: ["PersistentVolumeClaim files"] };
  cases({
    "runs again, in a Release that holds nothing": {
      ...rerun([hook(files)]),
      ...LOST,
      says: /will run .* again as a hook/,
    },
    "runs after the upgrade, and for a test": { ...rerun([hook(files, "test,post-upgrade")]), ...LOST },
    "is marked to be kept": { ...rerun([hook(files, undefined, { "helm.sh/resource-policy": "keep" })]), ...LOST },
    "was a kept object until now": { ...upgrade([withPolicy(files)], [hook(files)]), ...LOST },
    "is this stack's own": { ...on(rerun([hook(files)]), inShop(files)), ...LOST, says: /shop\/files \(data\)$/m },
    "is a Namespace": {
      ...on(rerun([space]), space, inShop(logs)),
      blocks: REMOVAL,
      loses: ["Namespace shop", "PersistentVolumeClaim logs", "Release store"],
    },
    "is a LoadBalancer": { ...rerun([hook(service("LoadBalancer"))]), blocks: REMOVAL, loses: ["Service door"] },
    "had been deployed, and the chart cannot be rendered": {
      ...upgrade([], undefined, { answer: { deployed: [hook(files)], unanswered: "why" } }),
      ...LOST,
      says: /may run/,
    },
    "is deleted after each run, but still stands": {
      ...on(rerun([deletedWhen("before-hook-creation,hook-succeeded")]), inShop(files)),
      ...LOST,
    },
    "is deleted after each run": rerun([deletedWhen("before-hook-creation,hook-succeeded")]),
    "is deleted only if it fails": rerun([deletedWhen("hook-failed")]),
    "is new": on(rerun([hook(files)])),
    "runs only at an install or a rollback": { ...rerun([hook(files, "post-install,pre-rollback")]), notes: /^$/ },
    "is a CRD": rerun([hook(manifest("apiextensions.k8s.io/v1", "CustomResourceDefinition")("bolts.example.com"))]),
    "is a Job": { ...rerun([hook(manifest("batch/v1", "Job")("migrate"))]), notes: /^$/ },
    "is turned off": rerun([hook(files)], { to: { disableCRDHooks: true } }),
    "is turned off for installs only": { ...rerun([hook(files)], { to: { disableWebhooks: true } }), ...LOST },
  });

  describe("of an install", () => {
    const install = (hooks, inputs, ...others) => ({
      deployed: [provider(), ...others],
      proposed: [provider(), ...others, holding([], inputs)],
      answers: { chart: { store: { proposed: hooks } } },
    });
    const first = hook(files, "pre-install");
    const replaced = {
      deployed: [provider(), holding([])],
      proposed: [provider(), holding([], { name: "other" })],
      answers: { chart: { store: { deployed: [first], proposed: [first] } } },
    };
    const BOTH = {
      blocks: ["no-guarded-replacement", REMOVAL],
      says: /install of Release "store" will run \w+ shop\/files/,
    };
    cases({
      "meets a claim that was left": { ...on(install([first]), inShop(files)), ...LOST, says: /exists already/ },
      "meets it in the update": { ...on(install([first]), inShop(files)), preview: false, ...LOST },
      "meets a Namespace of the program's": { ...install([space], {}, namespace()), blocks: REMOVAL },
      "meets the claim of the Release that it replaces": { ...on(replaced, inShop(files)), ...BOTH },
      "meets that claim, and the cluster is not asked": { ...replaced, ...BOTH },
      "meets nothing": { ...on(install([first])), notes: /^$/ },
      "is not known to meet anything": { ...install([first]), notes: /^$/ },
      "is only for upgrades": on(install([hook(files, "pre-upgrade")]), inShop(files)),
      "fails rather than deletes": on(install([deletedWhen("hook-failed")]), inShop(files)),
      "is turned off": on(install([first], { disableWebhooks: true }), inShop(files)),
      "cannot be rendered": {
        ...install(),
        answers: { chart: { store: { unanswered: "why" } } },
        notes: /could not be rendered to see whether a hook/,
      },
    });
  });
});

describe("an object that stays in the chart", () => {
  const root = (targetNamespace) =>
    manifest("kustomize.toolkit.fluxcd.io/v1", "Kustomization")("apps", { spec: { prune: true, targetNamespace } });
  cases({
    "stops being a LoadBalancer": {
      ...upgrade([service("LoadBalancer")], [service(undefined)]),
      blocks: REMOVAL,
      says: /The upgrade of Release "store" changes spec.type of Service shop\/door/,
    },
    "becomes one": upgrade([service("ClusterIP")], [service("LoadBalancer")]),
    "is a GitOps root that moves": { ...upgrade([root("a")], [root("b")]), blocks: REMOVAL, says: /Flux will delete/ },
    "is a GitOps root that stays": upgrade([root("a")], [root("a")]),
  });
});

describe("an upgrade that is not rendered", () => {
  const sourced = (mode, values) => [
    provider(),
    configMap(mode),
    holding([files], { values }, { dependsOn: { values: ["settings"] } }),
  ];
  const { answers } = upgrade([files], []);
  cases({
    "its render fails": {
      ...upgrade([files, worker("web")], undefined, UNRENDERED),
      blocks: REMOVAL,
      says: /may drop[^]*could not be rendered: no answer came in 30 s/,
    },
    "its render fails, and it holds nothing guarded": upgrade([service("ClusterIP")], undefined, UNRENDERED),
    "its render fails, and its claim is kept": upgrade([withPolicy(files)], undefined, {
      answer: { unanswered: "why" },
    }),
    "charts are turned off": {
      ...upgrade([files], []),
      settings: { evidence: { chart: false } },
      notes: /^Release "store" is upgraded, and its chart was not rendered to see whether it drops \w+ shop\/files.$/,
    },
    "a value is unknown": { ...upgrade([files], [], { to: { values: { on: unknown } } }), notes: /not known yet/ },
    "the provider could not resolve its version": {
      ...upgrade([files], [], { to: { version: "" } }),
      notes: /not known yet/,
    },
    "a value is missing while its source changes": {
      deployed: sourced("a", { on: true }),
      proposed: sourced("b", {}),
      answers,
      notes: /not known yet/,
    },
    "a value is missing while its source stays": {
      deployed: sourced("a", { on: true }),
      proposed: sourced("a", {}),
      answers,
      blocks: REMOVAL,
    },
  });
});

describe("stateless workloads that leave charts", () => {
  const two = (name) => [worker(`${name}-a`), worker(`${name}-b`)];
  const both = (on) => ["one", "two"].map((name) => holding(two(name), { values: { on } }, { name }));
  const change = {
    deployed: [provider(), ...both(true)],
    proposed: [provider(), ...both(false)],
    answers: { chart: { one: { proposed: [] }, two: { proposed: [] } } },
  };
  const few = upgrade(two("web"), []);
  cases({
    "a few": { ...few, notes: /will drop Deployment shop\/web-a and Deployment shop\/web-b.*Up to 3/ },
    "too many over two Releases": { ...change, blocks: [REMOVAL, REMOVAL], says: /4 stateless workloads/ },
    "the same in the update, which stops at the second": { ...change, preview: false, blocks: REMOVAL, says: /"two"/ },
    "too many with the program's own": {
      ...few,
      deployed: [...few.deployed, ...["x", "y"].map((name) => deployment({ name }))],
      blocks: REMOVAL,
      says: /4 stateless workloads/,
    },
  });
});

describe("an uninstall", () => {
  const objects = [withPolicy(files), logs, service("LoadBalancer")];
  const answers = { chart: { store: { deployed: objects } } };
  cases({
    "spares a kept claim, and takes a LoadBalancer": {
      deployed: [provider(), holding(objects)],
      proposed: [provider()],
      answers,
      blocks: REMOVAL,
      loses: ["Release store", "PersistentVolumeClaim logs", "Service door"],
    },
    "by a replacement spares it too": {
      deployed: [provider(), holding(objects)],
      proposed: [provider(), holding(objects, { namespace: "other" })],
      answers,
      blocks: "no-guarded-replacement",
      loses: ["Release store", "PersistentVolumeClaim logs", "Service door"],
    },
    "does not spare it from its Namespace": {
      deployed: [provider(), namespace(), holding(objects)],
      proposed: [provider()],
      answers,
      blocks: REMOVAL,
      says: /shop\/files/,
    },
  });
});

describe("the waiver of an upgrade", () => {
  const waiving = (first, second) =>
    blocking(judge({ ...second, stackConfig: granted(blocking(judge(first))) })).flatMap(lost);
  const dropsFiles = upgrade([files, logs], [logs]);

  test("holds in the update", () => assert.deepEqual(waiving(dropsFiles, { ...dropsFiles, preview: false }), []));
  test("covers no other object", () => {
    assert.deepEqual(waiving(dropsFiles, upgrade([files, logs], [files])), ["PersistentVolumeClaim logs"]);
    assert.equal(waiving(dropsFiles, upgrade([files, logs], [])).length, 2);
  });
  test("for a StatefulSet that leaves its claims behind, covers no scale-down that deletes them", () => {
    const scaled = upgrade([database(1)], [database(0, "Delete")]);
    assert.deepEqual(waiving(upgrade([database(1)], []), scaled), ["PersistentVolumeClaim data-db-0"]);
  });
  test("is spent with its revision", () => {
    assert.deepEqual(waiving(dropsFiles, upgrade([files, logs], [logs], { revision: 3 })), [
      "PersistentVolumeClaim files",
    ]);
  });
  test("granted without a render, does not cover the loss that a render makes certain", () => {
    assert.deepEqual(waiving(upgrade([files, logs], undefined, UNRENDERED), dropsFiles), [
      "PersistentVolumeClaim files",
    ]);
  });
  test("granted without knowing what is kept, holds once that is known", () => {
    const objects = [withPolicy(files), logs, claim("stays")];
    const blind = upgrade(objects, [claim("stays")], { answer: { deployed: undefined } });
    assert.deepEqual(waiving(blind, upgrade(objects, [claim("stays")])), []);
  });
});

test("an upgrade takes the last revision's values where it has none, or is told to reuse them", () => {
  const last = { a: { b: 1, c: [1, 2] }, d: 1 };
  const values = { a: { c: [3] } };
  assert.deepEqual(upgradeValues(last, {}), last);
  assert.deepEqual(upgradeValues(last, { resetValues: true }), {});
  assert.deepEqual(upgradeValues(last, { values }), values);
  assert.deepEqual(upgradeValues(last, { values, reuseValues: true }), { a: { b: 1, c: [3] }, d: 1 });
  assert.deepEqual(upgradeValues(last, { values, reuseValues: true, resetValues: true }), values);
});
