const { cases, change } = require("../support/cases");
const {
  component,
  configMap,
  claim,
  deployment,
  kubeconfig,
  namespace,
  object,
  provider,
  shop,
} = require("../support/literals");

const identified = (inputs, more) => provider({ clusterIdentifier: "prod", ...inputs }, more);
const into = (declared, used) => ({
  deployed: [identified(), namespace(declared)],
  proposed: [identified(), namespace(declared), deployment({ metadata: { namespace: used } })],
});
const eksShaped = [
  component("main", { type: "eks:index:Cluster" }),
  { type: "aws:eks/cluster:Cluster", name: "main-eksCluster", parent: "main", version: "6.66.1" },
  provider({}, { name: "main-eks-k8s", parent: "main", version: "4.19.0" }),
  configMap(
    "a",
    { metadata: { name: "aws-auth", namespace: "kube-system" } },
    { parent: "main", provider: "main-eks-k8s" },
  ),
  { type: "aws:s3/bucket:Bucket", name: "logs", version: "7.1.0" },
  provider(),
  ...shop(),
  object("core/v1:Namespace", "jobs", { metadata: { namespace: undefined } }),
];
const protect = (types) => ({ "require-protect": { types } });

cases({
  "a provider with no identifier gets its first guarded object": {
    deployed: [provider()],
    proposed: [provider(), claim()],
    advises: "stable-cluster-identity",
  },
  "a provider still has no identifier": {
    deployed: [provider(), namespace()],
    proposed: [provider(), ...shop()],
    advises: [],
  },
  "a provider with no identifier is renamed": {
    ...change((next) => [provider({}, { name: `p${next}` }), ...shop({ provider: `p${next}` })]),
    advises: [],
  },
  "a provider still has no identifier, and the policy was made mandatory": {
    ...change(() => [provider(), ...shop()]),
    config: { "stable-cluster-identity": "mandatory" },
    blocks: "stable-cluster-identity",
    standing: true,
  },
  "a provider has an identifier": { ...change(() => [identified(), ...shop()]), advises: [] },
  "a provider is too old for an identifier": {
    ...change(() => [provider({}, { version: "4.15.0" }), ...shop()]),
    advises: [],
  },
  "a default provider has no kubeconfig to edit": { ...change(() => shop({ provider: undefined })), advises: [] },
  "the machine's context selects another cluster": {
    ...change((next) => [provider({ kubeconfig: undefined, context: next ? "spare" : "main" }), ...shop()]),
    files: { "~/.kube/config": kubeconfig({ others: { spare: "https://two.example.com" } }) },
    advises: "stable-cluster-identity",
    says: /another server/,
  },
  "an identified provider gets a new address": {
    ...change((next) => [identified({ kubeconfig: kubeconfig({ server: `https://${next}` }) }), ...shop()]),
    advises: [],
  },
  "a stack shaped like an EKS one is unchanged": {
    deployed: eksShaped,
    proposed: eksShaped,
    advises: [],
  },
  "a stack shaped like an EKS one is first deployed": {
    deployed: [],
    proposed: eksShaped,
    advises: ["no-silent-adoption", "stable-cluster-identity"],
    says: /^Provider "cluster" is one edit/m,
  },
  "a stack shaped like an EKS one gains a Namespace": {
    deployed: eksShaped.slice(0, -1),
    proposed: eksShaped,
    advises: "no-silent-adoption",
  },

  "protect is dropped": {
    ...change((next) => [identified(), namespace("shop", { protect: !next })]),
    advises: "no-weakened-protection",
    says: /loses its protect/,
  },
  "protect is dropped from what is not guarded": {
    ...change((next) => [identified(), configMap("a", {}, { protect: !next })]),
    advises: [],
  },
  "the identifier is dropped": {
    ...change((next) => [next ? provider() : identified(), ...shop()]),
    advises: "no-weakened-protection",
  },
  "deleteUnreachable is turned on": {
    ...change((next) => [identified({ deleteUnreachable: `${next}` }), ...shop()]),
    advises: "no-weakened-protection",
  },

  "a namespace differs by a hyphen": {
    ...into("azurevote", "azure-vote"),
    advises: "known-namespace",
    says: /"azure-vote", but the stack declares "azurevote"/,
  },
  "a namespace has two letters swapped": { ...into("billing", "biling"), advises: "known-namespace" },
  "the Namespace is declared after its near miss": {
    deployed: [],
    proposed: [
      provider({ clusterIdentifier: "prod" }, { version: "4.29.0" }),
      deployment({ metadata: { namespace: "azure-vote" } }),
      namespace("azurevote"),
    ],
    advises: "known-namespace",
  },
  "a namespace is the next of a lettered series": { ...into("team-a", "team-b"), advises: [] },
  "a namespace is the next of a numbered series": { ...into("shard1", "shard2"), advises: [] },
  "a namespace is another altogether": { ...into("shop", "monitoring"), advises: [] },

  "a Namespace is created by a provider that refuses existing ones": {
    deployed: [],
    proposed: [provider({ clusterIdentifier: "prod" }, { version: "4.29.0" }), namespace()],
    advises: [],
  },
  "that provider is told to upsert": {
    deployed: [],
    proposed: [
      provider({ clusterIdentifier: "prod", upsertExistingObjects: "true" }, { version: "4.29.0" }),
      namespace(),
    ],
    advises: "no-silent-adoption",
  },
  "a Namespace is created without server-side apply": {
    deployed: [],
    proposed: [provider({ clusterIdentifier: "prod", enableServerSideApply: false }), namespace()],
    advises: [],
  },

  "a type that must be protected is not": {
    ...change(() => [identified(), ...shop()]),
    config: protect(["Namespace"]),
    blocks: "require-protect",
    standing: true,
  },
  "a type that must be protected is": {
    ...change(() => [identified(), ...shop({ protect: true })]),
    config: protect(["kubernetes:core/*"]),
  },
  "every policy is mandatory and no option is set": {
    ...change(() => [identified(), ...shop()]),
    config: { all: "mandatory" },
    preview: false,
  },
  "advice is mandatory": {
    ...change(() => [provider(), ...shop()]),
    config: { all: "mandatory" },
    blocks: "stable-cluster-identity",
    standing: true,
  },
  "every policy is advisory": {
    deployed: [provider(), ...shop()],
    proposed: [],
    config: { all: "advisory" },
    advises: "no-guarded-removal",
  },
});
