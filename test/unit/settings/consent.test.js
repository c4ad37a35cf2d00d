const assert = require("node:assert/strict");
const { test } = require("node:test");
const { unknown } = require("pulumi-holdfast/testing");
const { blocking, granted, judge } = require("../support/cases");
const { claim, deployment, namespace, object, provider, shop, statefulSet } = require("../support/literals");

const site = provider({ clusterIdentifier: "prod" });
const live = (kind, name, namespace) => ({ apiVersion: "v1", kind, metadata: { name, namespace, uid: name } });
const theirs = (name) => live("PersistentVolumeClaim", name, "shop");
const ours = (name) => object("core/v1:PersistentVolumeClaim", name);
/** The Namespace leaves the program with `own`, while the cluster has `others` in it too. */
const removed = (own, others = []) => ({
  deployed: [site, namespace(), ...own],
  proposed: [site],
  answers: { cluster: [live("Namespace", "shop"), ...others] },
});
const waiving = (first, second) => judge({ ...second, stackConfig: granted(blocking(judge(first))) });
const storing = (value, scenario, spell = (key) => key) =>
  judge({ ...scenario, stackConfig: { [`holdfast:${spell(blocking(judge(scenario))[0].waiver.key)}`]: value } });

// Users keep these values in their stacks' configuration. A change here needs a migration.
test("a record stays as it is", () => {
  const covers = [[], [claim()]].map((own) => blocking(judge(removed(own)))[0].waiver.covers);
  assert.deepEqual(covers, ["[deletes no known data]", "[deletes data: 656c0b]"]);
});

for (const [situation, later] of [
  ["another team's claim arrives", removed([claim()], [theirs("ledger")])],
  ["a claim of the stack's own arrives", removed([claim(), ours("ledger")])],
  ["one claim takes the place of another", removed([ours("ledger")])],
]) {
  test(`${situation} after the waiver, and the finding says that it is new`, () => {
    const [finding] = blocking(waiving(removed([claim()]), later));
    assert.match(finding.message, /does not cover what is new since it was granted: \w+ shop\/ledger \([^)]*\)\.$/m);
    assert.equal(waiving(later, later).blocked, false);
  });
}

test("fewer claims are left, or a stateless workload arrives", () => {
  const first = removed([claim()], [theirs("ledger")]);
  for (const later of [removed([claim()]), removed([]), removed([claim(), deployment()], [theirs("ledger")])])
    assert.equal(waiving(first, later).blocked, false);
});

test("a value has only a date and a reason", () => {
  assert.equal(storing("2027-01-08 planned", removed([claim()])).blocked, false);
  const [{ message }] = blocking(storing("2027-01-08 planned", removed([claim()], [theirs("ledger")])));
  assert.match(message, /records no data, so it does not cover what is not this stack's: \w+ shop\/ledger/);
});

test("a record is cut short, or stands in place of the reason", () => {
  for (const value of ["2027-01-08 planned [deletes data: 12", "2027-01-08 [deletes no known data]"])
    assert.equal(blocking(storing(value, removed([])))[0].policy, "pack-settings");
});

test("a Namespace holds too many claims to record one by one", () => {
  const claims = Array.from({ length: 201 }, (_, index) => ours(`claim-${index}`));
  assert.match(blocking(judge(removed(claims)))[0].waiver.covers, /^\[deletes data: all-\w{6}\]$/);
  assert.equal(waiving(removed(claims), removed(claims)).blocked, false);
  assert.equal(waiving(removed(claims), removed([...claims.slice(1), ours("late")])).blocked, true);
});

test("a scale-down that was waived as a possibility becomes certain", () => {
  const templates = [{ metadata: { name: "data" } }];
  const db = (whenScaled, replicas) =>
    statefulSet({ replicas, volumeClaimTemplates: templates, persistentVolumeClaimRetentionPolicy: { whenScaled } });
  const scaled = (policy) => ({ deployed: [site, db("Retain", 2)], proposed: [site, db(policy, 1)] });
  const [{ certainty, waiver }] = blocking(judge(scaled(unknown)));
  assert.equal(certainty, "may");
  assert.equal(waiving(scaled(unknown), scaled(unknown)).blocked, false);
  assert.equal(waiving(scaled(unknown), scaled("Delete")).blocked, true);
  const stackConfig = { [`holdfast:${waiver.key}`]: "2027-01-08 a false alarm" };
  assert.equal(judge({ ...scaled("Delete"), stackConfig }).blocked, true);
});

test("a waiver for declaring an object twice is still there when the first declaration is removed", () => {
  const again = claim({}, { name: "again" });
  const twice = { deployed: [site, claim()], proposed: [site, claim(), again] };
  assert.equal(waiving(twice, twice).blocked, false);
  assert.match(blocking(waiving(twice, { ...twice, proposed: [site, again] }))[0].summary, /^This rename deletes/);
});

test("the update has already run the deletion", () => {
  const [{ waiver, message }] = blocking(judge({ ...removed([claim()]), preview: false }));
  assert.equal(waiver, undefined);
  assert.doesNotMatch(message, /config set/);
});

test("the engine masked a part of the printed key", () => {
  const masked = (key) => key.replace("shop", "[secret]");
  assert.equal(storing("2027-01-08 planned", removed([]), masked).blocked, false);
  assert.equal(storing("2027-01-08 planned", removed([]), () => "allow-[secret]").blocked, true);
});

test("a rename's waiver was stored under its former verb", () => {
  const renamed = { deployed: [site, claim()], proposed: [site, claim({}, { name: "files" })] };
  assert.equal(storing("2027-01-08 planned", renamed, (key) => key.replace("delete", "rename")).blocked, false);
});

test("one waiver lets several findings through, in one line", () => {
  const [space, ...contents] = shop({}, "store").map((resource) => ({ ...resource, dependsOn: {} }));
  const deployed = [site, ...shop()];
  const verdict = waiving(
    { deployed, proposed: [site, space, ...contents] },
    { deployed, proposed: [site, ...contents, space] },
  );
  assert.deepEqual(
    [verdict.blocked, verdict.notices.filter((line) => line.startsWith("Let through")).length],
    [false, 1],
  );
});
