const assert = require("node:assert/strict");
const { describe, test } = require("node:test");
const { readSavedJson } = require("../../../dist/src/pulumi/saved-json");
const {
  CLAIM,
  DOWNGRADE,
  NAMESPACE,
  REMOVAL,
  SHOP,
  UNCHANGED,
  WEB,
  checked,
  entry,
  object,
  preview,
  provider,
  same,
  stateOf,
  step,
  written,
} = require("../support/documents");

const utf16 = (text) => Buffer.from(text, "utf16le");
const reported = async (...args) => JSON.parse((await checked(args[0], { ...args[1], format: "json" })).output);
const policies = ({ findings }) => findings.filter(({ level }) => level === "mandatory").map(({ policy }) => policy);
const refused = (promise, message) => assert.rejects(promise, { name: "CannotJudge", message });

describe("files as people save them", () => {
  const named = object("core/v1:PersistentVolumeClaim", "données  🗄");
  const [removal, state] = [preview([step("delete", named)]), stateOf([...SHOP, named])];
  const LOG =
    'warning: A new version is available {see "x\n\u001b[33m[npm]\u001b[0m ready\n{"level":"info","msg":"steps"}\n';

  for (const [situation, save] of Object.entries({
    "with a byte order mark": (text) => `\uFEFF${text}`,
    "as UTF-16 LE with CRLF, as PowerShell writes": (text) => utf16(`\uFEFF${text.replaceAll("\n", "\r\n")}`),
    "as UTF-16 BE": (text) => utf16(`\uFEFF${text}`).swap16(),
    "as UTF-16 LE with no mark": (text) => utf16(text),
    "as UTF-16 BE with no mark": (text) => utf16(text).swap16(),
    "with CRLF": (text) => text.replaceAll("\n", "\r\n"),
    "on one line": (text) => JSON.stringify(JSON.parse(text)),
    "with a key of another tool's first": (text) => written({ commit: "abc", ...JSON.parse(text) }),
    "with log lines before and after": (text) => LOG + text + LOG,
    "with log lines, as UTF-16": (text) => utf16(`\uFEFF${LOG}${text}${LOG}`),
    "after thousands of JSON log lines": (text) => '{"version":1,"msg":"hello"}\n'.repeat(3000) + text,
  })) {
    test(`a preview and a state saved ${situation}`, async () => {
      const report = await reported(save(written(removal)), { state: save(written(state)) });
      assert.deepEqual(report, await reported(removal, { state }));
      assert.deepEqual(
        report.findings[0].casualties.map(({ name }) => name),
        ["données  🗄"],
      );
    });
  }

  test("a configuration saved by PowerShell", async () => {
    assert.equal((await checked(REMOVAL, { config: utf16('\uFEFF{\r\n  "all": "advisory"\r\n}\r\n') })).exitCode, 0);
  });
});

test("a pack has blocked the preview, and its steps are judged but never passed", async () => {
  const diagnostics = [{ severity: "error", message: "error: preview failed\n" }];
  assert.deepEqual(policies(await reported({ ...REMOVAL, diagnostics })), ["no-guarded-removal"]);
  await refused(checked({ ...UNCHANGED, diagnostics }), /a policy pack failed the preview/);
});

describe("files that cannot be judged", () => {
  const text = written(UNCHANGED);
  const failure = (urn) => ({ diagnostics: [{ urn, severity: "error", message: "error: no" }] });
  for (const [situation, content, message] of [
    ["an empty file", "", /it is empty/],
    ["a byte order mark alone", utf16("\uFEFF\r\n"), /it is empty/],
    ["a file cut in the middle", text.slice(0, 900), /its JSON is cut off/],
    ["a file cut after log lines", `starting\n${text.slice(0, 9)}`, /its JSON is cut off/],
    ["UTF-16 cut in a character", utf16(`\uFEFF${text}`).subarray(0, 901), /its JSON is cut off/],
    ["a second preview that is cut off", text + text.slice(0, 10), /its JSON is cut off/],
    ["two previews", text + text, /more than once/],
    ["a warning in the middle", text.replace('"duration"', 'warning: slow\n"duration"'), /other output mixed into it/],
    ["a state export", stateOf(SHOP), /it is a state export, not the output of `pulumi preview --json`/],
    ["a saved plan", { manifest: {}, resourcePlans: {} }, /it is a saved plan/],
    ["a backend's checkpoint", { version: 3, checkpoint: { latest: {} } }, /checkpoint file/],
    [
      "the events of an update",
      '{"sequence":0,"preludeEvent":{}}\n{"sequence":1,"cancelEvent":{}}\n',
      /stream of engine events/,
    ],
    [
      "a preview made without --json",
      "Previewing update (prod):\n\nResources:\n    5 unchanged\n",
      /made without --json/,
    ],
    ["an error in place of a preview", "error: no stack named 'prod' found\n", /the preview failed before/],
    ["a preview that failed before it began", "{}\n", /the preview failed before/],
    ["a preview that failed after its configuration", { config: { "shop:size": "2" } }, /the preview failed before/],
    [
      "a preview that failed at a resource",
      { ...UNCHANGED, ...failure(CLAIM.urn) },
      /the preview failed at urn:.*::uploads/,
    ],
    ["a preview that a policy failed", { ...UNCHANGED, ...failure(undefined) }, /the preview failed, so/],
    ["a preview that was interrupted", { steps: UNCHANGED.steps }, /did not run to its end/],
    ["a preview with no steps", { ...UNCHANGED, steps: [] }, /list of steps is missing/],
    [
      "a preview whose deletions were filtered out",
      { ...REMOVAL, steps: REMOVAL.steps.filter(({ op }) => op !== "delete") },
      /counts 1 to delete, but its steps show 0/,
    ],
    ["a step from a future engine", preview([step("teleport", CLAIM)]), /does not know: "teleport"/],
    ["a replacement without its old state", preview([step("replace", undefined, CLAIM)]), /lacks a resource's state/],
    ["a URN that is an object", preview([step("delete", { ...CLAIM, urn: { toString: 1 } })]), /malformed "urn"/],
    ["some other JSON", { name: "shop" }, /it is not the output of/],
    ["a compressed file", Buffer.from([0x1f, 0x8b, 8, 0, 0xff]), /it is not the output of/],
  ]) {
    test(situation, () => refused(checked(content), message));
  }

  test("a file cut at any byte", () => {
    const bytes = Buffer.from(written(preview([])).trimEnd());
    for (let length = 1; length < bytes.length; length++)
      assert.throws(() => readSavedJson(bytes.subarray(0, length), "preview"), /cut off/, `${length}`);
  });

  test("a preview given as the state", () => refused(checked(UNCHANGED, { state: UNCHANGED }), /not a state export/));
  test("a state from a future engine", () =>
    refused(checked(UNCHANGED, { state: stateOf(SHOP, 5) }), /schema version 5/));
  test("another stack's state", () =>
    refused(
      checked(UNCHANGED, { state: written(stateOf(SHOP)).replaceAll(":prod::", ":dev::") }),
      /is of shop\/prod, but the state is of shop\/dev/,
    ));
  test("an empty configuration", () => refused(checked(UNCHANGED, { config: "" }), /it is empty/));
  test("a configuration with a trailing comma", () =>
    refused(checked(UNCHANGED, { config: '{\n  "all": "advisory",\n}' }), /not valid JSON \(line 3\)/));
  test("a configuration that is a list", () => refused(checked(UNCHANGED, { config: [] }), /not a JSON object/));
  test("a configuration that leaves settings to ESC", () =>
    refused(checked(UNCHANGED, { config: { environments: ["a/b"] } }), /only the engine can open/));
});

describe("what a preview leaves out", () => {
  const withoutSames = preview([step("delete", NAMESPACE)], { changeSummary: { same: 4, delete: 1 } });
  const lost = ({ findings }) => findings[0].casualties.map(({ name }) => name);

  test("without --show-sames, the report says so", async () => {
    const report = await reported(withoutSames);
    assert.deepEqual(lost(report), ["shop"]);
    assert.match(report.unseen.join("\n"), /leaves out 3 unchanged resources[^]*Add --state/);
  });

  test("--state adds the casualties that have no step", async () => {
    assert.deepEqual(lost(await reported(withoutSames, { state: stateOf(SHOP) })), ["shop", "uploads", "web"]);
  });

  test("with --show-sames and --state, nothing is unseen", async () => {
    const { blocked, unseen } = await reported(UNCHANGED, { state: stateOf(SHOP) });
    assert.deepEqual([blocked, unseen], [false, []]);
  });

  test("--state shows a deletion that a failed update left pending", async () => {
    const left = { ...CLAIM, delete: true, created: "2025-01-01T00:00:00Z" };
    assert.deepEqual(policies(await reported(UNCHANGED, { state: stateOf([...SHOP, left]) })), ["no-pending-deletion"]);
  });

  test("a state that is older than the preview is pointed out", async () => {
    assert.match(
      (await reported(UNCHANGED, { state: stateOf(SHOP.slice(0, 2)) })).unseen[0],
      /not made at the same time/,
    );
  });

  test("a state that holds an earlier version of a resource does not hide its deletion", async () => {
    const state = stateOf([provider(), NAMESPACE, { ...CLAIM, created: "2025-01-01T00:00:00Z" }, WEB]);
    const report = await reported(REMOVAL, { state });
    assert.deepEqual([policies(report), lost(report)], [["no-guarded-removal"], ["uploads"]]);
  });

  test("a default provider, which has no step, is downgraded", async () => {
    const under = (name) => ({ ...WEB, provider: `${entry("pulumi:providers:kubernetes", name).urn}::1` });
    const report = await reported(preview([step("same", under("default_4_25_0"), under("default_4_18_0"))]));
    assert.match(report.findings[0].summary, /from 4\.25\.0 to 4\.18\.0/);
  });

  test("a failed update has replaced the provider, which now has no step, and its resources have yet to follow", async () => {
    const moved = step(
      "replace",
      CLAIM,
      { ...CLAIM, provider: `${provider().urn}::p2` },
      { replaceReasons: ["provider"] },
    );
    assert.deepEqual(policies(await reported(preview([moved]))), ["no-provider-replacement"]);
  });

  test("a resource becomes a component, and its unchanged provider is not blamed", async () => {
    const component = { urn: entry("app:index:Uploads", "uploads").urn, type: "app:index:Uploads", custom: false };
    const aliased = step("replace", CLAIM, component, { replaceReasons: ["provider"] });
    const report = await reported(preview([same(provider()), aliased]));
    assert.deepEqual([policies(report), lost(report)], [["no-guarded-replacement"], ["uploads"]]);
  });

  test("the extra steps of --show-replacement-steps make no second finding", async () => {
    const [old, next] = [
      { ...CLAIM, delete: true },
      object("core/v1:PersistentVolumeClaim", "uploads", { spec: { storageClassName: "slow" } }),
    ];
    const steps = [
      same(provider()),
      step("create-replacement", old, next),
      step("replace", old, next),
      step("delete-replaced", old),
    ];
    assert.deepEqual(policies(await reported(preview(steps))), ["no-guarded-replacement"]);
  });
});

test("a move to 4.5.0 replaces the provider, and the advice is the next release", async () => {
  const moved = step("replace", provider({ version: "4.4.0" }), provider({ version: "4.5.0", cluster: "main" }), {
    replaceReasons: ["cluster"],
  });
  const { findings } = await reported(
    preview([moved, step("replace", CLAIM, CLAIM, { replaceReasons: ["provider"] })]),
  );
  assert.deepEqual(findings.find(({ policy }) => policy === "no-provider-replacement").advice, [
    "Version 4.5.0 does this by itself, with no change to the program.",
    "Install version 4.5.1 of the provider's SDK.",
  ]);
});

describe("settings and waivers", () => {
  const waived = async (value) => ({
    ...DOWNGRADE,
    config: { [`holdfast:${(await reported(DOWNGRADE)).findings[0].waiver.key}`]: value },
  });
  const ignoring = async (pattern) =>
    (await checked(DOWNGRADE, { config: { "pack-settings": { ignoreStacks: [pattern] } } })).exitCode;

  test("a waiver in the preview's configuration counts", async () => {
    const { blocked, notices } = await reported(await waived("2999-01-01 rolling back"));
    assert.deepEqual([blocked, /rolling back/.test(notices[0])], [false, true]);
  });

  test("a waiver that was set as a secret is named as the cause", async () => {
    assert.match((await checked(await waived("[secret]"))).output, /does not count: it was set with --secret/);
  });

  test("a pattern for all of an organisation's stacks does not match a preview, which names no organisation", async () => {
    assert.deepEqual([await ignoring("sandbox/*/*"), await ignoring("sandbox/*/prod")], [1, 1]);
    assert.deepEqual(
      [await ignoring("acme/shop/prod"), await ignoring("*/*/prod"), await ignoring("acme/shop/dev")],
      [0, 0, 1],
    );
  });
});
