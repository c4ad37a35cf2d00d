// examples/shop as a project that a real Pulumi works on, in the site that this process has entered.
const fs = require("node:fs");
const path = require("node:path");
const { kubeconfig } = require("../../test/rig/kubeconfig");
const { run } = require("../../test/rig/run");
const { fileBackend } = require("../../test/rig/site");
const { Failure } = require("../shell");
const { programOf } = require("./scenes");

/** `pulumi` is the CLI's path, and `port` that of the API server. */
async function openShop({ pulumi, folder, port }) {
  const env = { PULUMI_BACKEND_URL: fileBackend(path.join(folder, "state")) };
  const cli = (args, options) => run(pulumi, [...args, "--non-interactive"], { cwd: folder, env, ...options });

  /** Returns what the command printed. */
  async function quietly(args, options) {
    const { code, output, stdout } = await cli([...args, "--color=never"], options);
    if (code !== 0) throw new Failure(`\`pulumi ${args[0]}\` failed:\n${output.trim()}`);
    return stdout;
  }

  const declare = (scene) => fs.writeFileSync(path.join(folder, "Pulumi.yaml"), programOf(scene));
  async function arrange(scene) {
    declare(scene);
    await quietly(["config", "set", "--secret", "kubeconfig"], { input: kubeconfig(port, scene.cluster) });
  }

  declare({});
  await quietly(["stack", "init", "dev"]);
  await arrange({});
  return { arrange, cli, quietly };
}

module.exports = { openShop };
