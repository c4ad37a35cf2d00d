// `npm start`: deploys examples/shop to a throwaway control plane, then previews changes to it under the pack.
const fs = require("node:fs");
const path = require("node:path");
const { stripVTControlCharacters } = require("node:util");
const { TOKEN, kubeconfig } = require("../test/rig/kubeconfig");
const { violated } = require("../test/rig/outcome");
const { run } = require("../test/rig/run");
const { createSite, enterSite, linkPlugin } = require("../test/rig/site");
const { root, setUp } = require("./setup");
const { Failure, main, progress } = require("./shell");
const { paths } = require("./tools");
const { installDemoTools } = require("./tools/for-demo");

const [DEPLOYED, OLDER] = ["4.25.0", "4.18.0"];
const PROGRAM = fs.readFileSync(path.join(root, "examples/shop/Pulumi.yaml"), "utf8");

/** Each scene starts from the example as it is deployed. `edit` changes its program, and `cluster` its kubeconfig. */
const SCENES = [
  { title: `A stale laptop still has provider ${OLDER}`, edit: [DEPLOYED, OLDER], blockedBy: "no-provider-downgrade" },
  {
    title: "The kubeconfig names the same server by another address",
    cluster: { host: "localhost" },
    blockedBy: "no-provider-replacement",
  },
  {
    title: "A rotated token and a new image, which are harmless",
    edit: ["nginx:1.27", "nginx:1.28"],
    cluster: { token: `${TOKEN}-2` },
  },
];

const colour = process.stdout.isTTY && !process.env.NO_COLOR;
const say = (line) => console.log(colour ? `\x1b[1m${line}\x1b[0m` : line);

/** Returns the CLI, the project's folder and the API server's port. */
async function prepareStage() {
  const { pulumi, lacksYamlHost, releases } = await installDemoTools([DEPLOYED, OLDER]);
  progress("Starting a Kubernetes control plane on loopback");
  const site = await createSite({ pluginVersions: releases ? [] : [DEPLOYED, OLDER] });
  const port = enterSite(site);
  if (releases) fs.symlinkSync(releases, path.join(process.env.PULUMI_HOME, "plugins"));
  // The engine uses this only if it has no Node language host.
  linkPlugin(process.env.PULUMI_HOME, "1.0.0", paths.launcher);
  if (lacksYamlHost) process.env.PATH += `${path.delimiter}${paths.bin}`;
  const folder = path.join(site, "shop");
  fs.mkdirSync(folder);

  console.log(`\nPulumi: ${pulumi}, with a home and a local backend of its own. Your login and clusters are not used.`);
  console.log(
    `Provider: ${releases ? "the published releases" : `built from the source of ${DEPLOYED}; ${OLDER} is the same build under that number`}.`,
  );
  return { pulumi, folder, port };
}

function cli({ pulumi, folder }, args, options) {
  return run(pulumi, [...args, "--non-interactive", `--color=${colour ? "always" : "never"}`], {
    cwd: folder,
    ...options,
  });
}

async function quietly(stage, args, options) {
  const { code, output } = await cli(stage, args, options);
  if (code !== 0) throw new Failure(`\`pulumi ${args.join(" ")}\` failed:\n${output}`);
}

async function arrange(stage, { edit, cluster }) {
  fs.writeFileSync(path.join(stage.folder, "Pulumi.yaml"), edit ? PROGRAM.replaceAll(...edit) : PROGRAM);
  await quietly(stage, ["stack", "select", "--create", "dev"]);
  await quietly(stage, ["config", "set", "--secret", "kubeconfig"], { input: kubeconfig(stage.port, cluster) });
}

async function play(stage, { blockedBy, ...change }) {
  await arrange(stage, change);
  say(`$ pulumi preview --policy-pack ${root}`);
  const { code, output } = await cli(stage, ["preview", "--policy-pack", root, "--suppress-progress"], {
    onOutput: (text) => process.stdout.write(text),
  });
  const blockers = code === 0 ? [] : violated(stripVTControlCharacters(output));
  if (blockedBy && !blockers.includes(blockedBy))
    throw new Failure(`${blockedBy} should have blocked this change, and did not.`);
  if (!blockedBy && code !== 0) throw new Failure("this change should have passed, and did not.");
  say(blockedBy ? `=> Blocked by ${blockedBy}.` : "=> Passed. Advice does not block.");
}

main(async () => {
  await setUp();
  const stage = await prepareStage();
  say(`\nDeploying examples/shop with Kubernetes provider ${DEPLOYED}: a Namespace, a Deployment and a volume claim`);
  await arrange(stage, {});
  await quietly(stage, ["up", "--yes", "--skip-preview"]);
  for (const [index, scene] of SCENES.entries()) {
    say(`\n== ${index + 1} of ${SCENES.length}. ${scene.title}`);
    await play(stage, scene);
  }
  say(`\nTo guard a stack of your own, run this in its project's folder:\n  pulumi preview --policy-pack ${root}`);
});
