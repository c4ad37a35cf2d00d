// usage: node scripts/demo/record.js [FILE]
// Makes recording.json again, on the engine and the control plane of the tests.
const fs = require("node:fs");
const path = require("node:path");
const { lab } = require("../../test/rig/lab");
const { main } = require("../shell");
const { FILE, RECORDED_PORT, movePort } = require("./recording");
const { SCENES } = require("./scenes");
const { openShop } = require("./shop");

/** The engine takes resources in no fixed order, but for their dependencies. */
const ORDER = ["shop-dev", "cluster", "shop", "uploads", "web"];
const inOrder = (items, urnOf) => {
  const rank = (item) => ORDER.indexOf(urnOf(item).split("::").at(-1));
  return items.toSorted((a, b) => rank(a) - rank(b));
};

function recorderPack() {
  const folder = lab.folder("recorder");
  const write = (name, text) => fs.writeFileSync(path.join(folder, name), text);
  write("PulumiPolicy.yaml", "runtime: nodejs\n");
  write("package.json", '{ "version": "1.0.0" }');
  write("index.js", `require(${JSON.stringify(require.resolve("./recorder"))});`);
  fs.symlinkSync(path.join(lab.pack, "node_modules"), path.join(folder, "node_modules"));
  return folder;
}

async function recordScene(shop, scene) {
  const pack = recorderPack();
  await shop.arrange(scene);
  await shop.quietly(["preview", "--policy-pack", pack]);
  const lines = fs.readFileSync(path.join(pack, "calls.jsonl"), "utf8").trim().split("\n");
  const [env, ...calls] = lines.map((line) => JSON.parse(line));
  const last = calls.pop();
  last.request.resourcesList = inOrder(last.request.resourcesList, ({ urn }) => urn);
  return { env, calls: [...inOrder(calls, ({ request }) => request.urn), last] };
}

/** For JSON.stringify: sorts keys, and leaves out the source positions, which are paths of this machine. */
function tidied(key, value) {
  if (key === "sourcePosition" || key === "stackTrace") return undefined;
  if (value?.constructor !== Object) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** Gives a fixed value to whatever differs from one deployment to the next. */
function steady(recording) {
  const numbers = new Map();
  const numbered = (id) => `${numbers.get(id) ?? numbers.set(id, numbers.size + 1).size}`;
  const text = movePort(JSON.stringify(recording, tidied), lab.port, RECORDED_PORT)
    // The one UUID that stays is the engine's mark of an unknown value.
    .replace(/(?!04da6b54)[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[\da-f]{4}-[\da-f]{12}/g, (id) =>
      numbered(id).padStart(36, "00000000-0000-4000-8000-000000000000"),
    )
    .replace(/\d{4}-\d\d-\d\dT[\d:.]+Z/g, "2026-01-01T00:00:00Z")
    .replace(/(?<="resourceVersion":")\d+/g, "1")
    .replace(/(?<=pulumi-kubernetes-)[\da-f]{8}/g, "00000000");
  return JSON.parse(text);
}

async function record() {
  await lab.open();
  const shop = await openShop({ pulumi: "pulumi", folder: lab.folder("shop"), port: lab.port });
  await shop.quietly(["up", "--yes", "--skip-preview"]);
  const { version, deployment } = JSON.parse(await shop.quietly(["stack", "export", "--show-secrets"]));
  const scenes = {};
  for (const scene of SCENES) scenes[scene.name] = await recordScene(shop, scene);
  return steady({
    engine: (await shop.quietly(["version"])).trim(),
    state: { version, deployment: { resources: inOrder(deployment.resources, ({ urn }) => urn) } },
    scenes,
  });
}

main(async () => fs.writeFileSync(process.argv[2] ?? FILE, `${JSON.stringify(await record(), null, 1)}\n`));
