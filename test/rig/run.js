const { spawn } = require("node:child_process");

const COMMAND_LIMIT_MS = 5 * 60_000;

/**
 * Runs a program to its end, and resolves to `{ code, stdout, stderr, output }` whatever its exit code.
 * `env` is added to this process's environment; a value of undefined unsets a variable.
 */
function run(command, args, { env, input, onOutput, timeout = COMMAND_LIMIT_MS, ...options } = {}) {
  return new Promise((resolve, reject) => {
    const child = spawn(command, args, { env: { ...process.env, ...env }, timeout, killSignal: "SIGKILL", ...options });
    const result = { stdout: "", stderr: "", output: "" };
    for (const stream of ["stdout", "stderr"]) {
      child[stream].setEncoding("utf8").on("data", (text) => {
        result[stream] += text;
        result.output += text;
        onOutput?.(text);
      });
    }
    child.stdin.on("error", () => {}).end(input); // a program may end without reading its input
    child.on("error", reject).on("close", (code) => resolve({ code, ...result }));
    // A killed program's own children may hold its pipes open.
    child.on("exit", (_, signal) => signal && resolve({ code: null, ...result }));
  });
}

/** The result of a run that has to succeed. */
async function must(running) {
  const result = await running;
  if (result.code !== 0) throw new Error(`a command ended with code ${result.code}:\n${result.output}`);
  return result;
}

module.exports = { must, run };
