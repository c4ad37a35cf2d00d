// Makes a fresh clone ready to run. This file and those it loads use nothing from node_modules.
const fs = require("node:fs");
const path = require("node:path");
const { progress, step } = require("./shell");

const root = path.join(__dirname, "..");
const compiler = path.join(root, "node_modules/typescript/bin/tsc");

async function setUp() {
  if (!fs.existsSync(compiler)) {
    progress("Installing the npm dependencies");
    // No install scripts: the one of @pulumi/kubernetes downloads a plugin. A shell, since npm is a .cmd file on Windows.
    await step("npm ci --include=dev --ignore-scripts --no-audit --no-fund", [], { cwd: root, shell: true, title: "npm ci" });
  }
  progress("Compiling the pack");
  await step(process.execPath, [compiler], { cwd: root, title: "tsc" });
}

module.exports = { root, setUp };
