// What the cluster itself deletes, read from the real API server and checked against what its controllers then do.
const assert = require("node:assert/strict");
const { X509Certificate } = require("node:crypto");
const { once } = require("node:events");
const fs = require("node:fs");
const http = require("node:http");
const https = require("node:https");
const net = require("node:net");
const path = require("node:path");
const { test } = require("node:test");
const { setTimeout: sleep } = require("node:timers/promises");
const { clusterSource } = require("../../dist/src/evidence/cluster");
const { localHost } = require("../../dist/src/pulumi/host");
const { TOKEN, lab, must, notices, violated, violations } = require("../rig");
const { TENANT_TOKEN, holdfastRequests } = require("../rig/cluster");
const { deployed, expect } = require("./support/guarded");
const { follows } = require("./support/safe-ways");

const [REMOVAL, ONE] = ["no-guarded-removal", "one-resource-per-object"];
const CLAIM_SPEC = { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } };

const manifest = (apiVersion, kind, metadata, fields) => ({ apiVersion, kind, metadata, ...fields });
const claimOf = (metadata) => manifest("v1", "PersistentVolumeClaim", metadata, { spec: CLAIM_SPEC });
const applyAll = (...items) => lab.apply({ apiVersion: "v1", kind: "List", items });
function reference(kind, name, namespace = "default") {
  const { apiVersion, metadata } = JSON.parse(
    lab.kubectl("get", kind, name, "--namespace", namespace, "--output=json"),
  );
  return { apiVersion, kind, name, uid: metadata.uid };
}

function kubeconfigOf(user, entry) {
  return JSON.stringify({ ...JSON.parse(lab.kubeconfig({ json: true, entry })), users: [{ name: "admin", user }] });
}

async function eventually(check) {
  for (let tries = 1; ; tries++) {
    try {
      return check();
    } catch (error) {
      if (tries === 240) throw error;
      await sleep(500);
    }
  }
}

function database(k, name, opts, spec) {
  return new k.k8s.apps.v1.StatefulSet(
    name,
    {
      metadata: k.meta(name, k.tag),
      spec: {
        serviceName: name,
        podManagementPolicy: "Parallel",
        selector: { matchLabels: { app: name } },
        template: k.pod(name, "db:1"),
        volumeClaimTemplates: [{ metadata: { name: "data" }, spec: CLAIM_SPEC }],
        ...spec,
      },
    },
    opts,
  );
}

test("the findings name just what the cluster then deletes, and only reads were sent, none for a change in place", async () => {
  // The audit log tells this stack's requests by the user that it impersonates.
  const program = (next, image) => (k) => {
    const kubeconfig = k.pulumi.secret(
      kubeconfigOf({ token: `${TOKEN}-2`, as: k.tag, "as-groups": ["system:masters"] }),
    );
    const provider = k.provider({ kubeconfig, clusterIdentifier: "lab" });
    const opts = { provider, dependsOn: [k.namespace({ provider })] };
    const configMap = (name, data) => new k.k8s.core.v1.ConfigMap(name, { metadata: k.meta(name, k.tag), data }, opts);
    const persistentVolumeClaimRetentionPolicy = next ? { whenScaled: "Delete" } : undefined;
    k.deployment(k.tag, opts, { image });
    configMap("stays");
    configMap("replaced", { next: `${next}` });
    database(k, "scaled", opts, {
      replicas: next ? 1 : 3,
      ordinals: { start: next ? 1 : 0 },
      persistentVolumeClaimRetentionPolicy,
    });
    if (next) return;
    configMap("removed");
    database(k, "gone", opts, { persistentVolumeClaimRetentionPolicy: { whenDeleted: "Delete" } });
    new k.k8s.rbac.v1.ClusterRole("role", { metadata: { name: k.tag } }, opts);
    k.namespace({ provider }, { logical: "old", name: `${k.tag}-old` });
    k.crd(opts);
  };
  const it = await deployed(program(false));
  const { tag } = it;
  const [removed, replaced, stays] = ["removed", "replaced", "stays"].map((name) => reference("ConfigMap", name, tag));
  lab.apply(
    manifest(
      "v1",
      "Secret",
      { name: "hop", namespace: tag, ownerReferences: [removed] },
      { stringData: { word: TOKEN } },
    ),
  );
  const owned = (name, ...ownerReferences) => claimOf({ name, namespace: tag, ownerReferences });
  const disk = {
    capacity: { storage: "20Gi" },
    accessModes: ["ReadWriteOnce"],
    persistentVolumeReclaimPolicy: "Retain",
  };
  applyAll(
    owned("two-hops", reference("Secret", "hop", tag)),
    owned("both-go", removed, replaced),
    owned("one-stays", removed, stays),
    owned("of-role", reference("ClusterRole", tag)),
    claimOf({ name: "ledger", namespace: `${tag}-old`, annotations: { "meta.helm.sh/release-name": "billing" } }),
    manifest(
      "v1",
      "PersistentVolume",
      { name: tag },
      {
        spec: {
          ...disk,
          csi: { driver: "disk.example.com", volumeHandle: tag },
          claimRef: { namespace: `${tag}-old`, name: "ledger" },
        },
      },
    ),
    manifest(`${tag}.example.com/v1`, "Widget", { name: "blue", namespace: "default" }),
  );
  lab.kubectl(
    "wait",
    "pvc/ledger",
    "--namespace",
    `${tag}-old`,
    "--for=jsonpath={.status.phase}=Bound",
    "--timeout=90s",
  );
  await eventually(() =>
    assert.equal([...it.liveObjects().values()].filter((label) => label.includes("/data-")).length, 4),
  );
  const before = it.liveObjects();
  const sent = () => holdfastRequests(lab.site).filter(({ impersonatedUser }) => impersonatedUser?.username === tag);

  expect(await it.preview(program(false, "web:2")));
  assert.deepEqual(sent(), []);

  const blocked = await it.preview(program(true));
  const report = violations(blocked);
  assert.deepEqual([...new Set(violated(blocked))], [REMOVAL], blocked.output);
  assert.match(report, /ledger \(20Gi, disk retained; Helm release billing\)/);
  assert.match(report, /└─ Widget default\/blue/);
  assert.doesNotMatch(notices(blocked), /could not ask/);
  assert.ok(!blocked.output.includes(TOKEN));
  assert.deepEqual([...new Set(sent().map(({ verb }) => verb))].sort(), ["get", "list"]);

  const casualties = [
    ...report.matchAll(
      /^[ │├└─]+(Namespace|StatefulSet|PersistentVolumeClaim|CustomResourceDefinition) (?:[\w-]+\/)?([\w.-]+)/gm,
    ),
  ];
  const named = new Set(casualties.map(([, kind, name]) => `${kind}/${name.replace(tag, "shop")}`));
  assert.equal(named.size, 10, report);
  expect(await it.up(program(true), { policyPacks: [] }));
  await eventually(() => assert.deepEqual(it.lostSince(before), [...named].sort()));
});

test("each safe way keeps the claims that the cluster would delete", async () => {
  await lab.open();
  const group = "kustomize.toolkit.fluxcd.io";
  const schema = { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } };
  const spec = {
    group,
    scope: "Namespaced",
    names: { plural: "kustomizations", kind: "Kustomization" },
    versions: [{ name: "v1", served: true, storage: true, schema }],
  };
  // Flux itself does not run here, so its way is followed only as far as the verdict.
  lab.apply(
    manifest("apiextensions.k8s.io/v1", "CustomResourceDefinition", { name: `kustomizations.${group}` }, { spec }),
  );
  const program = (next, policy) => (k) => {
    const opts = { dependsOn: [k.namespace()] };
    const persistentVolumeClaimRetentionPolicy = { whenScaled: policy, whenDeleted: policy };
    database(k, "scaled", opts, { replicas: next ? 1 : 2, persistentVolumeClaimRetentionPolicy });
    if (next) return;
    database(k, "gone", opts, { persistentVolumeClaimRetentionPolicy });
    new k.k8s.core.v1.ConfigMap("owner", { metadata: k.meta("owner", k.tag) }, opts);
    const root = { prune: true, deletionPolicy: policy === "Retain" ? "Orphan" : "MirrorPrune" };
    new k.k8s.apiextensions.CustomResource(
      "apps",
      manifest(`${group}/v1`, "Kustomization", k.meta("apps", k.tag), { spec: root }),
      opts,
    );
  };
  const it = await deployed(program(false, "Delete"));
  lab.apply(claimOf({ name: "ledger", namespace: it.tag, ownerReferences: [reference("ConfigMap", "owner", it.tag)] }));
  const claims = () => JSON.parse(lab.kubectl("get", "pvc", "--namespace", it.tag, "--output=json")).items;
  await eventually(() => assert.equal(claims().length, 4));
  const before = it.liveObjects();
  const settings = it.settings({ "pack-settings": { unguardTypes: ["StatefulSet"] } });

  const report = violations(expect(await it.preview(program(true, "Delete"), settings), ...Array(4).fill(REMOVAL)));
  for (const way of [
    follows("retainScaled"),
    follows("retainDeleted"),
    follows("dropOwner"),
    follows("orphanDeployed"),
  ])
    assert.match(report, way);
  lab.apply(claimOf({ name: "ledger", namespace: it.tag }));
  expect(await it.up(program(false, "Retain"), { policyPacks: [] }));
  await eventually(() => assert.ok(claims().every(({ metadata }) => !metadata.ownerReferences)));
  expect(await it.up(program(true, "Retain"), settings));
  await eventually(() =>
    assert.match(lab.kubectl("get", "pods", "--namespace", it.tag, "--output=name"), /^pod\/scaled-0\n$/),
  );
  assert.deepEqual(it.lostSince(before), ["StatefulSet/gone"]);
});

test("a takeover blocks before its step, an import passes, and a disposable stack may delete only its own", async () => {
  const it = await lab.project({ stackName: "review-7" });
  const [production, own] = [`${it.tag}-prod`, `${it.tag}-own`];
  applyAll(manifest("v1", "Namespace", { name: production }), claimOf({ name: "ledger", namespace: production }));
  const space = (name, options) => ({
    type: "kubernetes:core/v1:Namespace",
    properties: { metadata: { name } },
    options: { version: "4.25.0", ...options },
  });
  const settings = it.write("policy.json", { "pack-settings": { disposableStacks: ["review-*"] } });
  const run = (resources, ...args) => (
    it.declare({ resources }),
    it.pulumi([...args, "--policy-pack", lab.pack, "--policy-pack-config", settings])
  );
  const UP = ["up", "--yes", "--skip-preview"];

  const refusal = violations(expect(await run({ shared: space(production) }, ...UP), ONE));
  assert.match(refusal, /would take over[^]*ledger/);
  assert.match(refusal, follows("shareOrImport"));
  assert.doesNotMatch((await must(it.pulumi(["stack", "export"]))).stdout, /core\/v1:Namespace/);

  const importing = { shared: space(production, { import: production }), own: space(own) };
  expect(await run(importing, "up", "--yes"));
  const report = violations(expect(await run({}, "preview"), REMOVAL));
  assert.match(report, /ledger .*not this stack's[^]*disposable, but not all/);
  assert.ok(!report.includes(own));
});

test("an inline program imports a Namespace that holds others' data, but may not create or rename onto one", async () => {
  const space = (name, options) => (k) => new k.k8s.core.v1.Namespace("shared", { metadata: { name } }, options);
  const it = await deployed(() => {});
  const [first, second] = [`${it.tag}-a`, `${it.tag}-b`];
  for (const name of [first, second])
    applyAll(manifest("v1", "Namespace", { name }), claimOf({ name: "ledger", namespace: name }));

  assert.match(violations(expect(await it.preview(space(first)), ONE)), /would take over[^]*ledger/);
  const importing = space(first, { import: first, retainOnDelete: true });
  assert.doesNotMatch(violations(expect(await it.preview(importing))), /\[advisory\]/);
  expect(await it.up(importing));
  for (const run of [it.preview, it.up])
    assert.match(violations(expect(await run(space(second, { retainOnDelete: true })), ONE)), /would take over/);
});

test("the cluster is read with each kind of credentials, and a tenant gets what the documented role allows", async (t) => {
  await lab.open();
  const folder = lab.folder("credentials");
  const name = path.basename(folder).toLowerCase();
  const source = clusterSource(localHost(folder, {}), folder);
  t.after(() => source.close());
  const { signal } = new AbortController();
  const claims = async (kubeconfig, namespace = name) =>
    (await source.objects({ access: { kubeconfig }, groupKind: "/PersistentVolumeClaim", namespace }, signal)).map(
      (each) => each.name,
    );
  const listen = async (server) => {
    await once(server.listen(0, "127.0.0.1"), "listening");
    t.after(() => server.close());
    return server.address().port;
  };

  const [, role] = /```yaml\n(apiVersion: rbac[^`]*)/.exec(
    fs.readFileSync(path.join(lab.pack, "docs/how-it-decides.md"), "utf8"),
  );
  const binding = {
    roleRef: { apiGroup: "rbac.authorization.k8s.io", kind: "ClusterRole", name: "holdfast" },
    subjects: [{ kind: "User", name: "tenant" }],
  };
  applyAll(
    require("js-yaml").load(role),
    manifest("v1", "Namespace", { name }),
    claimOf({ name: "ledger", namespace: name }),
    manifest("rbac.authorization.k8s.io/v1", "RoleBinding", { name, namespace: name }, binding),
  );

  const tunnels = [];
  const proxy = http.createServer().on("connect", ({ url }, socket) => {
    tunnels.push(url);
    const upstream = net.connect(lab.port, "127.0.0.1", () => socket.write("HTTP/1.1 200 OK\r\n\r\n"));
    for (const [from, to] of [
      [socket, upstream],
      [upstream, socket],
    ])
      from.on("error", () => to.destroy()).pipe(to);
  });
  const [cert, key] = ["crt", "key"].map((ending) => path.join(lab.site, `certs/apiserver.${ending}`));
  const verified = {
    "insecure-skip-tls-verify": false,
    "certificate-authority": cert,
    "tls-server-name": "kubernetes",
  };
  const token = `${TOKEN}-1`;
  fs.writeFileSync(path.join(folder, "token"), `${token}\n`);
  const exec = { command: process.execPath, args: ["-p", `JSON.stringify({ status: { token: "${token}" } })`] };
  for (const [user, entry] of [
    [{ tokenFile: "token" }],
    [{ exec }, verified],
    [{ token }, { ...verified, "proxy-url": `http://127.0.0.1:${await listen(proxy)}` }],
    [{ token: TENANT_TOKEN }],
  ])
    assert.deepEqual(await claims(kubeconfigOf(user, entry)), ["ledger"]);
  assert.deepEqual([...new Set(tunnels)], [`127.0.0.1:${lab.port}`]);

  await assert.rejects(
    claims(kubeconfigOf({ token: TENANT_TOKEN }), "default"),
    /may not list persistentvolumeclaims$/,
  );
  await assert.rejects(claims(kubeconfigOf({ token: "expired" })), /refused the provider's credentials/);
  await assert.rejects(claims(kubeconfigOf({ token }, { "insecure-skip-tls-verify": false })), /SELF_SIGNED_CERT/);

  // The control plane trusts no client's certificate, so a stand-in says which one it was shown.
  let shown;
  const identity = { cert: fs.readFileSync(cert), key: fs.readFileSync(key) };
  const port = await listen(
    https.createServer({ ...identity, requestCert: true, rejectUnauthorized: false }, ({ socket }, response) => {
      shown = socket.getPeerCertificate().fingerprint256;
      response.writeHead(401).end();
    }),
  );
  await assert.rejects(
    claims(kubeconfigOf({ "client-certificate": cert, "client-key": key }, { server: `https://127.0.0.1:${port}` })),
  );
  assert.equal(shown, new X509Certificate(identity.cert).fingerprint256);
});
