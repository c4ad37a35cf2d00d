const { describe } = require("node:test");
const { secret, unknown } = require("pulumi-holdfast/testing");
const { cases } = require("../support/cases");
const { TOKEN, object, provider } = require("../support/literals");

const blocks = "no-guarded-removal";
const FILES = { blocks, loses: ["PersistentVolumeClaim files"] };
const live = (apiVersion, kind, name, fields, metadata) => ({
  apiVersion,
  kind,
  metadata: { name, namespace: "shop", uid: name, ...metadata },
  ...fields,
});
const files = (annotations) => live("v1", "PersistentVolumeClaim", "files", {}, { annotations });

/** The `spec` of a root gets `changes`. With `cluster: null` the cluster gives no answer. */
const editing =
  (apiVersion, kind, usual, usualStatus) =>
  (changes, { from, status = usualStatus, cluster = [files()] } = {}) => {
    const spec = { ...usual, ...from };
    const declared = (each) => [provider(), object(`${apiVersion}:${kind}`, "apps", { spec: each })];
    const answers = cluster ? { cluster: [live(apiVersion, kind, "apps", { spec, status }), ...cluster] } : {};
    return { deployed: declared(spec), proposed: declared({ ...spec, ...changes }), answers };
  };
const inventory = { entries: [{ id: "shop_files__PersistentVolumeClaim", v: "v1" }] };

describe("a Flux HelmRelease", () => {
  const chart = (name, kind = "HelmRepository", version = "1") => ({
    chart: { spec: { chart: name, version, sourceRef: { kind } } },
  });
  const status = {
    inventory,
    storageNamespace: "shop",
    history: [{ name: "apps", namespace: "shop", chartName: "db" }],
  };
  const edit = editing("helm.toolkit.fluxcd.io/v2", "HelmRelease", chart("db"), status);
  cases({
    "names another chart": { ...edit(chart("fork")), ...FILES, says: /changes spec.chart, so Flux will delete/ },
    "gets another release name, which is secret": { ...edit({ releaseName: secret(TOKEN) }), ...FILES },
    "gets another storage namespace": { ...edit({ storageNamespace: "flux" }), ...FILES },
    "spells out its target namespace, which renames the release": { ...edit({ targetNamespace: "shop" }), ...FILES },
    "spells out its defaults": edit({ releaseName: "apps", targetNamespace: "shop", storageNamespace: "shop" }),
    "moves, and the cluster does not answer": {
      ...edit({ targetNamespace: "other" }, { cluster: null }),
      blocks,
      says: /could not list all of that[^]*HelmRelease shop\/apps, with all that it deployed/,
    },
    "moves, and its claim is kept": edit(
      { targetNamespace: "other" },
      { cluster: [files({ "helm.sh/resource-policy": "keep" })] },
    ),
    "moves, and its kind is not guarded": {
      ...edit({ targetNamespace: "other" }),
      settings: { unguardTypes: ["HelmRelease"] },
    },
    "names another chart in place": edit({ ...chart("fork"), upgrade: { chartNameChangeStrategy: "InPlaceUpdate" } }),
    "gets another version, interval and values": {
      ...edit({ ...chart("db", undefined, "2"), interval: "1m", values: { a: unknown } }),
      notes: /^$/,
    },
    "takes the same chart from a folder": edit(chart("./charts/db/", "GitRepository")),
    "takes a chart from another folder": {
      ...edit(chart("./charts/fork", "GitRepository")),
      ...FILES,
      says: /may delete/,
    },
    "turns to a chartRef": edit({ chart: undefined, chartRef: { kind: "OCIRepository", name: "any" } }),
    "moves while it is suspended": edit({ targetNamespace: "other", suspend: true }),
    "resumes after such a move": {
      ...edit({ suspend: false }, { from: { targetNamespace: "other", suspend: true } }),
      ...FILES,
    },
    "resumes as it was": edit({ suspend: false }, { from: { suspend: true } }),
    "gets a namespace that is not known yet": { ...edit({ targetNamespace: unknown }), ...FILES, says: /may change/ },
  });
});

describe("a Flux Kustomization", () => {
  const edit = editing("kustomize.toolkit.fluxcd.io/v1", "Kustomization", { prune: true, path: "./a" }, { inventory });
  cases({
    "gets a prefix": { ...edit({ namePrefix: "new-" }), ...FILES, says: /set spec.prune to false in the same change/ },
    "moves, though its own deletion would orphan": {
      ...edit({ targetNamespace: "other" }, { from: { deletionPolicy: "Orphan" } }),
      ...FILES,
    },
    "moves, and starts to prune": {
      ...edit({ targetNamespace: "other", prune: true }, { from: { prune: false } }),
      ...FILES,
    },
    "moves, and stops pruning": edit({ targetNamespace: "other", prune: false }),
    "moves, and its claim has opted out": edit(
      { targetNamespace: "other" },
      { cluster: [files({ "kustomize.toolkit.fluxcd.io/prune": "disabled" })] },
    ),
    "spells out the namespace that its objects are in": edit({ targetNamespace: "shop" }),
    "resumes after a move": {
      ...edit({ suspend: false }, { from: { targetNamespace: "other", suspend: true } }),
      ...FILES,
    },
    "resumes as it was": edit({ suspend: false }, { from: { targetNamespace: "shop", suspend: true } }),
    "gets another path and interval": edit({ path: "./b", interval: "1m" }),
  });
  const offline = edit({ targetNamespace: "other" }, { cluster: null });
  offline.deployed[1].outputs = { status: { inventory: { entries: [] } } };
  cases({
    "moves, and only the state's old inventory is at hand": { ...offline, blocks, loses: ["Kustomization apps"] },
  });

  const patch = (spec) => object("kustomize.toolkit.fluxcd.io/v1:KustomizationPatch", "apps", { spec });
  const patched = (spec) => ({ ...edit({}), deployed: [provider()], proposed: [provider(), patch(spec)] });
  cases({
    "is moved by a Patch": { ...patched({ targetNamespace: "other" }), ...FILES, standing: true },
    "gets another interval by a Patch": patched({ interval: "1m" }),
  });
});

const PRUNING = { syncPolicy: { automated: { prune: true } } };
const destination = (namespace) => ({ destination: { name: "in-cluster", namespace } });
const resources = [{ version: "v1", kind: "PersistentVolumeClaim", namespace: "shop", name: "files" }];

describe("an Argo CD Application", () => {
  const source = { chart: "db", targetRevision: "1" };
  const edit = editing(
    "argoproj.io/v1alpha1",
    "Application",
    { ...PRUNING, ...destination("shop"), source },
    { resources },
  );
  const options = (text) => ({ cluster: [files({ "argocd.argoproj.io/sync-options": text })] });
  cases({
    "gets another namespace": { ...edit(destination("other")), ...FILES, says: /Argo CD may delete/ },
    "gets another release name": { ...edit({ source: { ...source, helm: { releaseName: "new" } } }), ...FILES },
    "gets another chart": { ...edit({ source: { chart: "fork" } }), ...FILES },
    "gets a suffix": {
      ...edit({ source: { ...source, kustomize: { nameSuffix: "-2" } } }),
      ...FILES,
      says: /will delete/,
    },
    "loses one of its sources": {
      ...edit({ sources: [{ path: "a" }] }, { from: { sources: [{ path: "a" }, source] } }),
      ...FILES,
    },
    "loses the first of its sources": {
      ...edit({ sources: [{ path: "a" }] }, { from: { sources: [source, { path: "a" }] } }),
      ...FILES,
    },
    "moves a claim that is spared only from its deletion": {
      ...edit(destination("other"), options("Delete=false")),
      ...FILES,
    },
    "moves a claim that is not to be pruned": edit(destination("other"), options("Prune=false")),
    "moves, and is synced by hand": edit({ ...destination("other"), syncPolicy: {} }),
    "gets another revision, and spells out its release name": edit({
      source: { chart: "db", targetRevision: "2", helm: { releaseName: "apps" } },
    }),
    "gets a source for its values": edit({ source: undefined, sources: [{ ref: "values" }, source] }),
  });
});

describe("an ApplicationSet", () => {
  const list = (...names) => ({ list: { elements: names.map((app) => ({ app, space: "shop" })) } });
  const template = (name, metadata, namespace = "{{space}}") => ({
    template: { metadata: { name, ...metadata }, spec: { ...PRUNING, ...destination(namespace) } },
  });
  const finalizers = ["resources-finalizer.argocd.argoproj.io"];
  const db = (metadata) =>
    live("argoproj.io/v1alpha1", "Application", "db", { spec: destination("shop"), status: { resources } }, metadata);
  const status = { resources: [{ namespace: "shop", name: "db" }] };
  const set = editing(
    "argoproj.io/v1alpha1",
    "ApplicationSet",
    { generators: [list("db", "web")], ...template("{{app}}") },
    status,
  );
  const edit = (changes, more) => set(changes, { cluster: [db({ finalizers }), files()], ...more });
  const DB = { blocks, loses: ["Application db", "PersistentVolumeClaim files"] };
  const lessDb = { generators: [list("web")] };
  const preserving = { syncPolicy: { preserveResourcesOnDeletion: true } };
  const matrix = (...names) => ({ generators: [{ matrix: { generators: [{ clusters: {} }, list(...names)] } }] });
  const git = (revision) => ({ generators: [{ git: { revision } }] });
  cases({
    "loses an element": { ...edit(lessDb), ...DB, says: /changes spec.generators, so Argo CD will delete/ },
    "renames its Applications": { ...edit(template("prod-{{app}}")), ...DB, says: /spec.template.metadata.name/ },
    "renames those of another generator": {
      ...edit(template("a-{{path}}"), { from: { ...git("1"), ...template("{{path}}") } }),
      ...DB,
    },
    "loses an element in a matrix": { ...edit(matrix("web"), { from: matrix("db", "web") }), ...DB },
    "loses an element whose name goes through a function": {
      ...edit(lessDb, { from: template("{{ .app | lower }}") }),
      ...DB,
      says: /may delete/,
    },
    "loses an element of a list in YAML": {
      ...edit(
        { generators: [{ list: { elementsYaml: "- app: web" } }] },
        { from: { generators: [{ list: { elementsYaml: "- app: db\n- app: web" } }] } },
      ),
      ...DB,
    },
    "moves what its Applications deploy": { ...edit(template("{{app}}", {}, "other")), ...FILES },
    "loses an element, and the cluster does not answer": {
      ...edit(lessDb, { cluster: null }),
      blocks,
      loses: ["Application db"],
    },
    "preserves its resources, but its template has the finalizer": {
      ...edit(lessDb, { cluster: null, from: { ...preserving, ...template("{{app}}", { finalizers }) } }),
      blocks,
    },
    "starts to preserve them too late": { ...edit({ ...lessDb, ...preserving }), ...DB },
    "preserves them": edit(lessDb, { cluster: null, from: preserving }),
    "loses an Application that has no finalizer": edit(lessDb, { cluster: [db(), files()] }),
    "may not delete Applications": edit({ ...lessDb, syncPolicy: { applicationsSync: "create-update" } }),
    "gains an element, in another order": edit({ generators: [list("web", "new"), list("db")] }),
    "turns to Go templates": edit({ goTemplate: true, ...template("{{ .app }}", {}, "{{ .space }}") }),
    "gets another revision": edit(git("2"), { from: { ...git("1"), ...template("{{path}}") } }),
  });
});

describe("a k3s HelmChart", () => {
  const edit = editing("helm.cattle.io/v1", "HelmChart", { chart: "acme/db", version: "1" });
  const removed = (annotations) => ({
    deployed: [
      provider(),
      object("helm.cattle.io/v1:HelmChart", "apps", { metadata: { annotations }, spec: { chart: "db" } }),
    ],
    proposed: [provider()],
  });
  cases({
    "is removed": { ...removed(), blocks },
    "is removed once it is unmanaged": removed({ "helmcharts.helm.cattle.io/unmanaged": "true" }),
    "names another chart": { ...edit({ chart: "acme/fork" }), blocks },
    "takes a new version from a URL": edit({ chart: "https://example.com/db-2.0.0.tgz" }),
  });
});
