// What can happen while the wrapper judges a destroy. A script in front of the real CLI picks the moment.
const assert = require("node:assert/strict");
const { spawn, spawnSync } = require("node:child_process");
const { once } = require("node:events");
const fs = require("node:fs");
const path = require("node:path");
const { before, test } = require("node:test");
const { setTimeout: sleep } = require("node:timers/promises");
const { lab, must, run, shopProgram } = require("../rig");
const { typingPassphrase } = require("../rig/terminal");
const { descendantsOf, stillRunning } = require("./automation/leftovers");

const UP = ["up", "--yes", "--skip-preview"];
const DESTROY = ["destroy", "--yes", "--skip-preview"];
const BIN = path.join(lab.pack, "bin");

let prod, objects;
before(async () => {
  prod = await lab.project({ program: shopProgram() });
  await must(prod.pulumi(UP));
  objects = prod.liveObjects();
});

/** An environment whose `pulumi` runs this shell code in place of the first command that matches. `real` is the CLI. */
function atFirst(pattern, code) {
  const folder = lab.folder("bin");
  const script = `#!/bin/sh
    real() { PATH="$REAL_PATH" pulumi "$@"; }
    case "$*" in ${pattern}) if mkdir "$0.seen" 2>/dev/null; then ${code}; exit; fi;; esac
    real "$@"`;
  fs.writeFileSync(path.join(folder, "pulumi"), script, { mode: 0o755 });
  return { PATH: `${folder}${path.delimiter}${process.env.PATH}`, REAL_PATH: process.env.PATH };
}
function isInPreview(pid) {
  const { stdout } = spawnSync("ps", ["eww", "-p", `${pid}`], { encoding: "utf8" });
  return stdout.includes("HOLDFAST_NESTED=");
}
const afterExport = (code) => atFirst('"stack export"*', `real "$@"; { ${code}; } >/dev/null`);

test("another terminal selects prod while dev is judged", async () => {
  await must(prod.pulumi(["stack", "init", "dev"]));
  const destroyed = await must(prod.wrapped(DESTROY, { env: afterExport(`real stack select ${prod.stackName}`) }));
  assert.match(destroyed.stdout, /^Destroying \(dev\)/m);
  assert.deepEqual(prod.lostSince(objects), []);
  assert.equal((await prod.pulumi(["stack", "--show-name"])).stdout.trim(), prod.stackName);
});

test("an update adds a claim while the stack is judged", async () => {
  const it = await lab.project({ program: shopProgram({ without: ["web"] }) });
  const blocked = await it.wrapped(DESTROY, { env: afterExport(`real ${UP.join(" ")}`) });
  assert.equal(blocked.code, 1, blocked.output);
  assert.deepEqual([...it.liveObjects().values()].sort(), ["Namespace/shop", "PersistentVolumeClaim/uploads"]);
});

test("Ctrl-C comes at the moment when the destroy is found harmless", async () => {
  const preload = prod.write(
    "interrupt.js",
    `const judging = require(${JSON.stringify(require.resolve("../../dist/src/run/destroy"))});
    const { judgeDestroy } = judging;
    judging.judgeDestroy = (...args) => judgeDestroy(...args).finally(() => process.kill(process.pid, "SIGINT"));`,
  );
  const args = ["--require", preload, path.join(BIN, "pulumi"), ...DESTROY, "--stack", "dev", "--remove"];
  const { code, output } = await run(process.execPath, args, { cwd: prod.workDir, env: prod.envVars });
  assert.deepEqual({ code, output }, { code: null, output: "" });
  assert.match((await prod.pulumi(["stack", "ls"])).stdout, /^dev/m);
});

for (const [printed, code] of [
  ["nothing", "true"],
  ["no steps", `echo '{"config":{},"changeSummary":{}}'`],
]) {
  test(`the preview prints ${printed}, and a variable asks for help`, async () => {
    const env = { ...atFirst("*--preview-only*", code), PULUMI_OPTION_HELP: "true" };
    const refused = await prod.wrapped(DESTROY, { env });
    assert.equal(refused.code, 2, refused.output);
    assert.match(refused.stderr, /its preview shows no steps/);
    assert.deepEqual(prod.lostSince(objects), []);
  });
}

test("the flags leave nothing to delete, so a preview without steps is believed", async () => {
  await must(prod.wrapped([...DESTROY, "--target", "**::nothing-by-this-name"]));
  await must(prod.pulumi(["state", "protect", "--all", "--yes"]));
  const protectedAll = await prod.wrapped([...DESTROY, "--exclude-protected"]);
  await must(prod.pulumi(["state", "unprotect", "--all", "--yes"]));
  assert.match(protectedAll.stdout, /no unprotected resources/, protectedAll.output);
  assert.deepEqual(prod.lostSince(objects), []);
});

for (const [command, args] of [
  ["destroy", [...DESTROY, "--run-program"]],
  ["update", UP],
]) {
  test(`Ctrl-C comes while Holdfast previews the ${command}, and no process or kubeconfig is left`, async () => {
    const TMPDIR = lab.folder("tmp");
    const options = {
      cwd: prod.workDir,
      env: { ...process.env, ...prod.envVars, TMPDIR },
      detached: true,
      stdio: "ignore",
    };
    const wrapper = spawn(process.execPath, [path.join(BIN, "pulumi"), ...args], options);
    const ended = once(wrapper, "exit");
    // An update starts its own provider first, so it is Holdfast's preview that is waited for.
    const hasProvider = (processes) =>
      processes.some(({ pid, command }) => command.startsWith("pulumi-resource") && isInPreview(pid));
    let started = [];
    for (; !hasProvider(started) && wrapper.exitCode === null; await sleep(20)) started = descendantsOf(wrapper.pid);
    process.kill(-wrapper.pid, "SIGINT");
    await ended;
    const folders = () =>
      fs.readdirSync(TMPDIR).filter((name) => command === "destroy" || name.startsWith("holdfast-"));
    const left = () => [...stillRunning(started), ...folders()];
    for (let tries = 0; tries < 400 && left().length; tries++) await sleep(50);
    assert.deepEqual(left(), []);
    assert.deepEqual(prod.lostSince(objects), []);
  });
}

test("the passphrase is typed, first wrongly, and serves the judging, the pack and Pulumi", async () => {
  const TMPDIR = lab.folder("tmp");
  const envVars = { ...prod.envVars, TMPDIR, PATH: `${BIN}${path.delimiter}${process.env.PATH}` };
  const blocked = await typingPassphrase({ ...prod, envVars }, DESTROY, { wrongFirst: true });
  assert.equal(blocked.code, 1, blocked.output);
  assert.match(blocked.output, /incorrect passphrase[^]*Holdfast has judged this destroy/);
  assert.deepEqual(fs.readdirSync(TMPDIR), []);

  // Under Pulumi's own prompt, an update with no preview cannot be planned.
  prod.declare(shopProgram({ image: "web:2" }));
  const deployed = await typingPassphrase({ ...prod, envVars }, [...UP, "--suppress-progress"], { hidesErrors: true });
  assert.equal(deployed.verdict, "pass", deployed.output);
  assert.equal(deployed.output.match(/Enter your passphrase/g).length, 1);
  assert.doesNotMatch(blocked.output + deployed.output, new RegExp(process.env.PULUMI_CONFIG_PASSPHRASE));
});

test("`pulumi do` says that its delete is not judged, and the CLI has no command that has not been looked at", async () => {
  const { stderr } = await prod.wrapped(["do", "kubernetes:core/v1:ConfigMap", "delete", "absent", "--dry-run"]);
  assert.match(stderr, /`pulumi do … delete` is not judged/);

  const JUDGED = "up destroy preview watch refresh";
  const SAYS_SO = "do deployment delivery stack neo api";
  const DELETE_NO_OBJECT = `new config console import state install cancel env login logout whoami org project insights
    policy plugin schema package version about gen-completion convert logs template`;
  const known = `${JUDGED} ${SAYS_SO} ${DELETE_NO_OBJECT}`.split(/\s+/);
  const listed = (await must(prod.pulumi(["--help"]))).stdout.match(/(?<=^ {2})[a-z-]+(?= {2,}\S)/gm);
  assert.ok(listed.includes("destroy"));
  assert.deepEqual(
    listed.filter((name) => !known.includes(name)),
    [],
  );
});

test("a destroy goes through, and leaves no kubeconfig in the temporary folder", async () => {
  const TMPDIR = lab.folder("tmp");
  prod.write("holdfast.json", { "no-guarded-removal": "advisory" });
  await must(prod.wrapped(DESTROY, { env: { TMPDIR } }));
  assert.deepEqual([prod.lostSince(objects).length, fs.readdirSync(TMPDIR)], [3, []]);
});
