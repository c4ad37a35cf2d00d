const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { spawnSync } = require("node:child_process");
const { describe, test } = require("node:test");
const { setTimeout: sleep } = require("node:timers/promises");
const { identify } = require("../../../dist/src/os/process-table");
const { exportStack } = require("../../../dist/src/pulumi/export-stack");
const { exportAsFarAsAllowed } = require("../../../dist/src/pulumi/passphrase");
const { POSIX_ONLY, SHOP, folder, stateOf, written } = require("../support/documents");

// `pulumi` is Node under that name, so that `pulumi stack export` runs the script `stack` on any system.
const bin = folder();
if (process.platform === "win32") fs.copyFileSync(process.execPath, path.join(bin, "pulumi.exe"));
else fs.symlinkSync(process.execPath, path.join(bin, "pulumi"));

/** `script` has `state`, `out`, `fail`, `leave` (starts a process that shares its output) and the number of its `call`. */
function cli(script, { env, ...request } = {}) {
  const cwd = folder({
    stack: `
      const fs = require("node:fs");
      const state = ${JSON.stringify(written(stateOf(SHOP)))};
      const out = (text) => process.stdout.write(text);
      const fail = (text) => { process.stderr.write(text); process.exitCode = 255; };
      const leave = () => {
        const child = require("node:child_process").spawn(process.execPath, ["-e", "setTimeout(() => {}, 60000)"], { stdio: "inherit", cwd: "/" });
        child.unref();
        fs.writeFileSync("pids", JSON.stringify([child.pid, process.pid]));
      };
      fs.appendFileSync("calls", process.argv.slice(2).join(" ") + "\\n");
      const call = fs.readFileSync("calls", "utf8").split("\\n").length - 1;
      ${script}`,
  });
  const read = (name) => (fs.existsSync(path.join(cwd, name)) ? fs.readFileSync(path.join(cwd, name), "utf8") : "");
  const whole = {
    stack: "prod",
    showSecrets: true,
    cwd,
    env: { PATH: bin, SystemRoot: process.env.SystemRoot, ...env },
    timeoutMs: 60_000,
    ...request,
  };
  return {
    request: whole,
    run: () => exportStack(whole),
    calls: () => read("calls").trim().split("\n"),
    pids: () => JSON.parse(read("pids") || "[]"),
  };
}

function isRunning(pid) {
  try {
    return process.platform === "win32" ? process.kill(pid, 0) : identify(pid).started !== "";
  } catch {
    return false;
  }
}

async function until(condition) {
  for (let tries = 0; tries < 400 && !condition(); tries++) await sleep(50);
  return condition();
}

describe("the export", { concurrency: true }, () => {
  test("a stack is read with one call", async () => {
    const { run, calls } = cli("out(state)");
    assert.deepEqual(
      (await run()).map(({ name }) => name),
      ["shop-prod", "cluster", "shop", "uploads", "web"],
    );
    assert.deepEqual(calls(), ["export --show-secrets --stack prod --non-interactive --color=never"]);
  });

  test("the CLI collects its garbage less often, unless the user has chosen how often", async () => {
    const script = 'fs.writeFileSync("calls", process.env.GOGC); out(state)';
    const [plain, chosen] = [cli(script), cli(script, { env: { GOGC: "50" } })];
    await Promise.all([plain.run(), chosen.run()]);
    assert.deepEqual([plain.calls(), chosen.calls()], [["200"], ["50"]]);
  });

  test("a new stack is empty", async () =>
    assert.deepEqual(await cli(`out('{"version":3,"deployment":{"manifest":{}}}')`).run(), []));

  for (const [situation, script] of Object.entries({
    "standard error is flooded with warnings": 'process.stderr.write("warning: old\\n".repeat(300_000)); out(state)',
    "a wrapper prints a line first": 'out("Using pulumi 3.260.0\\n" + state)',
    "the backend fails once": 'call === 1 ? fail("error: dial tcp 127.0.0.1:403: connection reset\\n") : out(state)',
    "the output is cut short twice": "out(call < 3 ? state.slice(0, 500) : state)",
  })) {
    test(`${situation}, and the state is read`, async () => assert.equal((await cli(script).run()).length, 5));
  }

  for (const [situation, script, calls, message, remedy = /then try again/] of [
    [
      "it is killed midway",
      'process.stdout.write(state.slice(0, 500), () => process.kill(process.pid, "SIGKILL"))',
      3,
      /was killed \(SIGKILL\)|failed \(exit code 1\)/,
    ],
    ["its output is cut short", "out(state.slice(0, -3))", 3, /wrote JSON that is cut short/],
    ["it is silent", "", 3, /wrote nothing/],
    ["it fails after writing a whole state", "out(state); process.exitCode = 3", 3, /failed \(exit code 3\)$/],
    [
      "the passphrase is wrong",
      'fail("error: getting stack: incorrect passphrase\\n")',
      1,
      /passphrase is missing or incorrect$/,
      /PULUMI_CONFIG_PASSPHRASE/,
    ],
    [
      "its error lies amid a flood",
      'const flood = "warning: old\\n".repeat(50_000); fail(flood + "error: [403] Forbidden\\n" + flood + "x".repeat(1e6))',
      1,
      /access is denied$/,
      /right to export/,
    ],
    ["the login has expired", 'fail("error: [401] Unauthorized")', 1, /does not accept the login$/, /pulumi login/],
    [
      "the schema is from the future",
      `out(state.replace('"version": 3', '"version": 5'))`,
      1,
      /schema version 5/,
      /Upgrade Holdfast/,
    ],
  ]) {
    test(`${situation}, and the cause and remedy are given`, async () => {
      const it = cli(script);
      await assert.rejects(it.run(), { name: "CannotJudge", message, remedy });
      assert.equal(it.calls().length, calls);
    });
  }

  test("a passphrase is missing, and the state is read without its secrets", async () => {
    const it = cli('call === 1 ? fail("error: passphrase must be set") : out(state)');
    const { deployed, isSealed } = await exportAsFarAsAllowed(it.request);
    assert.deepEqual([deployed.length, isSealed, it.calls()[1].includes("--show-secrets")], [5, true, false]);
  });

  for (const [complaint, lacks] of [
    ["no stack selected", "selected stack"],
    ["PULUMI_ACCESS_TOKEN must be set for login", "login"],
    ["[401] Unauthorized", undefined],
  ]) {
    test(`the CLI says "${complaint}", and the error tells what is lacking`, () =>
      assert.rejects(cli(`fail("error: ${complaint}")`).run(), { lacks }));
  }

  test("there is no CLI", () =>
    assert.rejects(cli("", { env: { PATH: folder() } }).run(), {
      message: "the Pulumi CLI was not found",
      remedy: /PATH/,
    }));
  test("the project's folder has gone", () =>
    assert.rejects(cli("", { cwd: path.join(folder(), "gone") }).run(), { message: /folder .* does not exist/ }));

  for (const [situation, error, cause] of [
    ["credentials", 'error: [403] token MARK at "postgres://me:MARK@db/state?sig=MARK"', ": access is denied"],
    ["the state", 'error: could not deserialize deployment: {"plaintext":"MARK"}', ""],
    ["the state, in a panic", "panic: unrecognized property value map[password:MARK]", ""],
  ]) {
    test(`its error quotes ${situation}, and is not repeated`, () =>
      assert.rejects(cli(`fail(${JSON.stringify(error)})`).run(), {
        message: `\`pulumi stack export\` failed (exit code 255)${cause}`,
      }));
  }

  test("options that the environment gives another command do not reach it", async () => {
    const env = { PULUMI_OPTION_CWD: "infra", PULUMI_OPTION_FILE: "out.json", PULUMI_OPTION_STACK: "prod" };
    const it = cli(
      'fs.writeFileSync("calls", `${Object.keys(process.env).filter((name) => /OPTION/.test(name))}`); out(state)',
      { env },
    );
    await it.run();
    assert.deepEqual(it.calls(), ["PULUMI_OPTION_STACK"]);
  });

  test("a helper that it started keeps its output open, and is ended", async () => {
    const it = cli("leave(); out(state)");
    assert.equal((await it.run()).length, 5);
    assert.ok(await until(() => !it.pids().some(isRunning)));
  });

  test("the process that asked for it exits first", POSIX_ONLY, async () => {
    const it = cli("leave(); setTimeout(() => {}, 60000)");
    const pids = JSON.stringify(path.join(it.request.cwd, "pids"));
    const asker = `require(${JSON.stringify(require.resolve("../../../dist/src/pulumi/export-stack"))}).exportStack(${JSON.stringify(it.request)});
      setInterval(() => fs.statSync(${pids}, { throwIfNoEntry: false })?.size && process.exit(), 20);`;
    assert.equal(spawnSync(process.execPath, ["-e", asker]).status, 0);
    assert.ok(await until(() => it.pids().length === 2 && !it.pids().some(isRunning)));
  });
});

test("the export never answers, and neither it nor what it started is left", async (t) => {
  const it = cli("leave(); setTimeout(() => {}, 60000)");
  const timers = t.mock.method(globalThis, "setTimeout");
  const refusal = assert.rejects(it.run(), {
    message: "`pulumi stack export` did not finish in 60 s",
    remedy: /backend can be reached/,
  });
  assert.ok(await until(() => it.pids().length));
  // The time runs out now, however slowly the processes started.
  timers.mock.calls[0].arguments[0]();
  await refusal;
  assert.ok(await until(() => !it.pids().some(isRunning)));
});
