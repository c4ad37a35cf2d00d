// Everyday changes, all in one stack. docs/accuracy.md gives the result.
const assert = require("node:assert/strict");
const { test } = require("node:test");
const { TOKEN, lab, notices, violations } = require("../rig");
const { account, cloudResource, installCloud } = require("../rig/cloud-kit");
const { deployed, expect } = require("./support/guarded");
const { kit } = require("../rig/kit");
const { builders, tagOf } = require("./support/rows");

const pick = (next, before, after) => (next ? after : before);
const named = (c, name, more) => c.meta(name, c.here(), more);
const workload = (c, spec, more) => ({
  selector: { matchLabels: { app: "web" } },
  template: c.pod("web", "web:1", more),
  ...spec,
});
const web = (c, spec, more) =>
  new c.k8s.apps.v1.Deployment("web", { metadata: named(c, "web"), spec: workload(c, spec, more) }, c.own());
const service = (c, spec) =>
  new c.k8s.core.v1.Service(
    "front",
    { metadata: named(c, "front"), spec: { ports: [{ port: 80 }], ...spec } },
    c.own(),
  );
const job = (c, image) => ({ template: { spec: { ...c.pod("job", image).spec, restartPolicy: "Never" } } });
const release = (c, values) => kit(c.tag).release(c.here(), c.own(), values);

const OPERATIONS = {
  "no change": (c) => [c.deployment(), c.under({})],
  "a new image": (c, next) => c.deployment({}, { image: pick(next, "web:1", "web:2") }),
  "a Deployment is scaled up": (c, next) => web(c, { replicas: pick(next, 1, 4) }),
  "a Deployment is scaled to zero": (c, next) => web(c, { replicas: pick(next, 2, 0) }),
  "a StatefulSet is scaled up": (c, next) => c.statefulSet(c.here(), c.own(), { replicas: pick(next, 1, 2) }),
  "a StatefulSet that keeps its claims is scaled down": (c, next) =>
    c.statefulSet(c.here(), c.own(), { replicas: pick(next, 2, 1) }),
  "a new environment variable": (c, next) => web(c, {}, { env: pick(next, [], [{ name: "MODE", value: "fast" }]) }),
  "new resource limits": (c, next) => web(c, {}, { resources: { limits: { cpu: pick(next, "0.5", "2") } } }),
  "a new label on a Namespace": (c, next) => c.namespace({}, { labels: pick(next, {}, { team: "web" }) }),
  "a new Service": (c, next) => [c.deployment(), next && service(c)],
  "a Service is removed": (c, next) => [c.deployment(), next || service(c)],
  "a load balancer's port changes": (c, next) =>
    service(c, { type: "LoadBalancer", ports: [{ port: pick(next, 80, 443) }] }),
  "a new workload": (c, next) => [c.deployment(), next && c.deployment({}, { logical: "api", name: "api" })],
  "a new claim": (c, next) => [c.deployment(), next && c.claim("uploads", "uploads")],
  "a new Namespace with a workload": (c, next) => next && c.deployment(),
  "an auto-named ConfigMap is edited": (c, next) => c.settings(pick(next, "a", "b")),
  "an auto-named Secret is rotated"(c, next) {
    const login = new c.k8s.core.v1.Secret(
      "login",
      { metadata: { namespace: c.here() }, stringData: { word: pick(next, "a", "b") } },
      c.own(),
    );
    c.deployment({}, { envFrom: [{ secretRef: { name: login.metadata.name } }] });
  },
  "a named ConfigMap that nothing uses is edited": (c, next) =>
    new c.k8s.core.v1.ConfigMap("flags", { metadata: named(c, "flags"), data: { on: `${next}` } }, c.own()),
  "a CronJob's schedule changes": (c, next) =>
    new c.k8s.batch.v1.CronJob(
      "backup",
      {
        metadata: named(c, "backup"),
        spec: { schedule: pick(next, "0 3 * * *", "0 4 * * *"), jobTemplate: { spec: job(c, "job:1") } },
      },
      c.own(),
    ),
  "a migration Job runs with a new image": (c, next) =>
    new c.k8s.batch.v1.Job("migrate", { metadata: named(c), spec: job(c, pick(next, "job:1", "job:2")) }, c.own()),
  "a resource is renamed with an alias": (c, next) =>
    c.claim(pick(next, "uploads", "files"), "uploads", pick(next, {}, { aliases: [{ name: "uploads" }] })),
  "a claim gains protect": (c, next) => c.claim("uploads", "uploads", { protect: next }),
  "a rotated token": (c, next) =>
    c.under({ kubeconfig: c.pulumi.secret(c.kubeconfig({ token: `${TOKEN}-${pick(next, 1, 2)}` })) }),
  "a provider upgrade": (c, next) => c.under({}, { version: pick(next, "4.18.0", "4.25.0") }),
  "a chart upgrade": (c, next) => release(c, { image: pick(next, "store:1", "store:2") }),
  "a chart gains a claim": (c, next) => release(c, { claim: next }),
  "a new image in a Chart v4": (c, next) =>
    new c.k8s.helm.v4.Chart(
      "store",
      { chart: c.chart, namespace: c.here(), skipAwait: true, values: { image: pick(next, "store:1", "store:2") } },
      c.own(),
    ),
  "a cluster tag"(c, next) {
    const inputs = { endpoint: c.kubeconfig(), tags: { team: pick(next, "a", "b") } };
    c.under({
      kubeconfig: cloudResource("aws:eks/cluster:Cluster", "prod", inputs, c.own({ provider: account("aws", c.tag) }))
        .kubeconfig,
    });
  },
  "a worker is retired": (c, next) => [c.deployment(), next || c.deployment({}, { logical: "worker", name: "worker" })],
};

test("routine work is never blocked, and only a cluster's tag and a retired worker print a line", async () => {
  await lab.open();
  installCloud(process.env.PULUMI_HOME, "aws", "7.0.0");
  const program = (next) => (k) =>
    Object.values(OPERATIONS).forEach((operation, row) => operation(builders(tagOf(k.tag, row)), next));
  const it = await deployed(program(false));
  const lines = async (operation) => {
    const run = expect(await operation(program(true)));
    assert.doesNotMatch(violations(run), /\[advisory\]/);
    return notices(run).match(/Holdfast: .*/g) ?? [];
  };
  const [waits, retires, ...others] = await lines(it.preview);
  assert.match(waits, /update decides/);
  assert.match(retires, /This removes Deployment \w+\/worker\./);
  assert.deepEqual(others, []);
  assert.deepEqual(
    (await lines(it.up)).filter((line) => !line.includes("/worker.")),
    [],
  );
  assert.deepEqual(it.lost(), ["Deployment/worker"]);
  assert.deepEqual(await lines(it.preview), []);
});
