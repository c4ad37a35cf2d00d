// The installer of the tests' tools, against a mirror on loopback.
const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");
const { describe, test } = require("node:test");
const { TOOLS, releaseOf } = require("../../../scripts/tools");
const { archive, barePath, scratch, startMirror } = require("../../rig/mirror");
const { must, run } = require("../../rig/run");

/** Makes the folder that follows --prefix, and leaves its arguments there. */
const CONDA = `/bin/mkdir -p "$8" && echo "$@" > "$8/arguments"`;
const SERVERS = ["kube-apiserver", "kube-controller-manager", "kubectl"];

const controlPlane = (t) => ({
  "kubernetes-server-": archive(
    t,
    Object.fromEntries([...SERVERS, "kubelet"].map((name) => [`kubernetes/server/bin/${name}`, `echo ${name}`])),
  ),
  "envtest-": archive(t, {
    "controller-tools/envtest/etcd": "echo etcd",
    "controller-tools/envtest/kubectl": "exit 1",
  }),
});

function installer(t, env, programs) {
  const [cache, PATH] = [scratch(t), barePath(t, programs)];
  const install = (...names) => {
    const script = `const { TOOLS, installTools } = require("./tools");
      require("./shell").main(() => installTools(${JSON.stringify(names)}.map((name) => TOOLS[name])));`;
    const cwd = path.join(__dirname, "../../../scripts");
    return run(process.execPath, ["--eval", script], { cwd, env: { ...env, PATH, HOLDFAST_TOOLS: cache } });
  };
  return { cache, install, kubernetes: path.join(cache, `kubernetes-${TOOLS.kubernetes.version}`) };
}

test("every tool but the providers has an official release of its own version", () => {
  for (const tool of Object.values(TOOLS).filter((each) => each !== TOOLS.provider && each !== TOOLS.bridged))
    assert.ok(releaseOf(tool)[0].url("linux-x64").includes(`/v${tool.version}`), tool.name);
});

describe("installing", { skip: process.platform !== "linux" && "the control plane is released for Linux only" }, () => {
  test("with no conda, the official control plane is downloaded, and only once", async (t) => {
    const { asked, env } = await startMirror(t, controlPlane(t));
    const { install, kubernetes } = installer(t, env);
    await must(install("kubernetes"));
    assert.deepEqual(fs.readdirSync(path.join(kubernetes, "bin")).sort(), ["etcd", ...SERVERS]);
    assert.equal(`${execFileSync(path.join(kubernetes, "bin/kubectl"))}`, "kubectl\n");
    assert.equal((await must(install("kubernetes"))).output, "");
    assert.deepEqual(
      asked.map((url) => url.split("/")[1]),
      ["dl.k8s.io", "github.com"],
    );
  });

  test("a download with another checksum is not unpacked, and conda-forge takes its place", async (t) => {
    const { env } = await startMirror(t, controlPlane(t), { genuine: false });
    const { install, kubernetes } = installer(t, env, { conda: CONDA });
    const { stderr } = await must(install("kubernetes"));
    assert.match(stderr, /not used: the download has the checksum \w{128}, not the pinned \w{128}[^]*from conda-forge/);
    assert.deepEqual(fs.readdirSync(kubernetes).sort(), ["arguments", "installed"]);
  });

  test("with no conda and no official control plane, micromamba is downloaded to install it", async (t) => {
    const { env } = await startMirror(t, { "micromamba-": `#!/bin/sh\n${CONDA}\n` });
    const { install, kubernetes } = installer(t, env);
    assert.match((await must(install("kubernetes"))).stderr, /not used: the download failed \(status 404\)/);
    assert.match(fs.readFileSync(path.join(kubernetes, "arguments"), "utf8"), /conda-forge .*kubernetes-server=/);
  });

  test("with nothing to be had, it says what to install before any build, and leaves nothing behind", async (t) => {
    const { cache, install } = installer(t, { HOLDFAST_DOWNLOADS: "off" });
    const { code, stderr } = await install("provider", "kubernetes");
    assert.equal(code, 1);
    assert.match(stderr, /error: kubernetes .* could not be downloaded.*\nPut micromamba, mamba or conda on the PATH/);
    assert.deepEqual(fs.readdirSync(cache), []);
  });

  test("with no Go, it downloads one, says how long the builds take, and does not keep a build that fails", async (t) => {
    const go = `[ "$1" = env ] && printf 'go1.26.7\\nlocal\\n'`;
    const { env } = await startMirror(t, { "/go/go1.": archive(t, { "go/bin/go": go }) });
    const { cache, install } = installer(t, env);
    const { code, stderr } = await install("provider", "cli");
    assert.equal(code, 1);
    assert.match(stderr, /no checksum is pinned[^]*build 1 of 2 from source, about 15 minutes[^]*`go mod` failed/);
    assert.deepEqual(fs.readdirSync(cache), ["go-1.26"]);
  });
});
