const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { test } = require("node:test");
const { deployed, expect } = require("./support/guarded");
const { lab, must, notices, shopProgram, violated, violations } = require("../rig");
const { confirming } = require("../rig/terminal");
const { follows } = require("./support/safe-ways");

const POLICY = "preview-before-update";
const REMOVAL = "no-guarded-removal";
const WITHOUT_CLAIM = shopProgram({ without: ["uploads"] });

async function shop(program = shopProgram()) {
  const it = await lab.project({ program });
  await must(it.pulumi(["up", "--yes", "--skip-preview"]));
  const objects = it.liveObjects();
  return { ...it, lost: () => it.lostSince(objects) };
}

test("an update is judged on its own program, targets and waivers, whatever an earlier preview showed", async () => {
  const it = await shop();
  it.write("holdfast.json", { [POLICY]: { mode: "require" } });
  expect(await it.wrapped(["preview"]));
  it.declare(shopProgram({ image: "web:2", without: ["uploads"] }));
  const web = it.urn("kubernetes:apps/v1:Deployment", "web");
  assert.doesNotMatch(expect(await it.wrapped(["up", "-f", "-m", "only the image", "-t", web])).output, /Holdfast:/);

  const blocked = expect(await it.wrapped(["up", "-f"]), REMOVAL);
  assert.deepEqual(it.lost(), []);
  it.grantWaivers(blocked);
  expect(await it.wrapped(["up", "-f"]));
  assert.deepEqual(it.lost(), ["PersistentVolumeClaim/uploads"]);
});

test("an update's own -c value is in its plan", async () => {
  const it = await shop((project) => {
    const values = { claim: "${claim}" };
    const chart = { chart: path.join(__dirname, "../rig/chart"), namespace: project.tag, skipAwait: true, values };
    const options = { provider: "${cluster}", version: "4.25.0", dependsOn: ["${shop}"] };
    const resources = { store: { type: "kubernetes:helm.sh/v4:Chart", properties: chart, options } };
    return { ...shopProgram({ resources })(project), config: { claim: { type: "boolean", default: true } } };
  });
  expect(await it.wrapped(["up", "-f", "-c", "claim=false"]), REMOVAL);
  assert.deepEqual(it.lost(), []);
});

test("files change while `pulumi up` waits at its prompt", async (t) => {
  const it = await shop();
  const up = (meanwhile) => {
    it.declare(shopProgram({ image: "web:2" }));
    return confirming(it, ["up", "--policy-pack", lab.pack, "--suppress-progress"], meanwhile);
  };

  await t.test("the program loses its claim", async () => {
    const run = await up(() => it.declare(WITHOUT_CLAIM));
    assert.deepEqual([run.prompted, run.verdict, it.lost()], [true, "block", []], run.output);
    assert.match(run.output, /no-guarded-removal[^]*"uploads", which is no longer in the program/);
  });

  await t.test("the configuration changes, so that a new preview would not be this update's", async () => {
    const run = await up(() =>
      fs.appendFileSync(path.join(it.workDir, `Pulumi.${it.stackName}.yaml`), "config:\n  lab:size: big\n"),
    );
    assert.equal(run.verdict, "block", run.output);
    assert.match(run.output, /"lab:size" has changed since this command began/);
  });

  await t.test("nothing changes", async () => {
    const run = await up(() => {});
    assert.deepEqual([run.verdict, it.lost()], ["pass", []], run.output);
  });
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

test("another pack's violation, and an advisory finding, are no failure of the plan", async () => {
  const it = await shop();
  it.declare(WITHOUT_CLAIM);
  const elsewhere = { cwd: lab.site, env: { PULUMI_OPTION_CWD: it.tag } };
  expect(await it.wrapped(["up", "-f", "--policy-pack", otherPack(it)], elsewhere), REMOVAL);
  assert.deepEqual(it.lost(), []);

  it.write("holdfast.json", { [REMOVAL]: "advisory" });
  assert.deepEqual(violated(expect(await it.wrapped(["up", "-f"])), "advisory"), [REMOVAL]);
  assert.deepEqual(it.lost(), ["PersistentVolumeClaim/uploads"]);
});

test("an inline program fails only in a preview", async () => {
  const program = (image, isBroken) => (k) => {
    if (isBroken && k.pulumi.runtime.isDryRun()) k.pulumi.log.error("503 Service Unavailable for planted-token");
    k.deployment(k.namespace().metadata.name, {}, { image });
  };
  const it = await deployed(program("web:1"));
  const refused = expect(await it.up(program("web:2", true)), POLICY);
  assert.match(violations(refused), /its preview fails, as a server reports an error of its own/);
  assert.match(violations(refused), follows("fixPreview"));
  assert.doesNotMatch(violations(refused), /planted/);

  it.grantWaivers(refused);
  assert.match(notices(expect(await it.up(program("web:2", true)))), /not checked for removals/);
  expect(await it.up(program("web:3", true)), POLICY);
  expect(await it.up(program("web:3")));
});

test("a secret replacementTrigger does not keep the engine from giving its plan", async () => {
  const program = (value) => (k) =>
    k.claim(k.namespace().metadata.name, { replacementTrigger: k.pulumi.secret(value) });
  const it = await deployed(program("planted-1"));
  expect(await it.up(program("planted-1")));
  assert.doesNotMatch(expect(await it.up(program("planted-2")), "no-guarded-replacement").output, /planted/);
  assert.deepEqual(it.lost(), []);
});
