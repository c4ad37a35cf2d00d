const assert = require("node:assert/strict");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { before, test } = require("node:test");
const { readRecording } = require("../../scripts/demo/recording");
const { VERSIONS } = require("../../scripts/demo/scenes");
const { paths } = require("../../scripts/tools");
const { TOKEN, lab, must, run, violated } = require("../rig");
const { archive, barePath, startMirror } = require("../rig/mirror");

const BLOCKS = ["no-provider-downgrade", "no-provider-replacement"];

const demo = (env, ...args) => run(process.execPath, [path.join(lab.pack, "scripts/demo"), ...args], { env });
const forwardTo = (program) => `exec "${program}" "$@"`;

before(() => lab.open());

test("the recording is what the engine does today (else run `node scripts/demo/record.js`)", async () => {
  const file = path.join(lab.folder(), "recording.json");
  // On a control plane of its own, since another test's volumes and storage classes would show in it.
  const env = { HOLDFAST_LAB: undefined };
  await must(run(process.execPath, [path.join(lab.pack, "scripts/demo/record.js"), file], { env }));
  const made = fs.readFileSync(file, "utf8");
  assert.deepEqual(JSON.parse(made), readRecording());
  for (const place of ["project://", "file://", `${os.tmpdir()}/`, `${os.homedir()}/`, lab.pack])
    assert.ok(!made.includes(place), `it holds ${place}`);
});

test("with nothing but Node, the demo downloads Pulumi and the provider, and previews with no cluster", async (t) => {
  const plugin = (version) =>
    path.join(process.env.PULUMI_HOME, `plugins/resource-kubernetes-v${version}/pulumi-resource-kubernetes`);
  const { asked, env } = await startMirror(t, {
    "/pulumi-v": archive(t, { "pulumi/pulumi": forwardTo(paths.engine) }),
    ...Object.fromEntries(
      VERSIONS.map((version) => [
        `kubernetes-v${version}-`,
        archive(t, { "pulumi-resource-kubernetes": forwardTo(plugin(version)) }),
      ]),
    ),
  });
  const tools = lab.folder("tools");
  const { output } = await must(demo({ ...env, PATH: barePath(t), HOLDFAST_TOOLS: tools }));
  assert.ok(output.includes(`Pulumi: ${tools}/pulumi-`), output);
  assert.match(output, /Provider: the published releases[^]*Cluster: none/);
  assert.deepEqual(violated(output), BLOCKS);
  assert.deepEqual(
    asked.map((url) => /(pulumi|kubernetes)-v[\d.]+-/.exec(url)?.[1]),
    ["pulumi", "kubernetes", "kubernetes"],
  );
});

test("with --cluster, the demo deploys, shows both blocks and leaves the user's login and cluster alone", async (t) => {
  const own = lab.folder("user");
  const env = {
    PATH: barePath(t),
    PULUMI_HOME: path.join(own, "home"),
    PULUMI_BACKEND_URL: `file://${own}`,
    KUBECONFIG: path.join(own, "kubeconfig"),
  };
  const { output } = await must(demo(env, "--cluster"));
  assert.ok(output.includes(`Pulumi: ${paths.engine},`), output);
  assert.deepEqual(violated(output), BLOCKS);
  assert.ok(!output.includes(TOKEN));
  assert.deepEqual(fs.readdirSync(own), []);
});

test("the demo uses the Pulumi on the PATH, and fails when the pack does not block", async (t) => {
  const PATH = barePath(t, { pulumi: `[ "$1" = preview ] && set -- preview; ${forwardTo(paths.engine)}` });
  const { code, stdout, stderr } = await demo({ PATH });
  assert.ok(stdout.includes(`Pulumi: ${PATH}/pulumi,`), stdout);
  assert.equal(code, 1);
  assert.match(stderr, /no-provider-downgrade should have blocked/);
});
