// Makes a fresh clone ready to run. This file and those it loads use nothing from node_modules.
const fs = require("node:fs");
const path = require("node:path");
const { markExecutable } = require("./prepare");
const { progress, step } = require("./shell");

const root = path.join(__dirname, "..");
const compiler = path.join(root, "node_modules/typescript/bin/tsc");

const changedAt = (file) => fs.statSync(path.join(root, file), { throwIfNoEntry: false })?.mtimeMs ?? 0;
const tree = (folder) => [
  folder,
  ...fs.readdirSync(path.join(root, folder), { recursive: true }).map((name) => path.join(folder, name)),
];

/** Compiling again would rewrite files that a running pack may be loading. */
function isCompiled() {
  const compiledAt = changedAt("dist/src/index.js");
  return (
    compiledAt > 0 &&
    ["tsconfig.json", "package-lock.json", ...tree("src"), ...tree("policies")].every(
      (file) => changedAt(file) < compiledAt,
    )
  );
}

const hasDependencies = () => fs.existsSync(compiler);

/** Without `checkTypes`, the compiler takes a third of the time. */
async function setUp({ checkTypes = true } = {}) {
  if (!hasDependencies()) {
    progress("Installing the npm dependencies");
    // No install scripts: the one of @pulumi/kubernetes downloads a plugin. A shell, since npm is a .cmd file on Windows.
    await step("npm ci --include=dev --ignore-scripts --no-audit --no-fund", [], {
      cwd: root,
      shell: true,
      title: "npm ci",
    });
  }
  if (isCompiled()) return;
  progress("Compiling the pack");
  await step(process.execPath, [compiler, checkTypes ? "--noEmitOnError" : "--noCheck"], { cwd: root, title: "tsc" });
  markExecutable();
}

module.exports = { hasDependencies, root, setUp };
