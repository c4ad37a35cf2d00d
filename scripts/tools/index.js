// Installs the real programs that the end-to-end tests and the demo run, once, each into a cache folder named for its version.
// The makers' own download comes first, then conda-forge or the Go modules. `node scripts/tools` installs them all.
const { execFileSync, spawnSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { Failure, main, progress, step, which } = require("../shell");
const { buildBridged, buildCli, buildProvider } = require("./build");
const { download, downloadsAreOff, isPinned } = require("./download");
const { RELEASES } = require("./releases");

const ENGINE_GO = "1.26.6"; // what the engine's go.mod asks for
const OLDEST_GO = "1.24"; // the first with `go get -tool`

const cache = path.resolve(process.env.HOLDFAST_TOOLS || path.join(os.homedir(), ".cache/holdfast/tools"));
const folderOf = ({ name, version }) => path.join(cache, `${name}-${version}`);
const binOf = (tool, program = "") => path.join(folderOf(tool), "bin", program);
const releaseOf = (tool) => RELEASES[path.basename(folderOf(tool))];

const cli = (version, options) => ({
  name: "pulumi",
  version,
  minutes: 5,
  build: (go, folder) => buildCli(go, folder, { version, yamlHost: paths.yamlHost, ...options }),
});

/** In the order of installation. `conda` lists a tool's packages, and `minutes` is what its `build` takes on two cores. */
const TOOLS = {
  kubernetes: {
    name: "kubernetes",
    version: "1.34.3",
    conda: ["kubernetes-server=1.34.3", "kubernetes-client=1.34.3", "etcd"],
  },
  node20: { name: "node", version: "20", conda: ["nodejs=20"] },
  node22: { name: "node", version: "22", conda: ["nodejs=22"] },
  provider: { name: "pulumi-kubernetes", version: "4.25.0", minutes: 10, build: buildProvider },
  bridged: {
    name: "pulumi-bridged",
    version: "1.0.0",
    minutes: 2,
    build: (go, folder) => buildBridged(go, folder, folderOf(TOOLS.provider)),
  },
  cli: cli("3.277.0"),
  oldestCli: cli("3.180.0", { usesLauncher: true }),
};
const GO = { name: "go", version: "1.26", conda: [`go-nocgo>=${OLDEST_GO}`] };
const PYTHON = { name: "python", version: "3.12", conda: ["python=3.12"] };
const PYTHON_SDK = { name: "python-pulumi", version: "3.272.0" };
const MICROMAMBA = { name: "micromamba", version: "2.9.0" };

const isThisNode = ({ name, version }) => name === "node" && process.version.startsWith(`v${version}.`);

const paths = {
  folder: cache,
  bin: binOf(TOOLS.cli),
  engine: binOf(TOOLS.cli, "pulumi"),
  oldestBin: binOf(TOOLS.oldestCli),
  provider: binOf(TOOLS.provider, "pulumi-resource-kubernetes"),
  bridged: binOf(TOOLS.bridged, "pulumi-resource-bridged"),
  yamlHost: binOf(TOOLS.provider, "pulumi-language-yaml"),
  kube: (program) => binOf(TOOLS.kubernetes, program),
  /** The folder with `node` and `npm` of a major version. */
  node: (major) => (isThisNode(TOOLS[`node${major}`]) ? path.dirname(process.execPath) : binOf(TOOLS[`node${major}`])),
};

// Written last, so that an installation cut short is not taken as done.
const receiptOf = (tool) => path.join(folderOf(tool), "installed");
const isInstalled = (tool) => isThisNode(tool) || fs.existsSync(receiptOf(tool));
const titleOf = ({ name, version }) => `${name} ${version}`;

async function install(tool, how, fill) {
  const clear = () => fs.rmSync(folderOf(tool), { recursive: true, force: true });
  clear();
  await fill(folderOf(tool)).catch((error) => {
    clear();
    throw error;
  });
  fs.writeFileSync(receiptOf(tool), `${how}\n`);
}

const fromRelease = (tool, signal) =>
  install(tool, "the official release", (folder) => download(releaseOf(tool), folder, signal));

/** Whether the tool is there, or could be downloaded. If not, it says why. */
async function downloaded(tool) {
  if (isInstalled(tool)) return true;
  progress(`${titleOf(tool)}: the official release`);
  try {
    await fromRelease(tool);
    return true;
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    progress(`  not used: ${error.message}`);
    return false;
  }
}

async function obtainConda(forWhat) {
  const own = ["micromamba", "mamba", "conda"].map(which).find(Boolean);
  if (own) return own;
  if (await downloaded(MICROMAMBA)) return binOf(MICROMAMBA, "micromamba");
  throw new Failure(
    `${forWhat} could not be downloaded, and neither could micromamba, which would install it from conda-forge.\n` +
      "Put micromamba, mamba or conda on the PATH, or set HOLDFAST_DOWNLOADS to a mirror (CONTRIBUTING.md).",
  );
}

async function fromConda(tool) {
  const conda = await obtainConda(titleOf(tool));
  progress(`${titleOf(tool)}: from conda-forge`);
  const options = ["--yes", "--quiet", "--override-channels", "--channel", "conda-forge"];
  await install(tool, "conda-forge", (folder) =>
    step(conda, ["create", ...options, "--prefix", folder, ...tool.conda]),
  );
}

/** The Python of a virtualenv that has Pulumi's SDK from PyPI. Where the machine's own cannot make one, it comes from conda-forge. */
async function pythonWithSdk() {
  const python = binOf(PYTHON_SDK, "python");
  if (isInstalled(PYTHON_SDK)) return python;
  progress(`${titleOf(PYTHON_SDK)}: from PyPI`);
  const own = which("python3");
  const isUsable =
    own && spawnSync(own, ["-c", "import ensurepip, sys; sys.exit(sys.version_info < (3, 10))"]).status === 0;
  if (!isUsable && !isInstalled(PYTHON)) await fromConda(PYTHON);
  await install(PYTHON_SDK, "PyPI", async (folder) => {
    await step(isUsable ? own : binOf(PYTHON, "python"), ["-m", "venv", folder]);
    await step(python, ["-m", "pip", "install", "--quiet", "--no-compile", `pulumi==${PYTHON_SDK.version}`]);
  });
  return python;
}

/** An older Go will do where it is allowed to download a newer toolchain. */
function isRecent(go) {
  const [version, toolchain] = execFileSync(go, ["env", "GOVERSION", "GOTOOLCHAIN"], { encoding: "utf8" }).split("\n");
  return version.localeCompare(`go${toolchain.endsWith("auto") ? OLDEST_GO : ENGINE_GO}`, "en", { numeric: true }) >= 0;
}

async function obtainGo() {
  const own = which("go");
  if (own && isRecent(own)) return own;
  if (!(await downloaded(GO))) await fromConda(GO);
  if (isRecent(binOf(GO, "go"))) return binOf(GO, "go");
  throw new Failure(
    `the Go from conda-forge is older than ${ENGINE_GO}. Install a newer one, or set GOTOOLCHAIN=auto.`,
  );
}

async function fromSource(tools) {
  const go = await obtainGo();
  for (const [index, tool] of tools.entries()) {
    const left = tools.slice(index).reduce((sum, { minutes }) => sum + minutes, 0);
    progress(
      `${titleOf(tool)}: build ${index + 1} of ${tools.length} from source, about ${left} minutes to go on two cores`,
    );
    await install(tool, "built from source", (folder) => tool.build(go, folder));
  }
}

/** Installs those of the tools that the cache lacks. The builds come last, so that any other failure shows at once. */
async function installTools(tools = Object.values(TOOLS)) {
  const missing = tools.filter((tool) => !isInstalled(tool));
  if (!missing.length) return;
  if (process.platform === "win32")
    throw new Failure("the Kubernetes control plane does not run on Windows. Use WSL, or run `npm run test:unit`.");
  progress(`Installing ${missing.map(titleOf).join(", ")} into ${cache}. This happens once.`);
  const toBuild = [];
  for (const tool of missing) {
    if (await downloaded(tool)) continue;
    if (tool.conda) await fromConda(tool);
    else toBuild.push(tool);
  }
  if (toBuild.length) await fromSource(toBuild);
}

/** What the end-to-end tests still lack, each with about the minutes that it takes on two cores. */
function missingTools() {
  const missing = [...Object.values(TOOLS), PYTHON_SDK].filter((tool) => !isInstalled(tool));
  const isBuilt = (tool) => Boolean(tool.build) && (downloadsAreOff() || !isPinned(releaseOf(tool)));
  const needsGo = missing.some(isBuilt) && !which("go") && !isInstalled(GO);
  return [...(needsGo ? [GO] : []), ...missing].map((tool) =>
    isBuilt(tool)
      ? { title: `${titleOf(tool)}, built from source`, minutes: tool.minutes }
      : { title: titleOf(tool), minutes: 1 },
  );
}

module.exports = {
  TOOLS,
  binOf,
  fromRelease,
  installTools,
  isInstalled,
  missingTools,
  paths,
  pythonWithSdk,
  releaseOf,
};

if (require.main === module) main(() => installTools().then(() => console.log(cache)));
