// Installs the real programs that the end-to-end tests and the demo run, once, into a cache folder.
// `node scripts/tools` installs them all and prints that folder.
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { Failure, main, progress, step, which } = require("../shell");

const ENGINE = "v3.260.0";
const PROVIDER = "v4.0.0-20260115033456-f47bc2d6f199"; // the commit tagged v4.25.0
const YAML_HOST = "v1.25.0";
const KUBERNETES = "1.34.3";
const ENGINE_GO = "1.26.6"; // what the engine's go.mod asks for
const OLDEST_GO = "1.24"; // the first with `go get -tool`

const folder = path.resolve(process.env.HOLDFAST_TOOLS || path.join(os.homedir(), ".cache/holdfast/tools"));
const at = (...parts) => path.join(folder, ...parts);
const paths = {
  folder,
  bin: at("bin"),
  engine: at("bin/pulumi"),
  yamlHost: at("bin/pulumi-language-yaml"),
  launcher: at("bin/pulumi-analyzer-policy-nodejs"),
  provider: at("provider/pulumi-resource-kubernetes"),
  kube: (name) => at("kube/bin", name),
};

const builtFrom = (binary, module, pin) =>
  fs.existsSync(binary) &&
  fs.existsSync(at(module, "go.mod")) &&
  fs.readFileSync(at(module, "go.mod"), "utf8").includes(pin);
const condaHas = (prefix) =>
  fs.existsSync(at("kube/conda-meta")) && fs.readdirSync(at("kube/conda-meta")).some((file) => file.startsWith(prefix));

/** In the order of installation: the quick ones first, so that a fault in them shows before the long builds. */
const TOOLS = {
  launcher: {
    title: "the policy pack launcher",
    ready: () => fs.existsSync(paths.launcher),
    install: () =>
      fs.writeFileSync(paths.launcher, fs.readFileSync(path.join(__dirname, "launcher.sh")), { mode: 0o755 }),
  },
  kubernetes: {
    title: `the Kubernetes ${KUBERNETES} control plane, from conda-forge`,
    needs: "conda",
    ready: () => [`kubernetes-server-${KUBERNETES}-`, `kubernetes-client-${KUBERNETES}-`, "etcd-"].every(condaHas),
    install: () =>
      condaCreate(at("kube"), `kubernetes-server=${KUBERNETES}`, `kubernetes-client=${KUBERNETES}`, "etcd"),
  },
  engine: {
    title: `the Pulumi CLI ${ENGINE}, from source (about 5 minutes on two cores)`,
    needs: "go",
    ready: () => builtFrom(paths.engine, "engine", `pulumi/pkg/v3 ${ENGINE}`),
    async install() {
      const command = "github.com/pulumi/pulumi/pkg/v3/cmd/pulumi";
      const go = await goModule("engine", paths.engine);
      await go("get", "-tool", `${command}@${ENGINE}`);
      await go(
        "build",
        "-ldflags",
        `-s -w -X github.com/pulumi/pulumi/sdk/v3/go/common/version.Version=${ENGINE}`,
        "-o",
        paths.engine,
        command,
      );
    },
  },
  // One Go module for the two, since they share most of their dependencies.
  provider: {
    title: "the Kubernetes provider and the Pulumi YAML host, from source (about 10 minutes on two cores)",
    needs: "go",
    ready: () =>
      builtFrom(paths.provider, "provider", PROVIDER) &&
      builtFrom(paths.yamlHost, "provider", `pulumi-yaml ${YAML_HOST}`),
    async install() {
      const provider = "github.com/pulumi/pulumi-kubernetes/provider/v4";
      const host = "github.com/pulumi/pulumi-yaml/cmd/pulumi-language-yaml";
      const go = await goModule("provider", paths.provider, paths.yamlHost);
      fs.copyFileSync(path.join(__dirname, "provider.go"), at("provider/main.go"));
      await go("get", `${provider}/pkg/provider@${PROVIDER}`);
      await go("get", "-tool", `${host}@${YAML_HOST}`);
      const source = execFileSync(findGo(), ["list", "-m", "-f", "{{.Dir}}", provider], {
        cwd: at("provider"),
        env: goEnv(),
        encoding: "utf8",
      }).trim();
      // Not copied: that would keep the module cache's read-only mode.
      fs.writeFileSync(
        at("provider/schema.json"),
        fs.readFileSync(path.join(source, "cmd/pulumi-resource-kubernetes/schema.json")),
      );
      await go("build", "-ldflags", "-s -w", "-o", paths.provider, ".");
      await go("build", "-ldflags", "-s -w", "-o", paths.yamlHost, host);
    },
  },
};

const findConda = () => ["micromamba", "mamba", "conda"].map(which).find(Boolean);
const findGo = () => [which("go"), at("go/bin/go")].find((go) => go && fs.existsSync(go) && recentEnough(go));
const goEnv = () => ({ ...process.env, CGO_ENABLED: "0", GOWORK: "off" });

/** An older Go will do where it is allowed to download a newer toolchain. */
function recentEnough(go) {
  const [version, toolchain] = execFileSync(go, ["env", "GOVERSION", "GOTOOLCHAIN"], { encoding: "utf8" }).split("\n");
  return version.localeCompare(`go${toolchain.endsWith("auto") ? OLDEST_GO : ENGINE_GO}`, "en", { numeric: true }) >= 0;
}

function condaCreate(prefix, ...packages) {
  fs.rmSync(prefix, { recursive: true, force: true });
  return step(findConda(), [
    "create",
    "--yes",
    "--quiet",
    "--prefix",
    prefix,
    "--override-channels",
    "--channel",
    "conda-forge",
    ...packages,
  ]);
}

/** Starts an empty Go module, and returns a function that runs `go` in it. Old binaries go first, so that a build cut short is not taken as done. */
async function goModule(name, ...binaries) {
  for (const old of [...binaries, at(name)]) fs.rmSync(old, { recursive: true, force: true });
  fs.mkdirSync(at(name));
  const go = (...args) => step(findGo(), args, { cwd: at(name), env: goEnv() });
  await go("mod", "init", `holdfast/${name}`);
  return go;
}

/** Fails before any long build when a prerequisite is missing and cannot be had. */
async function obtainPrerequisites(missing) {
  const needed = (what) => missing.some(({ needs }) => needs === what);
  const lacksGo = needed("go") && !findGo();
  if ((needed("conda") || lacksGo) && !findConda()) {
    const purposes = [
      needed("conda") && "the Kubernetes control plane",
      lacksGo && `Go (no Go ${ENGINE_GO} or later is on PATH)`,
    ];
    throw new Failure(
      `micromamba, mamba or conda must be on PATH, to install ${purposes.filter(Boolean).join(" and ")}.\n` +
        "Install micromamba (`brew install micromamba`, or see https://mamba.readthedocs.io), then run this again.",
    );
  }
  if (lacksGo) {
    progress(`Installing Go from conda-forge, since no Go ${ENGINE_GO} or later is on PATH`);
    await condaCreate(at("go"), `go-nocgo>=${OLDEST_GO}`);
    if (!findGo())
      throw new Failure(
        `the Go from conda-forge is older than ${ENGINE_GO}. Install a newer one (https://go.dev/dl), or set GOTOOLCHAIN=auto.`,
      );
  }
}

const isInstalled = (name) => TOOLS[name].ready();

/** Installs those of the named tools that the cache lacks. */
async function installTools(names = Object.keys(TOOLS)) {
  const missing = Object.keys(TOOLS)
    .filter((name) => names.includes(name) && !isInstalled(name))
    .map((name) => TOOLS[name]);
  if (!missing.length) return;
  if (process.platform === "win32")
    throw new Failure("the Kubernetes control plane does not run on Windows. Use WSL, or run `npm run test:unit`.");
  fs.mkdirSync(paths.bin, { recursive: true });
  await obtainPrerequisites(missing);
  progress(`Installing into ${folder}. This happens once.`);
  for (const [index, { title, install }] of missing.entries()) {
    progress(`[${index + 1}/${missing.length}] ${title}`);
    await install();
  }
}

module.exports = { installTools, isInstalled, paths };

if (require.main === module) main(() => installTools().then(() => console.log(folder)));
