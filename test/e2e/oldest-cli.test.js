// The oldest CLI that the pack supports. It starts a pack with no language host in between. The tests share one stack.
const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { before, test } = require("node:test");
const yaml = require("js-yaml");
const { lab, must, run, shopProgram, violated, violations } = require("../rig");

const PACK = ["--policy-pack", lab.pack];

let shop;
const pulumi = (change, ...args) => (shop.declare(shopProgram(change)), shop.pulumi(args));

before(async () => {
  shop = await lab.project({ oldestCli: true });
  await must(pulumi({}, "up", "--yes", ...PACK));
});

test("it is the version that PulumiPolicy.yaml asks for", async () => {
  const { requiredPulumiVersion } = yaml.load(fs.readFileSync(path.join(lab.pack, "PulumiPolicy.yaml"), "utf8"));
  const { stdout } = await must(shop.pulumi(["version"]));
  assert.equal(requiredPulumiVersion, stdout.trim().replace("v", ">="));
});

test("the same kubeconfig as JSON and a new image pass", async () => {
  await must(pulumi({ image: "web:2", kubeconfig: { json: true } }, "preview", ...PACK));
});

test("a downgrade and a removal are blocked in the preview", async () => {
  const result = await pulumi({ version: "4.18.0", without: ["uploads"] }, "preview", ...PACK);
  assert.deepEqual(violated(result).sort(), ["no-guarded-removal", "no-provider-downgrade"], result.output);
});

test("a provider replacement is stopped in an update that skips the preview", async () => {
  const live = shop.liveObjects();
  const result = await pulumi({ kubeconfig: { host: "localhost" } }, "up", "--yes", "--skip-preview", ...PACK);
  assert.equal(result.verdict, "block", result.output);
  assert.match(violations(result), /no-provider-replacement/);
  assert.deepEqual(shop.lostSince(live), []);
});

test("holdfast check reads its saved preview, and needs the state to give the pack's waiver", async () => {
  const removal = { without: ["uploads"] };
  const saved = shop.write("preview.json", (await must(pulumi(removal, "preview", "--json", "--show-sames"))).stdout);
  const state = shop.write("state.json", (await must(shop.pulumi(["stack", "export"]))).stdout);
  const check = (...args) =>
    run(process.execPath, [path.join(lab.pack, "dist/src/cli/main.js"), "check", saved, ...args]);
  const alone = await check();
  assert.equal(alone.code, 1, alone.output);
  assert.match(alone.output, /waiver keys are not the pack's/);
  const [key] = /allow-remove-\S+/.exec(violations(await pulumi(removal, "preview", ...PACK)));
  const { output } = await check("--state", state);
  assert.ok(output.includes(key) && !output.includes("waiver keys"), output);
});

// Last, since it changes the stack.
test("a removal is stopped in an update that skips the preview, and goes through once it is waived", async () => {
  const live = shop.liveObjects();
  const gate = ["--policy-pack-config", shop.write("gate.json", { "preview-before-update": { mode: "run" } })];
  const up = () => pulumi({ without: ["uploads"] }, "up", "--yes", "--skip-preview", ...PACK, ...gate);
  const blocked = await up();
  assert.equal(blocked.verdict, "block", blocked.output);
  assert.deepEqual(shop.lostSince(live), []);
  shop.grantWaivers(blocked);
  await must(up());
  assert.deepEqual(shop.lostSince(live), ["PersistentVolumeClaim/uploads"]);
});
