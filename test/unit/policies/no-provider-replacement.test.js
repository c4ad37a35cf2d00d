const { secret, unknown } = require("pulumi-holdfast/testing");
const { cases, change } = require("../support/cases");
const { deployment, kubeconfig, namespace, object, provider, shop } = require("../support/literals");

const POLICY = "no-provider-replacement";
const [one, two] = [kubeconfig(), kubeconfig({ server: "https://two.example.com" })];
const both = kubeconfig({ others: { spare: "https://two.example.com" } });
const files = { "/one": one, "/two": two, "/both": both, "~/.kube/config": both };
const edited = (before, after, version = "4.25.0") => ({
  ...change((next) => [provider(next ? after : before, { version }), ...shop()]),
  files,
});
const inline = (options) => ({ kubeconfig: secret(kubeconfig(options)) });
const ambient = { kubeconfig: undefined };
const configMaps = (more) =>
  ["a", "b"].map((name) => object("core/v1:ConfigMap", name, { metadata: { namespace: "default" } }, more));
const movedToSameCluster = (resources) =>
  change((next) => [
    provider(),
    provider(inline({ server: "https://one.example.com:443" }), { name: "second" }),
    ...resources({ provider: next ? "second" : "cluster" }),
  ]);

// R: replaced. The columns are 3.30.2, 4.7.1, 4.15.0 and 4.25.0.
const BY_VERSION = {
  "the kubeconfig is unknown": [{}, { kubeconfig: unknown }, "RRRR"],
  "the server changes": [{}, { kubeconfig: two }, "RRRR"],
  "the server gains a slash": [{}, inline({ server: "https://one.example.com/" }), "RRRR"],
  "a proxy is added": [{}, inline({ entry: { "proxy-url": "http://proxy" } }), "RRRR"],
  "the certificate is rotated": [
    inline({ entry: { "certificate-authority-data": "YQ==" } }),
    inline({ entry: { "certificate-authority-data": "Yg==" } }),
    "RRRR",
  ],
  "the token is rotated": [{}, inline({ token: "next" }), "----"],
  "the cluster entry is renamed": [{}, inline({ name: "prod" }), "----"],
  "another cluster is added to the file": [{}, { kubeconfig: both }, "----"],
  "a default is written down": [{}, inline({ entry: { "insecure-skip-tls-verify": false, extensions: [] } }), "----"],
  "the kubeconfig becomes an object": [{}, { kubeconfig: JSON.parse(one) }, "----"],
  "the kubeconfig becomes YAML": [
    {},
    {
      kubeconfig: Object.entries(JSON.parse(one))
        .map(([key, value]) => `${key}: ${JSON.stringify(value)}`)
        .join("\r\n"),
    },
    "----",
  ],
  "the context selects another cluster": [{ kubeconfig: both }, { kubeconfig: both, context: "spare" }, "RRRR"],
  "the cluster input selects another cluster": [{ kubeconfig: both }, { kubeconfig: both, cluster: "spare" }, "RRRR"],
  "the context selects another cluster of a file": [
    { kubeconfig: "/both" },
    { kubeconfig: "/both", context: "spare" },
    "--RR",
  ],
  "the context selects another cluster of the machine's": [ambient, { ...ambient, context: "spare" }, "----"],
  "the path leads to another cluster": [{ kubeconfig: "/one" }, { kubeconfig: "/two" }, "--RR"],
  "a path becomes the same cluster inline": [{ kubeconfig: "/one" }, {}, "----"],
  "the old path is not on this machine": [{ kubeconfig: "/ci/config" }, { kubeconfig: "/two" }, "----"],
  "an inline kubeconfig is added": [ambient, {}, "RR--"],
  "the context resolves on one side only": [{}, { context: "none" }, "RR--"],
  "render mode is turned on": [ambient, { ...ambient, renderYamlToDirectory: "out" }, "RRRR"],
  "a flag is unknown": [{}, { enableConfigMapMutable: unknown }, "----"],
  "the server changes under one identifier": [
    { clusterIdentifier: "a" },
    { clusterIdentifier: "a", kubeconfig: two },
    "RRR-",
  ],
  "the identifier changes": [{ clusterIdentifier: "a" }, { clusterIdentifier: "b" }, "---R"],
  "the identifier comes with the change": [{}, { clusterIdentifier: "a", kubeconfig: two }, "RRRR"],
  "the identifier is added": [{}, { clusterIdentifier: "a" }, "----"],
};

cases(
  Object.fromEntries(
    Object.entries(BY_VERSION).flatMap(([situation, [before, after, row]]) =>
      ["3.30.2", "4.7.1", "4.15.0", "4.25.0"].map((version, column) => [
        `${situation}, on ${version}`,
        { ...edited(before, after, version), blocks: row[column] === "R" ? POLICY : [] },
      ]),
    ),
  ),
);

const second = (inputs) => provider(inputs, { name: "second" });
const unnamespaced = (name) => deployment({ name, metadata: { namespace: undefined } });
const unknownShop = [namespace(), ...shop({}, unknown).slice(1)];

cases({
  "4.5.0 fills in another cluster name": { ...edited({ cluster: "a" }, { cluster: "b" }, "4.5.0"), blocks: POLICY },
  "4.5.0 does not look at the server": edited({ cluster: "main" }, { cluster: "main", kubeconfig: two }, "4.5.0"),
  "an empty identifier counts as set": edited({ clusterIdentifier: "" }, { clusterIdentifier: "", kubeconfig: two }),
  "the identifier is unknown": {
    ...edited({ clusterIdentifier: "a" }, { clusterIdentifier: unknown }),
    blocks: POLICY,
    says: /may be replaced.*\n[^]*stays as long as the cluster/,
  },
  "an unknown kubeconfig hides its resources' outputs": {
    deployed: [provider(), ...shop()],
    proposed: [provider({ kubeconfig: unknown }), ...unknownShop],
    blocks: POLICY,
  },
  "an identifier covers an unknown kubeconfig and the outputs that it hides": {
    deployed: [provider({ clusterIdentifier: "a" }), ...shop()],
    proposed: [provider({ clusterIdentifier: "a", kubeconfig: unknown }), ...unknownShop],
    notes: /The update decides/,
  },
  "a certain change stands beside an unknown kubeconfig": {
    deployed: [provider(), deployment()],
    proposed: [provider({ kubeconfig: unknown }), deployment({ app: "site" })],
    blocks: [POLICY, "no-guarded-replacement"],
  },
  "a may only warns": {
    ...edited({}, { kubeconfig: unknown }),
    settings: { may: "warn" },
    notes: /"may" is "warn".*may be replaced/,
  },
  "a will blocks though a may only warns": {
    ...edited({}, { kubeconfig: two }),
    settings: { may: "warn" },
    blocks: POLICY,
  },
  "the new kubeconfig is malformed": {
    ...edited({}, { kubeconfig: "users: [{token: MARK-token-never-printed\n" }),
    blocks: POLICY,
    says: /not valid YAML/,
  },
  "the server's URL holds a password": {
    ...edited({}, inline({ server: "https://me:MARK-token-never-printed@one.example.com" })),
    blocks: POLICY,
  },
  "nothing guarded is under the provider": change((next) => [provider(next ? { kubeconfig: two } : {})]),
  "everything under the provider is retained": change((next) => [
    provider(next ? { kubeconfig: two } : {}),
    ...shop({ retainOnDelete: true }),
  ]),
  "render mode is turned off": edited({ ...ambient, renderYamlToDirectory: "out" }, ambient),
  "resources move to a provider of the same cluster": change((next) => [
    provider(),
    second(),
    ...shop({ provider: next ? "second" : "cluster" }),
  ]),
  "resources move to a provider of another cluster": {
    ...change((next) => [provider(), second({ kubeconfig: two }), ...shop({ provider: next ? "second" : "cluster" })]),
    blocks: POLICY,
    says: /Namespace "shop", because it moves from provider "cluster" to provider "second"/,
  },
  "two ConfigMaps move to another address of their cluster": {
    ...movedToSameCluster(configMaps),
    blocks: POLICY,
    loses: ["ConfigMap a"],
  },
  "they move after what is guarded": {
    ...movedToSameCluster((more) => [...shop(more), ...configMaps(more)]),
    blocks: POLICY,
  },
  "they move before what is guarded": {
    ...movedToSameCluster((more) => [...configMaps(more), ...shop(more)]),
    blocks: POLICY,
    says: /This deletes ConfigMap "a"[^]*PersistentVolumeClaim shop\/uploads/,
  },
  "an aliased provider changes its server": {
    deployed: [provider(), ...shop()],
    proposed: [
      provider({ kubeconfig: two }, { name: "second", aliases: ["cluster"] }),
      ...shop({ provider: "second" }),
    ],
    advises: "stable-cluster-identity",
    says: /another server/,
  },
  "the default namespace changes": {
    ...change((next) => [provider({ namespace: next ? "b" : "a" }), unnamespaced("web"), unnamespaced("worker")]),
    blocks: POLICY,
    loses: ["Deployment web", "Deployment worker"],
  },
  "the context's namespace changes": {
    ...change((next) => [provider(inline({ namespace: next ? "b" : undefined })), unnamespaced("web")]),
    blocks: POLICY,
  },
  "the default namespace is unknown": {
    ...change((next) => [provider({ namespace: next ? unknown : "a" }), unnamespaced("web")]),
    blocks: POLICY,
    says: /may be replaced/,
  },
  "the default namespace changes and nothing relies on it": edited({ namespace: "a" }, { namespace: "b" }),
  "a cloud provider's region changes under a cluster": {
    ...change((next) => [
      { type: "pulumi:providers:aws", name: "aws", inputs: { region: next ? "eu-west-1" : "us-east-1" } },
      { type: "aws:eks/cluster:Cluster", name: "main", provider: "aws" },
    ]),
    blocks: POLICY,
    loses: ["EKS cluster main"],
  },
});
