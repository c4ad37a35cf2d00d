// Small resource literals for `evaluate`.
const { secret } = require("pulumi-holdfast/testing");

const TOKEN = "MARK-token-never-printed";

function kubeconfig({
  server = "https://one.example.com",
  token = TOKEN,
  name = "main",
  entry = {},
  namespace,
  others = {},
  current = name,
} = {}) {
  const servers = Object.entries(others).map(([other, address]) => ({ name: other, cluster: { server: address } }));
  return JSON.stringify({
    apiVersion: "v1",
    clusters: [{ name, cluster: { server, ...entry } }, ...servers],
    users: [{ name: "admin", user: { token } }],
    contexts: [name, ...Object.keys(others)].map((each) => ({
      name: each,
      context: { cluster: each, user: "admin", namespace },
    })),
    "current-context": current,
  });
}

const provider = (inputs = {}, more = {}) => ({
  type: "pulumi:providers:kubernetes",
  name: "cluster",
  version: "4.25.0",
  inputs: { kubeconfig: secret(kubeconfig()), ...inputs },
  ...more,
});

/** `fields` holds the object's own fields; `metadata` there is merged. `more` holds the resource's options. */
const object = (type, name, { metadata, ...fields } = {}, more = {}) => ({
  type: `kubernetes:${type}`,
  name,
  provider: "cluster",
  inputs: { metadata: { name, namespace: "shop", ...metadata }, ...fields },
  ...more,
});

const inShop = { dependsOn: { metadata: ["shop"] } };
const namespace = (name = "shop", more = {}) =>
  object("core/v1:Namespace", "shop", { metadata: { name, namespace: undefined } }, more);
const deployment = ({ name = "web", app = "web", image = "web:1", metadata } = {}, more = {}) =>
  object(
    "apps/v1:Deployment",
    name,
    { metadata, spec: { selector: { matchLabels: { app } }, template: { spec: { containers: [{ image }] } } } },
    more,
  );
const claim = ({ metadata, ...spec } = {}, more = {}) =>
  object(
    "core/v1:PersistentVolumeClaim",
    "uploads",
    { metadata, spec: { accessModes: ["ReadWriteOnce"], ...spec } },
    more,
  );
const statefulSet = ({ storage = "1Gi", metadata, ...spec } = {}, more = {}) =>
  object(
    "apps/v1:StatefulSet",
    "db",
    {
      metadata,
      spec: { serviceName: "db", volumeClaimTemplates: [{ spec: { resources: { requests: { storage } } } }], ...spec },
    },
    more,
  );
const configMap = (mode, fields = {}, more = {}) =>
  object("core/v1:ConfigMap", "settings", { data: { mode }, ...fields }, more);
const component = (name, more = {}) => ({ type: "acme:index:App", name, component: true, ...more });
const release = (inputs = {}, more = {}) => ({
  type: "kubernetes:helm.sh/v3:Release",
  name: "store",
  provider: "cluster",
  inputs: { name: "store", namespace: "shop", chart: "store", ...inputs },
  outputs: {
    resourceNames: {
      "PersistentVolumeClaim/v1": ["shop/store"],
      "Deployment.apps/apps/v1": ["store"],
      "Service/v1": ["store"],
    },
  },
  ...more,
});

/** A Namespace with a Deployment and a claim in it. */
const shop = (more = {}, name = "shop") => [
  namespace(name, more),
  deployment({ metadata: { namespace: name } }, { ...inShop, ...more }),
  claim({ metadata: { namespace: name } }, { ...inShop, ...more }),
];
const AUTO_NAMED = { annotations: { "pulumi.com/autonamed": "true" } };

module.exports = {
  AUTO_NAMED,
  TOKEN,
  claim,
  component,
  configMap,
  deployment,
  inShop,
  kubeconfig,
  namespace,
  object,
  provider,
  release,
  shop,
  statefulSet,
};
