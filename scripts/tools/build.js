// Builds Pulumi's programs from their Go modules, each into the `bin` of a tool's folder.
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");
const { step } = require("../shell");

const CLI = "github.com/pulumi/pulumi/pkg/v3/cmd/pulumi";
const CLI_VERSION = "github.com/pulumi/pulumi/sdk/v3/go/common/version.Version";
const PROVIDER = "github.com/pulumi/pulumi-kubernetes/provider/v4";
const PROVIDER_COMMIT = "v4.0.0-20260115033456-f47bc2d6f199"; // tagged v4.25.0
const YAML_HOST = "github.com/pulumi/pulumi-yaml/cmd/pulumi-language-yaml";
const YAML_HOST_VERSION = "v1.25.0";
const BRIDGE = "github.com/pulumi/pulumi-terraform-bridge/v3";
const BRIDGE_VERSION = "v3.114.0";
/** As in the bridge's own go.mod, whose replacements do not reach a module that requires it. */
const TERRAFORM_SDK =
  "github.com/hashicorp/terraform-plugin-sdk/v2=github.com/pulumi/terraform-plugin-sdk/v2@v2.0.0-20250530111747-935112552988";

/** Starts a Go module in the tool's folder, with one of this folder's files as its main package. */
async function startModule(go, folder, main) {
  const cwd = path.join(folder, "source");
  const options = { cwd, env: { ...process.env, CGO_ENABLED: "0", GOWORK: "off" } };
  const run = (...args) => step(go, args, options);
  fs.mkdirSync(cwd, { recursive: true });
  if (main) fs.copyFileSync(path.join(__dirname, main), path.join(cwd, "main.go"));
  await run("mod", "init", "holdfast/tool");
  return {
    cwd,
    edit: (...args) => run("mod", "edit", ...args),
    get: (...args) => run("get", ...args),
    build: (name, from, flags = "") =>
      run("build", "-ldflags", `-s -w ${flags}`, "-o", path.join(folder, "bin", name), from),
    sourceOf: (module) => `${execFileSync(go, ["list", "-m", "-f", "{{.Dir}}", module], options)}`.trim(),
  };
}

/**
 * Lays a CLI out as its release does. What starts a Node pack is in no Go module, so it gets a stand-in: a language host, or for a
 * CLI that `usesLauncher`, a script.
 */
async function buildCli(go, folder, { version, yamlHost, usesLauncher }) {
  const module = await startModule(go, folder, usesLauncher ? undefined : "node-host.go");
  await module.get("-tool", `${CLI}@v${version}`);
  await module.build("pulumi", CLI, `-X ${CLI_VERSION}=v${version}`);
  if (usesLauncher)
    fs.copyFileSync(path.join(__dirname, "launcher.sh"), path.join(folder, "bin/pulumi-analyzer-policy"));
  else await module.build("pulumi-language-nodejs", ".");
  fs.linkSync(yamlHost, path.join(folder, "bin/pulumi-language-yaml"));
}

/** One module for the provider and the YAML host, since they share most of their dependencies. */
async function buildProvider(go, folder) {
  const module = await startModule(go, folder, "provider.go");
  await module.get(`${PROVIDER}/pkg/provider@${PROVIDER_COMMIT}`);
  await module.get("-tool", `${YAML_HOST}@${YAML_HOST_VERSION}`);
  // Not copied: that would keep the module cache's read-only mode.
  const schema = fs.readFileSync(path.join(module.sourceOf(PROVIDER), "cmd/pulumi-resource-kubernetes/schema.json"));
  fs.writeFileSync(path.join(module.cwd, "schema.json"), schema);
  await module.build("pulumi-resource-kubernetes", ".");
  await module.build("pulumi-language-yaml", YAML_HOST);
}

/** It starts from the requirements of the Kubernetes provider's module, so that Go has compiled most of them already. */
async function buildBridged(go, folder, providerFolder) {
  const module = await startModule(go, folder, "bridged.go");
  for (const file of ["go.mod", "go.sum"])
    fs.copyFileSync(path.join(providerFolder, "source", file), path.join(module.cwd, file));
  await module.edit("-replace", TERRAFORM_SDK);
  await module.get(...["tfbridge", "tfshim/sdk-v2"].map((name) => `${BRIDGE}/pkg/${name}@${BRIDGE_VERSION}`));
  await module.build("pulumi-resource-bridged", ".");
}

module.exports = { buildBridged, buildCli, buildProvider };
