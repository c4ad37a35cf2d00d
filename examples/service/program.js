const k8s = require("@pulumi/kubernetes");

// The example is done once the objects are stored, so it runs on a cluster with no nodes too.
const annotations = { "pulumi.com/skipAwait": "true" };

/** A Namespace and a Deployment for each tenant, on the cluster of the ambient kubeconfig. */
exports.programFor = (tenants) => async () => {
  for (const [name, { image }] of Object.entries(tenants)) {
    const namespace = new k8s.core.v1.Namespace(name, { metadata: { name } });
    const labels = { app: "web" };
    new k8s.apps.v1.Deployment(`${name}-web`, {
      metadata: { name: "web", namespace: namespace.metadata.name, annotations },
      spec: {
        selector: { matchLabels: labels },
        template: { metadata: { labels }, spec: { containers: [{ name: "web", image }] } },
      },
    });
  }
  return { tenants: Object.keys(tenants) };
};
