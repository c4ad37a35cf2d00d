// The commands that docs/tasks.md prints, so that the page cannot drift from what is tested.
const path = require("node:path");
const { lab, run } = require("../../rig");
const { blocks, read, section } = require("../../unit/support/manual");

/** The shell blocks under a heading. */
const recipe = (title) => blocks(section(read("docs/tasks.md"), title), "sh");

/** Runs a script in a project, with bin/ on the PATH, and answers Pulumi's prompts with yes. */
function typed({ workDir, envVars }, script) {
  const PATH = `${path.join(lab.pack, "bin")}${path.delimiter}${process.env.PATH}`;
  return run("sh", ["-ec", script], { cwd: workDir, env: { ...envVars, PATH, PULUMI_SKIP_CONFIRMATIONS: "true" } });
}

module.exports = { recipe, typed };
