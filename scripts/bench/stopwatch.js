// Times one run of the CLI: the wait, and the processor time of its whole process tree.
const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { paths } = require("../tools");
const { run } = require("../../test/rig");
const { onTerminal } = require("../../test/rig/terminal");

/** A `pulumi` for the PATH that notes each command, which shows whether Holdfast has asked the engine. */
const NOTING_CLI = '#!/bin/sh\necho "$1" >> "$BENCH_CALLS"\nexec "$BENCH_CLI" "$@"\n';

/** Resolves to `{ wall, cpu, asksEngine }`, with the times in milliseconds. With `prompts`, it answers yes on a terminal. */
async function timeRun(project, args, { prompts = false } = {}) {
  const cli = path.join(paths.bin, "pulumi");
  const noting = project.write("noting/pulumi", NOTING_CLI);
  fs.chmodSync(noting, 0o755);
  const calls = project.write("calls", "");
  const times = project.write("times.json", "");
  const env = {
    ...process.env,
    ...project.envVars,
    PATH: `${path.dirname(noting)}${path.delimiter}${process.env.PATH}`,
    BENCH_CALLS: calls,
    BENCH_CLI: cli,
  };
  const words = [path.join(__dirname, "tree-time.py"), times, cli, ...args, "--color=never"];

  const { code, output } = prompts
    ? await onTerminal(project.workDir, env, ["python3", ...words], "Do you want to perform", () => "yes\r")
    : await run("python3", [...words, "--non-interactive"], { cwd: project.workDir, env });
  assert.equal(code, 0, output.slice(-2000));
  assert.doesNotMatch(output, /could not ask|was not rendered/);
  return {
    ...JSON.parse(fs.readFileSync(times, "utf8")),
    asksEngine: /^preview$/m.test(fs.readFileSync(calls, "utf8")),
  };
}

module.exports = { timeRun };
