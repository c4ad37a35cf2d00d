// Helm charts for tests: edited copies of ./depot, archives of them, and a server that offers those on loopback.
const { createHash } = require("node:crypto");
const { once } = require("node:events");
const fs = require("node:fs");
const http = require("node:http");
const https = require("node:https");
const path = require("node:path");
const tar = require("tar");

const DEPOT = path.join(__dirname, "depot");
const digestOf = (bytes) => `sha256:${createHash("sha256").update(bytes).digest("hex")}`;

/** Copies the chart to `folder`. `files` are written over it, and `values` take the place of its top-level defaults. */
function copyChart(folder, { name = "depot", version = "1.0.0", values = {}, files = {} } = {}) {
  fs.rmSync(folder, { recursive: true, force: true });
  fs.cpSync(DEPOT, folder, { recursive: true });
  const rewrite = (file, fields) => {
    const text = fs.readFileSync(path.join(folder, file), "utf8");
    return text.replace(/^(\w+): .*/gm, (line, key) =>
      key in fields ? `${key}: ${JSON.stringify(fields[key])}` : line,
    );
  };
  const all = {
    "Chart.yaml": rewrite("Chart.yaml", { name, version }),
    "values.yaml": rewrite("values.yaml", values),
    ...files,
  };
  for (const [file, text] of Object.entries(all)) {
    fs.mkdirSync(path.dirname(path.join(folder, file)), { recursive: true });
    fs.writeFileSync(path.join(folder, file), text);
  }
  return folder;
}

/** The same, as NAME-VERSION.tgz in `folder`. */
function packChart(folder, { name = "depot", version = "1.0.0", ...edits } = {}) {
  const file = path.join(folder, `${name}-${version}.tgz`);
  const source = copyChart(path.join(folder, name), { name, version, ...edits });
  tar.create({ file, cwd: folder, gzip: true, sync: true, portable: true }, [name]);
  fs.rmSync(source, { recursive: true });
  return { name, version, file };
}

/** What an HTTP repository and an OCI registry hold, by path. */
function contentsOf(charts) {
  const contents = new Map();
  const entries = {};
  for (const { name, version, file } of charts) {
    const blob = (mediaType, body) => {
      contents.set(`/v2/${name}/blobs/${digestOf(body)}`, { mediaType, body });
      return { mediaType, digest: digestOf(body), size: body.length };
    };
    const archive = fs.readFileSync(file);
    contents.set(`/${path.basename(file)}`, { mediaType: "application/gzip", body: archive });
    (entries[name] ??= []).push({ apiVersion: "v2", name, version, urls: [path.basename(file)] });

    const mediaType = "application/vnd.oci.image.manifest.v1+json";
    const config = blob("application/vnd.cncf.helm.config.v1+json", JSON.stringify({ name, version }));
    const layers = [blob("application/vnd.cncf.helm.chart.content.v1.tar+gzip", archive)];
    const body = JSON.stringify({ schemaVersion: 2, mediaType, config, layers });
    for (const tag of [version, digestOf(body)]) contents.set(`/v2/${name}/manifests/${tag}`, { mediaType, body });
    const tags = entries[name].map((entry) => entry.version);
    contents.set(`/v2/${name}/tags/list`, { body: JSON.stringify({ name, tags }) });
  }
  return contents.set("/index.yaml", { body: JSON.stringify({ apiVersion: "v1", entries }) });
}

/**
 * Serves the packed charts in `charts`, to which more can be added. `login` is "user:password". With `tls`, a `cert`
 * and its `key`, it is an OCI registry too. `requests` lists the paths that were asked for.
 */
async function serveCharts(charts, { login, tls } = {}) {
  const requests = [];
  const answer = ({ url, headers }, response) => {
    if (login && headers.authorization !== `Basic ${Buffer.from(login).toString("base64")}`)
      return response.writeHead(401, { "WWW-Authenticate": 'Basic realm="charts"' }).end();
    requests.push(url);
    const { body, mediaType = "application/json" } = contentsOf(charts).get(url.split("?")[0]) ?? {};
    if (!body) return response.writeHead(404).end();
    const about = { "Content-Type": mediaType, "Content-Length": body.length, "Docker-Content-Digest": digestOf(body) };
    response.writeHead(200, about).end(body);
  };
  const server = tls ? https.createServer(tls, answer) : http.createServer(answer);
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  const host = `127.0.0.1:${server.address().port}`;
  return { charts, requests, host, url: `${tls ? "https" : "http"}://${host}` };
}

module.exports = { DEPOT, copyChart, packChart, serveCharts };
