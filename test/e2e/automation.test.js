const assert = require("node:assert/strict");
const { spawn } = require("node:child_process");
const { once } = require("node:events");
const fs = require("node:fs");
const path = require("node:path");
const { before, describe, test } = require("node:test");
const { ConcurrentUpdateError } = require("@pulumi/pulumi/automation");
const { guardedUp, PolicyBlockedError } = require("../../dist/src/automation");
const { TOKEN, lab, must, run } = require("../rig");
const { descendantsOf, locksOf, ownHome, recordsIn, stillRunning } = require("./automation/leftovers");

const SERVICE = path.join(__dirname, "automation/service.js");
const failureOf = (call) =>
  call.then(
    () => assert.fail("the call succeeded"),
    (error) => error,
  );
const changes = (steps) => steps.map(({ op, urn, status }) => `${op} ${urn.split("::").at(-1)} ${status}`);

async function report(scenario) {
  await lab.open();
  return JSON.parse((await must(run(process.execPath, [SERVICE, scenario], { timeout: 8 * 60_000 }))).stdout);
}

describe("a deployed shop", () => {
  let it, deployed;
  const shop = (k) => k.shop({ provider: k.provider() });
  before(async () => {
    it = await lab.stack({ program: shop });
    await it.stack.up();
    deployed = it.liveObjects();
  });

  test("an emptied program is blocked in the preview, with findings, and loses nothing", async () => {
    const error = await failureOf(guardedUp(it.stack, { program: async () => {}, color: "always" }));
    assert.ok(error instanceof PolicyBlockedError, error.message);
    assert.deepEqual([error.reason, error.phase, error.steps], ["blocked", "preview", []]);
    const { pack, policy, message, waiver } = error.findings.find(({ level }) => level === "mandatory");
    assert.deepEqual([pack, policy], ["holdfast", "no-guarded-removal"]);
    assert.match(waiver, /^pulumi config set holdfast:allow-\S+ "\d{4}-\d\d-\d\d <why> \[deletes .*\]"$/);
    assert.ok(error.message.includes(message) && !error.message.includes(TOKEN) && !error.message.includes("<{%"));
    assert.deepEqual(it.lostSince(deployed), []);
  });

  test("a program that is whole in the preview and empty in the update loses nothing", async () => {
    const error = await failureOf(
      guardedUp(it.stack, { program: async () => void (it.k.pulumi.runtime.isDryRun() && shop(it.k)) }),
    );
    assert.deepEqual([error.reason, error.steps], ["plan", []]);
    assert.match(error.message, /a delete that was not previewed[^]*Namespace "shop"/);
    assert.deepEqual(it.lostSince(deployed), []);
  });

  test("a block in a later preview lists the steps that ran", async () => {
    const { k } = it;
    let runs = 0;
    const program = async () => {
      if (++runs > 2) return;
      shop(k);
      k.late("x", 1).apply(() => new k.pulumi.ComponentResource("test:index:Part", "unpreviewed"));
    };
    const error = await failureOf(guardedUp(it.stack, { program }));
    assert.ok(error instanceof PolicyBlockedError, error.message);
    assert.ok(changes(error.steps).includes("create source done"), error.message);
    assert.match(error.message, /Steps that ran:[^]*create kubernetes:core\/v1:ConfigMap "source"/);
    assert.deepEqual(it.lostSince(deployed), []);
  });
});

test("a resource made inside an apply and a timestamp deploy, and `replace` replaces once", async () => {
  const it = await lab.stack();
  const { k } = it;
  const configMap = (name, data) => new k.k8s.core.v1.ConfigMap(name, { metadata: { namespace: "default" }, data });
  await it.stack.up({ program: async () => void configMap("outer") });

  const replacements = [];
  const { outputs, summary } = await guardedUp(it.stack, {
    program: async () => ({
      inner: configMap("outer").id.apply((id) => configMap("inner", { id, at: `${Date.now()}` }).data.id),
    }),
    replace: ["**::outer"],
    message: "the caller's message",
    onEvent: ({ resOutputsEvent: event }) =>
      event && !event.planning && event.metadata.op === "create-replacement" && replacements.push(event),
  });
  assert.match(outputs.inner.value, /^default\/outer-/);
  assert.equal(summary.message, "the caller's message");
  assert.equal(replacements.length, 1);
});

test("another pack runs beside Holdfast, and each gets its own configuration", async () => {
  const it = await lab.stack({ program: (k) => new k.pulumi.ComponentResource("test:index:Part", "part") });
  it.write("other/PulumiPolicy.yaml", "runtime: nodejs\n");
  it.write("other/package.json", { name: "other", version: "1.0.0" });
  it.write(
    "other/index.js",
    `new (require(${JSON.stringify(require.resolve("@pulumi/policy"))}).PolicyPack)("other", { policies: [{
    name: "no-parts", description: "No parts.", enforcementLevel: "mandatory", validateResource: ({ name }, report) => name === "part" && report(""),
  }] });`,
  );
  fs.symlinkSync(path.join(lab.pack, "node_modules"), path.join(it.workDir, "other/node_modules"));

  const settings = { "require-protect": { enforcementLevel: "advisory", types: ["test:index:Part"] } };
  const { findings } = await failureOf(guardedUp(it.stack, { policyPacks: ["other"], settings }));
  const seen = findings.map(({ pack, policy, level }) => `${pack} ${policy} ${level}`);
  assert.deepEqual(seen.sort(), ["holdfast require-protect advisory", "other no-parts mandatory"]);
});

describe("twenty calls in a row, every other one failing", () => {
  let twenty;
  before(async () => (twenty = await report("twenty")));

  const FAILURES = {
    "throws in the preview": ["program", "preview", /^the real error\n/],
    "throws in the update": ["program", "update", /^the real error\n/],
    "rejects in an apply": ["program", "update", /^the real error\n/],
    "has a second copy of the SDK": [
      "program",
      "preview",
      /^the real error\n[^]*a stray rejection[^]*Two copies of @pulumi\/pulumi/,
    ],
    "never finishes": ["timeout", "preview", /^The program did not finish/],
    "times out": ["timeout", "preview", /^The deployment did not finish in 2.5 s/],
    "is aborted, and wakes later": ["aborted", "update", /^shutting down\n/],
    "is blocked": ["blocked", "preview", /^Blocked by require-protect/],
    "loses its CLI": ["engine", "update", /^The Pulumi CLI was killed with SIGKILL/],
    "has a frozen CLI": ["program", "update", /^the real error\n/],
  };
  for (const [name, [reason, phase, message]] of Object.entries(FAILURES)) {
    test(`a call that ${name} rejects with the real error, and the next one works`, () => {
      const index = twenty.calls.findIndex(({ call }) => call === name);
      const [failed, next] = twenty.calls.slice(index);
      assert.match(failed.message, message);
      assert.deepEqual([failed.reason, failed.phase], [reason, phase]);
      if (reason === "program") assert.equal(failed.cause, "the real error");
      assert.equal(next.outputs?.after.value, name, next.message);
    });
  }

  test("none leaves a lock, a process, a file, a server or a listener", () => {
    assert.equal(twenty.calls.length, 20);
    assert.ok(twenty.processesSeen > 0);
    for (const { call, left, listeners } of twenty.calls) {
      assert.deepEqual(
        { call, ...left, listeners },
        { call, locks: [], processes: [], files: [], servers: [], listeners: twenty.before },
      );
    }
  });
});

test("of three calls at once, only the one whose program left a rejection unhandled fails", async () => {
  const [first, ...others] = await report("together");
  assert.match(first.message, /^the first stack's error/);
  assert.deepEqual(
    others.map(({ outputs, message }) => outputs?.index.value ?? message),
    [1, 2],
  );
});

test("another process's update is left alone while it lives, and cancelled on request once it has been killed", async (t) => {
  await lab.open();
  const home = ownHome(lab);
  const it = await lab.stack({ envVars: { PULUMI_HOME: home } });
  const service = spawn(process.execPath, [SERVICE, "stuck", it.workDir, it.stackName], {
    env: { ...process.env, ...it.envVars },
  });
  t.after(() => service.kill("SIGKILL"));
  const ended = once(service, "exit");
  await Promise.race([once(service.stdout, "data"), ended]);

  await assert.rejects(guardedUp(it.stack, { recover: true }), ConcurrentUpdateError);
  assert.equal(locksOf(it).length, 1);

  // As when a container is killed: the CLI goes too, with no chance to release its lock. Its plugins are left as orphans.
  const started = descendantsOf(service.pid);
  process.kill(started[0].pid, "SIGSTOP");
  service.kill("SIGKILL");
  process.kill(started[0].pid, "SIGKILL");
  await ended;
  await assert.rejects(guardedUp(it.stack), { name: "ConcurrentUpdateError", message: /`recover: true` cancels/ });

  assert.equal((await guardedUp(it.stack, { recover: true })).summary.result, "succeeded");
  assert.deepEqual([locksOf(it), stillRunning(started), recordsIn(home)], [[], [], []]);
});

test("the example service deploys its tenants, and keeps them when their list is emptied", async () => {
  const it = await lab.project({ init: false });
  fs.cpSync(path.join(lab.pack, "examples/service"), it.workDir, {
    recursive: true,
    filter: (file) => path.basename(file) !== "node_modules",
  });
  fs.mkdirSync(path.join(it.workDir, "node_modules"));
  fs.symlinkSync(lab.pack, path.join(it.workDir, "node_modules/pulumi-holdfast"));
  fs.symlinkSync(path.join(lab.pack, "node_modules/@pulumi"), path.join(it.workDir, "node_modules/@pulumi"));
  const serve = (tenants) => {
    it.write("tenants.json", tenants);
    return run(process.execPath, ["service.js", "--once"], { cwd: it.workDir, env: it.envVars });
  };

  assert.match((await must(serve({ [it.tag]: { image: "web:1" } }))).stdout, /^Deployed: /);
  const deployed = it.liveObjects();
  const { code, stderr } = await serve({});
  assert.equal(code, 1);
  assert.match(stderr, /^Needs a decision: Blocked by no-guarded-removal/);
  assert.deepEqual([deployed.size > 0, it.lostSince(deployed)], [true, []]);
});
