/** The control plane accepts this with "-1" or "-2" after it. */
const TOKEN = "token-must-never-be-printed";

function kubeconfig(port, { host = "127.0.0.1", token = `${TOKEN}-1`, entry = {}, extra = [], json = false } = {}) {
  const cluster = { server: `https://${host}:${port}`, "insecure-skip-tls-verify": true, ...entry };
  const config = {
    apiVersion: "v1",
    kind: "Config",
    clusters: [...extra, { name: "main", cluster }],
    users: [{ name: "admin", user: { token } }],
    contexts: [{ name: "main", context: { cluster: "main", user: "admin" } }],
    "current-context": "main",
  };
  if (json) return JSON.stringify(config);
  return Object.entries(config)
    .map(([key, value]) => `${key}: ${JSON.stringify(value)}\n`)
    .join("");
}

module.exports = { TOKEN, kubeconfig };
