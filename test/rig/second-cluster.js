// Another real control plane beside the lab's, for what happens when a kubeconfig leads to the wrong one.
const { startCluster } = require("./cluster");
const { TOKEN } = require("./kubeconfig");
const { lab } = require("./lab");

let starting;

/** Resolves to its port. It starts at the first call, and stops when this process exits. */
const secondCluster = () => (starting ??= lab.open().then(() => startCluster(lab.folder("second"))));

/** A kubeconfig in which "prod" is the lab's cluster, and "staging" the second one. */
async function twoContexts(current) {
  const ports = { staging: await secondCluster(), prod: lab.port };
  return JSON.stringify({
    apiVersion: "v1",
    kind: "Config",
    clusters: Object.entries(ports).map(([name, port]) => ({
      name,
      cluster: { server: `https://127.0.0.1:${port}`, "insecure-skip-tls-verify": true },
    })),
    users: [{ name: "admin", user: { token: `${TOKEN}-1` } }],
    contexts: Object.keys(ports).map((name) => ({ name, context: { cluster: name, user: "admin" } })),
    "current-context": current,
  });
}

module.exports = { twoContexts };
