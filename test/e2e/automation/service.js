// A service that calls guardedUp, and prints what came of it as JSON. It is a process of its own since the test runner takes any
// unhandled rejection for a failed test, and since a service has to survive them, and end by itself.
// usage: node service.js twenty | together | stuck WORK-DIR STACK
const fs = require("node:fs");
const path = require("node:path");
const { setTimeout: sleep } = require("node:timers/promises");
const pulumi = require("@pulumi/pulumi");
const { LocalWorkspace } = require("@pulumi/pulumi/automation");
const { guardedUp } = require("../../../dist/src/automation");
const { lab } = require("../../rig");
const { descendantsOf, locksOf, ownHome, recordsIn, stillRunning } = require("./leftovers");

const never = () => new Promise(() => {});
const fail = () => {
  throw new Error("the real error");
};
const part = (name, sdk = pulumi) => new sdk.ComponentResource("test:index:Part", name);
const inUpdate = (action) => async () => {
  const a = part("a");
  if (!pulumi.runtime.isDryRun()) await action(a);
};
const outcomeOf = (call) =>
  call.then(
    ({ outputs }) => ({ outputs }),
    ({ name, reason, phase, message, cause }) => ({ name, reason, phase, message, cause: cause?.message }),
  );

/** @pulumi/pulumi again, as a helper library with a version of its own would bring it. */
function secondCopy() {
  const modules = path.join(lab.folder("helper"), "node_modules");
  const original = path.dirname(require.resolve("@pulumi/pulumi"));
  const copy = path.join(modules, "helper/node_modules/@pulumi/pulumi");
  fs.cpSync(original, copy, { recursive: true });
  for (const name of fs.readdirSync(path.join(original, "../..")))
    fs.symlinkSync(path.join(original, "../..", name), path.join(modules, name));
  return require(copy);
}

async function twenty() {
  await lab.open();
  const home = ownHome(lab);
  const temporary = lab.folder("tmp");
  const it = await lab.stack({ envVars: { PULUMI_HOME: home } });
  const helper = secondCopy();
  process.env.TMPDIR = temporary;

  const aborting = new AbortController();
  let wake;
  const failures = {
    "throws in the preview": { program: async () => fail() },
    "throws in the update": { program: inUpdate(() => fail()) },
    "rejects in an apply": { program: inUpdate((a) => void a.urn.apply(fail)) },
    "has a second copy of the SDK": {
      async program() {
        part("a", helper);
        new pulumi.ComponentResource(
          "test:index:Part",
          "b",
          {},
          { dependsOn: new Promise(() => Promise.reject(new Error("a stray rejection"))) },
        );
        await sleep(100);
        fail();
      },
    },
    "never finishes": { program: never, idleMs: 2000 },
    "times out": { program: never, timeoutMs: 2500 },
    "is aborted, and wakes later": {
      program: inUpdate(async () => {
        aborting.abort(new Error("shutting down"));
        await new Promise((resolve) => (wake = resolve));
        part("late");
        Promise.reject(new Error("a late rejection"));
      }),
      signal: aborting.signal,
    },
    "is blocked": {
      program: async () => void part("a"),
      settings: { "require-protect": { types: ["test:index:Part"] } },
    },
    "loses its CLI": { program: inUpdate(() => (process.kill(cli(), "SIGKILL"), never())) },
    "has a frozen CLI": { program: inUpdate(() => (process.kill(cli(), "SIGSTOP"), fail())), graceMs: 100 },
  };
  const cli = () =>
    descendantsOf(process.pid).find(({ parent, command }) => parent === process.pid && command === "pulumi").pid;
  // The SDK adds one exit listener for each of its copies, on first use.
  for (const sdk of [pulumi, helper]) await sdk.runtime.waitForRPCs();
  const listeners = () =>
    Object.fromEntries(process.eventNames().map((name) => [String(name), process.listenerCount(name)]));
  const before = listeners();

  const calls = [];
  const started = new Map();
  const onEvent = ({ resourcePreEvent }) =>
    resourcePreEvent && descendantsOf(process.pid).forEach((row) => started.set(row.pid, row));
  const call = async (name, options) => {
    const outcome = await outcomeOf(guardedUp(it.stack, { ...options, onEvent }));
    // Pulumi's runner of policy packs keeps one cache there, for all runs.
    const files = [...recordsIn(home), ...fs.readdirSync(temporary).filter((file) => !file.startsWith("ts-node-"))];
    const left = { locks: locksOf(it), processes: stillRunning([...started.values()]), files };
    calls.push({ call: name, ...outcome, left, listeners: listeners() });
    wake?.();
    await sleep(10);
    left.servers = process.getActiveResourcesInfo().filter((kind) => kind === "TCPServerWrap");
  };
  for (const [name, options] of Object.entries(failures)) {
    await call(name, options);
    await call(`after it ${name}`, { program: async () => (part("a"), { after: name }) });
  }
  return { before, calls, processesSeen: started.size };
}

/** Three stacks, two of one name. One program fails while the other two are in the middle of their updates. */
async function together() {
  const stacks = await Promise.all([lab.stack({ stackName: "same" }), lab.stack({ stackName: "same" }), lab.stack()]);
  let arrived = 0;
  let failed = false;
  const until = async (condition) => {
    while (!condition()) await sleep(20);
  };
  const programs = stacks.map((_, index) => async () => {
    part("a");
    if (!pulumi.runtime.isDryRun()) {
      arrived++;
      await until(() => (index === 0 ? arrived === stacks.length : failed));
      if (index === 0) Promise.reject(new Error("the first stack's error"));
      failed = true;
    }
    return { index };
  });
  return Promise.all(stacks.map(({ stack }, index) => outcomeOf(guardedUp(stack, { program: programs[index] }))));
}

/** Stays in the middle of an update, for the test to kill. */
async function stuck(workDir, stackName) {
  const stack = await LocalWorkspace.selectStack({ workDir, stackName });
  await guardedUp(stack, { program: inUpdate(() => (console.log("updating"), never())) });
}

const [scenario, ...args] = process.argv.slice(2);
({ twenty, together, stuck })[scenario](...args).then((report) => console.log(JSON.stringify(report)));
