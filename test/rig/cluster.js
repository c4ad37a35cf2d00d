// A real Kubernetes control plane on loopback. It has no nodes: objects are stored and deletions cascade, nothing runs.
const { execFileSync, spawn } = require("node:child_process");
const { generateKeyPairSync } = require("node:crypto");
const { once } = require("node:events");
const fs = require("node:fs");
const net = require("node:net");
const path = require("node:path");
const { setTimeout: sleep } = require("node:timers/promises");
const { paths } = require("../../scripts/tools");
const { TOKEN, kubeconfig } = require("./kubeconfig");

const GUARDED_KINDS =
  "namespaces,deployments,statefulsets,daemonsets,cronjobs,persistentvolumeclaims,persistentvolumes,customresourcedefinitions";
const START_LIMIT_MS = 120_000;
/** Of the user "tenant", who has no rights until a test grants some. */
const TENANT_TOKEN = `${TOKEN}-3`;
/** Only the users that tests deploy as under a watched pack: the controllers and most tests are admin1. */
const AUDIT_POLICY = {
  apiVersion: "audit.k8s.io/v1",
  kind: "Policy",
  omitStages: ["RequestReceived"],
  rules: [{ level: "Metadata", users: ["admin2", "tenant"] }],
};

/** Runs kubectl against the control plane in `site`, and returns its output. It throws if kubectl fails. */
function kubectl(site, args, { input } = {}) {
  const own = ["--kubeconfig", path.join(site, "kubeconfig"), "--cache-dir", path.join(site, "kubectl")];
  return execFileSync(paths.kube("kubectl"), [...own, ...args], {
    input,
    encoding: "utf8",
    stdio: "pipe",
    maxBuffer: 1 << 28,
    timeout: 120_000,
  });
}

/** All are held open together, so that no port comes twice. */
async function freePorts(count) {
  const servers = Array.from({ length: count }, () => net.createServer().listen(0, "127.0.0.1"));
  await Promise.all(servers.map((server) => once(server, "listening")));
  const ports = servers.map((server) => server.address().port);
  await Promise.all(servers.map((server) => once(server.close(), "close")));
  return ports;
}

/** Starts the control plane, stops it when this process exits, and returns the API server's port. */
async function startCluster(site) {
  const [port, client, peer] = await freePorts(3);
  const [clientUrl, peerUrl] = [client, peer].map((each) => `http://127.0.0.1:${each}`);
  const write = (name, text) => fs.writeFileSync(path.join(site, name), text);
  const logOf = (name) => path.join(site, `${name}.log`);
  let stopped;
  const start = (name, ...args) => {
    const log = fs.openSync(logOf(name), "w");
    const child = spawn(paths.kube(name), args, { cwd: site, stdio: ["ignore", log, log] });
    child.on("exit", () => (stopped ??= name)).unref();
    process.prependListener("exit", () => child.kill("SIGKILL"));
  };

  write(
    "signing.key",
    generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ type: "pkcs1", format: "pem" }),
  );
  const admins = [1, 2].map((n) => `${TOKEN}-${n},admin${n},${n},system:masters\n`);
  write("tokens.csv", [...admins, `${TENANT_TOKEN},tenant,3\n`].join(""));
  write("audit-policy.json", JSON.stringify(AUDIT_POLICY));
  write("kubeconfig", kubeconfig(port));
  start(
    "etcd",
    "--data-dir=etcd",
    `--listen-client-urls=${clientUrl}`,
    `--advertise-client-urls=${clientUrl}`,
    `--listen-peer-urls=${peerUrl}`,
    `--initial-advertise-peer-urls=${peerUrl}`,
    `--initial-cluster=default=${peerUrl}`,
  );
  start(
    "kube-apiserver",
    `--etcd-servers=${clientUrl}`,
    `--secure-port=${port}`,
    "--cert-dir=certs",
    "--bind-address=127.0.0.1",
    "--advertise-address=127.0.0.1",
    "--endpoint-reconciler-type=none",
    "--service-account-key-file=signing.key",
    "--service-account-signing-key-file=signing.key",
    "--service-account-issuer=https://kubernetes.default.svc",
    "--token-auth-file=tokens.csv",
    "--authorization-mode=RBAC",
    "--audit-policy-file=audit-policy.json",
    "--audit-log-path=audit.log",
    "--audit-log-maxsize=0",
    "--disable-admission-plugins=ServiceAccount",
    "--watch-cache=false",
  ); // with this etcd, cached watches lag and deletes fail at random

  for (const deadline = Date.now() + START_LIMIT_MS; !isReady(site); await sleep(250)) {
    if (!stopped && Date.now() < deadline) continue;
    const name = stopped ?? "kube-apiserver";
    throw new Error(
      `${name} ${stopped ? "stopped" : "did not become ready"}. Its log ends:\n${fs.readFileSync(logOf(name), "utf8").slice(-2000)}`,
    );
  }
  start(
    "kube-controller-manager",
    "--kubeconfig=kubeconfig",
    "--leader-elect=false",
    "--secure-port=0",
    "--controllers=namespace,garbagecollector,pvc-protection,pv-protection,statefulset,persistentvolume-binder",
  );
  return port;
}

function isReady(site) {
  try {
    kubectl(site, ["get", "--raw", "/readyz", "--request-timeout=5s"]);
    return true;
  } catch {
    return false;
  }
}

/** The guarded objects that carry `tag` and are not being deleted, as a map from UID to "Kind/name", with "shop" for the tag. */
function liveObjects(site, tag) {
  const { items } = JSON.parse(kubectl(site, ["get", GUARDED_KINDS, "--all-namespaces", "--output=json"]));
  const standing = items.filter(({ metadata }) => !metadata.deletionTimestamp);
  const namespaces = new Set(standing.filter(({ kind }) => kind === "Namespace").map(({ metadata }) => metadata.name));
  const mine = ({ metadata: m }) =>
    `${m.namespace}/${m.name}`.includes(tag) && (!m.namespace || namespaces.has(m.namespace));
  return new Map(
    standing
      .filter(mine)
      .map(({ kind, metadata }) => [metadata.uid, `${kind}/${metadata.name.replaceAll(tag, "shop")}`]),
  );
}

/** The API server's own record of what admin2 and the tenant have sent it through Holdfast. */
function holdfastRequests(site) {
  const lines = fs.readFileSync(path.join(site, "audit.log"), "utf8").split("\n").slice(0, -1);
  return lines.map((line) => JSON.parse(line)).filter(({ userAgent }) => userAgent === "holdfast");
}

module.exports = { TENANT_TOKEN, holdfastRequests, kubectl, liveObjects, startCluster };
