const assert = require("node:assert/strict");
const { test } = require("node:test");
const { rulebookFor } = require("../../../dist/src/run/whole-run");
const { change, judge } = require("../support/cases");
const { provider, shop } = require("../support/literals");

const unchanged = change(() => [provider({ clusterIdentifier: "prod" }), ...shop()]);
const waiver = { reason: "why", expires: "2027-01-01" };

for (const [policy, options, fault] of [
  ["pack-settings", { ignoreStack: [] }, /no setting "ignoreStack"\. Did you mean "ignoreStacks"\?/],
  ["pack-settings", { version: 2 }, /version must be 1/],
  ["pack-settings", { may: "ignore" }, /may must be "block" or "warn", not "ignore"/],
  ["pack-settings", { guardTypes: "Secret" }, /guardTypes must be a list/],
  ["pack-settings", { ignoreNamespaces: [""] }, /ignoreNamespaces\[0\] must be text/],
  ["pack-settings", { downgrades: { aws: "minor" } }, /downgrades\.aws must be "none", "patch" or a semver range/],
  ["pack-settings", { exportTimeoutSeconds: 0 }, /at least 1/],
  ["pack-settings", { waivers: [{ stack: "a", urn: "*", reason: "why" }] }, /waivers\[0\] needs "expires"/],
  ["pack-settings", { waivers: [{ ...waiver, stack: "a", urn: "*", expires: "soon" }] }, /expires must be a date/],
  ["pack-settings", { waivers: [waiver] }, /needs "stack" and "urn"/],
  ["pack-settings", { waivers: [{ ...waiver, package: "aws", to: "1.0.0" }] }, /"package", "from" and "to"/],
  ["pack-settings", { waivers: [{ ...waiver, stack: "a", urn: "*", policy: "no-removal" }] }, /names no policy/],
  ["pack-settings", { constructor: {} }, /no setting "constructor"/],
  ["provider-version-in-range", { ranges: { kubernetes: "four" } }, /ranges\.kubernetes must be a semver range/],
  ["provider-version-in-range", { range: {} }, /Did you mean "ranges"/],
  [
    "no-withdrawn-provider",
    { withdrawn: [{ package: "aws", version: "x", use: "1.0.0" }] },
    /version must be a version/,
  ],
  ["no-guarded-removal", { maxStatelessRemovals: -1 }, /at least 0/],
  ["preview-before-update", { mode: "on" }, /"require" or "run"/],
  ["no-provider-downgrade", { allow: "patch" }, /It takes none/],
]) {
  test(`${policy} refuses ${JSON.stringify(options)}`, () => {
    const { findings, blocked } = judge({ ...unchanged, config: { [policy]: options } });
    assert.deepEqual([blocked, findings.map((finding) => finding.policy)], [true, [policy]]);
    assert.match(findings[0].message, fault);
  });
}

test("a misspelt policy or level is an error", () => {
  assert.throws(() => judge({ ...unchanged, config: { "no-guarded-removals": "disabled" } }), /names no policy/);
  assert.throws(() => judge({ ...unchanged, config: { all: "warn" } }), /the level of all must be/);
});

test("with pack-settings disabled, a notice says that the defaults apply", () => {
  const verdict = judge({
    deployed: unchanged.deployed,
    proposed: [],
    config: { "pack-settings": { enforcementLevel: "disabled", ignoreStacks: ["*"] } },
  });
  assert.equal(verdict.blocked, true);
  assert.match(verdict.notices[0], /default settings apply/);
});

test("a policy's own level outranks the one for all", () => {
  const { findings } = judge({
    deployed: unchanged.deployed,
    proposed: [],
    config: { all: "disabled", "no-guarded-removal": "advisory" },
  });
  assert.deepEqual(
    findings.map(({ policy, level }) => [policy, level]),
    [["no-guarded-removal", "advisory"]],
  );
});

const match = { policies: ["no-guarded-removal"], targets: ["urn:pulumi:prod::shop::a:b:C::d"] };
const excepting = (more) => ({ version: 2, exceptions: { move: { reason: "why", match: [match], ...more } } });

for (const [situation, config, message, remedy] of [
  ["a policy stands beside the version", { version: 2, "require-protect": "mandatory" }, /"require-protect"/, /under/],
  ["a key of version 2 is misspelt", { version: 2, polices: {} }, /nothing reads: "polices"/, /mean "policies"/],
  ["an exception has a date", excepting({ expires: "2027-01-01" }), /"move" has a key .*"expires"/, /never expires/],
  ["a match has a stray key", excepting({ match: [{ ...match, target: [] }] }), /a match of/, /mean "targets"/],
  [
    "an exception misspells its policy",
    excepting({ match: [{ ...match, policies: ["no-guarded-removals"] }] }),
    /"move" names no policy/,
    /mean "no-guarded-removal"/,
  ],
  ["the version is missing", { policies: {} }, /names no policy/, /needs "version": 2/],
  ["an option stands under all", { all: { ignoreStacks: ["dev"] } }, /takes only a level/, /its policy's name/],
]) {
  test(situation, () => assert.throws(() => rulebookFor(config), { message, remedy }));
}
