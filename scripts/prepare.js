// npm runs this in a checkout and in an installed copy alike (`pulumi policy publish` packs and installs one).
// Only a checkout has source to compile.
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");

const root = path.join(__dirname, "..");

/** A shell passes over a link named `pulumi` that leads to a file without this mode, and runs Pulumi unguarded. */
const markExecutable = () => fs.chmodSync(path.join(root, require("../package.json").bin.holdfast), 0o755);

if (require.main === module && fs.existsSync(path.join(root, "src"))) {
  execFileSync(process.execPath, [require.resolve("typescript/bin/tsc")], { cwd: root, stdio: ["ignore", 2, 2] });
  markExecutable();
}

module.exports = { markExecutable };
