// Reading what the engine printed. The functions that take `output` take a run's result too.
const { execSync } = require("node:child_process");

const textOf = (output) => output.output ?? output;
const verdictOf = (ok, output) => (ok ? "pass" : output.includes("[mandatory]") ? "block" : "error");

/** Runs an Automation API operation, as in `attempt((io) => stack.up({ ...io }))`. The verdict is "pass", "block" or "error". */
async function attempt(operation) {
  let output = "";
  const onOutput = (text) => (output += text);
  try {
    const result = await operation({ onOutput, onError: onOutput, color: "never" });
    return { verdict: "pass", output, result };
  } catch (error) {
    const verdict = verdictOf(false, output);
    return { verdict, output: verdict === "error" ? `${output}\n${error.message}` : output, error };
  }
}

const section = (title) => (output) =>
  [...textOf(output).matchAll(new RegExp(`^${title}:\\n((?:(?: .*)?\\n)*)`, "gm"))].map((match) => match[1]).join("");
const violations = section("Policies");
const notices = section("Diagnostics");

/** The names of the policies violated at `level`, one for each violation. */
function violated(output, level = "mandatory") {
  return [
    ...violations(output).matchAll(new RegExp(`^ +- \\[${level}\\] +(?:\\[severity: \\w+\\] +)?([\\w-]+)`, "gm")),
  ].map((match) => match[1]);
}

/** Runs, as a user would, every waiver command in a blocked run's report, and returns the commands. */
function grantWaivers(output, cwd, envVars, why = "planned for tonight") {
  const commands = [...new Set(violations(output).match(/pulumi config set .*/g))];
  for (const command of commands)
    execSync(command.replace("<why>", why), { cwd, env: { ...process.env, ...envVars }, stdio: "pipe" });
  return commands;
}

module.exports = { attempt, grantWaivers, notices, verdictOf, violated, violations };
