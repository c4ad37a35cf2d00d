// Installs the stand-in of cloud-plugin.js under a cloud's name, and builds its resources.
const fs = require("node:fs");
const path = require("node:path");

const CLOUDS = { aws: "7.0.0", digitalocean: "4.50.0" };
const inShell = (text) => `'${text.replaceAll("'", "'\\''")}'`;

/** Writes the plugin into `folder`, which by default is its place in the cache of the Pulumi home. */
function installCloud(home, name, version, folder = path.join(home, "plugins", `resource-${name}-v${version}`)) {
  const command = [process.execPath, path.join(__dirname, "cloud-plugin.js"), version].map(inShell).join(" ");
  const file = path.join(folder, `pulumi-resource-${name}`);
  fs.mkdirSync(folder, { recursive: true });
  if (!fs.existsSync(file)) fs.writeFileSync(file, `#!/bin/sh\nexec ${command} "$@"\n`, { mode: 0o755 });
}

/** The calls that the stand-in has written to `file`, its CLOUD_LOG. */
function cloudCalls(file) {
  const lines = fs.existsSync(file) ? fs.readFileSync(file, "utf8").split("\n") : [];
  return lines.filter(Boolean).map((line) => JSON.parse(line));
}

function account(cloud, name, { replacedBy = [], deleteFirst = false, version = CLOUDS[cloud], ...more } = {}) {
  const { ProviderResource } = require("@pulumi/pulumi");
  const settings = { replacedBy: replacedBy.join(), deleteFirst: `${deleteFirst}`, ...more };
  return new ProviderResource(cloud, name, settings, { version });
}

function cloudResource(type, name, inputs, opts) {
  const { CustomResource } = require("@pulumi/pulumi");
  return new CustomResource(type, name, { kubeconfig: undefined, ...inputs }, opts);
}

module.exports = { CLOUDS, account, cloudCalls, cloudResource, installCloud };
