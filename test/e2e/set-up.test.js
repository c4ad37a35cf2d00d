// "Set it up" in docs/tasks.md, as printed, for someone who has a fresh clone in ~/holdfast.
const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { test } = require("node:test");
const { lab, must, run, shopProgram, violated } = require("../rig");
const { NPM_ENV, commitAll, copyCheckout, npm, pathWithIdlePulumi } = require("../rig/package");
const { recipe } = require("./support/recipes");

const [FROM_A_CLONE, IN_A_PROJECT, AS_A_DEPENDENCY] = recipe("Set it up");

/** The environment of a home with a clone in it. npm keeps its own cache and registry. */
async function homeWithClone() {
  const HOME = lab.folder("user");
  const clone = path.join(HOME, "holdfast");
  fs.renameSync(copyCheckout({ dependencies: false }), clone);
  await commitAll(clone);
  const setting = async (name) => (await npm(HOME, "config", "get", name)).stdout.trim();
  return {
    ...NPM_ENV,
    HOME,
    npm_config_cache: await setting("cache"),
    npm_config_userconfig: await setting("userconfig"),
  };
}

for (const [way, script] of Object.entries({ "from a clone": FROM_A_CLONE, "as a dependency": AS_A_DEPENDENCY })) {
  test(`set up ${way}, it audits a stack and blocks a removal`, async () => {
    const it = await lab.project({ program: shopProgram() });
    await must(it.pulumi(["up", "--yes", "--skip-preview"]));
    it.declare(shopProgram({ without: ["uploads"] }));
    it.write("package.json", { private: true });
    const options = { cwd: it.workDir, env: { ...it.envVars, ...(await homeWithClone()) } };

    const idle = pathWithIdlePulumi();
    const setUp = await must(
      run("sh", ["-ec", `${script}\necho "$PATH"`], { ...options, env: { ...options.env, PATH: idle } }),
    );
    const PATH = setUp.stdout.trim().split("\n").at(-1).replace(idle, process.env.PATH);
    const used = await run("sh", ["-ec", IN_A_PROJECT], { ...options, env: { ...options.env, PATH } });
    assert.match(used.stdout, /PersistentVolumeClaim \w+\/uploads \(1Gi\)/);
    assert.deepEqual(violated(used), ["no-guarded-removal"], used.output);
  });
}
