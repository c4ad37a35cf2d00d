// The package as others get it, outside the checkout.
const fs = require("node:fs");
const path = require("node:path");
const { lab } = require("./lab");
const { must, run } = require("./run");

/** npm takes from its cache whatever is there, and asks the registry for nothing but packages. */
const NPM_ENV = {
  npm_config_prefer_offline: "true",
  npm_config_audit: "false",
  npm_config_fund: "false",
  npm_config_update_notifier: "false",
};

const npm = (cwd, ...args) => must(run("npm", args, { cwd, env: NPM_ENV }));

/**
 * A copy of the checkout's sources, with nothing built. Packing compiles, which must not happen under the other tests' feet.
 * With `dependencies`, it borrows the checkout's node_modules.
 */
function copyCheckout({ dependencies }) {
  const copy = lab.folder("checkout");
  for (const name of fs.readdirSync(lab.pack)) {
    if (![".git", "dist", "node_modules"].includes(name))
      fs.cpSync(path.join(lab.pack, name), path.join(copy, name), { recursive: true });
  }
  // The checkout's own build has checked the types, which is most of the compiler's work.
  const config = JSON.parse(fs.readFileSync(path.join(copy, "tsconfig.json"), "utf8"));
  config.compilerOptions.noCheck = true;
  fs.writeFileSync(path.join(copy, "tsconfig.json"), JSON.stringify(config));
  if (dependencies) fs.symlinkSync(path.join(lab.pack, "node_modules"), path.join(copy, "node_modules"));
  return copy;
}

/** Makes a repository of a folder. */
async function commitAll(cwd) {
  const identity = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"];
  const git = (...args) => must(run("git", [...identity, ...args], { cwd }));
  await git("init", "--quiet");
  await git("add", "--all");
  await git("commit", "--quiet", "--no-verify", "--message=The sources");
}

/** To compile a git dependency npm installs its devDependencies, and @pulumi/kubernetes then asks `pulumi` for a download. */
function pathWithIdlePulumi() {
  const folder = lab.folder("bin");
  fs.writeFileSync(path.join(folder, "pulumi"), "#!/bin/sh\n", { mode: 0o755 });
  return `${folder}${path.delimiter}${process.env.PATH}`;
}

module.exports = { NPM_ENV, commitAll, copyCheckout, npm, pathWithIdlePulumi };
