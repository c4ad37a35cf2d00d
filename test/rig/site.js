// A site is a scratch folder with a Pulumi home, provider plugins and a control plane. The process that creates it owns it.
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { pathToFileURL } = require("node:url");
const { atExit } = require("../../scripts/shell");
const { paths } = require("../../scripts/tools");
const { CLOUDS, installCloud } = require("./cloud-kit");
const { startCluster } = require("./cluster");

const PLUGIN_VERSIONS = ["3.30.2", "4.4.0", "4.5.0", "4.5.1", "4.9.1", "4.10.0", "4.18.0", "4.25.0"];

/** The user's own settings, which could lead to a real backend or cluster, or change a verdict. */
const FOREIGN = /^(PULUMI_|HELM_|KUBE|HOLDFAST_(?!TOOLS$|LAB$|KEEP$|CLI$))/;

/** Installs a plugin. Every version of the provider is the one build, which reports the number in its folder's name. */
function linkPlugin(home, version, binary = paths.provider) {
  const name = path.basename(binary);
  const link = path.join(home, "plugins", `${name.replace("pulumi-", "")}-v${version}`, name);
  fs.mkdirSync(path.dirname(link), { recursive: true });
  if (!fs.existsSync(link)) fs.symlinkSync(binary, link);
}

/** Creates a file backend, and returns its URL. */
function fileBackend(folder) {
  fs.mkdirSync(folder, { recursive: true });
  return pathToFileURL(folder).href;
}

/**
 * Returns the site's folder. It is removed when this process exits, unless HOLDFAST_KEEP is set.
 * `listen` starts what kubeconfigs are to point at, and returns its port.
 */
async function createSite({ pluginVersions = PLUGIN_VERSIONS, listen = startCluster } = {}) {
  const site = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "holdfast-")));
  atExit(() => {
    if (process.env.HOLDFAST_KEEP) console.error(`Kept ${site}`);
    else fs.rmSync(site, { recursive: true, force: true, maxRetries: 3 });
  });

  const home = path.join(site, "home");
  fs.mkdirSync(home);
  for (const version of pluginVersions) linkPlugin(home, version);
  for (const [name, version] of Object.entries(CLOUDS)) installCloud(home, name, version);
  // Logged in to an empty local backend, so that a command with no other never turns to Pulumi Cloud.
  fs.writeFileSync(
    path.join(home, "credentials.json"),
    JSON.stringify({ current: fileBackend(path.join(site, "ambient")) }),
  );
  fs.writeFileSync(path.join(site, "port"), `${await listen(site)}`);
  return site;
}

/** Points this process's environment at the site and away from the user's own Pulumi and cluster. Returns the API server's port. */
function enterSite(site) {
  for (const name of Object.keys(process.env)) if (FOREIGN.test(name)) delete process.env[name];
  Object.assign(process.env, {
    HOLDFAST_LAB: site,
    HOLDFAST_DOWNLOADS: "off",
    KUBECONFIG: path.join(site, "kubeconfig"),
    KUBECACHEDIR: path.join(site, "kubectl"),
    HELM_CACHE_HOME: path.join(site, "helm"),
    HELM_CONFIG_HOME: path.join(site, "helm"),
    PULUMI_HOME: path.join(site, "home"),
    PULUMI_CONFIG_PASSPHRASE: "passphrase-of-the-lab",
    PULUMI_SKIP_UPDATE_CHECK: "true",
    PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION: "true",
  });
  return Number(fs.readFileSync(path.join(site, "port"), "utf8"));
}

module.exports = { createSite, enterSite, fileBackend, linkPlugin };
