// `npm start`: deploys examples/shop to a throwaway control plane, then previews changes to it under the pack.
const fs = require("node:fs");
const path = require("node:path");
const { stripVTControlCharacters } = require("node:util");
const { TOKEN, kubeconfig } = require("../test/rig/kubeconfig");
const { violated } = require("../test/rig/outcome");
const { run } = require("../test/rig/run");
const { createSite, enterSite } = require("../test/rig/site");
const { root, setUp } = require("./setup");
const { Failure, main, progress } = require("./shell");
const { paths } = require("./tools");
const { installDemoTools } = require("./tools/for-demo");

const [DEPLOYED, OLDER] = ["4.25.0", "4.18.0"];
const PROGRAM = fs.readFileSync(path.join(root, "examples/shop/Pulumi.yaml"), "utf8");

/** Each scene starts from the example as it is. `edit` changes its program, and `cluster` its kubeconfig. */
const SCENES = [
  { title: `Deploy the shop with Kubernetes provider ${DEPLOYED}`, command: ["up", "--yes", "--skip-preview"] },
  { title: `A stale laptop still has provider ${OLDER}`, edit: [DEPLOYED, OLDER], blockedBy: "no-provider-downgrade" },
  { title: "The kubeconfig names the same server by another address", cluster: { host: "localhost" }, blockedBy: "no-provider-replacement" },
  { title: "A rotated token and a new image, which are harmless", edit: ["nginx:1.27", "nginx:1.28"], cluster: { token: `${TOKEN}-2` } },
];

const colour = process.stdout.isTTY && !process.env.NO_COLOR;
const say = (line) => console.log(colour ? `\x1b[1m${line}\x1b[0m` : line);

/** Returns the project's folder, the API server's port, and a function that runs the CLI there. */
async function prepareStage() {
  const { pulumi, releases } = await installDemoTools([DEPLOYED, OLDER]);
  progress("Starting a Kubernetes control plane on loopback");
  const site = await createSite({ pluginVersions: releases ? [] : [DEPLOYED, OLDER] });
  const port = enterSite(site);
  if (releases) fs.symlinkSync(releases, path.join(process.env.PULUMI_HOME, "plugins"));
  // Last, so that it only supplies what an installed Pulumi lacks.
  process.env.PATH = `${process.env.PATH}${path.delimiter}${paths.bin}`;
  const folder = path.join(site, "shop");
  fs.mkdirSync(folder);

  console.log(`\nPulumi: ${pulumi}, with a home and a local backend of its own. Your login and clusters are not used.`);
  console.log(`Provider: ${releases ? "the published releases" : `built from the source of ${DEPLOYED}; ${OLDER} is the same build under that number`}.`);
  const cli = (args, options) => run(pulumi, [...args, "--non-interactive", `--color=${colour ? "always" : "never"}`], { cwd: folder, ...options });
  return { folder, port, cli };
}

async function play({ folder, port, cli }, { title, command = ["preview"], edit, cluster, blockedBy }, index) {
  const quietly = async (args, options) => {
    const { code, output } = await cli(args, options);
    if (code !== 0) throw new Failure(`\`pulumi ${args.join(" ")}\` failed:\n${output}`);
  };
  say(`\n== ${index + 1} of ${SCENES.length}. ${title}`);
  fs.writeFileSync(path.join(folder, "Pulumi.yaml"), edit ? PROGRAM.replaceAll(...edit) : PROGRAM);
  await quietly(["stack", "select", "--create", "dev"]);
  await quietly(["config", "set", "--secret", "kubeconfig"], { input: kubeconfig(port, cluster) });

  const args = [...command, "--policy-pack", root];
  say(`$ pulumi ${args.join(" ")}`);
  const { code, output } = await cli(args, { onOutput: (text) => process.stdout.write(text) });
  if (blockedBy && (code === 0 || !violated(stripVTControlCharacters(output)).includes(blockedBy))) throw new Failure(`${blockedBy} should have blocked this change, and did not.`);
  if (!blockedBy && code !== 0) throw new Failure("this should have passed, and did not.");
  say(blockedBy ? `=> Blocked by ${blockedBy}.` : "=> Passed.");
}

main(async () => {
  await setUp();
  const stage = await prepareStage();
  for (const [index, scene] of SCENES.entries()) await play(stage, scene, index);
  say(`\nTo guard a stack of your own, run this in its project's folder:\n  pulumi preview --policy-pack ${root}`);
});
