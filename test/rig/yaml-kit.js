const { lab } = require("./lab");

/**
 * For `lab.project`: a provider "cluster", and under it a Namespace "shop" with a Deployment "web" and a claim "uploads".
 * `kubeconfig` holds options for `lab.kubeconfig`, and `without` names resources to leave out.
 */
const shopProgram =
  ({ version = "4.25.0", kubeconfig, image = "web:1", without = [], ...rest } = {}) =>
  ({ tag }) => {
    const options = { provider: "${cluster}", version };
    const metadata = (name, namespace) => ({ name, namespace, annotations: { "pulumi.com/skipAwait": "true" } });
    const labels = { app: "web" };
    const resources = {
      cluster: {
        type: "pulumi:providers:kubernetes",
        properties: { kubeconfig: { "fn::secret": lab.kubeconfig(kubeconfig) } },
        options: { version },
      },
      shop: { type: "kubernetes:core/v1:Namespace", properties: { metadata: metadata(tag) }, options },
      web: {
        type: "kubernetes:apps/v1:Deployment",
        properties: {
          metadata: metadata("web", "${shop.metadata.name}"),
          spec: {
            selector: { matchLabels: labels },
            template: { metadata: { labels }, spec: { containers: [{ name: "main", image }] } },
          },
        },
        options,
      },
      uploads: {
        type: "kubernetes:core/v1:PersistentVolumeClaim",
        properties: {
          metadata: metadata("uploads", "${shop.metadata.name}"),
          spec: { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } },
        },
        options,
      },
    };
    for (const name of without) delete resources[name];
    return { ...rest, resources: { ...resources, ...rest.resources } };
  };

module.exports = { shopProgram };
