// A runner that can write almost nowhere. Root may write anything, so these run as another user, among mounts of their own.
const assert = require("node:assert/strict");
const { spawnSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { test } = require("node:test");
const { paths } = require("../../scripts/tools");
const { lab, must, notices, run, shopProgram, violated } = require("../rig");
const { verdictOf } = require("../rig/outcome");
const { linkPlugin } = require("../rig/site");

const NOBODY = 65534;
const skip =
  (process.getuid?.() !== 0 || spawnSync("unshare", ["--mount", "setpriv", "--version"]).status !== 0) &&
  "it takes root, unshare and setpriv to mount a full disk and become another user";

/** Run with the folder for the mounts, the checkout, the tools, the project, the state of the disk, and Pulumi's arguments. */
const SCRIPT = `
  cd "$1"
  mount --bind "$2" pack && mount --bind "$3" tools && mount --bind "$4" project
  mount -t tmpfs -o size=64k,uid=${NOBODY} none home
  # Pulumi itself must write to its plugins' folder, and its provider to TMPDIR.
  ln -s ../plugins home/plugins
  case $5 in
    full) cat /dev/zero > home/filler 2> /dev/null || true ;;
    read-only) mount -o remount,ro home ;;
  esac
  shift 5
  cd project
  exec setpriv --reuid=${NOBODY} --regid=${NOBODY} --clear-groups pulumi --non-interactive --color=never "$@"`;

async function runner(t, it, disk) {
  const place = fs.mkdtempSync(path.join(os.tmpdir(), "holdfast-runner-"));
  t.after(() => fs.rmSync(place, { recursive: true }));
  fs.chmodSync(place, 0o755);
  for (const name of ["pack", "tools", "project", "home", "tmp", "bin"]) fs.mkdirSync(path.join(place, name));
  fs.copyFileSync(process.execPath, path.join(place, "bin/node"));
  const inTools = (file) => path.join(place, "tools", path.relative(paths.folder, file));
  linkPlugin(place, "4.25.0", inTools(paths.provider));
  await must(run("chown", ["-R", `${NOBODY}`, it.workDir, path.join(place, "plugins"), path.join(place, "tmp")]));
  const env = {
    HOME: path.join(place, "home"),
    PULUMI_HOME: path.join(place, "home"),
    TMPDIR: path.join(place, "tmp"),
    PATH: `${inTools(paths.bin)}:${place}/bin:/usr/sbin:/usr/bin:/bin`,
    PULUMI_BACKEND_URL: `file://${place}/project/state`,
    NODE_OPTIONS: undefined,
  };
  return async (...args) => {
    const mounts = [place, lab.pack, paths.folder, it.workDir, disk];
    const flags = ["--stack", it.stackName, "--policy-pack", path.join(place, "pack")];
    const result = await run("unshare", ["--mount", "sh", "-ec", SCRIPT, "sh", ...mounts, ...args, ...flags], { env });
    return { ...result, verdict: verdictOf(result.code === 0, result.output) };
  };
}

for (const disk of ["full", "read-only"]) {
  test(`the home is ${disk}, and the verdicts stand`, { skip }, async (t) => {
    const it = await lab.project({ program: shopProgram() });
    await must(it.pulumi(["up", "--yes", "--skip-preview"]));
    const [before, pulumi] = [it.liveObjects(), await runner(t, it, disk)];

    it.declare(shopProgram({ without: ["uploads"] }));
    const blocked = await pulumi("up", "--yes", "--skip-preview");
    assert.deepEqual(violated(blocked), ["no-guarded-removal"], blocked.output);
    assert.match(blocked.output, /"uploads", which is no longer in the program/);
    assert.deepEqual(it.lostSince(before), []);

    it.declare(shopProgram({ image: "web:2" }));
    const passed = await pulumi("up", "--yes");
    assert.equal(passed.verdict, "pass", passed.output);
    assert.doesNotMatch(notices(passed), /Holdfast/);
  });
}
