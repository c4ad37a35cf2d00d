// A chart lists no children while its provider's kubeconfig is unknown, and a second preview shows them.
const assert = require("node:assert/strict");
const path = require("node:path");
const { test } = require("node:test");
const { deployed, expect } = require("./support/guarded");
const { guardedUp } = require("../../dist/src/automation");
const { attempt, lab, must, violations } = require("../rig");
const { follows } = require("./support/safe-ways");

const CHART = path.join(__dirname, "../rig/chart");
const LEFT = /PersistentVolumeClaim .*, which is no longer in the program/;

/** The ConfigMap stands for a cluster: any change to it makes the kubeconfig unknown. */
const onDisk =
  (generation, claim) =>
  ({ tag }) => ({
    resources: {
      source: {
        type: "kubernetes:core/v1:ConfigMap",
        properties: { metadata: { namespace: "default" }, data: { generation } },
        options: { version: "4.25.0" },
      },
      cluster: {
        type: "pulumi:providers:kubernetes",
        properties: {
          kubeconfig: { "fn::join": ["\n# ", [lab.kubeconfig(), "${source.id}"]] },
          clusterIdentifier: "lab",
        },
        options: { version: "4.25.0" },
      },
      shop: {
        type: "kubernetes:core/v1:Namespace",
        properties: { metadata: { name: tag } },
        options: { provider: "${cluster}", version: "4.25.0" },
      },
      store: {
        type: "kubernetes:helm.sh/v4:Chart",
        properties: { chart: CHART, namespace: tag, skipAwait: true, values: { claim } },
        options: { provider: "${cluster}", version: "4.25.0", dependsOn: ["${shop}"] },
      },
    },
  });

const inline = (generation, claim) => (k) => {
  const provider = k.provider({ kubeconfig: k.late(k.kubeconfig(), generation), clusterIdentifier: "lab" });
  const dependsOn = k.namespace({ provider });
  new k.k8s.helm.v4.Chart(
    "store",
    { chart: CHART, namespace: k.tag, skipAwait: true, values: { claim } },
    { provider, dependsOn },
  );
};

test("the program is on disk, and the pack sees a claim leave the chart", async () => {
  const it = await lab.project({ program: onDisk("1", true) });
  await must(it.pulumi(["up", "--yes", "--skip-preview"]));
  it.declare(onDisk("2", false));
  const blocked = violations(expect(await it.wrapped(["preview"]), "no-guarded-removal"));
  assert.match(blocked, LEFT);
  assert.doesNotMatch(blocked, /Deployment/);
  it.declare(onDisk("2", true));
  assert.doesNotMatch(expect(await it.wrapped(["preview"])).output, /lists no children/);
});

test("the program is inline, and a preview and guardedUp both see it", async () => {
  const it = await deployed(inline("1", true));
  assert.match(violations(expect(await it.preview(inline("2", false)), "no-guarded-removal")), LEFT);
  const up = (claim) => attempt((io) => guardedUp(it.stack, { ...io, program: async () => inline("2", claim)(it.k) }));
  const { error } = await up(false);
  assert.deepEqual([error?.reason, error?.phase], ["blocked", "preview"], error?.message);
  assert.match(error.message, LEFT);
  assert.doesNotMatch(expect(await up(true)).output, /lists no children/);
  assert.deepEqual(it.lost(), []);
});

test("only the update knows the value that drops a chart's claim", async () => {
  const program = (generation) => (k) => {
    const dependsOn = k.namespace();
    const source = new k.k8s.core.v1.ConfigMap("source", { metadata: { namespace: "default" }, data: { generation } });
    const claim = k.pulumi.all([source.id, source.data]).apply(([, data]) => data.generation !== "bare");
    new k.k8s.helm.v4.Chart(
      "store",
      { chart: CHART, namespace: k.tag, skipAwait: true, values: { claim } },
      { dependsOn },
    );
  };
  const it = await deployed(program("1"));
  expect(await it.up(program("2")));
  assert.match(violations(expect(await it.up(program("bare")), "no-guarded-removal")), LEFT);
  assert.deepEqual(it.lost(), []);
});

test("a claim is made inside an apply, and its source is deployed first as the finding says", async () => {
  const program = (generation) => (k) => {
    const namespace = k.namespace().metadata.name;
    k.late(undefined, generation).apply(() => k.claim(namespace));
  };
  const it = await deployed(program("1"));
  const said = violations(expect(await it.preview(program("2")), "no-guarded-removal"));
  const [, , flags] = follows("targetSource").exec(said);
  expect(await it.up(program("2"), { target: flags.match(/urn:[^\s'"]+/g) }));
  expect(await it.up(program("2")));
  assert.deepEqual(it.lost(), []);
});
