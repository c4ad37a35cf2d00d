const assert = require("node:assert/strict");
const { test } = require("node:test");
const { blocking, change, judge } = require("../support/cases");
const { AUTO_NAMED, claim, deployment, provider } = require("../support/literals");

const keyOf = (before, after) => blocking(judge(change((next) => [provider(), next ? after : before])))[0].waiver.key;

test("a replacing field takes an auto-name, which each run draws anew", () => {
  const to = (storageClassName) => keyOf(claim({ storageClassName: "tier-7074424e" }), claim({ storageClassName }));
  assert.equal(to("tier-2e8fadd2"), to("tier-8100ed5f"));
  assert.notEqual(to("tier-2e8fadd2"), to("fast-2e8fadd2"));
});

test("a workload's name is removed, and a saved preview shows the auto-name that a policy is not shown", () => {
  const to = (metadata) => keyOf(deployment(), deployment({ metadata }));
  assert.equal(to({ name: "web-dad9207c", ...AUTO_NAMED }), to({ name: undefined }));
});
