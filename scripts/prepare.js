// npm runs this in a checkout and in an installed copy alike (`pulumi policy publish` packs and installs one).
// Only a checkout has source to compile.
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");

const root = path.join(__dirname, "..");
if (fs.existsSync(path.join(root, "src"))) {
  execFileSync(process.execPath, [require.resolve("typescript/bin/tsc")], { cwd: root, stdio: ["ignore", 2, 2] });
}
