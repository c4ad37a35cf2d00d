// The version 2 configuration file, where no engine reads it.
const assert = require("node:assert/strict");
const { test } = require("node:test");
const { evaluate } = require("pulumi-holdfast/testing");
const { claim, provider } = require("../support/literals");

const urnOf = (name) => `urn:pulumi:test::project::kubernetes:core/v1:PersistentVolumeClaim::${name}`;
const ROOT = "urn:pulumi:test::project::pulumi:pulumi:Stack::project-test";
const excepting = (targets, policies = ["no-guarded-removal"]) => ({
  version: 2,
  exceptions: { "EXC-1": { reason: "retired", match: [{ policies, targets }] } },
});

function removing(names, config, settings) {
  const claims = names.map((name) => claim({ metadata: { name } }, { name }));
  const verdict = evaluate({ deployed: [provider(), ...claims], proposed: [provider()], config, settings });
  return { ...verdict, urns: verdict.findings.filter(({ level }) => level === "mandatory").map(({ urn }) => urn) };
}

test("an exception for one removal lets that one through, and no other", () => {
  const { urns, notices } = removing(["a", "b"], excepting([urnOf("a")]));
  assert.deepEqual(urns, [urnOf("b")]);
  assert.match(notices.join(), /Let through by the exception "EXC-1", "retired"/);
});

test("an exception for the Stack, or for another policy, covers no removal", () => {
  for (const config of [excepting([ROOT]), excepting([urnOf("a")], ["no-guarded-replacement"])])
    assert.deepEqual(removing(["a"], config).urns, [urnOf("a")]);
});

test("removals that are reported as one each need an exception", () => {
  const names = [..."abcdefghijkl"];
  assert.equal(removing(names, excepting(names.slice(0, -1).map(urnOf))).blocked, true);
  assert.equal(removing(names, excepting(names.map(urnOf))).blocked, false);
});

test("levels and settings are read from under `policies`", () => {
  assert.equal(removing(["a"], { version: 2, policies: { "no-guarded-removal": "advisory" } }).blocked, false);
  assert.equal(removing(["a"], { version: 2 }, { unguardTypes: ["PersistentVolumeClaim"] }).blocked, false);
});

for (const [situation, config, message] of [
  ["a later version", { version: 3 }, /has version 3/],
  ["policies in a list", { version: 2, policies: [] }, /must be objects/],
  ["an exception with no targets", excepting([]), /"EXC-1" is malformed/],
  ["an exception with no reason", { version: 2, exceptions: { a: { match: [] } } }, /"a" is malformed/],
  ["settings from ESC", { version: 2, environments: ["acme/policies"] }, /ESC/],
]) {
  test(`${situation} is refused`, () => assert.throws(() => removing(["a"], config), { message }));
}
