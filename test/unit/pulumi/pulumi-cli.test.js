// However a run of the CLI ends, it leaves no process and no temporary file.
const assert = require("node:assert/strict");
const { spawn } = require("node:child_process");
const { once } = require("node:events");
const fs = require("node:fs");
const path = require("node:path");
const { describe, test } = require("node:test");
const { setTimeout: sleep } = require("node:timers/promises");
const { identify } = require("../../../dist/src/os/process-table");
const { runPulumi } = require("../../../dist/src/pulumi/pulumi-cli");
const { POSIX_ONLY, folder } = require("../support/documents");

const MODULE = require.resolve("../../../dist/src/pulumi/pulumi-cli");
const LINUX_ONLY = { skip: process.platform !== "linux" };

/** Bash's `set -m` gives a job a process group of its own, as Pulumi does a plugin. This one ignores polite signals. */
function standIn(ending) {
  const cwd = folder({
    preview: `
      set -m
      (trap '' INT TERM HUP; exec sleep 90) >/dev/null 2>&1 &
      set +m
      echo secret > "$TMPDIR/kubeconfig"
      echo "[[$$, $!], \\"$TMPDIR\\"]" > note && mv note started
      ${ending}`,
  });
  const temporary = folder();
  const note = path.join(cwd, "started");
  const env = { PATH: process.env.PATH, TMPDIR: temporary };
  return {
    call: { command: "bash", args: ["preview"], cwd, env, timeoutMs: 60_000 },
    async started() {
      await until(() => fs.existsSync(note));
      return JSON.parse(fs.readFileSync(note, "utf8"));
    },
    async assertNothingLeft() {
      const [pids, own] = await this.started();
      assert.equal(path.dirname(own), temporary);
      const left = () => [...pids.filter((pid) => identify(pid).started), ...fs.readdirSync(temporary)];
      await until(() => !left().length);
      assert.deepEqual(left(), []);
    },
  };
}

async function until(condition) {
  for (let tries = 0; tries < 400 && !condition(); tries++) await sleep(50);
}

describe("a plugin in its own process group, and the temporary folder", { ...POSIX_ONLY, concurrency: true }, () => {
  for (const [situation, ending, ok] of [
    ["succeeds", "exit 0", true],
    ["crashes", "kill -KILL $$", false],
  ]) {
    test(`go when the CLI ${situation}`, LINUX_ONLY, async () => {
      const cli = standIn(ending);
      assert.equal((await runPulumi(cli.call)).ok, ok);
      await cli.assertNothingLeft();
    });
  }

  test("go when the run is aborted, after the CLI has had its interrupt", LINUX_ONLY, async () => {
    const cli = standIn("trap 'echo released; exit 1' INT; touch ready; wait");
    const stop = new AbortController();
    const run = runPulumi({ ...cli.call, signal: stop.signal });
    await until(() => fs.existsSync(path.join(cli.call.cwd, "ready")));
    const [, own] = await cli.started();
    assert.equal(fs.statSync(own).mode & 0o777, 0o700);
    stop.abort();
    assert.equal((await run).stdout.toString(), "released\n");
    await cli.assertNothingLeft();
  });

  for (const signal of ["SIGINT", "SIGTERM", "SIGKILL"]) {
    test(`go when Holdfast's process group gets ${signal}`, async () => {
      const cli = standIn("wait");
      const script = `require(${JSON.stringify(MODULE)}).runPulumi(${JSON.stringify(cli.call)}); console.log()`;
      const holdfast = spawn(process.execPath, ["-e", script], { detached: true, stdio: ["ignore", "pipe", "ignore"] });
      // On a busy machine the stand-in can be running before the call has returned, and so before it is watched.
      await once(holdfast.stdout, "data");
      await cli.started();
      process.kill(-holdfast.pid, signal);
      await once(holdfast, "exit");
      await cli.assertNothingLeft();
    });
  }
});

test("the time runs out, and the plugin and the temporary folder go", POSIX_ONLY, async (t) => {
  const cli = standIn("wait");
  const timers = t.mock.method(globalThis, "setTimeout");
  const refusal = assert.rejects(runPulumi(cli.call), /did not finish in 60 s/);
  await cli.started();
  timers.mock.calls[0].arguments[0]();
  await refusal;
  await cli.assertNothingLeft();
});

test("there is no CLI, and no temporary folder stays", async () => {
  const env = { PATH: folder(), TMPDIR: folder() };
  await assert.rejects(runPulumi({ args: ["about"], cwd: folder(), env, timeoutMs: 60_000 }), /was not found/);
  assert.deepEqual(fs.readdirSync(env.TMPDIR), []);
});

test("no temporary folder can be made, and the CLI still runs", async () => {
  const cwd = folder({ about: 'console.log("ran")' });
  const env = { ...process.env, TMPDIR: path.join(cwd, "missing") };
  const { stdout } = await runPulumi({ command: process.execPath, args: ["about"], cwd, env, timeoutMs: 60_000 });
  assert.equal(stdout.toString(), "ran\n");
});
