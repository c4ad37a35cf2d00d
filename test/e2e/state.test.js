const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { spawn } = require("node:child_process");
const { once } = require("node:events");
const { test } = require("node:test");
const { setTimeout: sleep } = require("node:timers/promises");
const { killAll, withDescendants } = require("../../dist/src/os/kill");
const { identify, isAlive } = require("../../dist/src/os/process-table");
const { lab, must, notices, shopProgram, violations } = require("../rig");
const { expect } = require("./support/guarded");

const PREVIEW = ["preview", "--policy-pack", lab.pack];

/** A `pulumi` that runs `script` in place of `stack export`, and is the real one otherwise. */
function brokenExport(it, script) {
  const real = process.env.PATH.split(path.delimiter)
    .map((folder) => path.join(folder, "pulumi"))
    .find((file) => fs.existsSync(file));
  const file = it.write(
    "bin/pulumi",
    `#!/bin/sh\nif [ "$1 $2" = "stack export" ]; then ${script}; fi\nexec "${real}" "$@"\n`,
  );
  fs.chmodSync(file, 0o755);
  return { PATH: `${path.dirname(file)}${path.delimiter}${it.envVars.PATH ?? process.env.PATH}` };
}

test("the state comes from the project's own backend, through -C and a language host, though the login has a stack of that name", async () => {
  const decoy = await lab.project({ stackName: "prod" });
  const env = { PULUMI_BACKEND_URL: "", PULUMI_CREDENTIALS_PATH: lab.folder() };
  await must(decoy.pulumi(["login", decoy.backend], { env }));

  const it = await lab.project({ stackName: "prod", init: false });
  const declare = (options) => it.declare(shopProgram({ backend: { url: it.backend }, ...options }));
  const pulumi = (...args) => it.pulumi(["-C", path.join(it.workDir, "deep"), ...args], { env, cwd: decoy.workDir });
  it.write("deep/.keep", "");
  declare();
  await must(pulumi("stack", "init", "prod"));
  expect(await pulumi("up", "--yes", "--skip-preview", "--policy-pack", lab.pack));
  declare({ version: "4.18.0" });
  expect(await pulumi(...PREVIEW), "no-provider-downgrade");
});

test("a state that cannot be read blocks once, can be waived, and is not needed for a stack that is left alone", async () => {
  const it = await lab.project({ program: shopProgram() });
  const env = brokenExport(it, `echo x >> "${it.workDir}/calls"; echo "error: [403] Forbidden" >&2; exit 255`);
  expect(
    await it.pulumi(
      [...PREVIEW, "--policy-pack-config", it.write("alone.json", { "pack-settings": { ignoreStacks: ["t*"] } })],
      { env },
    ),
  );
  assert.equal(fs.existsSync(path.join(it.workDir, "calls")), false);

  const blocked = expect(await it.pulumi(PREVIEW, { env }), "deployed-state-readable");
  assert.match(violations(blocked), /access is denied[^]*right to export/);
  assert.equal(fs.readFileSync(path.join(it.workDir, "calls"), "utf8"), "x\n");
  it.grantWaivers(blocked);
  assert.match(notices(expect(await it.pulumi(PREVIEW, { env }))), /Let through .*cannot read the deployed state/);
});

test("a wrong passphrase blocks with its cause, and with no stack nothing is compared", async () => {
  const it = await lab.project({ program: shopProgram() });
  await must(it.pulumi(["up", "--yes", "--skip-preview"]));
  const blocked = await it.pulumi(PREVIEW, { env: brokenExport(it, "export PULUMI_CONFIG_PASSPHRASE=wrong") });
  assert.match(violations(expect(blocked, "deployed-state-readable")), /passphrase[^]*PULUMI_CONFIG_PASSPHRASE/);

  const analyze = (config) =>
    it.pulumi(
      ["policy", "analyze", "--policy-pack", lab.pack, "--policy-pack-config", it.write("policy.json", config)],
      { env: brokenExport(it, "exit 1") },
    );
  const clean = await analyze({});
  assert.equal(clean.code, 0, clean.output);
  assert.match(
    (await analyze({ "require-protect": { types: ["Namespace"] } })).output,
    /Namespace "shop" is not protected/,
  );
});

for (const [oldestCli, signal] of [false, true].flatMap((oldest) => [
  [oldest, "SIGINT"],
  [oldest, "SIGKILL"],
])) {
  test(`an engine that gets ${signal} leaves no pack and no export behind, ${oldestCli ? "without" : "with"} a language host`, async () => {
    const it = await lab.project({ program: shopProgram(), oldestCli });
    const pidFile = path.join(it.workDir, "pid");
    const env = { ...process.env, ...it.envVars, ...brokenExport(it, `echo $$ $PPID > "${pidFile}"; exec sleep 300`) };
    const engine = spawn("pulumi", [...PREVIEW, "--non-interactive"], { cwd: it.workDir, env, stdio: "ignore" });
    const ended = once(engine, "exit");
    const until = async (condition) => {
      for (let tries = 0; tries < 600 && !condition(); tries++) await sleep(100);
      return condition();
    };
    assert.ok(await until(() => fs.existsSync(pidFile) && fs.readFileSync(pidFile, "utf8").endsWith("\n")));
    const started = fs.readFileSync(pidFile, "utf8").split(" ").map(Number).map(identify);
    assert.ok(started.every(isAlive));
    // The engine's other plugins are not Holdfast's to end.
    const all = withDescendants([identify(engine.pid)]);
    const signals = setInterval(() => engine.kill(signal), 300);
    await ended.finally(() => clearInterval(signals));
    const gone = await until(() => !started.some(isAlive));
    await killAll(all);
    assert.ok(gone);
  });
}
