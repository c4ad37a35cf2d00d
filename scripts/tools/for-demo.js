// The demo needs fewer tools than the tests: a Pulumi that is already installed can download real provider releases.
const fs = require("node:fs");
const path = require("node:path");
const { Failure, progress, step, which } = require("../shell");
const { installTools, isInstalled, paths } = require(".");

const hasYamlHost = (pulumi) =>
  fs.existsSync(path.join(path.dirname(fs.realpathSync(pulumi)), "pulumi-language-yaml")) ||
  which("pulumi-language-yaml");

/** Returns the folder that holds the releases, or nothing if they cannot be had. */
async function downloadReleases(pulumi, versions) {
  const home = path.join(paths.folder, "releases");
  const env = { ...process.env, PULUMI_HOME: home, PULUMI_SKIP_UPDATE_CHECK: "true" };
  fs.mkdirSync(home, { recursive: true });
  try {
    for (const version of versions)
      await step(pulumi, ["plugin", "install", "resource", "kubernetes", version], { cwd: home, env });
    return path.join(home, "plugins");
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    progress(`${error.message} The provider will be built from source instead.`);
    return undefined;
  }
}

/** Returns the CLI to run, whether it lacks a YAML host, and the folder of the provider's releases if the built provider does not stand in. */
async function installDemoTools(versions) {
  const own = which("pulumi");
  await installTools(own ? ["launcher", "kubernetes"] : undefined);
  const releases = !isInstalled("provider") && hasYamlHost(own) ? await downloadReleases(own, versions) : undefined;
  if (!releases) await installTools(["provider"]);
  return { pulumi: own ?? paths.engine, lacksYamlHost: own && !hasYamlHost(own), releases };
}

module.exports = { installDemoTools };
