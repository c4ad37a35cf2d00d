// What the cluster's answers add to a verdict.
const assert = require("node:assert/strict");
const { describe, test } = require("node:test");
const { secret, unknown } = require("pulumi-holdfast/testing");
const { blocking, cases, change, judge } = require("../support/cases");
const {
  AUTO_NAMED,
  claim,
  configMap,
  deployment,
  kubeconfig,
  namespace,
  object,
  provider,
  release,
  statefulSet,
} = require("../support/literals");

const [REMOVAL, REPLACEMENT, ONE] = ["no-guarded-removal", "no-guarded-replacement", "one-resource-per-object"];

const live = (apiVersion, kind, name, { metadata, ...fields } = {}) => ({
  apiVersion,
  kind,
  metadata: { name, namespace: "shop", uid: `${kind}-${name}`, ...metadata },
  ...fields,
});
const global = (apiVersion, kind, name, fields = {}) =>
  live(apiVersion, kind, name, { ...fields, metadata: { ...fields.metadata, namespace: undefined } });
const owned = (...owners) => ({
  metadata: {
    ownerReferences: owners.map(({ apiVersion, kind, metadata: { name, uid }, controller }) => ({
      apiVersion,
      kind,
      name,
      uid,
      controller,
    })),
  },
});
const liveClaim = (name, fields) => live("v1", "PersistentVolumeClaim", name, fields);
const liveVolume = (name, storage, persistentVolumeReclaimPolicy, claimName, phase = "Bound") =>
  global("v1", "PersistentVolume", name, {
    spec: { capacity: { storage }, persistentVolumeReclaimPolicy, claimRef: { namespace: "shop", name: claimName } },
    status: { phase },
  });
const SHOP = global("v1", "Namespace", "shop");
const SETTINGS = live("v1", "ConfigMap", "settings");
const BILLING = { annotations: { "meta.helm.sh/release-name": "billing", "meta.helm.sh/release-namespace": "shop" } };
const DEFINITION = { group: "acme.example", names: { plural: "geese", kind: "Goose" }, scope: "Namespaced" };
const LIVE_CRD = global("apiextensions.k8s.io/v1", "CustomResourceDefinition", "geese.acme.example", {
  spec: DEFINITION,
});
const crd = object("apiextensions.k8s.io/v1:CustomResourceDefinition", "geese", {
  metadata: { name: "geese.acme.example", namespace: undefined },
  spec: DEFINITION,
});

const on = (...cluster) => ({ answers: { cluster } });
const UNREACHABLE = { answers: { cluster: {} } };
const removing = (...resources) => ({ deployed: [provider(), ...resources], proposed: [provider()] });
const adding = (...resources) => ({ deployed: [provider()], proposed: [provider(), ...resources] });
const editing = (resource) => change((next) => [provider(), resource(next)].flat());
const database = ({ replicas, start, policy, ...more }, options) =>
  statefulSet(
    {
      replicas,
      ...(start && { ordinals: { start } }),
      persistentVolumeClaimRetentionPolicy: policy,
      volumeClaimTemplates: [{ metadata: { name: "data" } }],
      ...more,
    },
    options,
  );
const claims = (...ordinals) => ordinals.map((ordinal) => `PersistentVolumeClaim data-db-${ordinal}`);
const LEDGER = ["PersistentVolumeClaim ledger"];

describe("the contents of a Namespace or a CRD", () => {
  const scenario = {
    ...removing(namespace(), deployment(), claim()),
    ...on(
      liveClaim("data-ledger-0", { spec: { volumeName: "big" } }),
      liveClaim("uploads", { spec: { volumeName: "small" } }),
      liveVolume("big", "200Gi", "Delete"),
      liveVolume("small", "20Gi", "Retain"),
      live("apps/v1", "StatefulSet", "ledger", { metadata: BILLING }),
      live("apps/v1", "Deployment", "web"),
      live("batch/v1", "Job", "unguarded"),
      liveClaim("leaving", { metadata: { deletionTimestamp: "2026-12-25T00:00:00Z" } }),
      liveClaim("next-door", { metadata: { namespace: "blog" } }),
    ),
  };

  test("each is named, with its worth and whose it is", () => {
    const [{ message, casualties }] = judge(scenario).findings;
    assert.deepEqual(message.split("\n").slice(1, 7), [
      `5 objects go from the cluster of provider "cluster", 2 of them not this stack's:`,
      "  Namespace shop",
      "  ├─ PersistentVolumeClaim shop/data-ledger-0 (200Gi, disk deleted with it; Helm release billing)",
      "  ├─ PersistentVolumeClaim shop/uploads (20Gi, disk retained)",
      "  ├─ StatefulSet shop/ledger (Helm release billing)",
      "  └─ Deployment shop/web",
    ]);
    const { foreign, managedBy, size, disk } = casualties[1];
    assert.deepEqual([foreign, managedBy, size, disk], [true, "Helm release billing", "200Gi", "deleted"]);
  });

  test("the waiver is the same with answers, without, and with the cluster turned off", () => {
    const variants = [{}, UNREACHABLE, { settings: { evidence: { cluster: false } } }];
    const verdicts = variants.map((variant) => judge({ ...scenario, ...variant }));
    assert.deepEqual(
      verdicts.map(({ findings }) => findings[0].casualties.length),
      [5, 3, 3],
    );
    assert.equal(new Set(verdicts.map(({ findings }) => findings[0].waiver.key)).size, 1);
    assert.deepEqual(
      verdicts.map(({ notices }) => notices.length),
      [0, 1, 0],
    );
  });

  const managed = (metadata, says) => ({
    ...removing(namespace()),
    ...on(liveClaim("ledger", { metadata })),
    blocks: REMOVAL,
    says,
  });
  cases({
    "a Namespace that looks empty still blocks": { ...removing(namespace()), ...on(SHOP), blocks: REMOVAL },
    "a claim is Argo CD's": managed(
      { annotations: { "argocd.argoproj.io/tracking-id": "books:/x:shop/y" } },
      /; Argo CD application books\)/,
    ),
    "a claim is Flux's": managed(
      { labels: { "kustomize.toolkit.fluxcd.io/name": "apps" } },
      /; Flux Kustomization apps\)/,
    ),
    "a claim is another stack's": managed(
      { managedFields: [{ manager: "pulumi-kubernetes-0a1b" }] },
      /; another Pulumi stack\)/,
    ),
    "a name holds a terminal's escapes": managed(
      { annotations: { "meta.helm.sh/release-name": "a\u001b[2J\nb" } },
      /Helm release a\\\w+\[2J\\\w+\)\n/,
    ),
    "a CRD has instances": {
      ...removing(crd),
      ...on(LIVE_CRD, live("acme.example/v1", "Goose", "grey", { metadata: { namespace: "farm" } })),
      blocks: REMOVAL,
      loses: ["CustomResourceDefinition geese.acme.example", "Goose grey"],
    },
    "guardTypes names a kind in the Namespace": {
      ...removing(namespace()),
      ...on(live("batch/v1", "Job", "backup")),
      settings: { guardTypes: ["Job"] },
      blocks: REMOVAL,
      loses: ["Namespace shop", "Job backup"],
    },
  });
});

describe("a StatefulSet's claims", () => {
  const [SCALED, DELETED] = [{ whenScaled: "Delete" }, { whenDeleted: "Delete" }];
  const scaling = (before, after) => editing((next) => database(next ? after : before));
  const ORPHAN = { annotations: { "pulumi.com/deletionPropagationPolicy": "orphan" } };
  const running = (replicas) =>
    live("apps/v1", "StatefulSet", "db", { spec: database({ replicas, policy: SCALED }).inputs.spec });
  const found = (replicas) => ({ id: "shop/db", outputs: database({ replicas, policy: SCALED }).inputs });
  const tuning = (replicas, options) => object("apps/v1:StatefulSetPatch", "db", { spec: { replicas } }, options);
  cases({
    "it is scaled down under whenScaled: Delete": {
      ...scaling({ replicas: 3, policy: SCALED }, { replicas: 1, policy: SCALED }),
      blocks: REMOVAL,
      loses: claims(1, 2),
    },
    "the policy is set in the same change": {
      ...scaling({ replicas: 2 }, { replicas: 1, policy: SCALED }),
      blocks: REMOVAL,
      loses: claims(1),
    },
    "the policy is dropped in the same change": scaling({ replicas: 2, policy: SCALED }, { replicas: 1 }),
    "it is scaled down under whenDeleted: Delete alone": scaling(
      { replicas: 2, policy: DELETED },
      { replicas: 1, policy: DELETED },
    ),
    "it is scaled up": scaling({ replicas: 1, policy: SCALED }, { replicas: 3, policy: SCALED }),
    "its first ordinal moves up": {
      ...scaling({ replicas: 3, policy: SCALED }, { replicas: 3, start: 1, policy: SCALED }),
      blocks: REMOVAL,
      loses: claims(0),
    },
    "its replicas are dropped, which means one": {
      ...scaling({ replicas: 2, policy: SCALED }, { policy: SCALED }),
      blocks: REMOVAL,
      loses: claims(1),
    },
    "it has more pods than the state says": {
      ...scaling({ replicas: 2, policy: SCALED }, { replicas: 1, policy: SCALED }),
      ...on(live("apps/v1", "StatefulSet", "db", { spec: database({ replicas: 4 }).inputs.spec })),
      blocks: REMOVAL,
      loses: claims(1, 2, 3),
    },
    "the program takes the count back from an autoscaler": {
      ...scaling({ policy: SCALED }, { replicas: 2, policy: SCALED }),
      ...on(live("apps/v1", "StatefulSet", "db", { spec: database({ replicas: 3 }).inputs.spec })),
      blocks: REMOVAL,
      loses: claims(2),
    },
    "its replicas are unknown": {
      ...scaling({ replicas: 2, policy: SCALED }, { replicas: unknown, policy: SCALED }),
      blocks: REMOVAL,
      says: /may be scaled down/,
    },
    "its replicas are unknown, and it retains": scaling({ replicas: 2 }, { replicas: unknown }),
    "a Patch scales it down": {
      ...editing((next) =>
        object(
          "apps/v1:StatefulSetPatch",
          "db",
          { spec: { replicas: next ? 1 : 2 } },
          { id: "shop/db", outputs: database({ replicas: next ? 1 : 2, policy: SCALED }).inputs },
        ),
      ),
      blocks: REMOVAL,
      loses: claims(1),
    },
    "only the cluster has the policy": {
      ...scaling({ replicas: 2 }, { replicas: 1 }),
      ...on(running(2)),
      blocks: REMOVAL,
      loses: claims(1),
    },
    "only the cluster has the policy, and the program now says Retain": {
      ...scaling({ replicas: 2 }, { replicas: 1, policy: { whenScaled: "Retain" } }),
      ...on(running(2)),
    },
    "the program scales up, to fewer than a refresh has found": {
      ...editing((next) => database({ replicas: next ? 3 : 2, policy: SCALED }, next ? {} : found(4))),
      standing: true,
      blocks: REMOVAL,
      loses: claims(3),
    },
    "a refresh has found more, and the count is in ignoreChanges": editing((next) =>
      database({ replicas: 2, policy: SCALED }, { ...(!next && found(4)), ignoreChanges: ["spec.replicas"] }),
    ),
    "a new Patch scales it down": {
      ...adding(tuning(1)),
      ...on(running(2)),
      blocks: REMOVAL,
      loses: claims(1),
      says: /\. StatefulSetPatch "db" scales its StatefulSet down/,
    },
    "a new Patch scales it up": { ...adding(tuning(3)), ...on(running(2)) },
    "the Patch that holds its count is removed": {
      ...removing(tuning(2, found(2))),
      blocks: REMOVAL,
      loses: claims(1),
    },
    "that Patch is removed with the StatefulSet": {
      ...removing(database({ policy: SCALED }), tuning(2, found(2))),
      blocks: REMOVAL,
      loses: ["StatefulSet db"],
    },
    "it is removed under whenDeleted: Delete": {
      ...removing(database({ replicas: 2, policy: DELETED })),
      blocks: REMOVAL,
      loses: ["StatefulSet db", ...claims(0, 1)],
      says: /whenDeleted: Retain/,
    },
    "it is replaced, and whenDeleted is dropped too late": {
      ...scaling({ policy: DELETED }, { serviceName: "other" }),
      blocks: REPLACEMENT,
      loses: ["StatefulSet db", ...claims(0)],
    },
    "it is replaced, and whenDeleted is only the new one's": {
      ...scaling({}, { serviceName: "other", policy: DELETED }),
      blocks: REPLACEMENT,
      loses: ["StatefulSet db"],
    },
    "it is replaced and orphans its claims": scaling(
      { policy: DELETED, metadata: ORPHAN },
      { serviceName: "other", policy: DELETED, metadata: ORPHAN },
    ),
    "it orphans its pods, and the new one has fewer": {
      ...scaling(
        { replicas: 2, policy: SCALED, metadata: ORPHAN },
        { serviceName: "other", policy: SCALED, metadata: ORPHAN },
      ),
      blocks: REMOVAL,
      loses: claims(1),
    },
    "StatefulSets are not guarded, and its claims go": {
      ...removing(database({ policy: DELETED })),
      settings: { unguardTypes: ["StatefulSet"] },
      blocks: REMOVAL,
      loses: claims(0),
    },
  });

  test("a waiver for one scale-down is none for a larger one", () => {
    const to = (replicas) => judge(scaling({ replicas: 3, policy: SCALED }, { replicas, policy: SCALED }));
    assert.notEqual(to(2).findings[0].waiver.key, to(0).findings[0].waiver.key);
  });
});

describe("owner references", () => {
  const LOGIN = live("v1", "Secret", "login");
  const login = object("core/v1:Secret", "login");
  const ROLE = global("rbac.authorization.k8s.io/v1", "ClusterRole", "reader");
  const role = object("rbac.authorization.k8s.io/v1:ClusterRole", "reader", { metadata: { namespace: undefined } });
  const OWNED = on(SETTINGS, liveClaim("ledger", owned(SETTINGS)));
  const BOTH = on(SETTINGS, LOGIN, liveClaim("ledger", owned(SETTINGS, LOGIN)));
  const tied = () => claim(owned(SETTINGS), { dependsOn: { metadata: ["settings"] } });
  const TIED = on(SETTINGS, liveClaim("uploads", owned(SETTINGS)));
  const POD = live("v1", "Pod", "worker", owned(SETTINGS));
  cases({
    "the owner is removed": {
      ...removing(configMap("a")),
      ...OWNED,
      blocks: REMOVAL,
      loses: LEDGER,
      says: /owned by ConfigMap settings/,
    },
    "the owner is replaced": {
      ...editing((next) => configMap(`${next}`)),
      ...OWNED,
      blocks: REPLACEMENT,
      loses: LEDGER,
    },
    "the owner is pending deletion": {
      ...removing(configMap("a", {}, { pendingDeletion: true })),
      ...OWNED,
      blocks: "no-pending-deletion",
      loses: LEDGER,
      standing: true,
    },
    "the owner is retained": { ...removing(configMap("a", {}, { retainOnDelete: true })), ...OWNED },
    "the owner orphans": {
      ...removing(configMap("a", { metadata: { annotations: { "pulumi.com/deletionPropagationPolicy": "orphan" } } })),
      ...OWNED,
    },
    "the owner's namespace is ignored": {
      ...removing(configMap("a")),
      ...OWNED,
      settings: { ignoreNamespaces: ["shop"] },
    },
    "the cluster does not answer": {
      ...removing(configMap("a")),
      ...UNREACHABLE,
      notes: /^Holdfast could not ask the cluster: [^\n]*$/,
    },
    "the chain has three hops": {
      ...removing(configMap("a")),
      ...on(
        SETTINGS,
        { ...LOGIN, metadata: { ...LOGIN.metadata, ...owned(POD).metadata } },
        POD,
        liveClaim("ledger", owned(LOGIN)),
      ),
      blocks: REMOVAL,
      loses: LEDGER,
    },
    "the program takes the reference out as it removes the owner": {
      ...editing((next) => (next ? claim() : [configMap("a"), tied()])),
      ...TIED,
    },
    "the program keeps the reference as it removes the owner": {
      ...editing((next) => (next ? claim(owned(SETTINGS)) : [configMap("a"), tied()])),
      ...TIED,
      blocks: REMOVAL,
    },
    "the program points the reference at the owner's successor": {
      ...editing((next) => [configMap(`${next}`, { metadata: AUTO_NAMED }), tied()]),
      ...TIED,
    },
    "the program does so too late, since the owner is deleted first": {
      ...editing((next) => [configMap(`${next}`), tied()]),
      ...TIED,
      blocks: REPLACEMENT,
    },
    "one of two owners stays": { ...removing(configMap("a")), ...BOTH },
    "both owners are removed": { ...removing(configMap("a"), login), ...BOTH, blocks: REMOVAL, loses: LEDGER },
    "one owner is replaced, and the other removed": {
      ...editing((next) => (next ? configMap("b") : [configMap("a"), login])),
      ...BOTH,
      blocks: REMOVAL,
      loses: LEDGER,
    },
    "the other owner is gone already": {
      ...removing(configMap("a")),
      ...on(SETTINGS, liveClaim("ledger", owned(SETTINGS, LOGIN))),
      blocks: REMOVAL,
    },
    "the reference is to an earlier object of that name": {
      ...removing(configMap("a")),
      ...on(live("v1", "ConfigMap", "settings", { metadata: { uid: "new" } }), liveClaim("ledger", owned(SETTINGS))),
    },
    "owners form a circle": {
      ...removing(configMap("a")),
      ...on(
        SETTINGS,
        live("v1", "Secret", "login", owned(POD)),
        live("v1", "Pod", "worker", owned(LOGIN)),
        liveClaim("ledger", owned(LOGIN)),
      ),
    },
    "the owner lives in no namespace": {
      ...removing(role),
      ...on(ROLE, liveClaim("ledger", owned(ROLE))),
      blocks: REMOVAL,
      loses: LEDGER,
    },
    "the owner takes a Namespace, with its contents": {
      ...removing(role),
      ...on(ROLE, global("v1", "Namespace", "shop", owned(ROLE)), liveClaim("ledger")),
      blocks: REMOVAL,
      loses: ["Namespace shop", ...LEDGER],
    },
    "the owner is a stateless workload": {
      ...removing(deployment()),
      ...on(live("apps/v1", "Deployment", "web"), liveClaim("ledger", owned(live("apps/v1", "Deployment", "web")))),
      blocks: REMOVAL,
    },
    "a Release installed the owner": {
      ...removing(release()),
      ...on(live("v1", "Service", "store"), liveClaim("ledger", owned(live("v1", "Service", "store")))),
      blocks: REMOVAL,
      says: /shop\/ledger .*owned by Service store/,
    },
    "the claim is a pod's ephemeral volume": {
      ...removing(configMap("a")),
      ...on(SETTINGS, POD, liveClaim("worker-scratch", owned({ ...POD, controller: true }))),
    },
    "the owner goes with its Namespace, which is one finding": {
      ...removing(namespace(), configMap("a")),
      ...OWNED,
      blocks: REMOVAL,
      loses: ["Namespace shop", ...LEDGER],
    },
  });

  test("the waiver for many removals holds when the cluster shows one more loss", () => {
    const many = Array.from({ length: 11 }, (_, index) => object("core/v1:PersistentVolumeClaim", `c${index}`));
    const keys = (more) =>
      blocking(judge({ ...removing(configMap("a"), ...many), ...more })).map(({ waiver }) => waiver.key);
    assert.deepEqual(keys(OWNED).slice(0, -1), keys({}));
  });
});

describe("stateless workloads that go with their owners", () => {
  const owning = (...names) => ({
    ...removing(...names.map((name) => object("acme.example/v1:Goose", name))),
    ...on(
      ...names.flatMap((name) => {
        const goose = live("acme.example/v1", "Goose", name);
        return [goose, ...[1, 2].map((each) => live("apps/v1", "Deployment", `${name}-${each}`, owned(goose)))];
      }),
    ),
  });
  cases({
    "two go": { ...owning("grey"), notes: /removes Deployment shop\/grey-1 and Deployment shop\/grey-2/ },
    "four go, two with each owner": { ...owning("grey", "white"), blocks: [REMOVAL, REMOVAL], says: /4 stateless/ },
  });
});

describe("a volume that stops retaining its disk", () => {
  const volume = (next) =>
    object("core/v1:PersistentVolume", "disk", {
      metadata: { namespace: undefined },
      spec: { persistentVolumeReclaimPolicy: next ? "Delete" : "Retain" },
    });
  const patch = object("core/v1:PersistentVolumePatch", "disk", volume(true).inputs);
  const bound = (phase) =>
    on(liveVolume("disk", "20Gi", "Retain", "uploads", phase), liveClaim("uploads", { spec: { volumeName: "disk" } }));
  cases({
    "its claim stays": {
      ...editing(volume),
      ...bound(),
      advises: "no-weakened-protection",
      says: /from Retain to Delete/,
    },
    "it starts to retain": { ...editing((next) => volume(!next)), ...bound(), advises: [] },
    "its claim is removed": {
      ...editing((next) => [volume(next), ...(next ? [] : [claim()])]),
      ...bound(),
      blocks: [REMOVAL, REMOVAL],
      says: /its claim is gone or goes[^]*uploads \(20Gi, disk deleted with it\)/,
    },
    "a new Patch does it": { ...adding(patch), ...bound(), advises: "no-weakened-protection" },
    "a new Patch does it, and its claim is gone already": { ...adding(patch), ...bound("Released"), blocks: REMOVAL },
    "a new Patch names the policy that it has": {
      ...adding(patch),
      ...on(liveVolume("disk", "20Gi", "Delete", "uploads")),
      advises: [],
    },
    "its claim was replaced just before": {
      ...editing((next) => [claim({ storageClassName: `${next}` }), volume(next)]),
      ...bound(),
      blocks: [REPLACEMENT, REMOVAL],
    },
    "its claim is gone already": {
      ...editing(volume),
      ...bound("Released"),
      blocks: REMOVAL,
      loses: ["PersistentVolume disk"],
    },
  });
});

describe("GitOps roots", () => {
  const FLUX = "kustomize.toolkit.fluxcd.io/v1";
  const inventory = (...ids) => ({ inventory: { entries: ids.map((id) => ({ id, v: "v1" })) } });
  const flux = (spec, status) => object(`${FLUX}:Kustomization`, "apps", { spec }, { outputs: { spec, status } });
  const FINALIZED = { finalizers: ["resources-finalizer.argocd.argoproj.io"] };
  const argo = (metadata) => object("argoproj.io/v1alpha1:Application", "apps", { metadata });
  const application = (name, resources, destination = { name: "in-cluster" }) =>
    live("argoproj.io/v1alpha1", "Application", name, {
      metadata: FINALIZED,
      spec: { destination },
      status: { resources },
    });
  const LISTED = inventory("shop_ledger__PersistentVolumeClaim", "shop_notes__ConfigMap");
  cases({
    "a Kustomization prunes, and the state has its inventory": {
      ...removing(flux({ prune: true }, LISTED)),
      blocks: REMOVAL,
      loses: ["Kustomization apps", ...LEDGER],
      says: /deletionPolicy to Orphan/,
    },
    "the cluster has a newer inventory": {
      ...removing(flux({ prune: true }, inventory())),
      ...on(
        live(FLUX, "Kustomization", "apps", { spec: { prune: true }, status: inventory("_shop__Namespace") }),
        liveClaim("ledger"),
      ),
      blocks: REMOVAL,
      loses: ["Kustomization apps", "Namespace shop", ...LEDGER],
    },
    "an object has opted out": {
      ...removing(flux({ prune: true }, LISTED)),
      ...on(liveClaim("ledger", { metadata: { annotations: { "kustomize.toolkit.fluxcd.io/prune": "disabled" } } })),
      blocks: REMOVAL,
      loses: ["Kustomization apps"],
    },
    "it does not prune": removing(flux({ prune: false }, LISTED)),
    "it does not prune, but its policy is Delete": {
      ...removing(flux({ prune: false, deletionPolicy: "Delete" })),
      blocks: REMOVAL,
    },
    "it orphans": removing(flux({ prune: true, deletionPolicy: "Orphan" }, LISTED)),
    "it is suspended": removing(flux({ prune: true, suspend: true }, LISTED)),
    "a HelmRelease is removed": {
      ...removing(object("helm.toolkit.fluxcd.io/v2:HelmRelease", "apps", { spec: {} })),
      blocks: REMOVAL,
    },
    "an Application has its finalizer": {
      ...removing(argo(FINALIZED)),
      blocks: REMOVAL,
      says: /with all that it deployed/,
    },
    "an Application has none": removing(argo({})),
    "an Application got its finalizer on the cluster, and deploys another": {
      ...removing(argo({})),
      ...on(
        application("apps", [
          { group: "argoproj.io", version: "v1alpha1", kind: "Application", namespace: "shop", name: "books" },
        ]),
        application("books", [{ version: "v1", kind: "PersistentVolumeClaim", namespace: "shop", name: "ledger" }]),
      ),
      blocks: REMOVAL,
      loses: ["Application apps", "Application books", ...LEDGER],
    },
    "an Application deploys to another cluster": {
      ...removing(argo(FINALIZED)),
      ...on(
        application("apps", [{ version: "v1", kind: "Namespace", name: "shop" }], { name: "edge" }),
        liveClaim("here"),
      ),
      blocks: REMOVAL,
      loses: ["Application apps", "Namespace shop"],
    },
    "a Namespace holds another's Application": {
      ...removing(namespace()),
      ...on(
        application("books", [{ version: "v1", kind: "PersistentVolumeClaim", namespace: "library", name: "ledger" }]),
      ),
      blocks: REMOVAL,
      loses: ["Namespace shop", "Application books", ...LEDGER],
    },
  });
});

describe("taking over", () => {
  const site = provider({ clusterIdentifier: "prod" });
  const creating = (resource, cluster = site) => ({ deployed: [cluster], proposed: [cluster, resource] });
  cases({
    "a Namespace holds a claim of others": {
      ...creating(namespace()),
      ...on(SHOP, liveClaim("ledger")),
      blocks: ONE,
      advises: [],
      loses: ["Namespace shop", ...LEDGER],
      says: /\.get.*Patch.*import/,
    },
    "a Namespace holds a load balancer of others": {
      ...creating(namespace()),
      ...on(
        SHOP,
        ...["LoadBalancer", "ClusterIP"].map((type) => live("v1", "Service", type.toLowerCase(), { spec: { type } })),
      ),
      blocks: ONE,
      loses: ["Namespace shop", "Service loadbalancer"],
    },
    "a Namespace does not exist": { ...creating(namespace()), ...on(), advises: [] },
    "a Namespace exists and is empty": {
      ...creating(namespace()),
      ...on(SHOP),
      advises: "no-silent-adoption",
      says: /already exists, so/,
    },
    "a Namespace holds only this stack's claim": {
      deployed: [site, claim()],
      proposed: [site, claim(), namespace()],
      ...on(SHOP, liveClaim("uploads")),
    },
    "the cluster does not answer": {
      ...creating(namespace()),
      ...UNREACHABLE,
      advises: "no-silent-adoption",
      notes: /could not ask the cluster/,
    },
    "the provider refuses what exists": {
      ...creating(namespace(), provider({}, { version: "4.29.0" })),
      ...on(SHOP, liveClaim("ledger")),
    },
    "a claim exists": {
      ...creating(claim()),
      ...on(liveClaim("uploads")),
      blocks: ONE,
      loses: ["PersistentVolumeClaim uploads"],
    },
    "a claim is that of the stack's own StatefulSet": {
      deployed: [site, database({})],
      proposed: [site, database({}), claim({ metadata: { name: "data-db-0" } })],
      ...on(liveClaim("data-db-0")),
    },
    "a CRD has instances": {
      ...creating(crd),
      ...on(LIVE_CRD, live("acme.example/v1", "Goose", "grey")),
      blocks: ONE,
      says: /Goose shop\/grey/,
    },
    "a CRD has none": { ...creating(crd), ...on(LIVE_CRD) },
    "a Namespace is renamed to one that exists": {
      ...editing((next) => namespace(next ? "shop" : "old")),
      ...on(SHOP, liveClaim("ledger")),
      blocks: [REPLACEMENT, ONE],
    },
    "a Namespace that was read with .get is now declared": {
      ...editing((next) => namespace("shop", { external: !next })),
      ...on(SHOP, liveClaim("ledger")),
      blocks: ONE,
      standing: true,
    },
  });
});

describe("a provider's new address", () => {
  const system = (uid) => [global("v1", "Namespace", "kube-system", { metadata: { uid } })];
  const moving = (there, inputs) => ({
    ...change((next) => [
      provider({
        kubeconfig: secret(kubeconfig({ server: `https://${next ? "two" : "one"}.example.com` })),
        ...inputs,
      }),
      claim(),
    ]),
    answers: {
      cluster: {
        "https://one.example.com": system("uid-1"),
        ...(there && { "https://two.example.com": system(there) }),
      },
    },
  });
  const blocks = "no-provider-replacement";
  cases({
    "it is the same cluster": {
      ...moving("uid-1"),
      blocks,
      says: /It is the same cluster.*clusterIdentifier to "uid-1"/,
    },
    "it is another": { ...moving("uid-2"), blocks, says: /It is another cluster(?![^]*clusterIdentifier)/ },
    "it does not answer": { ...moving(), blocks, says: /Same cluster\?.*"uid-1"/, notes: /could not ask the cluster/ },
    "an identifier vouches for it, rightly": { ...moving("uid-1", { clusterIdentifier: "prod" }), advises: [] },
    "an identifier vouches for another cluster": {
      ...moving("uid-2", { clusterIdentifier: "prod" }),
      advises: "stable-cluster-identity",
      says: /It is another cluster/,
    },
  });
});

describe("a disposable stack", () => {
  const review = (scenario, ...cluster) => ({
    ...on(...cluster),
    ...scenario,
    stack: "review-7",
    settings: { disposableStacks: ["review-*"] },
  });
  const born = "2026-01-01T00:00:00Z";
  const made = (manager) => ({
    outputs: {
      spec: claim().inputs.spec,
      __fieldManager: "pulumi-kubernetes-1",
      metadata: { creationTimestamp: born, managedFields: [{ manager, time: born }] },
    },
  });
  cases({
    "its Namespace goes, with its own objects and their claims": {
      ...review(
        removing(namespace("shop", made("pulumi-kubernetes-1")), claim(), database({}), release()),
        liveClaim("uploads"),
        liveClaim("data-db-0"),
        liveClaim("hook", {
          metadata: { annotations: { ...BILLING.annotations, "meta.helm.sh/release-name": "store" } },
        }),
      ),
      advises: [],
    },
    "its claim is replaced, with no cluster to ask": review({
      ...editing((next) => claim({ storageClassName: `${next}` })),
      ...UNREACHABLE,
    }),
    "its StatefulSet is scaled down": review(
      editing((next) => database({ replicas: next ? 1 : 2, policy: { whenScaled: "Delete" } })),
    ),
    "its operator's claim goes with its owner": review(
      removing(configMap("a")),
      SETTINGS,
      liveClaim("ledger", owned({ ...SETTINGS, controller: true })),
    ),
    "another's claim goes with its owner": {
      ...review(removing(configMap("a")), SETTINGS, liveClaim("ledger", owned(SETTINGS))),
      blocks: REMOVAL,
    },
    "its Namespace holds another's claim": {
      ...review(removing(namespace()), liveClaim("ledger")),
      blocks: REMOVAL,
      says: /disposable, but not all/,
    },
    "its Namespace holds a claim that only looks like its StatefulSet's": {
      ...review(removing(namespace(), database({})), liveClaim("data-old-db-0")),
      blocks: REMOVAL,
    },
    "its Namespace cannot be looked into": {
      ...review({ ...removing(namespace()), ...UNREACHABLE }),
      blocks: REMOVAL,
      says: /cannot tell whether others/,
    },
    "its claim was made by another before it": {
      ...review(removing(claim({}, made("kubectl-create")))),
      blocks: REMOVAL,
      says: /was there before this stack/,
    },
    "its CRD has another's instance": {
      ...review(removing(crd), LIVE_CRD, live("acme.example/v1", "Goose", "grey")),
      blocks: REMOVAL,
    },
    "its CRD has none": review(removing(crd), LIVE_CRD),
    "it takes over another's Namespace": { ...review(adding(namespace()), SHOP, liveClaim("ledger")), blocks: ONE },
    "another stack is not disposable": { ...review(removing(claim())), stack: "prod", blocks: REMOVAL },
  });
});
