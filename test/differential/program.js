// Turns programs as data (model.js) into calls to the real SDK.
const { createHash } = require("node:crypto");
const fs = require("node:fs");
const path = require("node:path");
const k8s = require("@pulumi/kubernetes");
const pulumi = require("@pulumi/pulumi");
const yaml = require("js-yaml");
const { TOKEN, lab } = require("../rig");
const { account, cloudResource } = require("../rig/cloud-kit");
const { get } = require("./model");

/** Three contexts for the one control plane: "twin" has an entry equal to that of "main", and "local" spells the server another way. */
function kubeconfig({
  form,
  file,
  host = "127.0.0.1",
  token = 1,
  entryName = "main",
  entry,
  current = "main",
  namespace,
}) {
  const cluster = (name, more) => ({
    server: `https://${name}:${lab.port}`,
    "insecure-skip-tls-verify": true,
    ...more,
  });
  const clusters = {
    main: [entryName, cluster(host, entry)],
    twin: ["twin", cluster(host, entry)],
    local: ["local", cluster("localhost")],
  };
  const config = {
    apiVersion: "v1",
    kind: "Config",
    clusters: Object.values(clusters).map(([name, fields]) => ({ name, cluster: fields })),
    users: [{ name: "admin", user: { token: `${TOKEN}-${token}` } }],
    contexts: Object.entries(clusters).map(([name, [target]]) => ({
      name,
      context: { cluster: target, user: "admin", ...(namespace && { namespace }) },
    })),
    "current-context": current,
  };
  const text = form === "json" ? JSON.stringify(config) : yaml.dump(config);
  if (form !== "path") return form === "secret" ? { $secret: text } : text;
  const written = path.join(
    lab.site,
    `kubeconfig-${file ?? createHash("sha256").update(text).digest("hex").slice(0, 12)}`,
  );
  fs.writeFileSync(written, text);
  return written;
}

/** Fills in the tag, and writes the files that must be there before the engine starts. */
function prepare(program, tag) {
  const folders = {
    depot: path.join(__dirname, "../rig/depot"),
    chart: path.join(__dirname, "../rig/chart"),
    rendered: path.join(lab.site, `rendered-${tag}`),
  };
  return JSON.parse(JSON.stringify(program).replaceAll("cell", tag), (_, value) =>
    value?.$kubeconfig ? kubeconfig(value.$kubeconfig) : value?.$folder ? folders[value.$folder] : value,
  );
}

function declare(program, sharedProvider) {
  const made = new Map();
  const resourceOf = (id) => made.get(id) ?? made.set(id, construct(program[id])).get(id);

  function resolve(value) {
    if (typeof value !== "object" || value === null) return value;
    if (Array.isArray(value)) return value.map(resolve);
    if (value.$resource) return resourceOf(value.$resource);
    if (value.$output) return get(resourceOf(value.$output), value.path);
    if ("$secret" in value) return pulumi.secret(value.$secret);
    if ("$late" in value) {
      const inner = resolve(value.$late);
      return resourceOf(value.from)[value.output ?? "id"].apply(() => inner);
    }
    return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, resolve(inner)]));
  }

  function construct({ inside, ...declaration }) {
    if (inside) return resolve(inside).apply(() => void construct(declaration));
    const { type, name, props, options, shared, read } = declaration;
    if (shared) return sharedProvider();
    const opts = resolve(options);
    for (const alias of opts.aliases ?? []) if (alias.parent === null) alias.parent = pulumi.rootStackResource;
    if (type === "account") return account("aws", name, props);
    if (type.startsWith("aws:")) return cloudResource(type, name, resolve(props), opts);
    if (type === "component")
      return new pulumi.ComponentResource(`lab:index:${name.split("-").at(-1)}`, name, {}, opts);
    if (read) return get(k8s, type).get(name, resolve(read), { provider: opts.provider, parent: opts.parent });
    return new (get(k8s, type))(name, resolve(props), opts);
  }

  Object.keys(program).forEach(resourceOf);
}

/** One inline program for many cells, each `{ tag, program }`. */
function inlineProgram(cells) {
  const programs = cells.map(({ tag, program }) => prepare(program, tag));
  return async () => {
    let shared;
    const sharedProvider = () =>
      (shared ??= new k8s.Provider("shared", { kubeconfig: pulumi.secret(lab.kubeconfig()) }));
    for (const program of programs) declare(program, sharedProvider);
  };
}

module.exports = { inlineProgram };
