const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { test } = require("node:test");
const { deployed, expect } = require("./support/guarded");
const { guardedUp } = require("../../dist/src/automation");
const { attempt, lab, must, notices, shopProgram, violations } = require("../rig");
const { follows } = require("./support/safe-ways");

const POLICY = "preview-before-update";

async function gated(mode) {
  const it = await lab.project({ program: shopProgram() });
  await must(it.pulumi(["up", "--yes", "--skip-preview"]));
  const pack = ["--policy-pack", lab.pack, "--policy-pack-config", it.write("policy.json", { [POLICY]: { mode } })];
  return {
    ...it,
    preview: (...args) => it.pulumi(["preview", ...pack, ...args]),
    up: (...args) => it.pulumi(["up", "--yes", ...pack, ...args]),
  };
}

test("only a passing preview of the same state and targets counts", async () => {
  const it = await gated("require");
  const refusal = async () => violations(expect(await it.up("--skip-preview"), POLICY));
  expect(await it.preview());
  it.declare(shopProgram({ without: ["uploads"] }));
  expect(await it.preview(), "no-guarded-removal");
  assert.match(await refusal(), /had findings/);

  expect(await it.preview("--target", it.urn("kubernetes:apps/v1:Deployment", "web")));
  assert.match(await refusal(), /other targets/);

  it.declare(shopProgram({ outputs: { broken: { "fn::readFile": "./absent" } } }));
  assert.equal((await it.preview()).verdict, "error");
  assert.match(await refusal(), /no preview of this stack ran to its end/);

  it.declare(shopProgram({ image: "web:2" }));
  expect(await it.preview());
  await must(it.pulumi(["up", "--yes", "--skip-preview"]));
  assert.match(await refusal(), /state has changed/);

  lab.kubectl("delete", "deployment", "web", "--namespace", it.tag);
  expect(await it.up("--refresh"));
});

test("the preview that Holdfast runs has the update's targets and waivers", async () => {
  const it = await gated("run");
  const before = it.liveObjects();
  it.declare(shopProgram({ image: "web:2", without: ["uploads"] }));
  assert.match(
    notices(expect(await it.up("-f", "-m", "only the image", "-t", it.urn("kubernetes:apps/v1:Deployment", "web")))),
    /Holdfast ran one\. It passed/,
  );
  const blocked = expect(await it.up("--skip-preview"), POLICY);
  assert.deepEqual(it.lostSince(before), []);
  it.grantWaivers(blocked);
  expect(await it.up("--skip-preview"));
  assert.deepEqual(it.lostSince(before), ["PersistentVolumeClaim/uploads"]);
});

/** A pack of the user's own, which blocks every Deployment. */
function otherPack(it) {
  it.write("other/PulumiPolicy.yaml", "runtime: nodejs\n");
  it.write("other/package.json", { name: "other", version: "1.0.0" });
  fs.symlinkSync(path.join(lab.pack, "node_modules"), path.join(it.workDir, "other/node_modules"));
  const policy = `{ name: "no-deployments", description: "None.", enforcementLevel: "mandatory",
    validateResource: ({ type }, report) => void (type.endsWith(":Deployment") && report("No.")) }`;
  it.write("other/index.js", `new (require("@pulumi/policy").PolicyPack)("other", { policies: [${policy}] });`);
  return "other";
}

test("by default, an update that skips its preview is blocked only by what is mandatory, and never for want of a preview", async () => {
  const it = await gated(undefined);
  const before = it.liveObjects();
  const up = (config, args = [], options = {}) => (
    it.write("holdfast.json", config),
    it.wrapped(["up", "-f", ...args], options)
  );

  // The last update leaves no receipt, not even that of the preview which Holdfast ran for it.
  assert.doesNotMatch(expect(await up({})).output, /Holdfast:/);
  it.declare(shopProgram({ without: ["uploads"] }));
  const cwd = { cwd: lab.site, env: { PULUMI_OPTION_CWD: it.tag } };
  const blocked = violations(expect(await up({}, ["--policy-pack", otherPack(it)], cwd), POLICY));
  assert.match(blocked, /no-guarded-removal:[^]*"uploads" is no longer/);
  assert.doesNotMatch(blocked, /no-deployments/);

  it.declare(shopProgram({ outputs: { broken: { "fn::readFile": "./absent" } } }));
  const failed = await up({});
  assert.equal(failed.verdict, "error");
  assert.equal(notices(failed).match(/Holdfast:.*removals are unguarded.*preview fails/g).length, 1);
  assert.deepEqual(it.lostSince(before), []);

  it.declare(shopProgram({ without: ["uploads"] }));
  expect(await up({ "no-guarded-removal": "advisory" }));
  assert.deepEqual(it.lostSince(before), ["PersistentVolumeClaim/uploads"]);
});

test("where no receipt can be written, plain `up` still deploys, and the advice does not ask for one", async () => {
  const it = await gated("require");
  const home = lab.folder("home");
  fs.symlinkSync(path.join(process.env.PULUMI_HOME, "plugins"), path.join(home, "plugins"));
  // A file in the folder's place refuses even root.
  fs.writeFileSync(path.join(home, "holdfast"), "");
  const run = (...args) =>
    it.wrapped([...args, "-s", it.stackName, "--policy-pack-config=policy.json"], { env: { PULUMI_HOME: home } });
  const refusal = violations(expect(await run("up", "-f"), POLICY));
  assert.match(refusal, follows("keepPreview"));
  assert.match(refusal, /A separate preview cannot count/);
  assert.doesNotMatch(expect(await run("up", "--yes")).output, /Holdfast:/);
});

test("an inline program's update says that removals are unguarded, unless a preview or guardedUp came before", async () => {
  const program = (k) => k.shop();
  const it = await deployed(program);
  const line = notices(expect(await it.up(program)));
  for (const pattern of [/removals are unguarded/, follows("previewFirst"), follows("useGuardedUp")])
    assert.match(line, pattern);

  expect(await it.preview(program));
  assert.doesNotMatch(expect(await it.up(program)).output, /Holdfast:/);
  // An advisory finding, and a refresh that the preview does not save, make no difference to guardedUp.
  lab.kubectl("delete", "deployment", "web", "--namespace", it.tag);
  const options = {
    program: async () => program(it.k),
    refresh: true,
    settings: { "require-protect": { enforcementLevel: "advisory", types: ["Namespace"] } },
  };
  assert.doesNotMatch(expect(await attempt((io) => guardedUp(it.stack, { ...io, ...options }))).output, /unguarded/);
});
