// Builders for small inline programs. Every object's name or namespace carries the stack's tag, which is how `liveObjects` finds it.
const path = require("node:path");
const pulumi = require("@pulumi/pulumi");
const k8s = require("@pulumi/kubernetes");
const { kubeconfig } = require("./kubeconfig");

function kit(tag, port) {
  const annotations = { "pulumi.com/skipAwait": "true" };
  const meta = (name, namespace, more) => ({ name, namespace, annotations, ...more });
  const pod = (app, image, more) => ({
    metadata: { labels: { app } },
    spec: { containers: [{ name: "main", image, ...more }] },
  });
  const claimSpec = (storage, storageClassName) => ({
    accessModes: ["ReadWriteOnce"],
    storageClassName,
    resources: { requests: { storage } },
  });

  const k = {
    pulumi,
    k8s,
    tag,
    meta,
    pod,
    chart: path.join(__dirname, "chart"),
    kubeconfig: (options) => kubeconfig(port, options),
    provider: (args = {}, opts = {}, name = "cluster") =>
      new k8s.Provider(name, { kubeconfig: pulumi.secret(k.kubeconfig()), ...args }, opts),
    namespace: (opts, { logical = "shop", name = tag, labels } = {}) =>
      new k8s.core.v1.Namespace(logical, { metadata: meta(name, undefined, { labels }) }, opts),
    deployment: (namespace, opts, { logical = "web", name = "web", app = "web", image = "web:1", envFrom } = {}) =>
      new k8s.apps.v1.Deployment(
        logical,
        {
          metadata: meta(name, namespace),
          spec: { selector: { matchLabels: { app } }, template: pod(app, image, { envFrom }) },
        },
        opts,
      ),
    statefulSet: (namespace, opts, { storage = "1Gi", replicas = 1 } = {}) =>
      new k8s.apps.v1.StatefulSet(
        "db",
        {
          metadata: meta("db", namespace),
          spec: {
            serviceName: "db",
            replicas,
            selector: { matchLabels: { app: "db" } },
            template: pod("db", "db:1"),
            volumeClaimTemplates: [{ metadata: { name: "data" }, spec: claimSpec(storage) }],
          },
        },
        opts,
      ),
    claim: (namespace, opts, { storageClass } = {}) =>
      new k8s.core.v1.PersistentVolumeClaim(
        "uploads",
        {
          metadata: meta("uploads", namespace),
          spec: claimSpec("1Gi", storageClass),
        },
        opts,
      ),
    crd: (opts) =>
      new k8s.apiextensions.v1.CustomResourceDefinition(
        "widgets",
        {
          metadata: { name: `widgets.${tag}.example.com` },
          spec: {
            group: `${tag}.example.com`,
            scope: "Namespaced",
            names: { plural: "widgets", kind: "Widget" },
            versions: [{ name: "v1", served: true, storage: true, schema: { openAPIV3Schema: { type: "object" } } }],
          },
        },
        opts,
      ),
    release: (namespace, opts, values = {}) =>
      new k8s.helm.v3.Release("store", { chart: k.chart, name: "store", namespace, skipAwait: true, values }, opts),
    /** A namespace with a Deployment and a volume claim in it. */
    shop: (opts) => {
      const namespace = k.namespace(opts).metadata.name;
      k.deployment(namespace, opts);
      k.claim(namespace, opts);
    },
    /** `value`, unknown during any preview in which `generation` has changed. */
    late: (value, generation, opts) => {
      const source = new k8s.core.v1.ConfigMap(
        "source",
        { metadata: { namespace: "default" }, data: { generation: `${generation}` } },
        opts,
      );
      return source.id.apply(() => value);
    },
  };
  return k;
}

module.exports = { kit };
