// examples/cluster-lock.yaml on the real API server. It touches only what has its label, so the other tests can share the cluster.
const assert = require("node:assert/strict");
const path = require("node:path");
const { after, before, test } = require("node:test");
const { setTimeout: sleep } = require("node:timers/promises");
const { lab, must, run, shopProgram, violated } = require("../rig");
const { recipe } = require("./support/recipes");

const LOCK = path.join(lab.pack, "examples/cluster-lock.yaml");
const UP = ["up", "--yes", "--skip-preview"];
const labels = { "holdfast/lock": "true" };
const spec = { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } };
const claim = (name, more) => ({
  apiVersion: "v1",
  kind: "PersistentVolumeClaim",
  metadata: { name, namespace: it.tag, ...more },
  spec,
});

/** The API server's refusal, or "" if kubectl may delete it. */
function refusalOf(...args) {
  try {
    lab.kubectl("delete", "--wait=false", ...args);
    return "";
  } catch (error) {
    return error.stderr;
  }
}
const unlock = (text) => lab.kubectl(.../(?<=To unlock it: kubectl ).*/.exec(text)[0].split(" "));
const audit = async (...flags) =>
  (await must(run(path.join(lab.pack, "bin/holdfast"), ["audit", it.workDir, ...flags], { env: it.envVars }))).stdout;

let it, objects, auditBeforeLock;
before(async () => {
  it = await lab.project({ program: shopProgram({ without: ["web"] }) });
  await must(it.pulumi(UP));
  objects = it.liveObjects();
  const [install, label] = recipe("Lock data in the cluster")[0].split("\n");
  const here = { shop: it.tag, "examples/cluster-lock.yaml": LOCK };
  const follow = (command) =>
    lab.kubectl(
      ...command
        .split(" ")
        .slice(1)
        .map((word) => here[word] ?? word),
    );
  follow(label);
  auditBeforeLock = await audit();
  follow(install);
  for (let tries = 0; tries < 100 && !refusalOf("namespace", it.tag, "--dry-run=server"); tries++) await sleep(200);
});
after(() => lab.kubectl("delete", "--filename", LOCK));

test("audit says which data is locked, and that a label with no lock is not", async () => {
  assert.match(auditBeforeLock, /covers 1 object with data, but the cluster has no lock/);
  assert.doesNotMatch(auditBeforeLock, /locked/);
  assert.match(await audit(), /1 of them locked[^]*PersistentVolumeClaim \w+\/uploads \(1Gi\): locked/);
});

test("kubectl deletes the Namespace, a claim, or all claims", () => {
  assert.match(refusalOf("namespace", it.tag), /Namespace \w+ is locked by the label holdfast\/lock=true\. To unlock/);
  for (const which of ["uploads", "--all"])
    assert.match(refusalOf("pvc", which, "--namespace", it.tag), /uploads is locked .* on its namespace\. To unlock/);
  assert.match(refusalOf("--raw", `/api/v1/namespaces/${it.tag}/persistentvolumeclaims`), /uploads is locked/);
  assert.deepEqual(it.lostSince(objects), []);
});

test("a volume and a CRD have the label, and the refusal's command unlocks each", () => {
  const group = `${it.tag}.example.com`;
  const versions = [{ name: "v1", served: true, storage: true, schema: { openAPIV3Schema: { type: "object" } } }];
  for (const object of [
    {
      apiVersion: "v1",
      kind: "PersistentVolume",
      metadata: { name: it.tag, labels },
      spec: {
        accessModes: ["ReadWriteOnce"],
        capacity: { storage: "1Gi" },
        storageClassName: it.tag,
        hostPath: { path: "/data" },
      },
    },
    {
      apiVersion: "apiextensions.k8s.io/v1",
      kind: "CustomResourceDefinition",
      metadata: { name: `widgets.${group}`, labels },
      spec: { group, scope: "Namespaced", names: { plural: "widgets", kind: "Widget" }, versions },
    },
  ]) {
    lab.apply(object);
    const refusal = refusalOf(object.kind, object.metadata.name);
    assert.match(refusal, new RegExp(`${object.kind} \\S+ is locked`));
    unlock(refusal);
    assert.equal(refusalOf(object.kind, object.metadata.name), "");
  }
});

test("a pod goes, and takes its ephemeral claim but not the claim of its StatefulSet", async () => {
  const containers = [{ name: "main", image: "db:1" }];
  lab.apply({ apiVersion: "v1", kind: "Pod", metadata: { name: "db-0", namespace: it.tag }, spec: { containers } });
  const uid = lab.kubectl("get", "pod/db-0", "--namespace", it.tag, "--output=jsonpath={.metadata.uid}");
  const ownerReferences = [{ apiVersion: "v1", kind: "Pod", name: "db-0", uid, controller: true }];
  for (const name of ["db-0-scratch", "data-db-0"]) lab.apply(claim(name, { ownerReferences }));
  lab.kubectl("delete", "pod/db-0", "--namespace", it.tag);
  const claims = () => [...it.liveObjects().values()].filter((label) => label.includes("db-0"));
  for (let tries = 0; tries < 100 && claims().length > 1; tries++) await sleep(200);
  assert.deepEqual(claims(), ["PersistentVolumeClaim/data-db-0"]);
  assert.match(refusalOf("pvc", "data-db-0", "--namespace", it.tag), /is locked/);
});

// The cluster has no nodes, so this makes the request that the Job's pod would, as its service account.
test("a hook's Job deletes a claim", () => {
  const inShop = ["--namespace", it.tag];
  lab.kubectl("create", "role", "hook", "--verb=get,delete", "--resource=pvc", ...inShop);
  lab.kubectl("create", "rolebinding", "hook", "--role=hook", `--serviceaccount=${it.tag}:hook`, ...inShop);
  assert.match(refusalOf("pvc", "uploads", ...inShop, `--as=system:serviceaccount:${it.tag}:hook`), /is locked/);
});

test("plain `pulumi destroy`", async () => {
  const { code, output } = await it.pulumi(["destroy", "--yes", "--skip-preview"]);
  assert.deepEqual([code !== 0, /uploads is locked/.test(output)], [true, true], output);
  assert.deepEqual(it.lostSince(objects), []);
});

test("a program declares the claim in its preview, and not in its update", async () => {
  let isPreviewed = false;
  const onOutput = (text) => {
    // The update runs the program anew, and reads Main.yaml then.
    if (isPreviewed || !text.includes("PersistentVolumeClaim")) return;
    isPreviewed = true;
    it.write("program/Main.yaml", shopProgram({ without: ["web", "uploads"] })(it));
  };
  it.write("program/Main.yaml", shopProgram({ without: ["web"] })(it));
  it.declare({ main: "program" });
  const { output } = await it.pulumi(["up", "--yes", "--show-sames", "--policy-pack", lab.pack], { onOutput });
  assert.match(output, /^Updating[^]*uploads is locked/m);
  assert.deepEqual(it.lostSince(objects), []);
});

test("a waived removal is blocked before its first step, and goes through once its claim is unlocked", async () => {
  it.declare(shopProgram({ without: ["uploads"] }));
  it.grantWaivers(await it.wrapped(["preview"]));
  const blocked = await it.wrapped(UP);
  assert.deepEqual(violated(blocked), ["no-guarded-removal"], blocked.output);
  assert.match(
    blocked.output,
    /is waived, but the lock in .* will refuse to delete PersistentVolumeClaim \w+\/uploads/,
  );
  assert.ok(![...it.liveObjects().values()].includes("Deployment/web"));

  unlock(blocked.output);
  await must(it.wrapped(UP));
  assert.deepEqual(it.lostSince(objects), ["PersistentVolumeClaim/uploads"]);
});
