// Small projects on disk, and the doctor's report on them with no Pulumi CLI.
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { examine } = require("../../../dist/src/doctor/examine");
const { renderText } = require("../../../dist/src/doctor/text");
const { parseExport } = require("../../../dist/src/pulumi/parse-export");

const scratch = fs.realpathSync.native(fs.mkdtempSync(path.join(os.tmpdir(), "holdfast-doctor-")));
process.on("exit", () => {
  process.chdir(os.tmpdir());
  fs.rmSync(scratch, { recursive: true, force: true });
});

/** Writes `files`, an object as JSON, to a new folder, and makes that the current folder and `home` in it the user's. */
function folder(files) {
  const root = fs.mkdtempSync(path.join(scratch, "p-"));
  process.chdir(root);
  process.env.HOME = process.env.USERPROFILE = path.join(root, "home");
  write(files);
  return root;
}

function write(files) {
  for (const [name, content] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(name), { recursive: true });
    fs.writeFileSync(
      name,
      typeof content === "string" || Buffer.isBuffer(content) ? content : JSON.stringify(content, null, 2),
    );
  }
}

/** A link to a folder, of the kind that Windows allows everyone. */
function link(name, target) {
  fs.mkdirSync(path.dirname(name), { recursive: true });
  fs.symlinkSync(path.resolve(target), name, "junction");
}

/** A state with one resource under each provider, given as `name@version` or `{ name, version, parentType, ...fields }`. */
function state(providers) {
  const resources = providers.flatMap((provider, index) => {
    const { name, version, parentType, ...fields } =
      typeof provider === "string" ? /^(?<name>[^@]+)@?(?<version>.+)?$/.exec(provider).groups : provider;
    const type = `pulumi:providers:${name}`;
    const urn = `urn:pulumi:prod::shop::${parentType ? `${parentType}$` : ""}${type}::provider${index}`;
    return [
      { urn, type, id: "1", custom: true, inputs: { version }, ...fields },
      {
        urn: `urn:pulumi:prod::shop::${name}:index:Thing::thing${index}`,
        type: `${name}:index:Thing`,
        custom: true,
        provider: `${urn}::1`,
        ...fields,
      },
    ];
  });
  return parseExport({ version: 3, deployment: { resources } });
}

/** With no `deployed`, Pulumi is not logged in. */
async function report({
  directory = ".",
  deployed,
  stack,
  env,
  read = deployed && (async () => state(deployed)),
} = {}) {
  const found = await examine(
    directory,
    stack,
    { PATH: scratch, ...(read && { PULUMI_BACKEND_URL: "file://state" }), ...env },
    read,
  );
  const provider = (name = "kubernetes") => found.providers.find((candidate) => candidate.name === name);
  return Object.defineProperties(found, {
    text: { value: renderText(found, false) },
    kinds: { value: found.findings.map(({ kind }) => kind) },
    /** A provider's versions, by where they were seen. */
    versions: {
      value(name) {
        const joined = (sources) => sources.map(({ version }) => version).join();
        const keys = ["declared", "locked", "installed", "next"];
        return Object.fromEntries(keys.map((key) => [key, joined(provider(name)[key])]));
      },
    },
    /** The first finding's place and command, in one spelling for all systems. */
    blame: {
      value:
        found.findings[0]?.path &&
        portable(path.relative(".", found.findings[0].path)) +
          (found.findings[0].line ? `:${found.findings[0].line}` : ""),
    },
    command: { value: found.findings[0]?.command && portable(found.findings[0].command) },
  });
}

const portable = (text) =>
  text
    .replaceAll("\\", "/")
    .replaceAll("'", "")
    .replace(/^Push-Location -LiteralPath (.*?) -ErrorAction Stop; (.*); Pop-Location$/, "(cd $1 && $2)")
    .replaceAll("; ", " && ");

const pulumiYaml = (name, options, more) => ({ name: "shop", runtime: options ? { name, options } : name, ...more });

/** The files of an installed Node package. */
const nodePackage = (place, name, version, more) => ({ [`${place}/package.json`]: { name, version, ...more } });
const nodeSdk = (place, version, more) =>
  nodePackage(place, "@pulumi/kubernetes", version, { pulumi: { resource: true, name: "kubernetes" }, ...more });

/** The files of a virtualenv with the Kubernetes SDK in it. */
const virtualenv = (place, version, { site = "lib/python3.11/site-packages", python = "bin/python" } = {}) => ({
  [`${place}/pyvenv.cfg`]: "include-system-site-packages = false\nversion = 3.11.7\n",
  [`${place}/${python}`]: "",
  [`${place}/${site}/pulumi_kubernetes-${version}.dist-info/METADATA`]: `Name: pulumi-kubernetes\nVersion: ${version}\n`,
  [`${place}/${site}/pulumi_kubernetes/pulumi-plugin.json`]: { resource: true, name: "kubernetes" },
});

/** Stands in for a package manager with a shell script, and gives the environment that finds it. */
function tool(name, script) {
  write({ [`bin/${name}`]: `#!/bin/sh\n${script}\n` });
  fs.chmodSync(`bin/${name}`, 0o755);
  return { PATH: path.resolve("bin") };
}
const posixOnly = { skip: process.platform === "win32" };

module.exports = { folder, link, nodePackage, nodeSdk, posixOnly, pulumiYaml, report, tool, virtualenv, write };
