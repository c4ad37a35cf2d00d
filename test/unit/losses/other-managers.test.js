// Takeovers and deletions of what another stack or a tool manages.
const assert = require("node:assert/strict");
const { test } = require("node:test");
const { blocking, cases, granted, judge } = require("../support/cases");
const { claim, deployment, object, provider, release } = require("../support/literals");

const REMOVAL = "no-guarded-removal";
const TAKEOVER = "one-resource-per-object";
const OWN = "pulumi-kubernetes-0000aaaa";
const OTHER = "pulumi-kubernetes-1111bbbb";
const HELM = { annotations: { "meta.helm.sh/release-name": "billing", "meta.helm.sh/release-namespace": "shop" } };

const manager = (name, top, ...keys) => ({
  manager: name,
  fieldsV1: { [`f:${top}`]: Object.fromEntries(keys.map((key) => [`f:${key}`, {}])) },
});
function named(name, ...keys) {
  const { fieldsV1 } = manager(name, "spec", ...keys);
  const metadata = { "f:annotations": { "f:pulumi.com/patchFieldManager": {} } };
  return { manager: name, operation: "Apply", fieldsV1: { ...fieldsV1, "f:metadata": metadata } };
}
function live({ type, inputs }, managedFields, metadata) {
  const [, apiVersion, kind] = type.replace("core/", "").split(":");
  return { apiVersion, kind, metadata: { ...inputs.metadata, managedFields, ...metadata } };
}
const applied = (resource) => ({ ...resource, outputs: { ...resource.inputs, __fieldManager: OWN } });
const WORKER = deployment({ name: "worker" });
const LOGIN = object("core/v1:Secret", "login", { data: { user: "YQ==", word: "Yg==" } });
const WHOLE = manager(OTHER, "spec", "selector", "template");

const removed = (resource, ...seen) => ({
  deployed: [provider(), deployment(), applied(resource)],
  proposed: [provider(), deployment()],
  answers: { cluster: [live(resource, ...seen)] },
});
const created = (resource, ...seen) => ({
  deployed: [provider()],
  proposed: [provider(), resource],
  answers: { cluster: [live(resource, ...seen)] },
});
const adopting = (...seen) => ({
  deployed: [provider()],
  proposed: [provider(), release({ takeOwnership: true })],
  answers: { cluster: [live(LOGIN, ...seen)], chart: { store: { proposed: [live(LOGIN)] } } },
});

cases({
  "a removed worker is another stack's too": {
    ...removed(WORKER, [WHOLE]),
    blocks: REMOVAL,
    loses: ["Deployment worker"],
    says: /another Pulumi stack manages too[^]*retainOnDelete/,
  },
  "a removed Secret is another stack's too": {
    ...removed(LOGIN, [manager(OTHER, "data", "user", "word")]),
    blocks: REMOVAL,
  },
  "a disposable stack removes such a Secret": {
    ...removed(LOGIN, [manager(OTHER, "data", "user", "word")]),
    settings: { disposableStacks: ["*"] },
    blocks: REMOVAL,
  },
  "a removed Secret has been taken into a Helm release": {
    ...removed(LOGIN, [], HELM),
    blocks: REMOVAL,
    says: /Helm release billing/,
  },
  "a removed Secret declares Helm's marks itself": removed(object("core/v1:Secret", "login", { metadata: HELM }), []),
  "a removed worker is only this stack's": removed(WORKER, [manager(OWN, "spec", "selector")]),
  "a removed worker was once applied client-side": removed(WORKER, [manager("pulumi-kubernetes", "spec", "selector")]),
  "a removed worker was made by a stack that applies client-side": {
    ...removed(WORKER, [manager("pulumi-kubernetes", "spec", "selector"), manager(OWN, "spec", "selector")]),
    blocks: REMOVAL,
  },
  "a removed worker is also declared by a stack that names its manager": {
    ...removed(WORKER, [named("team-b", "selector", "template")]),
    blocks: REMOVAL,
  },
  "a stack that names its manager patches a removed worker": removed(WORKER, [named("team-b", "replicas")]),
  "a new worker is declared by a stack that names its manager": {
    ...created(WORKER, [named("team-b", "selector", "template")]),
    blocks: TAKEOVER,
  },
  "another stack patches a removed worker": removed(WORKER, [manager(OTHER, "spec", "replicas", "template")]),
  "another stack patches one key of a removed Secret": removed(LOGIN, [manager(OTHER, "data", "word", "more")]),
  "a shared worker is retained": removed({ ...WORKER, retainOnDelete: true }, [WHOLE]),
  "a shared Secret gets another name": {
    ...removed(LOGIN, [manager(OTHER, "data", "user", "word")]),
    proposed: [provider(), deployment(), object("core/v1:Secret", "login", { metadata: { name: "other" } })],
    blocks: REMOVAL,
  },
  "a removed Release's object has gone to another release": {
    deployed: [provider(), release({}, { outputs: { resourceNames: { "Secret/v1": ["login"] } } })],
    proposed: [provider()],
    settings: { disposableStacks: ["*"] },
    answers: { cluster: [live(LOGIN, [], HELM)] },
    blocks: REMOVAL,
  },

  "a new worker is another stack's": {
    ...created(WORKER, [WHOLE]),
    blocks: TAKEOVER,
    says: /managed by another Pulumi stack/,
  },
  "a new Secret is another stack's, with other keys": {
    ...created(LOGIN, [manager(OTHER, "data", "key")]),
    blocks: TAKEOVER,
  },
  "a new Secret is a Helm release's": { ...created(LOGIN, [], HELM), blocks: TAKEOVER, says: /Helm release billing/ },
  "a new Secret is Flux's": {
    ...created(LOGIN, [], { labels: { "kustomize.toolkit.fluxcd.io/name": "apps" } }),
    blocks: TAKEOVER,
  },
  "a new Secret is Argo CD's": {
    ...created(LOGIN, [], { labels: { "argocd.argoproj.io/instance": "apps" } }),
    blocks: TAKEOVER,
  },
  "a new Secret was made by hand": created(LOGIN, [manager("kubectl", "data", "user", "word")]),
  "a new worker was made by hand, and another stack patches it": created(WORKER, [manager(OTHER, "spec", "replicas")]),

  "a Release takes ownership of another stack's Secret": {
    ...adopting([manager(OTHER, "data", "user")]),
    blocks: TAKEOVER,
    loses: ["Secret login"],
  },
  "a Release takes ownership of a Secret that nothing manages": adopting([]),
  "a Release takes ownership, and its chart cannot be rendered": {
    ...adopting([]),
    answers: {},
    notes: /has takeOwnership/,
  },
});

test("a waiver for a claim's removal does not cover that it is shared", () => {
  const stackConfig = granted(blocking(judge(removed(claim(), []))));
  assert.equal(judge({ ...removed(claim(), []), stackConfig }).blocked, false);
  assert.equal(judge({ ...removed(claim(), [manager(OTHER, "spec", "accessModes")]), stackConfig }).blocked, true);
});
