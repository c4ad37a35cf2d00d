const path = require("node:path");
const { lab, must, run, shopProgram } = require("../../test/rig");
const { progress } = require("../shell");

/** `size` resources in tens: a Namespace with a claim, two Secrets, and three Deployments that each use a ConfigMap. */
function shops(project, size, kubeconfig) {
  const { cluster, shop, web, uploads } = shopProgram({ kubeconfig })(project).resources;
  const resources = { cluster };
  for (let group = 0; group < size / 10; group++) {
    const add = (name, type, fields, namespace = `\${shop-${group}.metadata.name}`) => {
      const metadata = {
        ...shop.properties.metadata,
        ...(namespace ? { name, namespace } : { name: `${project.tag}-${group}` }),
      };
      resources[`${name}-${group}`] = { type, options: shop.options, properties: { ...fields, metadata } };
    };
    add("shop", shop.type, {}, "");
    add("uploads", uploads.type, uploads.properties);
    for (const name of ["login", "token"]) add(name, "kubernetes:core/v1:Secret", { stringData: { value: name } });
    for (const name of ["web", "api", "jobs"]) {
      add(`${name}-settings`, "kubernetes:core/v1:ConfigMap", { data: { mode: "fast" } });
      const { spec } = structuredClone(web.properties);
      spec.template.spec.containers[0].envFrom = [
        { configMapRef: { name: `\${${name}-settings-${group}.metadata.name}` } },
      ];
      add(name, web.type, { spec });
    }
  }
  return resources;
}

/** The shops on the machine's kubeconfig, with a Release and a spare ConfigMap. The last argument holds what a change can edit. */
function everydayProgram(project, size, { image = "web:1", chartImage = "store:1", note = "first", without } = {}) {
  const resources = shops(project, size);
  const { options, properties } = resources["web-0"];
  const { namespace } = properties.metadata;
  resources.cluster.properties = {};
  properties.spec.template.spec.containers[0].image = image;
  resources.store = {
    type: "kubernetes:helm.sh/v3:Release",
    options,
    properties: {
      chart: path.join(lab.pack, "test/rig/chart"),
      name: "store",
      namespace,
      skipAwait: true,
      values: { image: chartImage },
    },
  };
  resources.spare = {
    type: "kubernetes:core/v1:ConfigMap",
    options,
    properties: { metadata: { name: "spare", namespace }, data: { note } },
  };
  delete resources[without];
  return { resources };
}

async function deployed(size, program) {
  const project = await lab.project({ program });
  // In a repository, a removal also has Holdfast read the stack's history.
  const git = (...args) =>
    must(run("git", ["-c", "user.name=bench", "-c", "user.email=", ...args], { cwd: project.workDir }));
  await git("init");
  project.write(".gitignore", "*");
  await git("commit", "--allow-empty", "--no-gpg-sign", "--message=Start");
  progress(`Deploying ${size} resources`);
  const env = { PULUMI_SKIP_CHECKPOINTS: "true", PULUMI_EXPERIMENTAL: "true", GOGC: "400" };
  await must(project.pulumi(["up", "--yes", "--skip-preview", "--parallel=64"], { env }));
  return project;
}

module.exports = { deployed, everydayProgram, shops };
