const assert = require("node:assert/strict");
const { test } = require("node:test");
const { lab, must, notices, shopProgram, violations } = require("../rig");
const { expect } = require("./support/guarded");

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
