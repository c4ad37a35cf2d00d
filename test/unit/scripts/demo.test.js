// `npm start` where no Pulumi is to be had.
const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { test } = require("node:test");
const { TOKEN } = require("../../rig/kubeconfig");
const { scratch, startMirror } = require("../../rig/mirror");
const { violated } = require("../../rig/outcome");
const { must, run } = require("../../rig/run");

const demo = (args, env) => run(process.execPath, [path.join(__dirname, "../../../scripts/demo"), ...args], { env });

test("with no Pulumi and no download, the demo replays both blocks to the real pack, and says so", async (t) => {
  const { env } = await startMirror(t);
  const own = scratch(t);
  const { output } = await must(demo([], { ...env, PATH: own, HOLDFAST_TOOLS: own, TMPDIR: own }));
  assert.match(output, /This is a replay, since there is no Pulumi on the PATH, and /);
  assert.deepEqual(violated(output), ["no-provider-downgrade", "no-provider-replacement"]);
  assert.match(output, /PersistentVolumeClaim shop\/uploads/);
  assert.ok(!output.includes(TOKEN));
  assert.deepEqual(fs.readdirSync(own), []);
});

test("an unknown argument gets the usage", async () => {
  const { code, stderr } = await demo(["--clustre"], { HOLDFAST_DOWNLOADS: "off" });
  assert.equal(code, 1);
  assert.match(stderr, /^error: usage: npm start .*--cluster/);
});
