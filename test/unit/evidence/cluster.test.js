// The cluster as a source of answers: its requests, its credentials, and all that can go wrong with either.
const assert = require("node:assert/strict");
const { spawn, spawnSync } = require("node:child_process");
const { once } = require("node:events");
const fs = require("node:fs");
const https = require("node:https");
const os = require("node:os");
const path = require("node:path");
const { after, describe, test } = require("node:test");
const { setTimeout: sleep } = require("node:timers/promises");
const { gzipSync } = require("node:zlib");
const fc = require("fast-check");
const { clusterSource } = require("../../../dist/src/evidence/cluster");
const { credentialsFor } = require("../../../dist/src/evidence/cluster/credentials");
const { loginFor } = require("../../../dist/src/evidence/cluster/login");
const { proxyFor } = require("../../../dist/src/evidence/cluster/proxy");
const { GITOPS_KINDS } = require("../../../dist/src/kubernetes/gitops");
const { liveObject } = require("../../../dist/src/kubernetes/live-objects");
const { NO_HOST } = require("../../../dist/src/kubernetes/clusters");
const { localHost } = require("../../../dist/src/pulumi/host");
const { identify, isAlive } = require("../../../dist/src/os/process-table");
const { Asker } = require("../../../dist/src/run/answers");
const { judgeProgram, rulebookFor } = require("../../../dist/src/run/whole-run");
const { deploy, propose } = require("../../../dist/src/testing/literals");
const { apiServer, discovery } = require("../../rig/api-server");
const { which } = require("../../../scripts/shell");
const { holds } = require("../support/property");
const { NOW, judge } = require("../support/cases");
const { configMap, deployment, namespace, provider } = require("../support/literals");

const MARK = "MARK-never-printed";
const STACK = { organisation: "organization", project: "project", stack: "test" };
const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "holdfast-cluster-"));
after(() => fs.rmSync(scratch, { recursive: true }));

const kubeconfig = (server, user = {}, cluster = {}) =>
  JSON.stringify({
    "current-context": "main",
    contexts: [{ name: "main", context: { cluster: "main", user: "me" } }],
    clusters: [{ name: "main", cluster: { server, ...cluster } }],
    users: [{ name: "me", user }],
  });
const inShop = (kind, name, metadata, more) => ({
  kind,
  metadata: { name, namespace: "shop", uid: name, ...metadata },
  ...more,
});
const LEDGER = inShop("PersistentVolumeClaim", "ledger");
const { signal } = new AbortController();

async function serving(t, objects, intercept) {
  const server = await apiServer(objects, intercept);
  const source = clusterSource(localHost(scratch, {}), scratch);
  t.after(() => (source.close(), server.close()));
  return { ...server, source, access: { kubeconfig: kubeconfig(server.address) } };
}

/** Judges a change of a stack whose provider has this kubeconfig, asking as the pack does. */
async function verdictOn(config, before, after, seconds = 60) {
  const site = provider({ kubeconfig: config, clusterIdentifier: "lab" });
  const deployed = deploy([site, ...before], STACK);
  const proposed = propose([site, ...after], deployed, STACK).map((each) => each.proposed);
  const start = { stack: STACK, preview: true, now: NOW, stackConfig: {}, env: {}, host: NO_HOST };
  const source = clusterSource(localHost(scratch, { PATH: process.env.PATH }), scratch);
  try {
    const run = judgeProgram({ ...start, deployed }, { resources: proposed, settled: new Map() }, rulebookFor({}));
    return await new Asker(source, seconds).answer(run);
  } finally {
    source.close();
  }
}

/** The verdict on a Namespace's removal is the one without a cluster, with one line that says why. */
async function assertUnanswered(config, why, seconds) {
  const { findings, notices } = await verdictOn(config, [namespace()], [], seconds);
  const site = provider({ clusterIdentifier: "lab" });
  assert.deepEqual(findings, judge({ deployed: [site, namespace()], proposed: [site] }).findings);
  assert.equal(notices.length, 1);
  assert.match(notices[0], why);
  assert.ok(!notices[0].includes(MARK));
}

describe("requests", () => {
  test("a long list is paged, as metadata", async (t) => {
    const many = Array.from({ length: 1200 }, (_, index) => inShop("Deployment", `web-${index}`));
    const { source, access, requests } = await serving(t, many);
    const listed = await source.objects({ access, groupKind: "apps/Deployment", namespace: "shop" }, signal);
    assert.equal(new Set(listed.map(({ name }) => name)).size, 1200);
    const pages = requests.filter(({ url }) => url.includes("limit=500"));
    assert.deepEqual(
      pages.map(({ headers }) => headers.accept.includes("PartialObjectMetadataList")),
      [true, true, true],
    );
  });

  test("a Secret is asked for as metadata, and its last applied copy is not kept", async (t) => {
    const annotations = { "kubectl.kubernetes.io/last-applied-configuration": MARK };
    const { source, access, requests } = await serving(t, [
      inShop("Secret", "login", { annotations }, { data: { MARK } }),
    ]);
    const secret = await source.object(
      { access, groupKind: "/Secret", namespace: "shop", name: "login", whole: true },
      signal,
    );
    assert.equal(secret.name, "login");
    assert.match(requests.at(-1).headers.accept, /as=PartialObjectMetadata;/);
    assert.ok(!JSON.stringify(secret).includes(MARK));
  });

  test("an update in place sends nothing", async (t) => {
    const { access, requests } = await serving(t, [LEDGER]);
    await verdictOn(access.kubeconfig, [namespace(), deployment()], [namespace(), deployment({ image: "web:2" })]);
    assert.deepEqual(requests, []);
  });

  test("a ConfigMap's replacement lists only the guarded kinds of its namespace", async (t) => {
    const { access, requests } = await serving(t, [LEDGER]);
    await verdictOn(access.kubeconfig, [configMap("a")], [configMap("b")]);
    assert.deepEqual(requests.map(({ url }) => url.replace(/^.*\/v1|\?.*/g, "")).sort(), [
      "/api",
      "/apis",
      "/namespaces/shop/deployments",
      "/namespaces/shop/persistentvolumeclaims",
      "/namespaces/shop/statefulsets",
    ]);
  });

  test("a cluster from before aggregated discovery is read page by page", async (t) => {
    const resources = (name, kind, namespaced) => ({ resources: [{ name, kind, namespaced, verbs: ["list"] }] });
    const pages = {
      "/api": { versions: ["v1"] },
      "/apis": { groups: [{ name: "apps", versions: [{ version: "v1" }] }] },
      "/api/v1": resources("namespaces", "Namespace", false),
      "/apis/apps/v1": resources("deployments", "Deployment", true),
    };
    const { source, access } = await serving(t, [], ({ url }, response) => response.end(JSON.stringify(pages[url])));
    assert.deepEqual((await source.kinds({ access }, signal)).map(({ plural }) => plural).sort(), [
      "deployments",
      "namespaces",
    ]);
  });

  test("Helm's record is that of the last deployed revision, without the data of its Secrets", async (t) => {
    const record = (version, status, manifest) => {
      const release = Buffer.from(gzipSync(JSON.stringify({ manifest })).toString("base64")).toString("base64");
      return inShop(
        "Secret",
        `sh.helm.release.v1.store.v${version}`,
        { labels: { version, status } },
        { data: { release } },
      );
    };
    const manifest = `---\n# only a comment\n---\nkind: Secret\ndata: { a: ${MARK} }\n---\nkind: List\nitems: [{ kind: Service }]`;
    const { source, access } = await serving(t, [
      record("9", "superseded", ""),
      record("10", "deployed", manifest),
      record("11", "failed", ""),
    ]);
    const found = await source.releaseRecord({ access, namespace: "shop", name: "store" }, signal);
    assert.equal(JSON.stringify(found), '{"revision":10,"objects":[{"kind":"Secret"},{"kind":"Service"}],"hooks":[]}');
  });

  test("credentials that may list only claims show the claims", async (t) => {
    const { access } = await serving(
      t,
      [LEDGER],
      ({ url }, response) => url.includes("/apps/") && response.writeHead(403).end(MARK),
    );
    const { findings, notices } = await verdictOn(access.kubeconfig, [namespace()], []);
    assert.match(findings[0].message, /with all in it.*\n.*shop\/ledger/);
    assert.match(
      notices.join("\n"),
      /^Holdfast could not ask the cluster: the provider's credentials may not list \w+\.$/,
    );
  });
});

describe("a server that fails", () => {
  const chunk = Buffer.alloc(1 << 20, " ");
  function flood(response) {
    while (response.write(chunk));
    response.once("drain", () => flood(response));
  }
  const FAILURES = {
    "refuses the credentials": [(response) => response.writeHead(401).end(MARK), /refused the provider's credentials/],
    "has an error": [(response) => response.writeHead(500, MARK).end(MARK), /status 500/],
    redirects: [(response) => response.writeHead(302, { location: "/elsewhere" }).end(), /status 302/],
    "sends garbage": [(response) => response.end(`<html>${MARK}`), /not one of Kubernetes/],
    "sends an empty object": [(response) => response.end("{}"), /not one of Kubernetes/],
    "sends items with no names": [(response) => response.end(`{"items":["${MARK}"]}`), /not one of Kubernetes/],
    "breaks off midway": [
      (response) => response.write(`{"items":[${MARK}`, () => response.destroy()),
      /connection failed/,
    ],
    "never stops sending": [flood, /larger than 32 MB/],
    hangs: [() => undefined, /no answer came in|did not answer in time/, 1],
    "is slow": [(response) => response.write("{"), /no answer came in|did not answer in time/, 1],
  };
  for (const [failure, [answer, why, seconds]] of Object.entries(FAILURES)) {
    for (const [when, at] of Object.entries({ "from the start": "/api", "at a list": "/namespaces/" })) {
      test(`it ${failure} ${when}`, async (t) => {
        const { access } = await serving(t, [], ({ url }, response) => url.includes(at) && (answer(response), true));
        await assertUnanswered(access.kubeconfig, why, seconds);
      });
    }
  }

  test("its list has no last page", async (t) => {
    const page = '{"items":[],"metadata":{"continue":"again"}}';
    const { access } = await serving(t, [], ({ url }, response) => url.includes("claims") && response.end(page));
    await assertUnanswered(access.kubeconfig, /more than 100000 persistentvolumeclaims/);
  });

  test("nothing listens at its address", async () => {
    const { address, close } = await apiServer();
    await close();
    await assertUnanswered(kubeconfig(address), /connection failed \(ECONNREFUSED\)/);
  });

  test("the kubeconfig is missing, malformed, or names no server", async () => {
    for (const config of ["no-such-file", `users: [${MARK}\n`, kubeconfig(`ftp://${MARK}`), "clusters: []\n"])
      await assertUnanswered(config, /kubeconfig/);
  });
});

describe("credentials", () => {
  // No request is sent in these tests: each ends at the credentials.
  const SERVER = "https://127.0.0.1:1";
  const write = (name, text) => (fs.writeFileSync(path.join(scratch, name), text), path.join(scratch, name));
  const login = (access, env = {}) => loginFor(access, localHost(scratch, env), scratch);
  const credentials = (user, cluster) =>
    credentialsFor(login({ kubeconfig: kubeconfig(SERVER, user, cluster) }), { env: {}, folder: scratch }, signal);
  const plugin = (script, more) => ({
    exec: { apiVersion: "client.authentication.k8s.io/v1", command: process.execPath, args: ["-e", script], ...more },
  });
  const HANGS = (file) =>
    `require("fs").writeFileSync(${JSON.stringify(file)}, String(process.pid)); setInterval(() => {}, 1000)`;
  async function until(condition) {
    for (let tries = 0; !condition(); tries++, await sleep(50)) assert.ok(tries < 1200);
  }
  const pidIn = (file) => (fs.existsSync(file) ? Number(fs.readFileSync(file, "utf8")) : 0);

  test("of several files the first to set a name wins, and `context` and `cluster` choose", () => {
    const other = {
      contexts: [{ name: "edge", context: { cluster: "edge" } }],
      clusters: ["main", "edge"].map((name) => ({ name, cluster: { server: `second-${name}` } })),
    };
    const env = {
      KUBECONFIG: ["absent", write("first", kubeconfig("first")), write("second", JSON.stringify(other))].join(
        path.delimiter,
      ),
    };
    const servers = [{}, { context: "edge" }, { cluster: "edge" }].map(
      (access) => login(access, env).cluster.fields.server,
    );
    assert.deepEqual(servers, ["first", "second-edge", "second-edge"]);
    assert.throws(() => login({ context: "absent" }, env), /lacks the provider's context/);
  });

  test("files are read from the provider's folder", async () => {
    for (const name of ["token", "ca", "cert"]) write(name, `${name}\n`);
    const { headers, ca, cert } = await credentials(
      { tokenFile: "token", "client-certificate": "cert", as: "jo" },
      { "certificate-authority": "ca" },
    );
    assert.deepEqual(
      [headers.Authorization, headers["Impersonate-User"], `${ca}`, `${cert}`],
      ["Bearer token", "jo", "ca\n", "cert\n"],
    );
  });

  test("a plugin gets its variables, is told not to prompt, and has no input", async () => {
    const script = `const { spec } = JSON.parse(process.env.KUBERNETES_EXEC_INFO);
      const token = [process.env.PROFILE, spec.interactive, spec.cluster.server, require("fs").readFileSync(0).length].join();
      console.log(JSON.stringify({ status: { token } }))`;
    const { headers } = await credentials(
      plugin(script, { env: [{ name: "PROFILE", value: "prod" }], provideClusterInfo: true }),
    );
    assert.equal(headers.Authorization, `Bearer prod,false,${SERVER},0`);
  });

  for (const [failure, [user, why]] of Object.entries({
    "is missing": [{ exec: { command: `no-such-${MARK}` } }, /plugin was not found/],
    "finds the login expired": [plugin(`console.error("${MARK}"); process.exit(3)`), /plugin exited with 3/],
    "prints garbage": [plugin(`console.log("${MARK}")`), /plugin gave no credentials/],
    "prints without end": [
      plugin(`setInterval(() => console.log("${MARK}".repeat(9999)))`),
      /plugin gave no credentials/,
    ],
    "opens the terminal": [plugin(`require("fs").openSync("/dev/tty")`), /plugin exited with 1/],
    "needs a terminal": [plugin("", { interactiveMode: "Always" }), /plugin needs a terminal/],
  }))
    test(`a plugin ${failure}`, () => assertUnanswered(kubeconfig(SERVER, user), why));

  test("a plugin that hangs is ended at the deadline", async () => {
    const [file, deadline] = [path.join(scratch, "hung"), new AbortController()];
    const source = clusterSource(localHost(scratch, {}), scratch);
    const asking = source.kinds({ access: { kubeconfig: kubeconfig(SERVER, plugin(HANGS(file))) } }, deadline.signal);
    await until(() => pidIn(file));
    const id = identify(pidIn(file));
    deadline.abort();
    await assert.rejects(asking, /did not answer in time/);
    await until(() => !isAlive(id));
  });

  test("a plugin does not outlive a pack that is killed", async () => {
    const file = path.join(scratch, "orphan");
    const access = JSON.stringify({ kubeconfig: kubeconfig(SERVER, plugin(HANGS(file))) });
    const script = `require(process.argv[1]).clusterSource({ env: {}, readFile() {} }, ".").kinds({ access: ${access} }, new AbortController().signal)`;
    const pack = spawn(process.execPath, ["-e", script, require.resolve("../../../dist/src/evidence/cluster")], {
      stdio: "ignore",
    });
    await until(() => pidIn(file));
    const id = identify(pidIn(file));
    pack.kill("SIGKILL");
    await once(pack, "exit");
    await until(() => !isAlive(id));
  });

  test("NO_PROXY is read as Go reads it", () => {
    const proxied = (server, NO_PROXY) => proxyFor(new URL(server), { https_proxy: "proxy.test:3128", NO_PROXY });
    assert.equal(
      proxied("https://api.example.test", "other.test, ample.test, 10.0.0.0/8, /99"),
      "http://proxy.test:3128",
    );
    for (const [server, exceptions] of [
      ["https://api.example.test", "example.test"],
      ["https://api.example.test", "*.example.test"],
      ["https://api.example.test:6443", "api.example.test:6443"],
      ["https://10.1.2.3", "a, 10.0.0.0/8"],
      ["https://api.example.test", "*"],
      ["https://127.0.0.2", ""],
      ["https://[::1]", ""],
    ])
      assert.equal(proxied(server, exceptions), undefined, server);
  });
});

test("no reply makes the reading of an object or of an inventory throw", () => {
  const anything = fc.jsonValue({ maxDepth: 3 });
  const metadata = fc.record({
    name: fc.string(),
    ownerReferences: anything,
    annotations: anything,
    finalizers: anything,
    managedFields: anything,
  });
  const entries = fc.array(fc.oneof(anything, fc.record({ id: fc.string({ unit: fc.constantFrom("_", "a") }) })));
  const status = fc.record({ inventory: fc.record({ entries }), resources: anything, history: anything });
  holds(fc.record({ metadata, spec: anything, status }), (manifest) => {
    const object = liveObject(manifest, { group: "", version: "v1", kind: "Thing", groupKind: "/Thing" }, true);
    for (const kind of object ? GITOPS_KINDS.values() : []) {
      assert.equal(typeof (kind.prunes(object) && kind.isRemote(object)), "boolean");
      for (const { name } of kind.inventory(object) ?? []) assert.equal(typeof name, "string");
    }
  });
});

test(
  "a kubeconfig may trust an intermediate certificate alone",
  { skip: !which("openssl") && "it takes openssl" },
  async (t) => {
    const file = (name) => path.join(scratch, name);
    function issue(name, by, extension) {
      const key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", file(`${name}.key`)];
      const signer = by ? ["-CA", file(`${by}.crt`), "-CAkey", file(`${by}.key`)] : [];
      const about = ["-subj", `/CN=${name}`, "-addext", extension, "-out", file(`${name}.crt`)];
      return spawnSync("openssl", ["req", "-x509", ...key, ...signer, ...about]).status === 0;
    }
    const AUTHORITY = "keyUsage=keyCertSign";
    for (const root of ["root", "other"]) issue(root, undefined, AUTHORITY);
    if (!issue("middle", "root", AUTHORITY)) return t.skip("it takes OpenSSL 3");
    issue("leaf", "middle", "subjectAltName=IP:127.0.0.1");

    const tls = { cert: fs.readFileSync(file("leaf.crt")), key: fs.readFileSync(file("leaf.key")) };
    const server = https.createServer(tls, ({ url }, response) =>
      response.end(JSON.stringify(discovery(url === "/api" ? "" : "apps"))),
    );
    await once(server.listen(0, "127.0.0.1"), "listening");
    const source = clusterSource(localHost(scratch, {}), scratch);
    t.after(() => (source.close(), server.close()));
    const trusting = (name) => {
      const config = kubeconfig(
        `https://127.0.0.1:${server.address().port}`,
        {},
        { "certificate-authority": file(`${name}.crt`) },
      );
      return source.kinds({ access: { kubeconfig: config } }, signal);
    };
    assert.ok((await trusting("middle")).length > 0);
    await assert.rejects(trusting("other"), /connection failed/);
  },
);
