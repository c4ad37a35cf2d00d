// Summarising a Namespace of 10,000 objects that the stack does not manage, from a stand-in API server on loopback.
const { apiServer } = require("../../test/rig/api-server");
const { measured } = require("./measured");
const { seconds } = require("./timing");

const [OBJECTS, MOST_MS, MOST_MEGABYTES] = [10_000, 5000, 200];

/** With about the metadata that the real server sends. */
function object(kind, name, fields) {
  const fieldsV1 = Object.fromEntries(Array.from({ length: 40 }, (_, index) => [`f:field-${index}`, {}]));
  const annotations = { "meta.helm.sh/release-name": "billing", note: "x".repeat(500) };
  const namespace = kind === "PersistentVolume" ? undefined : "shop";
  return {
    kind,
    metadata: { name, namespace, uid: name, annotations, managedFields: [{ manager: "helm", fieldsV1 }] },
    ...fields,
  };
}

const SHAPES = {
  Deployments: (index) => object("Deployment", `web-${index}`),
  "bound claims": (index) => [
    object("PersistentVolumeClaim", `data-db-${index}`, { spec: { volumeName: `disk-${index}` } }),
    object("PersistentVolume", `disk-${index}`, {
      spec: { capacity: { storage: "1Gi" }, persistentVolumeReclaimPolicy: "Delete" },
    }),
  ],
};

async function namespace() {
  const rows = [];
  for (const [shape, make] of Object.entries(SHAPES)) {
    const server = await apiServer(Array.from({ length: OBJECTS }, (_, index) => make(index)).flat());
    const { ms, megabytes, named } = await measured("namespace.js", [server.address]).finally(server.close);
    const ok = named === OBJECTS && ms < MOST_MS && megabytes < MOST_MEGABYTES;
    rows.push({ cells: [shape, named, seconds(ms), `${megabytes} MB`], ok });
  }
  return {
    heading: [
      "a removed Namespace holds",
      "named",
      `time (under ${MOST_MS / 1000} s)`,
      `peak memory (under ${MOST_MEGABYTES} MB)`,
    ],
    rows,
  };
}

/** In a process of its own, so that the server's memory does not count. */
async function summarise(server) {
  const { clusterSource } = require("../../dist/src/evidence/cluster");
  const { NO_HOST: host } = require("../../dist/src/kubernetes/clusters");
  const { Asker } = require("../../dist/src/run/answers");
  const { judgeProgram, rulebookFor } = require("../../dist/src/run/whole-run");
  const { deploy, propose } = require("../../dist/src/testing/literals");
  const { kubeconfig, namespace: shop, provider } = require("../../test/unit/support/literals");
  const [stack, site] = [{ project: "bench", stack: "prod" }, provider({ kubeconfig: kubeconfig({ server }) })];
  const deployed = deploy([site, shop()], stack);
  const proposed = propose([site], deployed, stack).map((each) => each.proposed);
  const start = { stack, host, deployed, preview: true, now: new Date(), stackConfig: {}, env: {} };
  const source = clusterSource(host, ".");
  const { findings } = await new Asker(source, 30).answer(
    judgeProgram(start, { resources: proposed, settled: new Map() }, rulebookFor({})),
  );
  source.close();
  const named = findings[0].casualties.filter(({ foreign }) => foreign).length;
  console.log(
    JSON.stringify({ named, ms: performance.now(), megabytes: Math.round(process.resourceUsage().maxRSS / 1024) }),
  );
}

if (require.main === module) void summarise(process.argv[2]);

module.exports = { namespace };
