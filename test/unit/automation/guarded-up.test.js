const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const { getEventListeners, once } = require("node:events");
const fs = require("node:fs");
const path = require("node:path");
const { describe, test } = require("node:test");
const { GuardedUpError, PolicyBlockedError, guardedUp } = require("../../../dist/src/automation");
const { events, failing, fakeStack, urn } = require("./fake-stack");

const PACK = path.resolve(__dirname, "../../..");
const failureOf = (call) =>
  call.then(
    () => assert.fail("the call succeeded"),
    (error) => error,
  );
const refusedCreate = (name) =>
  events.error("create is not allowed by the plan: no steps were expected for this resource", name);
const untilStopped = async (_, signal) => {
  if (!signal.aborted) await once(signal, "abort");
  throw new Error("interrupted");
};

test("importing guardedUp loads no copy of the Pulumi SDK", () => {
  const script =
    'require("pulumi-holdfast/automation"); console.log(Object.keys(require.cache).filter((file) => file.includes("@pulumi")).length)';
  assert.equal(execFileSync(process.execPath, ["-e", script], { cwd: PACK, encoding: "utf8" }).trim(), "0");
});

describe("options", () => {
  test("the caller's reach the preview and the update, which share one plan, and nothing is left", async (t) => {
    const { stack, calls, records } = fakeStack(t);
    const { signal } = new AbortController();
    assert.equal(await guardedUp(stack, { target: ["a"], refresh: true, timeoutMs: Infinity, signal }), "the result");
    assert.deepEqual(
      calls.map(({ phase }) => phase),
      ["preview", "update"],
    );
    for (const { options } of calls) {
      assert.deepEqual(
        [options.target, options.refresh, options.policyPacks, options.plan],
        [["a"], true, [PACK], calls[0].options.plan],
      );
    }
    assert.deepEqual([records(), getEventListeners(signal, "abort")], [[], []]);
  });

  const PACKS = {
    "another pack with a configuration": [
      { policyPacks: ["x"], policyPackConfigs: ["x.json"] },
      ["x", PACK],
      ["x.json", '""'],
    ],
    "another pack without one": [{ policyPacks: ["x"] }, ["x", PACK], []],
    "Holdfast listed by the caller": [
      { policyPacks: [PACK, "x"], policyPackConfigs: ["h.json", ""] },
      [PACK, "x"],
      ["h.json", '""'],
    ],
    "a settings file": [{ policyPacks: ["x"], settings: __filename }, ["x", PACK], ['""', __filename]],
  };
  for (const [name, [options, packs, configs]] of Object.entries(PACKS)) {
    test(`with ${name}, each pack is paired with its own configuration`, async (t) => {
      const { stack, calls } = fakeStack(t);
      await guardedUp(stack, options);
      assert.deepEqual([calls[1].options.policyPacks, calls[1].options.policyPackConfigs], [packs, configs]);
    });
  }

  test("settings given as an object reach the engine as a file", async (t) => {
    const settings = { "no-guarded-removal": "advisory" };
    let read;
    const { stack } = fakeStack(t, {
      updates: [({ policyPackConfigs }) => (read = JSON.parse(fs.readFileSync(policyPackConfigs[0], "utf8")))],
    });
    await guardedUp(stack, { settings });
    assert.deepEqual(read, settings);
  });

  const MALFORMED = [
    [{ timeoutMs: 0 }, /timeoutMs must be a number above 0/],
    [{ idleMs: "5s" }, /idleMs must be a number above 0/],
    [{ maxRounds: 1.5 }, /whole number/],
    [{ settings: [] }, /settings must be an object/],
    [{ settings: "no-such.json" }, /no-such\.json does not exist/],
    [{ policyPackConfigs: ["h.json"] }, /Give Holdfast's own as `settings`/],
    [{ policyPacks: ["x", "y"], policyPackConfigs: ["x.json"] }, /one entry for each pack/],
    [{ policyPacks: ["../holdfast"], policyPackConfigs: ["h.json"], settings: {} }, /configured twice/],
  ];
  for (const [options, message] of MALFORMED) {
    test(`${JSON.stringify(options)} is refused before anything runs`, async (t) => {
      const { stack, calls, folder } = fakeStack(t);
      fs.mkdirSync(path.join(folder, "holdfast"));
      fs.writeFileSync(path.join(folder, "holdfast/package.json"), '{ "name": "pulumi-holdfast" }');
      stack.workspace.workDir = path.join(folder, "project");
      await assert.rejects(guardedUp(stack, options), { name: "TypeError", message });
      assert.deepEqual(calls, []);
    });
  }
});

describe("errors", () => {
  test("a block in the first preview carries every finding, without colour, and no update runs", async (t) => {
    const waiver = 'pulumi config set holdfast:allow-x "2027-01-08 <why>"';
    const violations = [
      events.violation(`<{%fg 5%}>It goes.\nIf you mean it: ${waiver}<{%reset%}>\n`),
      events.violation("Mind it.", "advisory"),
    ];
    const { stack, calls } = fakeStack(t, { previews: [failing(events.done("delete", "a"), violations)] });
    const error = await failureOf(guardedUp(stack));
    assert.ok(error instanceof PolicyBlockedError && error instanceof GuardedUpError);
    const common = { pack: "a-pack", policy: "a-policy", urn: urn("a") };
    assert.deepEqual(error.findings, [
      { ...common, level: "mandatory", message: `It goes.\nIf you mean it: ${waiver}`, waiver },
      { ...common, level: "advisory", message: "Mind it.", waiver: undefined },
    ]);
    assert.equal(
      error.message,
      `Blocked by a-policy (a-pack): It goes.\nIf you mean it: ${waiver}\n\nNo resource was changed.`,
    );
    assert.equal(calls.length, 1);
  });

  test("a policy that is advisory by default is made mandatory, and its waiver is reported", async (t) => {
    const command = 'pulumi config set holdfast:allow-weaken-a-1 "2027-01-08 <why>"';
    const { stack } = fakeStack(t, {
      previews: [failing(events.violation(`It is weaker.\nTo silence this: ${command}`))],
    });
    assert.equal((await guardedUp(stack).catch((error) => error)).findings[0].waiver, command);
  });

  test("a block in the update lists the steps that ran, and not the unchanged resources", async (t) => {
    const ran = [events.done("same", "a"), events.done("update", "b"), events.begin("create", "c")].flat();
    const error = await failureOf(guardedUp(fakeStack(t, { updates: [failing(ran, events.violation("No."))] }).stack));
    assert.deepEqual([error.reason, error.phase], ["blocked", "update"]);
    assert.deepEqual(error.steps, [
      { op: "update", urn: urn("b"), status: "done" },
      { op: "create", urn: urn("c"), status: "unfinished" },
    ]);
  });

  test("a provider's error comes first, and the plan's complaint about the steps it kept from running starts no new round", async (t) => {
    const complaint = events.error(`expected resource operations for ${urn("b")} but none were seen`, "b");
    const update = failing(
      events.failed("create", "a"),
      events.error("quota exceeded", "a"),
      complaint,
      events.error("update failed"),
    );
    const { stack, calls } = fakeStack(t, { updates: [update] });
    const error = await failureOf(guardedUp(stack));
    assert.equal(
      error.message,
      'quota exceeded\n  at test:index:Thing "a"\n\nSteps that ran:\n  create test:index:Thing "a" (failed)',
    );
    assert.deepEqual([error.reason, calls.length], ["engine", 2]);
  });

  test("an error of the CLI's own is taken out of the SDK's wrapping", async (t) => {
    const wrapped =
      "code: -2\n stdout: \n stderr: Command failed with exit code 255: pulumi preview\nerror: incorrect passphrase\n err?: Error: ...";
    const { stack } = fakeStack(t, { previews: [() => Promise.reject(new Error(wrapped))] });
    await assert.rejects(guardedUp(stack), { reason: "engine", message: /^incorrect passphrase\n\n/ });
  });

  for (const thrown of ["a string", undefined, { code: 14 }]) {
    test(`a program that throws ${JSON.stringify(thrown)} fails the call, even if the SDK lets it pass`, async (t) => {
      const { stack, calls } = fakeStack(t, { previews: [({ program }) => program().catch(() => {})] });
      const error = await failureOf(guardedUp(stack, { program: () => Promise.reject(thrown) }));
      assert.deepEqual([error.reason, error.cause, calls.length], ["program", thrown, 1]);
    });
  }

  test("a signal that has already aborted starts no command", async (t) => {
    const { stack } = fakeStack(t, { previews: [() => assert.fail("it ran")] });
    const cause = new Error("too late");
    await assert.rejects(guardedUp(stack, { signal: AbortSignal.abort(cause) }), { reason: "aborted", cause });
  });

  test("a long step is not silence, so only the overall timeout stops it", async (t) => {
    const longStep = (options, signal) => (options.onEvent(events.begin("create", "a")), untilStopped(options, signal));
    const { stack } = fakeStack(t, { previews: [longStep] });
    await assert.rejects(guardedUp(stack, { idleMs: 1, timeoutMs: 200 }), { reason: "timeout", message: /timeoutMs/ });
  });
});

describe("rounds", () => {
  test("a refused step leads to another preview and update", async (t) => {
    const { stack, calls } = fakeStack(t, {
      updates: [failing(events.done("create", "a"), refusedCreate("b")), () => {}],
    });
    assert.equal(await guardedUp(stack), "the result");
    assert.deepEqual(
      calls.map(({ phase }) => phase),
      ["preview", "update", "preview", "update"],
    );
  });

  test("a program that is refused something new every time stops at maxRounds, with the steps of all rounds", async (t) => {
    const updates = ["a", "b", "c", "d"].map((name) =>
      failing(events.done("create", name), refusedCreate(`in-${name}`)),
    );
    const error = await failureOf(guardedUp(fakeStack(t, { updates }).stack, { maxRounds: 3 }));
    assert.match(error.message, /"in-c": a create that was not previewed\nGave up after 3 rounds/);
    assert.deepEqual(
      error.steps.map((step) => step.urn),
      [urn("a"), urn("b"), urn("c")],
    );
  });

  test("refused values are not quoted, and are freed in the next plan, except a Helm Release's", async (t) => {
    const planned = (type) => ({
      steps: ["update"],
      goal: { type, inputDiff: { updates: { data: "1" }, deletes: ["old"] } },
    });
    const plan = { thing: planned("test:index:Thing"), release: planned("kubernetes:helm.sh/v3:Release") };
    const refusal = events.error(
      `resource ${urn("a")} violates plan: properties changed: ~~data[{hunter1}!={hunter2}]`,
      "a",
    );
    const { stack, calls } = fakeStack(t, { plan, updates: [failing(refusal)] });
    assert.doesNotMatch((await failureOf(guardedUp(stack))).message, /hunter/);
    assert.deepEqual(calls[1].plan, plan);
    const freed = structuredClone(plan);
    freed.thing.goal.inputDiff.updates.data = require("@pulumi/pulumi/runtime").unknownValue;
    assert.deepEqual(calls[3].plan, freed);
  });

  test("a later round replaces only what the first did not get to", async (t) => {
    const plan = Object.fromEntries(
      ["db-1", "db-2", "other"].map((name) => [
        urn(name),
        { steps: ["create-replacement", "replace", "delete-replaced"] },
      ]),
    );
    const { stack, calls } = fakeStack(t, {
      plan,
      updates: [failing(events.done("create-replacement", "db-1"), refusedCreate("b")), () => {}],
    });
    await guardedUp(stack, { replace: ["**::db-*"] });
    assert.deepEqual(
      calls.map(({ options }) => options.replace),
      [["**::db-*"], ["**::db-*"], [urn("db-2")], [urn("db-2")]],
    );
  });

  test("the caller's own plan is kept, unless it deletes what the preview does not", async (t) => {
    const plan = { [urn("a")]: { steps: ["delete"] } };
    const { stack, calls, folder } = fakeStack(t, { plan });
    const write = (resourcePlans) =>
      fs.writeFileSync(path.join(folder, "mine.json"), JSON.stringify({ resourcePlans }));
    write({ ...plan, [urn("b")]: { steps: ["create"] } });
    await guardedUp(stack, { plan: "mine.json" });
    assert.deepEqual(Object.keys(calls[1].plan), [urn("a"), urn("b")]);

    write({ ...plan, [urn("b")]: { steps: ["delete"] } });
    await assert.rejects(guardedUp(stack, { plan: "mine.json" }), {
      reason: "plan",
      phase: "preview",
      message: /Thing "b"/,
    });
  });
});
