// What each kind of resource looks like before any edit. `type` is the class's path in the Kubernetes SDK.
const { output } = require("../model");

const pod = (more) => ({
  metadata: { labels: { app: "a" } },
  spec: { containers: [{ name: "main", image: "app:1" }], ...more },
});
const workload = () => ({ selector: { matchLabels: { app: "a" } }, template: pod() });
const claim = () => ({ accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } });
const job = () => ({ template: pod({ restartPolicy: "Never" }) });
const openSchema = { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } };

function definition(group, kind, versions) {
  const plural = `${kind.toLowerCase()}s`;
  const served = versions.map((name, index) => ({ name, served: true, storage: index === 0, schema: openSchema }));
  return {
    metadata: { name: `${plural}.${group}` },
    spec: { group, scope: "Namespaced", names: { plural, kind }, versions: served },
  };
}

/** Installed once, as an operator's would be. A KafkaTopic holds data and a Gadget does not. */
const OPERATOR_DEFINITIONS = [
  definition("kafka.strimzi.io", "KafkaTopic", ["v1beta2", "v1"]),
  definition("differential.example.com", "Gadget", ["v1beta2", "v1"]),
];

const metadata = (name, namespace) => ({ name, namespace, annotations: { "pulumi.com/skipAwait": "true" } });
const object = (type, body, more) => ({
  type,
  isObject: true,
  ...more,
  props: (name, namespace) => ({ metadata: metadata(name, namespace), ...body() }),
});
const custom = (apiVersion, kind, more) =>
  object("apiextensions.CustomResource", () => ({ apiVersion, kind, spec: { size: 1 } }), more);
const chart = (type, key, more) => ({
  type,
  props: (name, namespace) => ({ [key]: { $folder: "chart" }, namespace, values: { name }, ...more?.(name) }),
});
const group = (type) => ({
  type,
  props: (name, namespace) => ({
    objs: [
      { apiVersion: "apps/v1", kind: "Deployment", metadata: metadata(name, namespace), spec: workload() },
      { apiVersion: "v1", kind: "PersistentVolumeClaim", metadata: metadata(name, namespace), spec: claim() },
    ],
  }),
});
const ports = [{ name: "http", port: 80 }];

const BLUEPRINTS = {
  space: object("core.v1.Namespace", () => ({}), { clusterWide: true }),
  other: object("core.v1.Namespace", () => ({}), { clusterWide: true }),
  web: object("apps.v1.Deployment", () => ({ spec: workload() })),
  agent: object("apps.v1.DaemonSet", () => ({ spec: workload() })),
  db: object("apps.v1.StatefulSet", () => ({
    spec: { serviceName: "db", ...workload(), volumeClaimTemplates: [{ metadata: { name: "data" }, spec: claim() }] },
  })),
  cron: object("batch.v1.CronJob", () => ({ spec: { schedule: "0 3 * * *", jobTemplate: { spec: job() } } })),
  job: object("batch.v1.Job", () => ({ spec: job() })),
  claim: object("core.v1.PersistentVolumeClaim", () => ({ spec: claim() })),
  disk: object(
    "core.v1.PersistentVolume",
    () => ({
      spec: {
        accessModes: ["ReadWriteOnce"],
        capacity: { storage: "1Gi" },
        nfs: { server: "nfs.invalid", path: "/a" },
        // With no class, it would be bound to the claim of another change, and its deletion would wait for ever.
        storageClassName: "unclaimed",
      },
    }),
    { clusterWide: true },
  ),
  tier: object("storage.v1.StorageClass", () => ({ provisioner: "example.com/disk", parameters: { speed: "slow" } }), {
    clusterWide: true,
  }),
  door: object("core.v1.Service", () => ({ spec: { type: "LoadBalancer", selector: { app: "a" }, ports } })),
  inner: object("core.v1.Service", () => ({ spec: { selector: { app: "a" }, ports } })),
  settings: object("core.v1.ConfigMap", () => ({ data: { mode: "a" } })),
  login: object("core.v1.Secret", () => ({ stringData: { word: "a" } })),
  account: object("core.v1.ServiceAccount", () => ({})),
  topic: custom("kafka.strimzi.io/v1beta2", "KafkaTopic"),
  gadget: custom("differential.example.com/v1beta2", "Gadget"),
  crd: {
    type: "apiextensions.v1.CustomResourceDefinition",
    clusterWide: true,
    props: () => definition("cell.example.com", "Widget", ["v1"]),
  },
  widget: {
    type: "apiextensions.CustomResource",
    needs: "crd",
    props(name, namespace) {
      // The garbage collector takes up to half a minute to learn of a new kind, and a foreground delete would wait for it.
      const annotations = { "pulumi.com/deletionPropagationPolicy": "background" };
      return {
        apiVersion: "cell.example.com/v1",
        kind: "Widget",
        metadata: { name, namespace, annotations },
        spec: { size: 1 },
      };
    },
  },
  release: chart("helm.v3.Release", "chart", (name) => ({ name, skipAwait: true })),
  depot: {
    type: "helm.v3.Release",
    props: (name, namespace) => ({ chart: { $folder: "depot" }, name, namespace, skipAwait: true }),
  },
  chart3: chart("helm.v3.Chart", "path"),
  chart4: chart("helm.v4.Chart", "chart"),
  group1: group("yaml.ConfigGroup"),
  group2: group("yaml.v2.ConfigGroup"),
  patch: {
    type: "apps.v1.DeploymentPatch",
    needs: "web",
    props: (_, namespace) => ({ metadata: { ...metadata(output("web"), namespace), labels: { patched: "a" } } }),
  },
};

const WORKLOADS = ["web", "agent", "db", "cron"];
const GUARDED = [...WORKLOADS, "web", "claim", "disk", "door", "topic"];
const OBJECTS = [...GUARDED, "space", "space", "settings", "login", "job", "inner", "gadget"];
const PACKAGES = ["release", "chart3", "chart4", "group1", "group2"];

/** Where a workload keeps its pod's spec. */
const podOf = (id) => (id === "cron" ? "spec.jobTemplate.spec.template.spec" : "spec.template.spec");

module.exports = { BLUEPRINTS, GUARDED, OBJECTS, OPERATOR_DEFINITIONS, PACKAGES, WORKLOADS, podOf };
