const { lab } = require("../../test/rig");
const { account, cloudResource, installCloud } = require("../../test/rig/cloud-kit");
const { progress } = require("../shell");

/**
 * An inline program shaped like the one in stack.js, with a managed cluster, a spare ConfigMap and some Releases besides.
 * `change` names whom it makes Holdfast ask: it tags the cluster, upgrades the Releases or removes the ConfigMap.
 */
const declare = (k, size, releases, change) => {
  const opts = { provider: k.provider() };
  const { ConfigMap, Secret, PersistentVolumeClaim } = k.k8s.core.v1;
  let namespace;
  for (let group = 0; group < size / 10; group++) {
    namespace = k.namespace(opts, { logical: `shop-${group}`, name: `${k.tag}-${group}` }).metadata.name;
    const add = (Type, name, fields) =>
      new Type(`${name}-${group}`, { metadata: k.meta(name, namespace), ...fields }, opts);
    add(PersistentVolumeClaim, "uploads", {
      spec: { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } },
    });
    for (const name of ["login", "token"]) add(Secret, name, { stringData: { value: name } });
    for (const name of ["web", "api", "jobs"]) {
      const envFrom = [
        { configMapRef: { name: add(ConfigMap, `${name}-settings`, { data: { mode: "fast" } }).metadata.name } },
      ];
      k.deployment(namespace, opts, { logical: `${name}-${group}`, name, envFrom });
    }
  }
  cloudResource(
    "aws:eks/cluster:Cluster",
    "prod",
    { tags: { run: change === "provider" ? "2" : "1" } },
    { provider: account("aws", "account") },
  );
  if (change !== "cluster") new ConfigMap("spare", { metadata: { name: "spare", namespace } }, opts);
  for (let number = 0; number < releases; number++) {
    const [name, image] = [`store-${number}`, change === "chart" ? "store:2" : "store:1"];
    new k.k8s.helm.v3.Release(
      name,
      { chart: k.chart, name, namespace, skipAwait: true, values: { name, image } },
      opts,
    );
  }
};

async function deployedInline(size, releases) {
  const it = await lab.stack({ envVars: { PULUMI_SKIP_CHECKPOINTS: "true", PULUMI_EXPERIMENTAL: "true" } });
  installCloud(process.env.PULUMI_HOME, "aws", "7.0.0");
  const program = (change) => async () => declare(it.k, size, releases, change);
  progress(`Deploying ${size} resources inline`);
  await it.stack.up({ program: program() });
  delete it.stack.workspace.envVars.PULUMI_EXPERIMENTAL;
  return { ...it, program };
}

module.exports = { deployedInline };
