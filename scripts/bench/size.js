// What installing the package adds to an installation of Pulumi's two SDKs.
const fs = require("node:fs");
const path = require("node:path");
const { dependencies, resolutions } = require("../../package.json");
const { lab } = require("../../test/rig");
const { copyCheckout, npm } = require("../../test/rig/package");

const MOST_MEGABYTES = 5;

function bytesIn(folder) {
  const entries = fs.readdirSync(folder, { recursive: true }).map((name) => fs.lstatSync(path.join(folder, name)));
  return entries.reduce((sum, entry) => sum + (entry.isFile() ? entry.size : 0), 0);
}

async function size() {
  await lab.open();
  const copy = copyCheckout({ dependencies: true });
  const [{ filename }] = JSON.parse((await npm(copy, "pack", "--json")).stdout);
  const consumer = lab.folder("consumer");
  const sdks = { ...resolutions, "@pulumi/policy": dependencies["@pulumi/policy"] };
  fs.writeFileSync(path.join(consumer, "package.json"), JSON.stringify({ private: true, dependencies: sdks }));
  await npm(consumer, "install");
  const before = bytesIn(consumer);
  await npm(consumer, "install", path.join(copy, filename));
  const added = (bytesIn(consumer) - before) / 1e6;
  return {
    heading: ["Pulumi's SDKs", `what Holdfast adds (under ${MOST_MEGABYTES} MB)`],
    rows: [{ cells: [`${Math.round(before / 1e6)} MB`, `${added.toFixed(2)} MB`], ok: added < MOST_MEGABYTES }],
  };
}

module.exports = { size };
