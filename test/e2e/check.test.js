const assert = require("node:assert/strict");
const path = require("node:path");
const { test } = require("node:test");
const { TOKEN, lab, must, run, shopProgram, violations } = require("../rig");

const holdfast = (...args) => run(process.execPath, [path.join(lab.pack, "dist/src/cli/main.js"), ...args]);
const edited = (edit, options) => (it) => {
  const program = shopProgram(options)(it);
  edit(program.resources);
  return program;
};

test("check prints the pack's own waivers for the engine's real steps, and honours them", async () => {
  const it = await lab.project({ program: shopProgram() });
  await must(it.pulumi(["up", "--yes", "--skip-preview"]));
  const state = it.write("state.json", (await it.pulumi(["stack", "export"])).stdout);
  const check = async (previewFlags, ...flags) =>
    holdfast(
      "check",
      it.write("preview.json", (await it.pulumi(["preview", "--json", ...previewFlags])).output),
      ...flags,
    );
  const waivers = (text) => text.match(/pulumi config set .*/g).sort();

  assert.equal((await check(["--show-sames"])).code, 0);
  for (const [program, previewFlags, flags] of [
    [shopProgram({ version: "4.18.0", without: ["uploads"] }), [], ["--state", state]],
    [
      edited((resources) => (resources.shop.properties.metadata.name += "-new")),
      ["--show-sames", "--show-replacement-steps", "--refresh"],
      [],
    ],
    [shopProgram({ kubeconfig: { host: "localhost" } }), ["--show-sames"], []],
  ]) {
    it.declare(program);
    const [checked, judged] = [
      await check(previewFlags, ...flags),
      await it.pulumi(["preview", "--policy-pack", lab.pack]),
    ];
    assert.equal(checked.code, 1, checked.output);
    assert.deepEqual(waivers(checked.stdout), waivers(violations(judged)));
    assert.ok(!checked.output.includes(TOKEN));
    it.grantWaivers(judged);
  }
  assert.equal((await check([])).code, 0);

  it.declare(shopProgram({ outputs: { broken: { "fn::readFile": "./absent" } } }));
  const failed = await check([]);
  assert.deepEqual([failed.code, /the preview failed/.test(failed.stderr)], [2, true], failed.output);
});
