const { lab, must, shopProgram } = require("../../test/rig");
const { progress } = require("../shell");

/** A provider, and `size` resources in tens: a Namespace with a claim, two Secrets, and three Deployments that each use a ConfigMap. */
const program = (size, kubeconfig) => (project) => {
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
  return { resources };
};

/** `respell(true)` changes the server in the provider's kubeconfig, which Holdfast blocks. */
async function deployedStack(size) {
  const project = await lab.project({ program: program(size) });
  progress(`Deploying ${size} resources`);
  await must(
    project.pulumi(["up", "--yes", "--skip-preview"], {
      env: { PULUMI_SKIP_CHECKPOINTS: "true", PULUMI_EXPERIMENTAL: "true" },
    }),
  );
  return {
    ...project,
    respell: (changed) => project.declare(program(size, changed ? { host: "localhost" } : undefined)),
  };
}

module.exports = { deployedStack };
