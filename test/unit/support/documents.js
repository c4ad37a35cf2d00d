// State exports and saved previews, in the shape that the engine writes.
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { check } = require("../../../dist/src/cli/check");

const urnOf = (type, name) => `urn:pulumi:prod::shop::${type}::${name}`;
const entry = (type, name, fields = {}) => ({
  urn: urnOf(type, name),
  custom: true,
  id: name,
  type,
  created: "2026-01-05T09:00:00Z",
  ...fields,
});
const ROOT = entry("pulumi:pulumi:Stack", "shop-prod", { custom: false, id: undefined });

const provider = (inputs = {}, name = "cluster") =>
  entry("pulumi:providers:kubernetes", name, {
    id: "p1",
    inputs: { version: "4.25.0", kubeconfig: "[secret]", ...inputs },
  });

function object(type, name, { metadata, ...fields } = {}, under = provider()) {
  const inputs = {
    metadata: { name, ...(type !== "core/v1:Namespace" && { namespace: "shop" }), ...metadata },
    ...fields,
  };
  const id = [inputs.metadata.namespace ?? [], inputs.metadata.name].flat().join("/");
  return entry(`kubernetes:${type}`, name, {
    id,
    inputs,
    outputs: structuredClone(inputs),
    parent: ROOT.urn,
    provider: `${under.urn}::${under.id}`,
  });
}

const NAMESPACE = object("core/v1:Namespace", "shop");
const CLAIM = object("core/v1:PersistentVolumeClaim", "uploads", { spec: { storageClassName: "fast" } });
const WEB = object("apps/v1:Deployment", "web", { spec: { selector: { matchLabels: { app: "web" } } } });
const SHOP = [provider(), NAMESPACE, CLAIM, WEB];

const step = (op, old, next = old, fields = {}) => ({
  op,
  urn: (old ?? next).urn,
  oldState: old,
  ...(op !== "delete" && { newState: next }),
  ...fields,
});
const same = (resource) => step("same", resource);

function preview(steps, fields = {}) {
  const all = [same(ROOT), ...steps];
  const changeSummary = {};
  for (const { op } of all) changeSummary[op] = (changeSummary[op] ?? 0) + 1;
  return { steps: all, duration: 1, changeSummary, ...fields };
}

const stateOf = (resources, version = 3) => ({
  version,
  deployment: { manifest: { time: "2026-01-05T09:00:00Z" }, resources: [ROOT, ...resources] },
});
const written = (document) => `${JSON.stringify(document, undefined, 4)}\n`;

const UNCHANGED = preview(SHOP.map(same));
const DOWNGRADE = preview([
  step("update", provider(), provider({ version: "4.18.0" })),
  ...[NAMESPACE, CLAIM, WEB].map(same),
]);
const REMOVAL = preview([...[provider(), NAMESPACE, WEB].map(same), step("delete", CLAIM)]);

const scratch = fs.realpathSync.native(fs.mkdtempSync(path.join(os.tmpdir(), "holdfast-edges-")));
process.on("exit", () => fs.rmSync(scratch, { recursive: true, force: true, maxRetries: 5 }));
let made = 0;

const contentOf = (content) => (typeof content === "string" || Buffer.isBuffer(content) ? content : written(content));

/** Writes text, bytes or a document to a new file. */
function file(content) {
  const name = path.join(scratch, `file-${++made}`);
  fs.writeFileSync(name, contentOf(content));
  return name;
}

function folder(files = {}) {
  const root = fs.mkdtempSync(path.join(scratch, "folder-"));
  for (const [name, content] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(root, name)), { recursive: true });
    fs.writeFileSync(path.join(root, name), contentOf(content));
  }
  return root;
}

/** A file of zeros that takes no room, on most file systems. */
function hollowFile(bytes) {
  const name = file("");
  fs.truncateSync(name, bytes);
  return name;
}

/** `holdfast check` in this process, on contents rather than paths. */
const checked = (document, { state, config, format = "text" } = {}) =>
  check({
    preview: file(document),
    state: state === undefined ? undefined : file(state),
    config: config === undefined ? undefined : file(config),
    format,
    colour: false,
  });

const POSIX_ONLY = { skip: process.platform === "win32" && "Windows has no such thing" };

module.exports = {
  CLAIM,
  DOWNGRADE,
  NAMESPACE,
  POSIX_ONLY,
  REMOVAL,
  ROOT,
  SHOP,
  UNCHANGED,
  WEB,
  checked,
  entry,
  file,
  folder,
  hollowFile,
  object,
  preview,
  provider,
  same,
  stateOf,
  step,
  urnOf,
  written,
};
