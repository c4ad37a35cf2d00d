// A few of the changes that `npm run differential` generates. docs/accuracy.md has the method.
const assert = require("node:assert/strict");
const path = require("node:path");
const { test } = require("node:test");
const { assess, unnamed } = require("../differential/outcome");
const { lab, run } = require("../rig");

test("Holdfast and the engine agree on a batch of generated changes", async () => {
  await lab.open();
  const { code, output } = await run(process.execPath, [
    path.join(lab.pack, "test/differential/main.js"),
    "--seed=ci",
    "--only=5,14,17,18,24,25,43,45,51,137,563",
  ]);
  assert.equal(code, 0, output);
  assert.doesNotMatch(output, /npm run differential/);
  for (const outcome of ["a loss, stopped in the preview", "passed, and nothing was deleted"])
    assert.match(output, new RegExp(`\\| ${outcome} \\| [1-9]`));
});

test("the comparison is shown verdicts that are wrong", () => {
  const claim = { uid: "1", kind: "PersistentVolumeClaim", namespace: "shop", name: "uploads", guarded: true };
  const finding = (message) => [{ policy: "no-guarded-replacement", message }];
  const harmless = { change: { after: {} }, planned: [], applied: [], notices: [], lost: [], pack: [] };
  const faults = (cell) => assess({ ...harmless, ...cell }).faults;
  const counts = (cell, judge = "pack") => assess({ ...harmless, ...cell }).outcome[judge].counts;
  assert.deepEqual(faults({}), []);
  assert.deepEqual(faults({ lost: [claim], pack: finding("PersistentVolumeClaim shop/uploads") }), []);
  assert.deepEqual(faults({ lost: [claim], check: [] }), ["pack: miss", "check: miss"]);
  assert.deepEqual(unnamed(finding("Deployment shop/web"), [claim]), [claim]);
  assert.deepEqual(unnamed(finding("Namespace shop"), [claim]), []);
  assert.deepEqual(faults({ lost: [claim], pack: finding("Deployment shop/web"), losesUnwarned: true }), [
    "pack: a loss is not named",
  ]);
  assert.deepEqual(faults({ pack: finding("Deployment shop/web") }), ["pack: false block"]);
  const replace = (name, kind) => ({
    op: "replace",
    type: kind,
    old: { urn: `urn::t1-${name}`, custom: true, outputs: { kind } },
  });
  const failing = (options) => ({
    tag: "t1",
    updateError: "conflict",
    planned: [replace("db", "StatefulSet"), replace("settings", "ConfigMap")],
    change: { before: { db: { name: "cell-db", options }, settings: { name: "cell-settings" } }, after: {} },
  });
  assert.deepEqual(faults(failing({})), ["pack: miss"]);
  assert.deepEqual(faults(failing({ deletedWith: { $resource: "settings" } })), []);
  assert.deepEqual(faults({ ...failing({ deletedWith: { $resource: "settings" } }), lost: [claim] }), ["pack: miss"]);
  const upgrade = {
    lost: [{ ...claim, release: "store" }],
    applied: [{ op: "update", type: "kubernetes:helm.sh/v3:Release", urn: "urn::store", old: { id: "shop/store" } }],
  };
  const unrendered = () => ['Release "store" is upgraded, and its chart was not rendered'];
  assert.deepEqual(faults({ ...upgrade, check: [] }), ["pack: miss", "check: miss"]);
  assert.deepEqual(faults({ ...upgrade, notices: unrendered(), check: [], checkNotices: unrendered() }), [
    "pack: miss",
  ]);

  // A known cause excuses nothing.
  assert.equal(counts({ ...upgrade, check: [], checkNotices: unrendered() }, "check"), "miss");
  assert.equal(counts({ pack: finding("Deployment shop/web"), updateError: "refused" }), "false");
  const settings = { uid: "2", kind: "ConfigMap", namespace: "shop", name: "settings", guarded: false };
  const created = {
    op: "create",
    type: "ConfigMap",
    new: { id: "shop/settings", outputs: { metadata: { uid: "2" } } },
  };
  assert.equal(counts({ lost: [settings] }), "right");
  assert.equal(counts({ lost: [settings], applied: [created] }), "miss");
  const twice = { pack: [{ policy: "one-resource-per-object", message: "" }], applied: [created, created] };
  assert.equal(counts(twice), "false");
});
