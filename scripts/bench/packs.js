// The packs that the benchmark compares. All stand as if installed: compiled, with no tsconfig.json for the runner to read, and on the same SDK.
const fs = require("node:fs");
const path = require("node:path");
const manifest = require("../../package.json");
const { lab } = require("../../test/rig");

const NO_START_AT_LOAD = 'require("./dist/src/pack/head-start").headStartAtLoad = () => undefined;';

function pack(project, name, files) {
  const folder = path.dirname(project.write(`${name}/PulumiPolicy.yaml`, "runtime: nodejs\n"));
  for (const [file, content] of Object.entries(files)) project.write(`${name}/${file}`, content);
  fs.symlinkSync(path.join(lab.pack, "node_modules"), path.join(folder, "node_modules"));
  return folder;
}

function holdfast(project, name, main, files) {
  const folder = pack(project, name, { "package.json": { ...manifest, main }, ...files });
  fs.cpSync(path.join(lab.pack, "dist"), path.join(folder, "dist"), { recursive: true });
  return folder;
}

const packsIn = (project) => ({
  empty: pack(project, "empty", {
    "package.json": { name: "empty", version: "1.0.0" },
    "index.js": 'new (require("@pulumi/policy").PolicyPack)("empty", { policies: [] });',
  }),
  local: holdfast(project, "local", manifest.main),
  // An enforced pack learns its settings only from the engine, so it has no export under way when it loads.
  enforced: holdfast(project, "enforced", "index.js", {
    "index.js": `${NO_START_AT_LOAD} require("./${manifest.main}");`,
  }),
});

module.exports = { packsIn };
