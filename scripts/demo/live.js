// The demo on a real Pulumi: with a control plane, or from the recorded state and with no cluster.
const { once } = require("node:events");
const fs = require("node:fs");
const http = require("node:http");
const path = require("node:path");
const { stripVTControlCharacters } = require("node:util");
const { violated } = require("../../test/rig/outcome");
const { createSite, enterSite } = require("../../test/rig/site");
const { findCli } = require("../../dist/src/pulumi/find-cli");
const { root } = require("../setup");
const { Failure, colour, progress, say, step } = require("../shell");
const { TOOLS, binOf, fromRelease, installTools, isInstalled, paths, releaseOf } = require("../tools");
const { downloadsAreOff, isPinned } = require("../tools/download");
const { readRecording } = require("./recording");
const { DEPLOYED, OLDER, STATE_ONLY, VERSIONS } = require("./scenes");
const { openShop } = require("./shop");

/** On a slower line, the recording shows the same sooner. */
const DOWNLOADS_MS = 60_000;

async function downloadCli(signal) {
  const tool = [TOOLS.cli, TOOLS.oldestCli].find((each) => isInstalled(each) || isPinned(releaseOf(each))) ?? TOOLS.cli;
  try {
    if (!isInstalled(tool)) await fromRelease(tool, signal);
    return binOf(tool, "pulumi");
  } catch (error) {
    throw error instanceof Failure ? new Failure(`there is no Pulumi on the PATH, and ${error.message}`) : error;
  }
}

/** Returns the folder of the provider's releases. Nothing, if the provider that was built for the tests is there to stand in. */
async function downloadProviders(pulumi, signal) {
  if (isInstalled(TOOLS.provider)) return undefined;
  const home = path.join(paths.folder, "provider-releases");
  const env = { ...process.env, PULUMI_HOME: home, PULUMI_SKIP_UPDATE_CHECK: "true" };
  if (downloadsAreOff()) throw new Failure("the Kubernetes provider is not installed, and HOLDFAST_DOWNLOADS is off.");
  fs.mkdirSync(home, { recursive: true });
  for (const version of VERSIONS) {
    const title = `pulumi plugin install resource kubernetes ${version}`;
    await step(pulumi, title.split(" ").slice(1), { cwd: home, env, signal, title });
  }
  return path.join(home, "plugins");
}

/**
 * Holds a port, so that the provider finds no cluster and reaches nothing else. It answers the provider's TLS in plain HTTP,
 * which fails at once. A hang-up would be retried for 20 seconds.
 */
async function noCluster() {
  const server = http.createServer((_, response) => response.writeHead(404).end());
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return server.address().port;
}

async function openStage({ pulumi, releases, listen }) {
  const site = await createSite({ pluginVersions: releases ? [] : VERSIONS, listen });
  const port = enterSite(site);
  if (releases) {
    const plugins = path.join(process.env.PULUMI_HOME, "plugins");
    fs.rmSync(plugins, { recursive: true, force: true });
    fs.symlinkSync(releases, plugins, "junction");
  }
  // The pack reads the state with the first `pulumi` on the PATH.
  process.env.PATH = `${path.dirname(pulumi)}${path.delimiter}${process.env.PATH}`;
  const folder = path.join(site, "shop");
  const shop = await openShop({ pulumi, folder, port });

  async function play(scene, flags = []) {
    await shop.arrange(scene);
    const args = ["preview", "--policy-pack", root, ...flags];
    say(`$ pulumi ${args.join(" ")}`);
    const { code, output } = await shop.cli(
      [...args, "--suppress-progress", `--color=${colour ? "always" : "never"}`],
      {
        onOutput: (text) => process.stdout.write(text),
      },
    );
    return { passed: code === 0, blockers: violated(stripVTControlCharacters(output)) };
  }
  const about = [
    `Pulumi: ${pulumi}, with a home and a local backend of its own. Your login and clusters are not used.`,
    `Provider: ${releases ? "the published releases" : `built from the source of ${DEPLOYED}; ${OLDER} is the same build under that number`}.`,
  ];
  return { about, folder, play, port, shop };
}

const ownPulumi = () => findCli(process.env);

/** Builds nothing. A Failure says what is not to be had. */
async function withoutCluster() {
  const signal = AbortSignal.timeout(DOWNLOADS_MS);
  const pulumi = ownPulumi() ?? (await downloadCli(signal));
  const releases = await downloadProviders(pulumi, signal);
  const { about, folder, play, port, shop } = await openStage({ pulumi, releases, listen: noCluster });

  const state = JSON.parse(await shop.quietly(["stack", "export"]));
  state.deployment.resources = readRecording(port).state.deployment.resources;
  await shop.quietly(["stack", "import"], { input: JSON.stringify(state) });
  fs.writeFileSync(path.join(folder, "no-cluster.json"), JSON.stringify({ "pack-settings": STATE_ONLY }));
  const flags = ["--policy-pack-config", "no-cluster.json"];
  // A Pulumi that is too old, or lacks a language host, shows here and not in the middle of a scene.
  await shop.quietly(["preview", "--policy-pack", root, ...flags]);
  return {
    about: [...about, "Cluster: none. The stack starts from a recorded state; `npm start -- --cluster` deploys it."],
    play: (scene) => play(scene, flags),
  };
}

async function onCluster() {
  await installTools([TOOLS.kubernetes]);
  const pulumi = ownPulumi() ?? (await downloadCli().catch(() => undefined));
  const releases = pulumi && (await downloadProviders(pulumi).catch((error) => progress(`  ${error.message}`)));
  if (!releases) await installTools(pulumi ? [TOOLS.provider] : [TOOLS.provider, TOOLS.cli]);

  progress("Starting a Kubernetes control plane on loopback");
  const { about, play, shop } = await openStage({ pulumi: pulumi ?? paths.engine, releases });
  progress("Deploying examples/shop");
  await shop.quietly(["up", "--yes", "--skip-preview"]);
  return { about: [...about, "Cluster: a throwaway control plane on loopback."], play };
}

module.exports = { onCluster, withoutCluster };
