const assert = require("node:assert/strict");
const { test } = require("node:test");
const { deployed, expect } = require("./support/guarded");
const { guardedUp } = require("pulumi-holdfast/automation");
const { lab, must, notices, violations } = require("../rig");
const { follows } = require("./support/safe-ways");

const get = (it, kind, name) => JSON.parse(lab.kubectl("get", kind, name, "--namespace", it.tag, "--output=json"));
async function deploysGreen(it, program) {
  for (const operation of [it.preview, it.up]) expect(await operation(program));
}

test("a StatefulSet gets a new claim template by the printed commands, and its pod and claim stay", async () => {
  const program = (storage) => (k) => k.statefulSet(k.namespace().metadata.name, {}, { storage });
  const it = await deployed(program("1Gi"));
  lab.kubectl("wait", "--for=create", "pod/db-0", "--namespace", it.tag, "--timeout=120s");
  const standing = () =>
    [get(it, "pod", "db-0"), get(it, "pvc", "data-db-0")].map(({ metadata }) => [
      metadata.uid,
      metadata.deletionTimestamp,
    ]);
  const before = standing();

  // The API server refuses the dry run of this replacement, so an update has no plan.
  assert.match(violations(expect(await it.up(program("2Gi")), "preview-before-update")), /a field cannot be changed/);
  const [advice] = follows("orphanStatefulSet").exec(
    violations(expect(await it.preview(program("2Gi")), "no-guarded-replacement")),
  );
  const [[, ...orphan], [, ...refresh]] = [...advice.matchAll(/`(.*?)`/g)].map(([, command]) => command.split(" "));
  lab.kubectl(...orphan);
  await must(it.pulumi([...refresh, "--yes"]));
  await deploysGreen(it, program("2Gi"));
  assert.equal(get(it, "statefulset", "db").spec.volumeClaimTemplates[0].spec.resources.requests.storage, "2Gi");
  assert.deepEqual(standing(), before);
});

test("a claim's filled-in volume is written down and taken out again, and drifted data is written into the program", async () => {
  const program = (volumeName, mode) => (k) => {
    const namespace = k.namespace().metadata.name;
    const spec = {
      accessModes: ["ReadWriteOnce"],
      resources: { requests: { storage: "1Gi" } },
      volumeName: volumeName && k.tag,
    };
    new k.k8s.core.v1.PersistentVolumeClaim("uploads", { metadata: k.meta("uploads", namespace), spec });
    const settings = new k.k8s.core.v1.ConfigMap("settings", {
      metadata: { name: "settings", namespace },
      data: { mode },
    });
    k.deployment(namespace, {}, { envFrom: [{ configMapRef: { name: settings.metadata.name } }] });
  };
  const it = await deployed(program(undefined, "a"));
  const disk = {
    accessModes: ["ReadWriteOnce"],
    capacity: { storage: "1Gi" },
    nfs: { server: "nfs.invalid", path: "/" },
  };
  lab.apply({
    apiVersion: "v1",
    kind: "PersistentVolume",
    metadata: { name: it.tag },
    spec: { ...disk, claimRef: { namespace: it.tag, name: "uploads" } },
  });
  lab.kubectl("wait", "pvc/uploads", "--namespace", it.tag, "--for=jsonpath={.status.phase}=Bound", "--timeout=120s");
  // As a mutating webhook would leave it: the cluster and the state's outputs differ from the inputs.
  lab.kubectl("patch", "configmap", "settings", "--namespace", it.tag, "--patch", '{"data":{"mode":"b"}}');
  const state = await it.stack.exportStack();
  state.deployment.resources.find(({ urn }) => urn.endsWith("::settings")).outputs.data.mode = "b";
  await it.stack.importStack(state);

  const said = violations(
    expect(await it.preview(program(true, "a")), "no-guarded-replacement", "no-guarded-replacement"),
  );
  for (const way of [follows("dropFilledIn"), follows("matchLive")]) assert.match(said, way);
  await must(it.pulumi(["refresh", "--yes"]));
  await deploysGreen(it, program(undefined, "b"));
  assert.deepEqual(it.lost(), []);
});

test("a program declares less in the update than in its preview: stack.up says so too late, and guardedUp stops it", async () => {
  const program = (k) => {
    const namespace = k.namespace().metadata.name;
    if (k.pulumi.runtime.isDryRun()) k.claim(namespace);
  };
  const whole = (k) => k.claim(k.namespace().metadata.name);
  const it = await deployed(whole);
  await assert.rejects(guardedUp(it.stack, { program: async () => program(it.k), maxRounds: 1 }), { reason: "plan" });
  assert.deepEqual(it.lost(), []);
  assert.match(violations(expect(await it.up(program), "no-guarded-removal")), follows("holdToPreview"));
});

/** A printed option, as the program would have it once pasted. */
const pasted = (k, option) => new Function("pulumi", `return { ${option} };`)(k.pulumi);

test("a Chart moves from v3 to v4, and then to a Release, each by the one finding's fix", async () => {
  const args = (k) => ({ namespace: k.namespace().metadata.name, skipAwait: true });
  const it = await deployed((k) => new k.k8s.helm.v3.Chart("store", { path: k.chart, ...args(k) }));
  const v4 = (option, values) => (k) =>
    new k.k8s.helm.v4.Chart("store", { chart: k.chart, ...args(k), values: values?.(k) }, pasted(k, option));
  const toV4 = violations(expect(await it.preview(v4("")), "one-resource-per-object"));
  const [, , aliases] = follows("aliasChildren").exec(toV4);
  assert.ok(!aliases.includes(it.stackName), aliases);
  expect(await it.up(v4(aliases)));
  assert.match(
    notices(expect(await it.preview(v4("", (k) => ({ image: k.late("store:1", "1") }))))),
    /lists no children/,
  );

  const release = (k) => k.release(k.namespace().metadata.name);
  const toRelease = violations(expect(await it.preview(release), "no-guarded-removal"));
  expect(await it.up(v4(follows("retainChildren").exec(toRelease)[2])));
  assert.match(toRelease, follows("handToRelease"));
  for (const [, command] of toRelease.matchAll(/^ +kubectl (.*)/gm)) lab.kubectl(...command.split(" "));
  expect(await it.up(release));
  assert.deepEqual(it.lost(), []);
});

test("three resources move into a component, and the one finding's alias keeps them", async () => {
  const program = (option) => (k) => {
    const namespace = k.namespace().metadata.name;
    const parent = option === undefined ? undefined : new k.pulumi.ComponentResource("shop:index:Site", "site");
    const opts = { parent, ...pasted(k, option ?? "") };
    for (const name of ["a", "b"]) k.deployment(namespace, opts, { logical: name, name });
    k.claim(namespace, opts);
  };
  const it = await deployed(program());
  const said = violations(expect(await it.up(program("")), "one-resource-per-object"));
  assert.match(said, /options of "a", "b" and "uploads": aliases: /);
  expect(await it.up(program(/aliases: .*/.exec(said)[0])));
  assert.deepEqual(it.lost(), []);
});
