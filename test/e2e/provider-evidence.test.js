// The pack asks providers' plugins. The clouds are the stand-in of rig/cloud-plugin.js; the other plugins are real.
const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { test } = require("node:test");
const { identify } = require("../../dist/src/os/process-table");
const { TOKEN, lab, notices, violations } = require("../rig");
const { CLOUDS, account, cloudCalls, cloudResource } = require("../rig/cloud-kit");
const { deployed, expect } = require("./support/guarded");

const [REPLACEMENT, PROVIDER] = ["no-guarded-replacement", "no-provider-replacement"];
const EKS = "aws:eks/cluster:Cluster";
const DATABASE = "aws:rds/instance:Instance";
const ab = (next) => (next ? "b" : "a");

/** The names of what a run's findings say will or may be replaced. */
const replaced = (run) =>
  [...violations(run).matchAll(/"([\w-]+)"(?:, which)? (will|may) be replaced/g)]
    .map(([, name, how]) => `${name} ${how}`)
    .sort();

/** Pulumi's own plugin for dynamic providers comes in its Node.js SDK. This puts it on a PATH. */
function pathWithDynamicProvider() {
  const folder = lab.folder();
  const start = [process.execPath, require.resolve("@pulumi/pulumi/cmd/dynamic-provider")].map((each) => `'${each}'`);
  fs.writeFileSync(path.join(folder, "pulumi-resource-pulumi-nodejs"), `#!/bin/sh\nexec ${start.join(" ")} "$@"\n`, {
    mode: 0o755,
  });
  return `${folder}${path.delimiter}${process.env.PATH}`;
}

const diskProvider = {
  create: async (inputs) => ({ id: "disk", outs: inputs }),
  diff: async (_, olds, news) => ({
    changes: olds.zone !== news.zone || olds.size !== news.size,
    replaces: olds.zone === news.zone ? [] : ["zone"],
  }),
};

test("cloud resources are judged by their providers' answers, and one set of waivers holds for the preview and the update", async () => {
  const program =
    (next) =>
    ({ pulumi }) => {
      const provider = account("aws", "main", { replacedBy: ["fabric", "password", "boot"], dialect: "detailed" });
      const boot = (text) => new pulumi.asset.StringAsset(text);
      cloudResource(EKS, "untabled", { fabric: { mode: ab(next) } }, { provider });
      cloudResource(EKS, "tabled", { roleArn: ab(next) }, { provider });
      cloudResource(DATABASE, "rekeyed", { password: pulumi.secret(`${TOKEN}-${ab(next)}`) }, { provider });
      cloudResource(DATABASE, "same-secret", { password: pulumi.secret(TOKEN), size: ab(next) }, { provider });
      cloudResource(DATABASE, "new-asset", { boot: boot(ab(next)) }, { provider });
      cloudResource(DATABASE, "same-asset", { boot: boot("a"), size: ab(next) }, { provider });
      cloudResource(DATABASE, "ignored", { fabric: ab(next), size: ab(next) }, { provider, ignoreChanges: ["fabric"] });
      cloudResource(DATABASE, "drifted", { fabric: "a" }, { provider });
      cloudResource(DATABASE, "by-default", { engine: ab(next) }, { version: CLOUDS.aws });
      cloudResource(
        "digitalocean:index/kubernetesCluster:KubernetesCluster",
        "moved",
        {},
        {
          provider: account("digitalocean", "ocean", { region: ab(next) }),
        },
      );
      new pulumi.dynamic.Resource(diskProvider, "rezoned", { zone: ab(next), size: "a" });
      new pulumi.dynamic.Resource(diskProvider, "grown", { zone: "a", size: ab(next) });
    };
  await lab.open();
  const log = path.join(lab.folder(), "calls");
  const it = await deployed(program(false), { envVars: { CLOUD_LOG: log, PATH: pathWithDynamicProvider() } });
  const settings = it.settings({ "pack-settings": { guardTypes: ["aws:rds/*", "pulumi-nodejs:*"] } });
  expect(await it.preview(program(false), settings));
  assert.deepEqual(cloudCalls(log), []);

  await it.stack.setConfig("aws:replacedBy", { value: "engine" });
  const state = await it.stack.exportStack();
  state.deployment.resources.find(({ urn }) => urn.endsWith("::drifted")).outputs.fabric = "b";
  await it.stack.importStack(state);
  const blocked = await it.preview(program(true), settings);
  const names = ["by-default", "drifted", "new-asset", "ocean", "rekeyed", "rezoned", "untabled"];
  assert.deepEqual(
    replaced(blocked),
    names.map((name) => `${name} will`),
    blocked.output,
  );
  assert.ok(!blocked.output.includes(TOKEN));
  const starts = cloudCalls(log).filter(({ call }) => call === "start");
  assert.deepEqual(starts.map(({ version }) => version).sort(), [CLOUDS.digitalocean, CLOUDS.aws, CLOUDS.aws]);

  it.grantWaivers(blocked);
  const { result } = expect(await it.up(program(true), settings));
  // The engine replaced those seven and the cluster under the provider, and nothing else.
  assert.equal(result.summary.resourceChanges.replace, names.length + 1);
});

test("a plugin that hangs or refuses its credentials leaves the tables' verdict, one line and no process", async () => {
  const program = (next) => () => {
    const provider = account("aws", "main");
    for (const name of ["one", "two"]) cloudResource(EKS, name, { tag: ab(next) }, { provider });
    cloudResource(EKS, "tabled", { roleArn: ab(next) }, { provider });
  };
  await lab.open();
  const log = path.join(lab.folder(), "calls");
  const it = await deployed(program(false), { envVars: { CLOUD_LOG: log } });
  const preview = (evidence) =>
    it.preview(program(true), it.settings({ "pack-settings": { evidence }, "preview-before-update": { mode: "off" } }));
  expect(await preview({ provider: false }), REPLACEMENT);
  assert.deepEqual(cloudCalls(log), []);

  for (const [fault, timeoutSeconds, why] of [
    ["hangs", 2, /no answer came in 2 s/],
    ["refuses credentials", 60, /its plugin refused its configuration or credentials/],
  ]) {
    it.stack.workspace.envVars.CLOUD_FAULT = fault;
    const run = expect(await preview({ timeoutSeconds }), REPLACEMENT);
    assert.match(violations(run), why);
    assert.equal(notices(run).match(/could not ask the aws provider/g).length, 1, run.output);
    assert.ok(!run.output.includes(TOKEN));
  }
  const left = cloudCalls(log).filter(({ pid, env }) => identify(pid).started || (env && fs.existsSync(env.TMPDIR)));
  assert.deepEqual(left, []);
});

test("a kubeconfig that a tag hides is left to the update, which blocks if the server has moved", async () => {
  const program =
    ({ tag = "a", host, second } = {}) =>
    (k) => {
      const opts = { provider: account("aws", "main") };
      const cluster = cloudResource(EKS, "prod", { tag, endpoint: k.kubeconfig({ host }) }, opts);
      const source = second ? cloudResource(EKS, "second", { endpoint: k.kubeconfig() }, opts) : cluster;
      k.shop({ provider: k.provider({ kubeconfig: source.kubeconfig }) });
    };
  const it = await deployed(program());
  const moved = program({ tag: "b", host: "localhost" });
  assert.equal(notices(expect(await it.preview(moved))).match(/The update decides/g).length, 1);
  assert.deepEqual(replaced(await it.preview(program({ tag: "b", second: true }))), ["cluster may"]);
  expect(await it.up(moved), PROVIDER);
  assert.deepEqual(it.lost(), []);
});

test("a namespace that a tag hides is left to the update, which blocks only if it has changed", async () => {
  const program = (tag, space) => (k) => {
    const cluster = cloudResource(EKS, "prod", { tag, endpoint: "none" }, { provider: account("aws", "main") });
    const opts = { provider: k.provider() };
    const name = k.namespace(opts).metadata.name;
    k.deployment(
      cluster.kubeconfig.apply(() => space ?? name),
      opts,
    );
  };
  const it = await deployed(program("a"));
  assert.match(notices(expect(await it.preview(program("b")))), /The update decides/);
  expect(await it.up(program("b")));
  expect(await it.up(program("c", "default")), REPLACEMENT);
  assert.deepEqual(it.lost(), []);
});

test("a machine, a delete-first chain, a newer Kubernetes provider and an object replaced onto itself are each blocked", async () => {
  const front = (k, space, next, opts) =>
    new k.k8s.core.v1.Service(
      "front",
      { metadata: k.meta("front", space, { labels: { tier: ab(next) } }), spec: { ports: [{ port: 80 }] } },
      { replaceOnChanges: ["metadata.labels"], ...opts },
    );
  const program = (next, safely) => (k) => {
    const provider = k.provider({}, { version: "5.0.0" }, "newer");
    const space = k.namespace({ provider }).metadata.name;
    k.deployment(space, { provider }, { logical: "reselected", name: "reselected", app: ab(next) });
    k.deployment(space, { provider }, { logical: "updated", name: "updated", image: `web:${ab(next)}` });

    k.release(space, { provider }, { image: `store:${ab(next)}` });

    const aws = account("aws", "main", { replacedBy: ["zone"], deleteFirst: true });
    const bucket = cloudResource("aws:s3/bucket:Bucket", "assets", { zone: ab(next) }, { provider: aws });
    k.deployment(space, { provider }, { envFrom: [{ configMapRef: { name: bucket.id } }] });

    const inputs = { image: ab(next), endpoint: k.kubeconfig() };
    const ocean = account("digitalocean", "ocean", { replacedBy: ["image"] });
    const { kubeconfig } = cloudResource("digitalocean:index/droplet:Droplet", "k3s", inputs, { provider: ocean });
    const onMachine = k.provider({ kubeconfig, clusterIdentifier: "k3s" });
    k.claim(space, { provider: onMachine });

    front(k, space, next || safely, { provider: k.provider({}, {}, "plain"), deleteBeforeReplace: safely });
  };
  await lab.open();
  lab.plugin("5.0.0");
  const it = await deployed(program(false));
  const blocked = await it.preview(program(true));
  assert.deepEqual(replaced(blocked), ["assets will", "front will", "k3s will", "reselected will"], blocked.output);
  assert.doesNotMatch(blocked.output, /could not ask the (aws|digitalocean|kubernetes) provider|not be rendered/);

  expect(await it.up(program(false, true)));
  assert.match(lab.kubectl("get", "service", "front", "--namespace", it.tag, "--show-labels"), /tier=b/);
});
