const { unknown } = require("pulumi-holdfast/testing");
const { cases, change } = require("../support/cases");
const {
  AUTO_NAMED,
  claim,
  component,
  configMap,
  deployment,
  kubeconfig,
  namespace,
  object,
  provider,
  release,
  shop,
} = require("../support/literals");

const [ONE, REMOVAL, PENDING] = ["one-resource-per-object", "no-guarded-removal", "no-pending-deletion"];
const under = (program) => change((next) => [provider(), ...[program(next) || []].flat()]);
const web = (name, more) => deployment({ name, metadata: { name: "web" } }, more);
const workers = (amount) => Array.from({ length: amount }, (_, index) => deployment({ name: `worker-${index}` }));
const elsewhere = (server) => provider({ kubeconfig: kubeconfig({ server }) }, { name: "second" });
const chart = (version, inputs) => component("store", { type: `kubernetes:helm.sh/${version}:Chart`, inputs });
const crd = object("apiextensions.k8s.io/v1:CustomResourceDefinition", "clusters.postgresql.cnpg.io", {
  metadata: { namespace: undefined },
  spec: { names: { kind: "Cluster" } },
});
const postgres = object("postgresql.cnpg.io/v1:Cluster", "pg");

cases({
  "a resource is renamed with no alias": {
    ...under((next) => web(next ? "site" : "web")),
    blocks: ONE,
    says: /aliases: \[\{ name: "web" \}\]/,
  },
  "a resource is renamed with an alias": under((next) => web(next ? "site" : "web", { aliases: ["web"] })),
  "a retained resource is renamed": under((next) => web(next ? "site" : "web", { retainOnDelete: true })),
  "an unguarded resource is renamed": { ...under((next) => configMap("a", {}, { name: `${next}` })), blocks: ONE },
  "an auto-named resource is renamed": under((next) =>
    configMap("a", { metadata: { name: `settings-${next}`, ...AUTO_NAMED } }, { name: `${next}` }),
  ),
  "a resource gets a parent": {
    ...under((next) => [component("app"), web("web", next ? { parent: "app" } : {})]),
    blocks: ONE,
    says: /aliases: \[\{ parent: pulumi.rootStackResource \}\]/,
  },
  "a component's type changes": {
    ...under((next) => [component("app", next ? { type: "acme:index:Site" } : {}), ...shop({ parent: "app" })]),
    blocks: ONE,
    loses: ["Namespace shop", "PersistentVolumeClaim uploads", "Deployment web"],
    says: /options of "app": aliases: \[\{ type: "acme:index:App" \}\]/,
  },
  "a component whose children carry its name is renamed": {
    ...under((next) => [
      component(`${next}`),
      web(`${next}-web`, { parent: `${next}` }),
      claim({}, { name: `${next}-claim`, parent: `${next}` }),
    ]),
    blocks: ONE,
    says: /options of "true": aliases: \[\{ name: "false" \}\]/,
  },
  "a custom resource's apiVersion changes": {
    ...under((next) => object(`acme.io/${next ? "v2" : "v1"}:Widget`, "one")),
    blocks: ONE,
  },
  "a Chart moves from v3 to v4": {
    ...under((next) => [chart(next ? "v4" : "v3"), web(next ? "store:shop/web" : "shop/web", { parent: "store" })]),
    blocks: ONE,
    says: /transforms: .*child.name.replace\("store:", ""\), type: "kubernetes:helm\.sh\/v3:Chart\$" \+ child.type/,
  },
  "an object is declared twice": {
    ...under((next) => [web("web"), ...(next ? [web("again")] : [])]),
    blocks: ONE,
    says: /declared twice, as "web" and as "again"/,
  },
  "the second declaration comes first": {
    ...under((next) => [...(next ? [web("again")] : []), web("web")]),
    blocks: ONE,
    says: /"web".*"again"[^]*declare the object once/,
  },
  "a new stack declares an object twice": { ...under((next) => next && [web("web"), web("again")]), blocks: ONE },
  "a Patch is no second declaration": under((next) => [
    web("web"),
    ...(next ? [object("apps/v1:DeploymentPatch", "web", { kind: "Deployment" })] : []),
  ]),
  "one name is on two clusters": under((next) => [
    web("web"),
    ...(next ? [elsewhere("https://two.example.com"), web("again", { provider: "second" })] : []),
  ]),
  "one name is under two providers of one cluster": {
    ...under((next) => [
      web("web"),
      ...(next ? [elsewhere("https://ONE.example.com:443/"), web("again", { provider: "second" })] : []),
    ]),
    blocks: ONE,
  },
  "one name is on two clusters that are not known yet": change((next) =>
    next
      ? ["a", "b"].flatMap((name) => [provider({ kubeconfig: unknown }, { name }), web(name, { provider: name })])
      : [],
  ),
  "a rename moves to a provider that is not known yet": {
    ...under((next) =>
      next ? [provider({ kubeconfig: unknown }, { name: "second" }), web("site", { provider: "second" })] : web("web"),
    ),
    blocks: ONE,
  },
  "one of two deployed declarations is removed": {
    ...under((next) => [web("web"), ...(next ? [] : [web("again")])]),
    blocks: ONE,
    says: /which "web" still declares/,
  },
  "an object passes from one resource to another": {
    ...under((next) => [
      configMap("a", { metadata: { name: next ? "other" : "settings" } }),
      ...(next ? [configMap("a", {}, { name: "heir" })] : []),
    ]),
    blocks: ONE,
    says: /passes from "settings" to "heir"/,
  },
  "a resource declares what a Release installed": {
    ...under((next) => [release(), ...(next ? [deployment({ name: "store" })] : [])]),
    blocks: ONE,
    says: /belongs to Helm Release/,
  },

  "the program is emptied": {
    ...under((next) => !next && shop()),
    blocks: REMOVAL,
    loses: ["Namespace shop", "PersistentVolumeClaim uploads", "Deployment web"],
  },
  "the program is emptied in an update": {
    ...under((next) => !next && shop()),
    preview: false,
    blocks: REMOVAL,
    says: /has already run its deletes/,
  },
  "all that is removed is retained": under((next) => !next && shop({ retainOnDelete: true })),
  "a claim is removed with a ConfigMap that its deletedWith names": under(
    (next) => !next && [configMap("a"), claim({}, { deletedWith: "settings" })],
  ),
  "a claim is removed without the ConfigMap that its deletedWith names": {
    ...under((next) => [configMap("a"), ...(next ? [] : [claim({}, { deletedWith: "settings" })])]),
    blocks: REMOVAL,
  },
  "a claim's deletedWith names its owner": {
    ...under(
      (next) =>
        !next && [
          configMap("a"),
          claim(
            {},
            {
              deletedWith: "settings",
              outputs: { ...claim().inputs, metadata: { ownerReferences: [{ name: "settings" }] } },
            },
          ),
        ],
    ),
    blocks: REMOVAL,
  },
  "a claim's deletedWith names a custom resource": {
    ...under((next) => !next && [object("acme.io/v1:Widget", "one"), claim({}, { deletedWith: "one" })]),
    blocks: REMOVAL,
  },
  "a claim's deletedWith names its Namespace": {
    ...under((next) => !next && [namespace(), claim({}, { deletedWith: "shop" })]),
    blocks: REMOVAL,
    loses: ["Namespace shop", "PersistentVolumeClaim uploads"],
  },
  "a Namespace goes and its retained claim stays declared": {
    ...under((next) => [...(next ? [] : [namespace()]), claim({}, { retainOnDelete: true })]),
    blocks: REMOVAL,
    loses: ["Namespace shop", "PersistentVolumeClaim uploads"],
  },
  "a Namespace's name is also on another cluster": {
    ...under((next) => [
      elsewhere("https://two.example.com"),
      claim({}, { provider: "second" }),
      ...(next ? [] : [namespace()]),
    ]),
    blocks: REMOVAL,
    loses: ["Namespace shop"],
  },
  "a CRD takes its instances": {
    ...under((next) => [...(next ? [] : [crd]), postgres]),
    blocks: REMOVAL,
    loses: ["CustomResourceDefinition clusters.postgresql.cnpg.io", "Cluster pg"],
  },
  "a Release takes the instances of its CRDs": {
    ...under((next) => [
      ...(next
        ? []
        : [
            release(
              {},
              {
                outputs: {
                  resourceNames: {
                    "CustomResourceDefinition.apiextensions.k8s.io/apiextensions.k8s.io/v1": [crd.name],
                  },
                },
              },
            ),
          ]),
      postgres,
    ]),
    blocks: REMOVAL,
    loses: ["Release store", "CustomResourceDefinition clusters.postgresql.cnpg.io", "Cluster pg"],
  },
  "a Release installed its own Namespace": {
    ...under(
      (next) =>
        !next &&
        release({}, { outputs: { resourceNames: { "Namespace/v1": ["shop"], "PersistentVolumeClaim/v1": ["data"] } } }),
    ),
    blocks: REMOVAL,
    says: /PersistentVolumeClaim shop\/data/,
  },
  "the last workload of a namespace is removed, and others run elsewhere": {
    ...under((next) => [deployment({ name: "api", metadata: { namespace: "other" } }), ...(next ? [] : workers(1))]),
    blocks: REMOVAL,
    says: /which leaves no workload in namespace "shop"/,
  },
  "the last workload is removed, and the limit was set": {
    ...under((next) => !next && workers(1)),
    config: { [REMOVAL]: { maxStatelessRemovals: 3 } },
  },
  "the last workload gives way to a new one": under((next) => [deployment({ name: next ? "site" : "web" })]),
  "three stateless workloads are removed": {
    ...under((next) => workers(next ? 0 : 3).concat(deployment())),
    notes: /removes Deployment shop\/worker-0, .*worker-1 and .*worker-2/,
  },
  "four stateless workloads are removed": {
    ...under((next) => !next && workers(4)),
    blocks: REMOVAL,
    says: /4 stateless workloads, and 3 are allowed/,
  },
  "no stateless workload may go": {
    ...under((next) => !next && workers(1)),
    config: { [REMOVAL]: { maxStatelessRemovals: 0 } },
    blocks: REMOVAL,
  },
  "a component with a claim is removed": {
    ...under((next) => !next && [component("app"), web("web", { parent: "app" }), claim({}, { parent: "app" })]),
    blocks: REMOVAL,
    says: /App "app", which is no longer/,
  },
  "many claims are removed": {
    ...under((next) => !next && workers(40).map(({ name }) => claim({ metadata: { name } }, { name }))),
    blocks: REMOVAL,
    says: /and 32 more\n/,
  },
  "unguarded resources are removed": under(
    (next) =>
      !next && [
        configMap("a"),
        object("batch/v1:Job", "migrate"),
        object("core/v1:NamespacePatch", "shop", { kind: "Namespace" }),
      ],
  ),
  "a Chart's values are unknown": {
    ...under((next) => [
      chart("v3", { values: next ? unknown : {} }),
      ...(next ? [] : [claim({}, { parent: "store" })]),
    ]),
    notes: /lists no children/,
  },
  "a Chart that shows no inputs takes one from a changing resource": under((next) => [
    configMap(`${next}`, { metadata: AUTO_NAMED }),
    { ...chart("v4"), dependsOn: { values: ["settings"] } },
    ...(next ? [] : [claim({}, { parent: "store" })]),
  ]),
  "a Chart's provider is unknown": change((next) => [
    provider({ clusterIdentifier: "a", ...(next && { kubeconfig: unknown }) }),
    chart("v4"),
    ...(next ? [] : [claim({}, { parent: "store" })]),
  ]),
  "a Chart renders to nothing": {
    ...under((next) => [chart("v4"), ...(next ? [] : [claim({}, { parent: "store" })])]),
    blocks: REMOVAL,
  },
  "a component with an unknown input drops one of its children": {
    ...under((next) => [
      component("app", { inputs: { image: next ? unknown : "a" } }),
      web("web", { parent: "app" }),
      ...(next ? [] : [claim({}, { parent: "app" })]),
    ]),
    blocks: REMOVAL,
    says: /may be no longer/,
  },

  "a Namespace is pending deletion": {
    deployed: [provider(), namespace("shop", { pendingDeletion: true }), claim(), namespace("store")],
    proposed: [provider(), namespace("store"), claim({ metadata: { namespace: "store" } })],
    blocks: PENDING,
    loses: ["Namespace shop", "PersistentVolumeClaim uploads"],
    standing: true,
  },
  "an unguarded object is pending deletion": {
    deployed: [provider(), configMap("a", { metadata: { name: "old" } }, { pendingDeletion: true }), configMap("b")],
    proposed: [provider(), configMap("b")],
    standing: true,
  },
  "the program goes back to an object that is pending deletion": {
    deployed: [provider(), namespace("shop", { pendingDeletion: true }), namespace("store")],
    proposed: [provider(), namespace("shop")],
    blocks: [PENDING, "no-guarded-replacement", ONE],
    standing: true,
  },
});
