// Helm upgrades on the real engine. Each Release is one situation, and the cluster is the judge of what is lost.
const assert = require("node:assert/strict");
const { execSync } = require("node:child_process");
const { once } = require("node:events");
const fs = require("node:fs");
const http = require("node:http");
const path = require("node:path");
const { test } = require("node:test");
const { Charts } = require("../../dist/src/evidence/chart");
const { Plugins } = require("../../dist/src/evidence/plugins");
const { lab, must, notices, run, violations } = require("../rig");
const { DEPOT, copyChart, packChart, serveCharts } = require("../rig/charts");
const { deployed, expect } = require("./support/guarded");
const { follows, withSharedAdvice } = require("./support/safe-ways");

const SECRET = "planted-in-a-chart";
const REMOVAL = "no-guarded-removal";

/** Declares a Release for each row, from its inputs before or after the change. A row that gives none is left out. */
const releases = (rows, next) => (k) => {
  const namespace = k.namespace().metadata.name;
  for (const [name, { inputs }] of Object.entries(rows)) {
    const given = inputs(next, k);
    if (given) new k.k8s.helm.v3.Release(name, { chart: DEPOT, name, namespace, skipAwait: true, ...given });
  }
};
const valued = (before, after, more) => (next) => ({ values: { ...before, ...(next && after) }, ...more });
const NEW_IMAGE = { image: "depot:2" };
const NO_CLAIM = { claim: false };
const extraClaim = (metadata) =>
  `{ apiVersion: v1, kind: PersistentVolumeClaim, spec: {{ include "depot.claim" . }},
     metadata: { name: {{ .Release.Name }}-extra, ${metadata} } }`;
const LOOKUP = 'lookup "v1" "Secret" .Release.Namespace .Release.Name';
const UNLESS_FOUND = `{{ if not (${LOOKUP}) }}${extraClaim("")}{{ end }}`;
const LABELLED = extraClaim(`labels: { first: "{{ not (${LOOKUP}) }}" }`);

/** The finding about each Release, by its name. */
const findingsOf = (result) =>
  new Map(
    violations(result)
      .split(/^ +- \[mandatory\]/m)
      .slice(1)
      .map((text) => [/Release "([\w-]+)"/.exec(text)?.[1], text]),
  );

/** Each row that `loses` objects has a finding that names them, and no other row is mentioned. */
function assertFindings(result, rows) {
  const findings = findingsOf(result);
  const blocked = Object.keys(rows).filter((name) => rows[name].loses || rows[name].says);
  assert.deepEqual([...findings.keys()].sort(), blocked.sort(), result.output);
  for (const name of blocked) {
    const { loses = [], says = /will drop/, never = /^$/ } = rows[name];
    for (const lost of loses) assert.match(findings.get(name), new RegExp(lost.replace("/", " (\\w+/)?")));
    assert.match(withSharedAdvice(findings.get(name), findings.values()), says);
    assert.doesNotMatch(findings.get(name), never);
  }
  assert.doesNotMatch(notices(result), /Holdfast(?!: \d+ findings block)/);
  assert.ok(!(violations(result) + notices(result)).includes(SECRET));
}

const losses = (rows) =>
  Object.values(rows)
    .flatMap(({ loses = [] }) => loses)
    .sort();
const claim = (name) => [`PersistentVolumeClaim/${name}`];

test("upgrades that delete guarded objects are blocked, and the others print nothing", async () => {
  await lab.open();
  const rows = {
    harmless: { inputs: valued({ database: true }, NEW_IMAGE) },
    database: { inputs: valued({ database: true }, { database: false }), loses: ["StatefulSet/database-db"] },
    scaled: {
      inputs: valued({ database: true, replicas: 2, retention: "Delete" }, { replicas: 1 }),
      loses: claim("data-scaled-db-1"),
      says: follows("retainInChart"),
    },
    retained: {
      inputs: valued({ database: true, replicas: 2, retention: "Delete" }, { replicas: 1, retention: "Retain" }),
    },
    balancer: { inputs: valued({ service: "LoadBalancer" }, { service: "" }), says: /Service \w+\/balancer-door/ },
    inner: { inputs: valued({ service: "ClusterIP" }, { service: "" }) },
    subchart: {
      inputs: valued({ cache: { enabled: true } }, { cache: { enabled: false } }),
      loses: claim("subchart-cache"),
      says: /values.cache.enabled changed/,
    },
    hook: { inputs: valued({ hook: "post-install" }, NO_CLAIM) },
    hooked: { inputs: valued({}, { hook: "post-install" }), loses: claim("hooked-files") },
    rerun: {
      inputs: valued({ hook: "pre-install,pre-upgrade", policy: "keep", workers: 0 }, NEW_IMAGE),
      loses: claim("rerun-files"),
      says: follows("installOnlyHook"),
    },
    "not-rerun": { inputs: valued({ hook: "pre-install,pre-upgrade" }, { hook: "pre-install" }) },
    "hooks-off": { inputs: valued({ hook: "pre-install,pre-upgrade" }, NEW_IMAGE, { disableCRDHooks: true }) },
    "first-install": { inputs: valued({ unsteady: "on-install" }, NEW_IMAGE), loses: claim("first-install-once") },
    retyped: {
      inputs: valued({ service: "LoadBalancer" }, { service: "ClusterIP" }),
      says: /load balancer of Service \w+\/retyped-door/,
    },
    kept: { inputs: valued({ policy: "keep" }, NO_CLAIM) },
    "kept-late": { inputs: valued({}, { policy: "keep", ...NO_CLAIM }), loses: claim("kept-late-files") },
    "kept-amiss": { inputs: valued({ policy: "Keep" }, NO_CLAIM), loses: claim("kept-amiss-files") },
    "no-values": { inputs: (next) => (next ? {} : { values: { database: true } }) },
    lookup: {
      inputs: valued({ unsteady: "unless-found" }, NEW_IMAGE),
      loses: claim("lookup-once"),
      says: /may drop[^]*decides by lookup/,
      never: /lookup-files/,
    },
    "lookup-in-value": {
      inputs: valued({ extra: [UNLESS_FOUND] }, NEW_IMAGE),
      loses: claim("lookup-in-value-extra"),
      says: /may drop[^]*decides by lookup/,
    },
    "lookup-in-file": {
      inputs: valued({ extra: ['{{ tpl (.Files.Get "files/claim.yaml") . }}'] }, NEW_IMAGE, {
        chart: copyChart(lab.folder(), { files: { "files/claim.yaml": UNLESS_FOUND } }),
      }),
      loses: claim("lookup-in-file-extra"),
      says: /may drop[^]*decides by lookup/,
    },
    "lookup-in-label": { inputs: valued({ extra: [LABELLED] }, NEW_IMAGE) },
    uninstalled: {
      inputs: (next) => !next && { values: { policy: "keep" } },
      loses: ["Deployment/uninstalled-worker-0"],
      says: /no longer in the program/,
      never: /uninstalled-files/,
    },
  };
  const it = await deployed(releases(rows, false));
  lab.kubectl("wait", "--for=create", "pvc/data-scaled-db-1", "--namespace", it.tag);
  lab.kubectl("wait", "--for=create", "pvc/data-retained-db-1", "--namespace", it.tag);
  const before = it.liveObjects();
  assertFindings(await it.preview(releases(rows, true)), rows);
  const withoutCluster = it.settings({ "pack-settings": { evidence: { cluster: false } } });
  assertFindings(await it.preview(releases(rows, true), withoutCluster), rows);

  expect(await it.up(releases(rows, true), { policyPacks: [] }));
  lab.kubectl("wait", "--for=delete", "pvc/data-scaled-db-1", "--namespace", it.tag);
  assert.deepEqual(it.lostSince(before), losses(rows));
});

test("what the state does not list: hooks, a released volume, an upgrade outside Pulumi and a secret's name", async () => {
  const volume = (k, policy) =>
    JSON.stringify({
      apiVersion: "v1",
      kind: "PersistentVolume",
      metadata: { name: k.tag },
      spec: {
        accessModes: ["ReadWriteOnce"],
        capacity: { storage: "1Gi" },
        csi: { driver: "depot.example.com", volumeHandle: k.tag },
        claimRef: { namespace: k.tag, name: "gone", uid: "gone" },
        persistentVolumeReclaimPolicy: policy,
      },
    });
  const leftHook = { values: { hook: "pre-install" } };
  // Stage 1 is deployed and then forgotten, as a `helm` command's work would be. Stage 2 is the change.
  const rows = {
    added: {
      at: (stage) => ({ values: { database: stage === 1, image: `depot:${stage}` } }),
      loses: ["StatefulSet/added-db"],
      says: /outside Pulumi/,
    },
    "added-removed": {
      at: (stage) => stage < 2 && { values: { database: stage === 1, claim: false, workers: 0 } },
      loses: ["StatefulSet/added-removed-db"],
      says: /no longer in the program/,
    },
    "added-too": { at: (stage) => ({ values: { database: stage > 0 } }) },
    // With skipAwait, an uninstall gives its hooks no time, and fails.
    farewell: {
      at: (stage) => stage < 2 && { skipAwait: false, values: { hook: "pre-install,pre-delete", workers: 0 } },
      loses: claim("farewell-files"),
      says: /no longer in the program/,
    },
    reinstalled: {
      at: (stage) => stage !== 1 && leftHook,
      loses: claim("reinstalled-files"),
      says: follows("skipInstallHooks"),
    },
    unhooked: { at: (stage) => stage !== 1 && { ...leftHook, disableWebhooks: stage === 2 } },
    fresh: { at: (stage) => stage === 2 && leftHook },
    atomic: {
      at: (stage) => ({
        atomic: true,
        values: { hook: "pre-install,pre-rollback", image: `depot:${stage >> 1}`, workers: 0 },
      }),
      says: /may run \w+ \w+\/atomic-files again[^]*atomic then rolls back/,
    },
    released: {
      at: (stage, k) => ({ values: { extra: [volume(k, stage < 2 ? "Retain" : "Delete")] } }),
      says: /takes PersistentVolume \w+ from Retain to Delete/,
    },
    named: {
      at: (stage, k) => ({ values: { claimName: k.pulumi.secret(SECRET), claim: stage < 2 } }),
      says: /will drop PersistentVolumeClaim \w+\/named-\[secret value of named\]/,
    },
  };
  const program = (stage) =>
    releases(
      Object.fromEntries(Object.entries(rows).map(([name, { at }]) => [name, { inputs: (_, k) => at(stage, k) }])),
    );
  const it = await deployed(program(0));
  const state = await it.stack.exportStack();
  expect(await it.up(program(1), { policyPacks: [] }));
  state.deployment.resources = state.deployment.resources.filter(({ urn }) => !/::(reinstalled|unhooked)$/.test(urn));
  await it.stack.importStack(state);
  lab.kubectl("wait", "--for=jsonpath={.status.phase}=Released", `pv/${it.tag}`);

  const before = it.liveObjects();
  assertFindings(await it.preview(program(2)), rows);
  expect(await it.up(program(2), { policyPacks: [] }));
  assert.deepEqual(it.lostSince(before), [...losses(rows), ...claim(`named-${SECRET}`)].sort());
  lab.kubectl("delete", "pv", it.tag, "--wait=false");
});

test("charts come from folders, archives, repositories and a registry", async () => {
  await lab.open();
  const folder = lab.folder("charts");
  const versions = (name) => [
    packChart(folder, { name }),
    packChart(folder, { name, version: "2.0.0", values: NO_CLAIM }),
  ];
  const [cert, key] = ["crt", "key"].map((end) => path.join(lab.site, "certs", `apiserver.${end}`));
  const [latest, later] = versions("moving");
  const open = await serveCharts([latest, ...versions("linked-depot")]);
  const closed = await serveCharts([...versions("private"), packChart(folder, { name: "pushed", version: "3.0.0" })], {
    login: `reader:${SECRET}`,
  });
  const tls = { cert: fs.readFileSync(cert), key: fs.readFileSync(key) };
  const registry = await serveCharts(versions("pushed"), { tls });
  const archives = versions("packed");
  const script = path.join(folder, "rename.sh");
  fs.writeFileSync(script, "#!/bin/sh\nsed s/-files/-renamed/\n", { mode: 0o755 });
  const crd = JSON.stringify({
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: "bolts.depot.example.com" },
    spec: {
      group: "depot.example.com",
      scope: "Namespaced",
      names: { plural: "bolts", kind: "Bolt" },
      versions: [{ name: "v1", served: true, storage: true, schema: { openAPIV3Schema: { type: "object" } } }],
    },
  });
  // The folder of an inline program is that of its process.
  const relative = path.relative(process.cwd(), copyChart(path.join(folder, "relative")));
  const edited = copyChart(path.join(folder, "edited"));
  const defining = copyChart(path.join(folder, "defining"), { files: { "crds/bolts.yaml": crd } });

  const version = (next) => (next ? "2.0.0" : "1.0.0");
  const upgraded = /the chart goes from 1.0.0 to 2.0.0/;
  const rows = {
    relative: { inputs: valued({}, NO_CLAIM, { chart: relative }), loses: claim("relative-files") },
    edited: {
      inputs: valued({}, NEW_IMAGE, { chart: edited }),
      loses: claim("edited-files"),
      says: /will drop[^]*files are newer than its deployment/,
    },
    archive: { inputs: (next) => ({ chart: archives[+next].file }), loses: claim("archive-files"), says: upgraded },
    linked: {
      inputs: (next) => ({ chart: `${open.url}/linked-depot-${version(next)}.tgz` }),
      loses: claim("linked-files"),
    },
    unpinned: {
      inputs: () => ({ chart: "moving", repositoryOpts: { repo: open.url } }),
      loses: claim("unpinned-files"),
      says: upgraded,
    },
    private: {
      inputs: (next, k) => ({
        chart: "private",
        version: version(next),
        repositoryOpts: { repo: closed.url, username: "reader", password: k.pulumi.secret(SECRET) },
      }),
      loses: claim("private-files"),
    },
    pushed: {
      inputs: (next) => ({ chart: `oci://${registry.host}/pushed`, version: version(next) }),
      loses: claim("pushed-files"),
    },
    // With two charts of one name, neither is taken from Helm's cache.
    namesake: {
      inputs: (next) => ({
        chart: "pushed",
        repositoryOpts: { repo: closed.url, username: "reader", password: SECRET },
        values: { unsteady: "on-install", ...(next && NEW_IMAGE) },
      }),
      loses: claim("namesake-once"),
    },
    filed: {
      inputs: (next, k) => ({ valueYamlFiles: [new k.pulumi.asset.StringAsset(`claim: ${!next}\n`)] }),
      loses: claim("filed-files"),
      says: /values.claim changed/,
    },
    secret: {
      inputs: (next, k) => ({ values: { claimName: next ? k.pulumi.secret(SECRET) : "files" } }),
      loses: claim("secret-files"),
      says: /values.claimName changed/,
    },
    crds: { inputs: (next) => ({ chart: defining, skipCrds: next }) },
    filtered: { inputs: valued({}, NEW_IMAGE, { postrender: script }) },
    unfiltered: {
      inputs: (next) => (next ? {} : { postrender: script }),
      loses: claim("unfiltered-renamed"),
      says: /postrender changed/,
    },
  };
  const it = await deployed(releases(rows, false), { envVars: { SSL_CERT_FILE: cert } });
  open.charts.push(later);
  copyChart(edited, { files: { "templates/claims.yaml": "" } });
  fs.rmSync(path.join(defining, "crds"), { recursive: true });

  for (const { requests } of [open, closed]) requests.length = 0;
  assertFindings(await it.preview(releases(rows, true)), rows);
  const downloads = [...open.requests, ...closed.requests].filter((url) => url.endsWith(".tgz"));
  assert.deepEqual(downloads.sort(), [
    "/linked-depot-2.0.0.tgz",
    "/moving-2.0.0.tgz",
    "/private-2.0.0.tgz",
    "/pushed-3.0.0.tgz",
    "/pushed-3.0.0.tgz",
  ]);

  expect(await it.up(releases(rows, true), { policyPacks: [] }));
  assert.deepEqual(it.lost(), losses(rows));
  lab.kubectl("delete", "crd", "bolts.depot.example.com");
});

test("an update stops before the upgrade, until the safe way is followed or the loss is waived", async () => {
  const program = (values, more) => releases({ store: { inputs: (_, k) => ({ values: values(k), ...more }) } });
  const all = { database: true, cache: { enabled: true } };
  const having = (values, more) => program(() => ({ ...all, ...values }), { version: "1.0.0", ...more });
  const it = await deployed(having({}));

  const late = program((k) => ({ ...all, database: k.late(false, 1) }), { version: "1.0.0" });
  assert.match(notices(expect(await it.preview(late))), /Release "store" has inputs that are not known yet/);
  expect(await it.up(late), REMOVAL);
  const retry = expect(await it.up(late), REMOVAL);
  execSync(/kubectl .*/.exec(follows("keepByHand").exec(violations(retry))[0])[0], { stdio: "pipe" });
  assert.doesNotMatch(notices(expect(await it.up(late))), /Holdfast: .*Release/);

  all.database = false;
  assert.match(violations(expect(await it.preview(having(NO_CLAIM)), REMOVAL)), follows("keepInChart"));
  expect(await it.up(having({ policy: "keep" })));
  all.claim = false;
  expect(await it.up(having({})));
  assert.deepEqual(it.lost(), []);

  const failing = expect(await it.preview(having({ password: it.k.pulumi.secret(`refused-${SECRET}`) })), REMOVAL);
  assert.match(violations(failing), /may drop[^]*could not be rendered: a template fails with these values/);
  assert.ok(!failing.output.includes(SECRET));

  const uncached = having({ cache: { enabled: false } });
  it.grantWaivers(expect(await it.preview(uncached), REMOVAL));
  expect(await it.up(having({ cache: { enabled: false }, workers: 0 })), REMOVAL);
  assert.match(notices(expect(await it.up(uncached))), /Let through/);
  assert.deepEqual(it.lost(), claim("store-cache"));
});

test("a forced upgrade of an immutable field fails and loses nothing, and what it left behind is still guarded", async () => {
  const program = (values) => ({
    resources: {
      store: {
        type: "kubernetes:helm.sh/v3:Release",
        properties: { chart: DEPOT, name: it.tag, skipAwait: true, forceUpdate: true, values },
        options: { version: "4.25.0" },
      },
    },
  });
  const it = await lab.project();
  const up = () => it.pulumi(["up", "--yes", "--skip-preview"]);
  it.declare(program({ database: true }));
  await must(up());
  const before = it.liveObjects();

  it.declare(program({ database: false, storageClass: "fast" }));
  const saved = await must(it.pulumi(["preview", "--json"]));
  const check = await run(process.execPath, [path.join(lab.pack, "dist/src/cli/main.js"), "check", "-"], {
    input: saved.stdout,
  });
  assert.match(check.stdout, /Not seen: Release "store" is upgraded, and its chart was not rendered/);
  assert.match((await up()).output, /failed to replace object/);
  assert.deepEqual(it.lostSince(before), []);

  // The state now lists the failed revision, which lacks the StatefulSet.
  it.declare(program({ database: false }));
  assert.match(
    violations(expect(await it.pulumi(["preview", "--policy-pack", lab.pack]), REMOVAL)),
    /will drop StatefulSet/,
  );
});

test("a repository that misbehaves gives one line that quotes nothing", async (t) => {
  await lab.open();
  const deadline = new AbortController();
  const index = JSON.stringify({
    apiVersion: "v1",
    entries: { depot: [{ name: "depot", version: "1.0.0", urls: ["depot.tgz"] }] },
  });
  const faults = {
    refuses: [(response) => response.writeHead(401).end(SECRET), /refused the credentials/],
    lacks: [(response) => response.writeHead(404).end(SECRET), /does not have that version/],
    garbles: [(response) => response.end(SECRET), /cannot be downloaded/],
    crashes: [
      (response) => response.writeHead(200, { "Content-Length": 99 }).write(SECRET, () => response.destroy()),
      /cannot be reached/,
    ],
    hangs: [() => deadline.abort(), /did not answer in time/],
  };
  const server = http.createServer(({ url }, response) =>
    url.endsWith("index.yaml") ? response.end(index) : faults[url.split("/")[1]][0](response),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  const around = { env: process.env, folder: lab.folder(), startedMs: Date.now() };
  const plugins = new Plugins(around);
  t.after(() => (server.close(), server.closeAllConnections(), plugins.close()));

  const provider = { urn: "", type: "pulumi:providers:kubernetes", inputs: { version: "4.25.0" } };
  for (const [fault, [, why]] of Object.entries(faults)) {
    const repositoryOpts = { repo: `http://reader:${SECRET}@127.0.0.1:${server.address().port}/${fault}` };
    const inputs = { chart: "depot", version: "1.0.0", name: "store", namespace: "default", repositoryOpts };
    await assert.rejects(
      new Charts(plugins, around).render({ revision: "proposed", provider, inputs }, deadline.signal),
      ({ message }) => (assert.match(message, why), !message.includes(SECRET)),
    );
  }
});
