// Each fault on each request in turn. None may pass a change that is blocked when the cluster gives no answer at all.
const assert = require("node:assert/strict");
const { describe, test } = require("node:test");
const { clusterSource } = require("../../../dist/src/evidence/cluster");
const { NO_HOST } = require("../../../dist/src/kubernetes/clusters");
const { accessOf } = require("../../../dist/src/kubernetes/live-objects");
const { Asker } = require("../../../dist/src/run/answers");
const { judgeProgram, rulebookFor } = require("../../../dist/src/run/whole-run");
const { chartSourcesOf } = require("../../../dist/src/testing/chart-answers");
const { deploy, propose } = require("../../../dist/src/testing/literals");
const { apiServer, discovery } = require("../../rig/api-server");
const { NOW } = require("../support/cases");
const { kubeconfig, namespace, provider, release } = require("../support/literals");

const STACK = { organisation: "organization", project: "project", stack: "test" };
const inShop = (apiVersion, kind, name, metadata) => ({
  apiVersion,
  kind,
  metadata: { name, namespace: "shop", uid: name, ...metadata },
});
const SHOP = { kind: "Namespace", metadata: { name: "shop", uid: "shop" } };
const DATABASE = inShop("apps/v1", "StatefulSet", "db");
const CLAIM = inShop("v1", "PersistentVolumeClaim", "files");
const HOOK = inShop("v1", "PersistentVolumeClaim", "files", { annotations: { "helm.sh/hook": "pre-upgrade" } });

const upgrade = (resourceNames, deployed, proposed) => ({
  before: [release({ values: { a: 1 } }, { outputs: { resourceNames } })],
  after: [release({ values: { a: 2 } })],
  chart: { store: { deployed, proposed } },
});
const disposing = { before: [namespace()], after: [], config: { "pack-settings": { disposableStacks: ["*"] } } };
const CHANGES = {
  "an upgrade drops a StatefulSet": {
    ...upgrade({ "StatefulSet.apps/apps/v1": ["db"] }, [DATABASE], []),
    on: [DATABASE],
  },
  "an upgrade drops a claim": { ...upgrade({ "PersistentVolumeClaim/v1": ["files"] }, [CLAIM], []), on: [CLAIM] },
  "an upgrade runs a hook again": { ...upgrade({}, [HOOK], [HOOK]), on: [CLAIM] },
  "a disposable stack's Namespace holds another's StatefulSet": { ...disposing, on: [DATABASE] },
  "a disposable stack's Namespace holds another's claim": { ...disposing, on: [CLAIM] },
};

const reply = (status, body, headers) => (response) =>
  response.writeHead(status, headers).end(typeof body === "string" ? body : JSON.stringify(body));
const stale = (name) =>
  reply(200, { items: [{ metadata: { name }, versions: [{ version: "v1", freshness: "Stale" }] }] });
const FAULTS = {
  "a 429 that never ends": reply(429, "", { "Retry-After": "0" }),
  "a 403": reply(403, ""),
  "a 503": reply(503, ""),
  "a gateway's 404": reply(404, "<h1>Not Found</h1>"),
  "a gateway's 404 in JSON": reply(404, { message: "no Route matched" }),
  "the 404 of a path that is not served": reply(404, { kind: "Status", reason: "NotFound", details: {} }),
  "a login page": reply(200, "<html>"),
  "an empty object": reply(200, {}),
  "no body": reply(204, ""),
  "a stale core group": stale(""),
  "a stale apps group": stale("apps"),
  "a cut connection": (response) => response.destroy(),
};

/** Discovery as it was before Kubernetes 1.27. */
function pageOf(group) {
  const [{ resources }] = discovery(group).items[0].versions;
  const old = ({ resource, responseKind, scope, verbs }) => ({
    name: resource,
    ...responseKind,
    namespaced: scope === "Namespaced",
    verbs,
  });
  return { resources: resources.map(old) };
}
const OLD_CORE = { "/api": { versions: ["v1"] }, "/api/v1": pageOf("") };
const OLD_GROUPS = {
  "/apis": { groups: [{ name: "apps", versions: [{ version: "v1" }] }] },
  "/apis/apps/v1": pageOf("apps"),
};
const DISCOVERIES = { aggregated: {}, "page by page": { ...OLD_CORE, ...OLD_GROUPS }, mixed: OLD_GROUPS };

/** `faultAt(url)` gives the fault for a request, if it has one. */
async function judged({ before, after, chart = {}, config = {}, on }, pages, faultAt) {
  const server = await apiServer([SHOP, ...on], ({ url }, response) => {
    const answer = faultAt(url) ?? (pages[url] && reply(200, pages[url]));
    answer?.(response);
    return answer !== undefined;
  });
  const site = provider({ kubeconfig: kubeconfig({ server: server.address }), clusterIdentifier: "lab" });
  const deployed = deploy([site, ...before], STACK);
  const resources = propose([site, ...after], deployed, STACK).map((each) => each.proposed);
  const start = { stack: STACK, preview: true, now: NOW, stackConfig: {}, env: {}, host: NO_HOST, deployed };
  const source = clusterSource(NO_HOST, ".");
  try {
    const run = judgeProgram(start, { resources, settled: new Map() }, rulebookFor(config));
    const { blocked } = await new Asker({ ...source, ...chartSourcesOf(chart) }, 60).answer(run);
    return { blocked, urls: new Set(server.requests.map(({ url }) => url)) };
  } finally {
    source.close();
    await server.close();
  }
}

for (const [style, pages] of Object.entries(DISCOVERIES)) {
  describe(`with ${style} discovery`, () => {
    for (const [situation, change] of Object.entries(CHANGES)) {
      test(situation, async () => {
        assert.ok((await judged(change, pages, () => FAULTS["a cut connection"])).blocked);
        assert.ok(!(await judged({ ...change, on: [] }, pages, () => undefined)).blocked);
        const { blocked, urls } = await judged(change, pages, () => undefined);
        assert.ok(blocked);

        const passed = [];
        for (const url of urls) {
          for (const [name, fault] of Object.entries(FAULTS)) {
            // A group that /apis leaves out is not served, by the server's own word.
            if (name === "a stale core group" && url !== "/api") continue;
            const verdict = await judged(change, pages, (each) => (each === url ? fault : undefined));
            if (!verdict.blocked) passed.push(`${name} at ${url}`);
          }
        }
        assert.deepEqual(passed, []);
      });
    }
  });
}

test("a 429 on each first request is waited out", async () => {
  const refused = new Set();
  const once = (url) => (refused.has(url) ? undefined : refused.add(url) && FAULTS["a 429 that never ends"]);
  assert.ok(!(await judged({ ...disposing, on: [] }, DISCOVERIES["page by page"], once)).blocked);
  assert.ok(refused.size > 4);
});

test("a metrics server that is down leaves the answer whole", async () => {
  const metrics = { metadata: { name: "metrics.k8s.io" }, versions: [{ version: "v1beta1", freshness: "Stale" }] };
  const pages = { "/apis": { items: [...discovery("apps").items, metrics] } };
  assert.ok(!(await judged({ ...disposing, on: [] }, pages, () => undefined)).blocked);
});

test("Helm's driver is that of helmReleaseSettings, as text or as an object", () => {
  const settings = { driver: "configmap" };
  for (const helmReleaseSettings of [settings, JSON.stringify(settings)])
    assert.deepEqual(accessOf({ inputs: { helmReleaseSettings } }), { helmDriver: "configmap" });
});
