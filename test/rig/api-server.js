// Stands in for a Kubernetes API server on loopback, for replies that the real one cannot be made to give.
const { once } = require("node:events");
const http = require("node:http");

const KINDS = [
  ["", "namespaces", "Namespace", "Cluster"],
  ["", "persistentvolumes", "PersistentVolume", "Cluster"],
  ["", "persistentvolumeclaims", "PersistentVolumeClaim", "Namespaced"],
  ["", "configmaps", "ConfigMap", "Namespaced"],
  ["", "secrets", "Secret", "Namespaced"],
  ["apps", "deployments", "Deployment", "Namespaced"],
  ["apps", "statefulsets", "StatefulSet", "Namespaced"],
];

function discovery(group) {
  const resources = KINDS.filter(([each]) => each === group).map(([, resource, kind, scope]) => ({
    resource,
    responseKind: { kind },
    scope,
    verbs: ["get", "list"],
  }));
  return { items: [{ metadata: { name: group }, versions: [{ version: "v1", resources }] }] };
}

function reply(objects, { url, headers }) {
  const { pathname, searchParams } = new URL(url, "http://127.0.0.1");
  if (pathname === "/api" || pathname === "/apis") return discovery(pathname === "/api" ? "" : "apps");
  const [, namespace, plural, name] = /\/v1(?:\/namespaces\/([^/]+)(?=\/))?\/([^/]+)(?:\/(.+))?$/.exec(pathname) ?? [];
  const kind = KINDS.find((row) => row[1] === plural)?.[2];
  const found = objects.filter((each) => each.kind === kind && (!namespace || each.metadata.namespace === namespace));
  const shown = (object) => (headers.accept.includes("as=Partial") ? { metadata: object.metadata } : object);
  if (name) return found.filter(({ metadata }) => metadata.name === name).map(shown)[0];
  const from = Number(searchParams.get("continue") ?? 0);
  const to = from + Number(searchParams.get("limit") ?? found.length);
  return { metadata: { continue: to < found.length ? `${to}` : undefined }, items: found.slice(from, to).map(shown) };
}

/** Serves `objects`. `intercept(request, response)` returns true where it has answered in its place, or never will. */
async function apiServer(objects = [], intercept = () => false) {
  const requests = [];
  const server = http.createServer((request, response) => {
    requests.push({ method: request.method, url: request.url, headers: request.headers });
    if (intercept(request, response)) return;
    const body = reply(objects, request);
    const notFound = { kind: "Status", reason: "NotFound", details: { name: request.url.split("/").at(-1) } };
    response.writeHead(body ? 200 : 404).end(JSON.stringify(body ?? notFound));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => (server.closeAllConnections(), once(server.close(), "close"));
  return { address: `http://127.0.0.1:${server.address().port}`, requests, close };
}

module.exports = { apiServer, discovery };
