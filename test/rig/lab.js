// Stacks and projects on a real engine and control plane. The first use opens the lab: it joins the site that HOLDFAST_LAB names,
// as under scripts/test.js, or else creates one, so a plain script needs nothing more.
const { randomBytes } = require("node:crypto");
const fs = require("node:fs");
const path = require("node:path");
const { installTools, paths } = require("../../scripts/tools");
const cluster = require("./cluster");
const { kubeconfig } = require("./kubeconfig");
const { grantWaivers, verdictOf } = require("./outcome");
const { must, run } = require("./run");
const { createSite, enterSite, fileBackend, linkPlugin } = require("./site");

let opening;

const pathWith = (folder) => `${path.resolve(folder)}${path.delimiter}${process.env.PATH}`;

const lab = {
  /** The checkout, for `--policy-pack`. */
  pack: path.join(__dirname, "../.."),
  /** The site's folder and the API server's port, once the lab is open. */
  site: undefined,
  port: undefined,

  open: () => (opening ??= open()),
  stack,
  project,

  // These need an open lab.
  kubectl: (...args) => cluster.kubectl(lab.site, args),
  apply: (object) => cluster.kubectl(lab.site, ["apply", "--filename=-"], { input: JSON.stringify(object) }),
  kubeconfig: (options) => kubeconfig(lab.port, options),
  /** Makes one more version of the Kubernetes plugin available. */
  plugin: (version) => linkPlugin(process.env.PULUMI_HOME, version),
  /** A new, empty folder that goes with the site. */
  folder: (name = "scratch") => fs.mkdtempSync(path.join(lab.site, `${name}-`)),
};

async function open() {
  await installTools();
  lab.site = process.env.HOLDFAST_LAB || (await createSite());
  lab.port = enterSite(lab.site);
  if (process.env.NODE_TEST_CONTEXT)
    process.env.NODE_OPTIONS = `${process.env.NODE_OPTIONS ?? ""} --require ${JSON.stringify(require.resolve("./quick-start"))}`;
  process.env.PATH = pathWith(process.env.HOLDFAST_CLI || paths.bin);
  return lab;
}

/**
 * What stacks and projects share: a tag for their objects' names, a folder, and a backend of their own.
 * With `oldestCli`, they run on the oldest CLI that the pack supports, which starts a pack with no language host in between.
 */
async function workspace({ projectName = "lab", stackName, oldestCli, envVars: extra }) {
  await lab.open();
  const tag = `t${randomBytes(4).toString("hex")}`;
  const workDir = path.join(lab.site, tag);
  const backend = fileBackend(path.join(workDir, "state"));
  const envVars = { PULUMI_BACKEND_URL: backend, ...(oldestCli && { PATH: pathWith(paths.oldestBin) }), ...extra };
  const it = {
    tag,
    workDir,
    backend,
    envVars,
    projectName,
    stackName: stackName ?? tag,
    urn: (type, name) => `urn:pulumi:${it.stackName}::${projectName}::${type}::${name}`,
    liveObjects: () => cluster.liveObjects(lab.site, tag),
    /** Which of an earlier `liveObjects()` are gone, as sorted "Kind/name" labels. */
    lostSince(before) {
      const live = it.liveObjects();
      return [...before]
        .filter(([uid]) => !live.has(uid))
        .map(([, label]) => label)
        .sort();
    },
    /** Runs the CLI in `workDir`. Resolves to `{ code, stdout, stderr, output, verdict }`. */
    async pulumi(args, { env, ...options } = {}) {
      const result = await run("pulumi", ["--non-interactive", "--color=never", ...args], {
        cwd: workDir,
        env: { ...envVars, ...env },
        ...options,
      });
      return { ...result, verdict: verdictOf(result.code === 0, result.output) };
    },
    /** The same, as `holdfast pulumi`. */
    async wrapped(args, { env, ...options } = {}) {
      const command = [path.join(lab.pack, "dist/src/cli/main.js"), "pulumi", "--non-interactive", "--color=never"];
      const result = await run(process.execPath, [...command, ...args], {
        cwd: workDir,
        env: { ...envVars, ...env },
        ...options,
      });
      return { ...result, verdict: verdictOf(result.code === 0, result.output) };
    },
    grantWaivers: (output, why) => grantWaivers(output, workDir, envVars, why),
    /** Writes a file in `workDir`, an object as JSON, and returns its path. */
    write(name, content) {
      const file = path.join(workDir, name);
      fs.mkdirSync(path.dirname(file), { recursive: true });
      fs.writeFileSync(file, typeof content === "string" ? content : JSON.stringify(content, null, 2));
      return file;
    },
  };
  return it;
}

/** A fresh stack for inline programs: `stack` is the Automation API's, and `k` holds the builders of kit.js. */
async function stack({ program, ...options } = {}) {
  const it = await workspace(options);
  const { LocalWorkspace } = require("@pulumi/pulumi/automation");
  const { projectName, stackName, workDir, envVars } = it;
  const k = require("./kit").kit(it.tag, lab.port);
  const args = { projectName, stackName, program: async () => void (await program?.(k)) };
  return Object.assign(it, { k, stack: await LocalWorkspace.createStack(args, { workDir, envVars }) });
}

/**
 * A Pulumi YAML project on disk, with a stack selected. `program` is Pulumi.yaml less its name and runtime, or a function from
 * the project to that; `declare(program)` rewrites it. With `init: false` no stack is created.
 */
async function project({ program = {}, init = true, ...options } = {}) {
  const it = await workspace(options);
  it.declare = (next) =>
    it.write("Pulumi.yaml", {
      name: it.projectName,
      runtime: "yaml",
      ...(typeof next === "function" ? next(it) : next),
    });
  it.declare(program);
  if (init) await must(it.pulumi(["stack", "init", it.stackName]));
  return it;
}

module.exports = { lab };
