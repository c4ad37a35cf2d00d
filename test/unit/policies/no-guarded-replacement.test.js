const { secret, unknown } = require("pulumi-holdfast/testing");
const { cases, change } = require("../support/cases");
const {
  AUTO_NAMED,
  claim,
  configMap,
  deployment,
  inShop,
  namespace,
  object,
  provider,
  release,
  shop,
  statefulSet,
} = require("../support/literals");

const POLICY = "no-guarded-replacement";
const under = (program, inputs, more) => change((next) => [provider(inputs, more), ...[program(next)].flat()]);
const user = (from = "settings", more = {}) => deployment({}, { dependsOn: { spec: [from] }, ...more });
const login = (fields) => object("core/v1:Secret", "settings", fields);
const orphan = { annotations: { "pulumi.com/deletionPropagationPolicy": "Orphan" } };
const cluster = (type, inputs, more) => ({ type, name: "main", inputs, ...more });
const balancer = (type, clusterIP) => object("core/v1:Service", "front", { spec: { type, clusterIP } });

cases({
  "a Namespace is renamed": {
    ...under((next) => shop({}, next ? "store" : "shop")),
    blocks: POLICY,
    loses: ["Namespace shop", "PersistentVolumeClaim uploads", "Deployment web"],
  },
  "a retained claim is in a renamed Namespace": {
    ...under((next) => [namespace(next ? "store" : "shop"), claim({}, { retainOnDelete: true })]),
    blocks: POLICY,
    loses: ["Namespace shop", "PersistentVolumeClaim uploads"],
  },
  "a selector changes": {
    ...under((next) => deployment({ app: next ? "site" : "web" })),
    blocks: POLICY,
    says: /spec\.selector changed/,
  },
  "an image changes": under((next) => deployment({ image: next ? "web:2" : "web:1" })),
  "an image is unknown": under((next) => deployment({ image: next ? unknown : "web:1" })),
  "a selector is unknown": {
    ...under((next) => deployment({ app: next ? unknown : "web" })),
    blocks: POLICY,
    says: /may be replaced/,
  },
  "a whole spec is unknown": {
    ...under((next) => (next ? object("apps/v1:Deployment", "web", { spec: unknown }) : deployment())),
    blocks: POLICY,
  },
  "a changed selector is ignored": under((next) =>
    deployment({ app: next ? "site" : "web" }, { ignoreChanges: ['spec["selector"].matchLabels'] }),
  ),
  "ignoreChanges lists another field": {
    ...under((next) => deployment({ app: next ? "site" : "web" }, { ignoreChanges: ["spec.replicas"] })),
    blocks: POLICY,
  },
  "a replaced workload is retained": under((next) =>
    deployment({ app: next ? "site" : "web" }, { retainOnDelete: true }),
  ),
  "retainOnDelete comes with the change": {
    ...under((next) => deployment({ app: next ? "site" : "web" }, { retainOnDelete: next })),
    blocks: POLICY,
  },
  "an auto-named workload keeps its name": {
    deployed: [provider(), deployment({ metadata: { name: "web-1a2b", ...AUTO_NAMED } })],
    proposed: [provider({ enableSecretMutable: unknown }), deployment({ metadata: { name: undefined } })],
  },
  "a workload's name is removed": {
    ...under((next) => deployment({ metadata: { name: next ? undefined : "web" } })),
    blocks: POLICY,
  },
  "a DaemonSet's selector changes before 3.18.2": under(
    (next) => object("apps/v1:DaemonSet", "logs", { spec: { selector: { a: `${next}` } } }),
    {},
    { version: "3.18.1" },
  ),
  "a DaemonSet's selector changes": {
    ...under((next) => object("apps/v1:DaemonSet", "logs", { spec: { selector: { a: `${next}` } } })),
    blocks: POLICY,
  },
  "a Job's template changes": under((next) => object("batch/v1:Job", "migrate", { spec: { template: { a: next } } })),
  "a claim grows": under((next) => claim({ resources: { requests: { storage: next ? "2Gi" : "1Gi" } } })),
  "a claim's default class is written down": {
    ...under((next) =>
      claim(
        { storageClassName: next ? "standard" : undefined },
        { outputs: { metadata: {}, spec: { accessModes: ["ReadWriteOnce"], storageClassName: "standard" } } },
      ),
    ),
    blocks: POLICY,
  },
  "a claim has drifted on the cluster": {
    ...under(() =>
      claim(
        { storageClassName: "slow" },
        { outputs: { metadata: {}, spec: { accessModes: ["ReadWriteOnce"], storageClassName: "fast" } } },
      ),
    ),
    blocks: POLICY,
    says: /on the cluster differs/,
    standing: true,
  },
  "a claim template grows": {
    ...under((next) => statefulSet({ storage: next ? "2Gi" : "1Gi" })),
    blocks: POLICY,
    says: /orphan/,
  },
  "a claim template's size is respelled": under((next) => statefulSet({ storage: next ? "1024Mi" : "1Gi" })),
  "a claim template's size is respelled on v3": {
    ...under((next) => statefulSet({ storage: next ? "1024Mi" : "1Gi" }), {}, { version: "3.30.2" }),
    blocks: POLICY,
  },
  "a StatefulSet orphans its pods": {
    ...under((next) => statefulSet({ storage: next ? "2Gi" : "1Gi", metadata: orphan })),
    notes: /orphaned/,
  },
  "the orphan annotation comes with the change": {
    ...under((next) => statefulSet({ storage: next ? "2Gi" : "1Gi", metadata: next ? orphan : {} })),
    blocks: POLICY,
  },
  "an orphaning StatefulSet is renamed": {
    ...under((next) => statefulSet({ metadata: { name: next ? "data" : "db", ...orphan } })),
    blocks: POLICY,
  },
  "an orphaning claim changes class": {
    ...under((next) => claim({ storageClassName: `${next}`, metadata: orphan })),
    blocks: POLICY,
  },
  "a load balancer's address changes": {
    ...under((next) => balancer("LoadBalancer", next ? "10.0.0.2" : "10.0.0.1")),
    blocks: POLICY,
  },
  "a plain Service's address changes": under((next) => balancer("ClusterIP", next ? "10.0.0.2" : "10.0.0.1")),
  "aws-auth is edited": {
    ...under((next) => configMap(`${next}`, { metadata: { name: "aws-auth", namespace: "kube-system" } })),
    blocks: POLICY,
  },
  "a Postgres cluster is renamed": {
    ...under((next) => object("postgresql.cnpg.io/v1:Cluster", "pg", { metadata: { name: `pg-${next}` } })),
    blocks: POLICY,
    says: /Cluster shop\/pg-false \(data\)/,
  },
  "a Patch moves to another workload": under((next) =>
    object("apps/v1:DeploymentPatch", "tune", { kind: "Deployment", metadata: { name: `${next}` } }),
  ),
  "a secret name changes": {
    ...under((next) => claim({ storageClassName: secret(`MARK-token-never-printed-${next}`) })),
    blocks: POLICY,
  },

  "a named ConfigMap takes its user along": {
    ...under((next) => [configMap(`${next}`), user()]),
    blocks: POLICY,
    loses: ["Deployment web"],
    says: /ConfigMap "settings"/,
  },
  "a named ConfigMap has no user": under((next) => [configMap(`${next}`), deployment()]),
  "an auto-named ConfigMap rolls": under((next) => [configMap(`${next}`, { metadata: AUTO_NAMED }), user()]),
  "an auto-named ConfigMap is deleted first": {
    ...under((next) => [configMap(`${next}`, { metadata: AUTO_NAMED }, { deleteBeforeReplace: true }), user()]),
    blocks: POLICY,
  },
  "a ConfigMap loses its name as it changes": under((next) => [
    configMap(`${next}`, { metadata: { name: next ? undefined : "settings" } }),
    user(),
  ]),
  "a ConfigMap is mutable": under((next) => [configMap(`${next}`), user()], { enableConfigMapMutable: "true" }),
  "a ConfigMap is mutable by the environment": {
    ...under((next) => [configMap(`${next}`), user()]),
    env: { PULUMI_K8S_ENABLE_CONFIGMAP_MUTABLE: "true" },
  },
  "an immutable ConfigMap is under a mutable provider": {
    ...under((next) => [configMap(`${next}`, { immutable: true }), user()], { enableConfigMapMutable: true }),
    blocks: POLICY,
  },
  "a CronJob's spec has no field that replaces it": under((next) => [
    configMap(`${next}`),
    object("batch/v1:CronJob", "nightly", { spec: { schedule: "@daily" } }, { dependsOn: { spec: ["settings"] } }),
  ]),
  "a user ignores its selector": under((next) => [
    configMap(`${next}`),
    user("settings", { ignoreChanges: ["spec.selector"] }),
  ]),
  "a chain runs through a second ConfigMap": {
    ...under((next) => [
      configMap(`${next}`),
      object("core/v1:ConfigMap", "middle", { data: { a: "b" } }, { dependsOn: { data: ["settings"] } }),
      user("middle"),
    ]),
    blocks: POLICY,
    loses: ["Deployment web"],
  },
  "a chain runs through a provider": {
    ...under((next) => [
      login({ data: { a: `${next}` } }),
      provider({}, { name: "inner", dependsOn: { kubeconfig: ["settings"] } }),
      deployment({}, { provider: "inner" }),
    ]),
    blocks: POLICY,
    loses: ["Deployment web"],
  },
  "a Secret's value changes": {
    ...under((next) => [login({ stringData: { password: `MARK-token-never-printed${next}` } }), user()]),
    blocks: POLICY,
  },
  "a Secret moves from stringData to data": under((next) => [
    login(next ? { data: { a: "Yg==" } } : { stringData: { a: "b" } }),
    user(),
  ]),
  "a Secret is mutable only from 4.18.0": {
    ...under(
      (next) => [login({ data: { a: `${next}` } }), user()],
      { enableSecretMutable: true },
      { version: "4.17.0" },
    ),
    blocks: POLICY,
  },

  "a workload is tainted": {
    ...under(() => deployment({}, { taint: true })),
    blocks: POLICY,
    says: /untaint/,
    standing: true,
  },
  "replaceOnChanges lists the changed field": {
    ...under((next) =>
      deployment({ image: `${next}` }, { replaceOnChanges: ["spec.template.spec.containers[*].image"] }),
    ),
    blocks: POLICY,
  },
  "replaceOnChanges lists another field": under((next) =>
    deployment({ image: `${next}` }, { replaceOnChanges: ["metadata"] }),
  ),
  "a claim is replaced with a ConfigMap": {
    ...under((next) => [configMap(`${next}`, { metadata: AUTO_NAMED }), claim({}, { replaceWith: ["settings"] })]),
    blocks: POLICY,
    loses: ["PersistentVolumeClaim uploads"],
  },
  "a claim's deletedWith names a ConfigMap that is deleted first": under((next) => [
    configMap(`${next}`),
    claim({}, { deletedWith: "settings" }),
  ]),
  "a claim's deletedWith names a ConfigMap that is created first": under((next) => [
    configMap(`${next}`, { metadata: AUTO_NAMED }),
    claim({}, { deletedWith: "settings" }),
  ]),
  "a claim is deleted first, before the ConfigMap that its deletedWith names": {
    ...under((next) => [
      configMap(`${next}`, { metadata: AUTO_NAMED }),
      claim({}, { deletedWith: "settings", deleteBeforeReplace: true }),
    ]),
    blocks: POLICY,
    loses: ["PersistentVolumeClaim uploads"],
  },
  "an unknown namespace reads as the default one": {
    ...under((next) => [
      configMap(`${next}`, { metadata: AUTO_NAMED }),
      deployment({ metadata: { namespace: next ? "default" : "shop" } }, { dependsOn: { metadata: ["settings"] } }),
    ]),
    blocks: POLICY,
    says: /may be replaced: metadata\.namespace is not known/,
  },
  "an empty field that Check would drop stands beside an unknown namespace": {
    ...under((next) => [
      configMap(`${next}`, { metadata: AUTO_NAMED }),
      claim(next ? { metadata: { namespace: "default" }, volumeName: "" } : {}, {
        dependsOn: { metadata: ["settings"] },
      }),
    ]),
    blocks: POLICY,
    says: /may be replaced: metadata\.namespace is not known/,
  },
  "an unknown namespace reads as the default one of a kubeconfig that cannot be read": {
    ...under(
      (next) => [
        configMap(`${next}`, { metadata: AUTO_NAMED }),
        deployment({ metadata: { namespace: next ? "default" : "shop" } }, { dependsOn: { metadata: ["settings"] } }),
      ],
      { kubeconfig: "[secret]" },
    ),
    blocks: POLICY,
    says: /may be replaced: metadata\.namespace is not known/,
  },

  "a Release moves": {
    ...under((next) => release({ namespace: next ? "store" : "shop" })),
    blocks: POLICY,
    loses: ["Release store", "PersistentVolumeClaim store", "Deployment store"],
  },
  "a Release moves before 4.1.0": under(
    (next) => release({ namespace: next ? "store" : "shop" }),
    {},
    { version: "4.0.3" },
  ),
  "a Release's values change": {
    ...under((next) => release({ values: secret({ a: `MARK-token-never-printed${next}` }) })),
    notes: /not rendered to see whether it drops PersistentVolumeClaim shop\/store/,
  },

  "an EKS cluster's role changes": {
    ...change((next) => [
      cluster("aws:eks/cluster:Cluster", { roleArn: `${next}` }),
      provider(next ? { kubeconfig: unknown } : {}, { dependsOn: { kubeconfig: ["main"] } }),
      namespace(),
      deployment({}, inShop),
    ]),
    blocks: POLICY,
    loses: ["EKS cluster main", "Namespace shop", "Deployment web"],
  },
  "an EKS cluster is upgraded": change((next) => [
    cluster("aws:eks/cluster:Cluster", { roleArn: "a", version: next ? "1.34" : "1.33" }),
  ]),
  "a GKE cluster's live range is written down": change((next) => [
    cluster("gcp:container/cluster:Cluster", next ? { clusterIpv4Cidr: "10.0.0.0/14" } : {}, {
      outputs: { clusterIpv4Cidr: "10.0.0.0/14" },
    }),
  ]),
  "a GKE cluster's network is respelled": change((next) => [
    cluster("gcp:container/cluster:Cluster", { network: next ? "projects/p/global/networks/main" : "main" }),
  ]),
  "an AKS cluster's location is respelled": change((next) => [
    cluster("azure-native:containerservice:ManagedCluster", { location: next ? "West Europe" : "westeurope" }),
  ]),
  "an AKS cluster's DNS prefix changes": {
    ...change((next) => [
      cluster("azure:containerservice/kubernetesCluster:KubernetesCluster", { dnsPrefix: `${next}` }),
    ]),
    blocks: POLICY,
  },
  "a DigitalOcean cluster is renamed": change((next) => [
    cluster("digitalocean:index/kubernetesCluster:KubernetesCluster", { name: `${next}`, region: "ams3" }),
  ]),
  "a DigitalOcean cluster's nodes grow": {
    ...change((next) => [
      cluster("digitalocean:index/kubernetesCluster:KubernetesCluster", { nodePool: { size: `${next}` } }),
    ]),
    blocks: POLICY,
  },

  "the settings guard Secrets": {
    ...under((next) => login({ data: { a: `${next}` } })),
    settings: { guardTypes: ["kubernetes:core/v1:Secret"] },
    blocks: POLICY,
  },
  "the settings do not guard Deployments": {
    ...under((next) => deployment({ app: `${next}` })),
    settings: { unguardTypes: ["Deployment"] },
  },
  "an unguarded Namespace still takes its claims": {
    ...under((next) => shop({}, next ? "store" : "shop")),
    settings: { unguardTypes: ["Namespace", "kubernetes:apps/*"] },
    blocks: POLICY,
    loses: ["PersistentVolumeClaim uploads"],
  },
  "the settings leave the namespace alone": {
    ...under((next) => shop({}, next ? "store" : "shop")),
    settings: { ignoreNamespaces: ["sh*"] },
  },
  "the settings leave the stack alone": {
    ...under((next) => shop({}, next ? "store" : "shop")),
    stack: "acme/shop/pr-7",
    settings: { ignoreStacks: ["pr-*"] },
    notes: /ignoreStacks/,
  },
  "a stack pattern does not reach into the organisation": {
    ...under((next) => shop({}, next ? "store" : "shop")),
    stack: "pr-corp/shop/prod",
    settings: { ignoreStacks: ["pr-*", "other/*"] },
    blocks: POLICY,
  },
});
