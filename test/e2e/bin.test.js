// bin/ on the PATH: scripts, the Automation API in two languages, and Holdfast's own calls behind it.
const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { before, test } = require("node:test");
const { LocalWorkspace } = require("@pulumi/pulumi/automation");
const { guardedDestroy, guardedUp } = require("../../dist/src/automation");
const { pythonWithSdk } = require("../../scripts/tools");
const { lab, must, run, shopProgram, violated } = require("../rig");

const NO_UPLOADS = shopProgram({ without: ["uploads"] });

let it, objects, PATH;
before(async () => {
  it = await lab.project({ program: shopProgram() });
  await must(it.pulumi(["up", "--yes", "--skip-preview"]));
  objects = it.liveObjects();
  PATH = `${path.join(lab.pack, "bin")}${path.delimiter}${process.env.PATH}`;
});

for (const [language, interpreter, script] of [
  ["Node", () => process.execPath, "deploy.js"],
  ["Python", pythonWithSdk, "deploy.py"],
]) {
  for (const [kind, program] of [
    ["inline", "an inline program"],
    ["disk", "a program on disk"],
  ]) {
    test(`a ${language} script calls stack.up and stack.destroy with ${program}`, async () => {
      it.declare(NO_UPLOADS);
      const args = [path.join(__dirname, "scripts", script), kind, it.stackName];
      const { stdout } = await must(run(await interpreter(), args, { cwd: it.workDir, env: { ...it.envVars, PATH } }));
      const { up, destroy } = JSON.parse(stdout);
      assert.match(up, /no-guarded-removal[^]*uploads/);
      assert.match(destroy, /Holdfast has judged this destroy[^]*no-guarded-removal/);
      assert.deepEqual(it.lostSince(objects), []);
    });
  }
}

/** The pack can read no other process, takes no HOLDFAST_PROJECT_DIR, and finds its backend only in Pulumi.yaml. */
function blindfolded() {
  it.declare({ ...NO_UPLOADS(it), backend: { url: it.backend } });
  it.write("holdfast.json", { "pack-settings": { allowLocalOverrides: false } });
  const preload = JSON.stringify(require.resolve("../rig/no-process-table"));
  return { PATH, PULUMI_BACKEND_URL: "", NODE_OPTIONS: `${process.env.NODE_OPTIONS} --require ${preload}` };
}

test("the system shows the pack no process, and the wrapper tells it the folder and the targets", async () => {
  const env = blindfolded();
  const flags = ["--policy-pack", lab.pack, "--policy-pack-config", "holdfast.json"];
  const untold = await it.pulumi(["preview", ...flags], { env: { ...env, PATH: process.env.PATH } });
  assert.match(untold.output, /the project's folder was not found/);

  // Without its target, this update would be taken to remove the claim.
  const web = it.urn("kubernetes:apps/v1:Deployment", "web");
  await must(it.pulumi(["up", "--yes", "--skip-preview", "--target", web], { env }));
  assert.deepEqual(it.lostSince(objects), []);
});

test("the settings come from the top of the repository, and a stray key in them stops plain Pulumi too", async () => {
  const top = lab.folder("repository");
  const cwd = path.join(top, "infra/shop");
  fs.mkdirSync(path.join(top, ".git"));
  fs.cpSync(it.workDir, cwd, { recursive: true, filter: (file) => !/holdfast\.json$|state$/.test(file) });
  fs.writeFileSync(path.join(cwd, "Pulumi.yaml"), JSON.stringify({ name: "lab", runtime: "yaml", ...NO_UPLOADS(it) }));
  const settings = path.join(top, "holdfast.json");
  const preview = ["preview", "--stack", it.stackName];

  fs.writeFileSync(settings, JSON.stringify({ "no-guarded-removal": "advisory" }));
  const advised = await must(it.pulumi(preview, { cwd, env: { PATH } }));
  assert.deepEqual(violated(advised, "advisory"), ["no-guarded-removal"], advised.output);

  const match = [
    { policies: ["no-guarded-removal"], targets: [it.urn("kubernetes:core/v1:PersistentVolumeClaim", "uploads")] },
  ];
  const exceptions = { move: { reason: "moved", expires: "2020-01-31", match } };
  fs.writeFileSync(settings, JSON.stringify({ version: 2, exceptions }));
  const plain = await it.pulumi([...preview, "--policy-pack", lab.pack, "--policy-pack-config", settings], { cwd });
  assert.ok(violated(plain).includes("pack-settings"), plain.output);
  assert.match(plain.output, /"expires"\. An exception never expires/);
});

test("the file that the wrapper is given misspells a policy", async () => {
  const settings = it.write("strict.json", { "require-protec": "mandatory" });
  const { code, stdout, stderr } = await it.pulumi(["up", "--yes", "--policy-pack-config", settings], {
    env: { PATH },
  });
  assert.deepEqual([code, stdout], [2, ""]);
  assert.match(stderr, /Did you mean "require-protect"/);
});

test("audit meets a stack file of nested aliases", async (t) => {
  const file = path.join(it.workDir, `Pulumi.${it.stackName}.yaml`);
  const original = fs.readFileSync(file, "utf8");
  t.after(() => fs.writeFileSync(file, original));
  const state = it.write("export.json", (await must(it.pulumi(["stack", "export"]))).stdout);
  const level = (n) => `  lab:a${n + 1}: &a${n + 1} [${Array(9).fill(`*a${n}`)}]\n`;
  fs.appendFileSync(file, `config:\n  lab:a0: &a0 [x]\n${Array.from({ length: 12 }, (_, n) => level(n)).join("")}`);
  const options = { cwd: it.workDir, env: { ...it.envVars, PATH }, timeout: 60_000 };
  const { stdout } = await must(run("holdfast", ["audit", ".", "--state", state], options));
  assert.match(stdout, /configuration file cannot be read/);
});

test("guardedUp and guardedDestroy go past the wrapper, so their own settings count", async () => {
  const envVars = { ...it.envVars, ...blindfolded() };
  const stack = await LocalWorkspace.selectStack({ workDir: it.workDir, stackName: it.stackName }, { envVars });
  const blocked = await guardedUp(stack).catch((error) => error);
  assert.deepEqual(
    blocked.findings?.map(({ policy }) => policy),
    ["no-guarded-removal"],
    blocked.stack,
  );
  assert.match(blocked.message, /central waiver/);

  stack.workspace.envVars.TMPDIR = lab.folder("tmp");
  await guardedDestroy(stack, { settings: { "pack-settings": { ignoreStacks: [it.stackName] } } });
  assert.deepEqual(fs.readdirSync(stack.workspace.envVars.TMPDIR), []);
  assert.deepEqual(it.lostSince(objects), ["Deployment/web", "Namespace/shop", "PersistentVolumeClaim/uploads"]);
});
