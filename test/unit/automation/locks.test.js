// `pulumi cancel` removes every lock of a stack, so each test is about whether it may run.
const assert = require("node:assert/strict");
const { spawnSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { test } = require("node:test");
const { guardedUp } = require("../../../dist/src/automation");
const { CallRecord } = require("../../../dist/src/automation/record");
const { events, fakeStack } = require("./fake-stack");

const ENDED = { pid: spawnSync(process.execPath, ["-e", ""]).pid, started: "long ago" };
const CLI = { pid: 4242, started: "long ago" };
const HOUR = 3600_000;

const lock = ({ host = os.hostname(), pid = CLI.pid, time = Date.now() } = {}) =>
  `\n  file:///state/.pulumi/locks/1.json: created by operator@${host} (pid ${pid}) at ${new Date(time).toISOString()}`;
const lockedBy =
  (...locks) =>
  ([command]) => {
    if (command === "refresh")
      throw new Error(
        `error: the stack is currently locked by ${locks.length} lock(s). Either wait or ...${locks.join("")}`,
      );
  };
const latest = (version, result) => () => JSON.stringify([{ version, result }]);

function leaveRecord(stack, { operation, ...changes } = {}) {
  const { folder, entry } = CallRecord.open(stack, { name: "shop" });
  const left = {
    ...entry,
    owner: ENDED,
    operation: { isUpdate: true, since: Date.now(), processes: [CLI], ...operation },
    ...changes,
  };
  fs.writeFileSync(path.join(folder, "record.json"), JSON.stringify(left));
}

const SITUATIONS = {
  "the killed update's lock": [true, () => lockedBy(lock())],
  "a lock of another process": [false, () => lockedBy(lock({ pid: 7 }))],
  "a lock of the same process id on another machine": [false, () => lockedBy(lock({ host: "elsewhere" }))],
  "a lock of the same process id from before the update": [false, () => lockedBy(lock({ time: Date.now() - HOUR }))],
  "a lock of the same process id from long after it": [false, () => lockedBy(lock({ time: Date.now() + HOUR }))],
  "the killed update's lock beside another": [false, () => lockedBy(lock(), lock({ pid: 7 }))],
  "the killed update's lock beside an unreadable one": [false, () => lockedBy(lock(), "\n  something else")],
  "no lock": [false, () => () => Promise.reject(new Error("error: Target 'urn' could not be found in the stack."))],
  "a lock whose owner is alive": [false, () => lockedBy(lock()), () => ({ owner: { pid: process.pid, started: "" } })],
  "a lock recorded by another machine": [
    false,
    () => lockedBy(lock({ host: "elsewhere" })),
    () => ({ host: "elsewhere" }),
  ],
  "a lock recorded just now in another container": [false, () => lockedBy(lock()), () => ({ space: "another" })],
  "a lock recorded an hour ago in another container": [
    true,
    () => lockedBy(lock({ time: Date.now() - HOUR })),
    () => ({ space: "another", written: Date.now() - HOUR, operation: { since: Date.now() - HOUR } }),
  ],
  "the killed update in progress in Pulumi Cloud": [
    true,
    () => latest(5, "in-progress"),
    () => ({ operation: { version: 5 } }),
  ],
  "a later update in progress in Pulumi Cloud": [
    false,
    () => latest(6, "in-progress"),
    () => ({ operation: { version: 5 } }),
  ],
  "the killed update already ended in Pulumi Cloud": [
    false,
    () => latest(5, "failed"),
    () => ({ operation: { version: 5 } }),
  ],
};
for (const [name, [cancels, cli, changes]] of Object.entries(SITUATIONS)) {
  test(`recovery ${cancels ? "cancels" : "cancels nothing"} on finding ${name}`, async (t) => {
    const { stack, commands } = fakeStack(t, { cli: (args) => (args[0] === "cancel" ? "" : cli()(args)) });
    leaveRecord(stack, changes?.());
    await guardedUp(stack, { recover: true });
    assert.equal(commands.includes("cancel"), cancels);
  });
}

test("a killed process's record is left alone without `recover`, and by calls on another stack", async (t) => {
  const { stack, commands, records } = fakeStack(t, { cli: lockedBy(lock()) });
  leaveRecord(stack);
  await guardedUp(stack);
  await guardedUp({ ...stack, name: "other" }, { recover: true });
  assert.deepEqual([commands, records().length], [[], 1]);
});

test("a recovery that cannot reach the backend says so, and keeps the record for the next try", async (t) => {
  const { stack, calls, records } = fakeStack(t, {
    cli: () => Promise.reject(new Error("error: no route to the bucket")),
  });
  leaveRecord(stack);
  await assert.rejects(guardedUp(stack, { recover: true }), { reason: "engine", message: /^no route to the bucket/ });
  assert.deepEqual([calls, records().length], [[], 1]);
});

const dying = ({ onEvent, onOutput }) => {
  for (const text of ["Updating (dev)\n\nView Live: https://console.example/acme/shop/dev/updates/1", "2\n"])
    onOutput(text);
  onEvent(events.prelude);
  throw new Error("error: the CLI crashed");
};

test("a call whose CLI dies cancels its update in Pulumi Cloud, known by the number in its link", async (t) => {
  const { stack, commands } = fakeStack(t, { updates: [dying], cli: latest(12, "in-progress") });
  await assert.rejects(guardedUp(stack), { message: /^the CLI crashed/ });
  assert.deepEqual(commands, ["stack", "cancel"]);
});

test("a lock that cannot be released does not hide the error that left it", async (t) => {
  const { stack } = fakeStack(t, { updates: [dying], cli: () => Promise.reject(new Error("offline")) });
  await assert.rejects(guardedUp(stack), { message: /^the CLI crashed[^]*The stack may still be locked/ });
});
