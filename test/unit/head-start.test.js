const assert = require("node:assert/strict");
const path = require("node:path");
const { test } = require("node:test");
const { isExportCertain } = require("../../dist/src/pack/head-start");
const { folder } = require("./support/documents");

const cwd = folder({
  "pack/PulumiPolicy.yaml": "runtime: nodejs\n",
  "other/PulumiPolicy.yaml": "runtime: nodejs\n",
  "levels.json": '{ "all": "mandatory", "pack-settings": { "may": "warn" } }',
  "alone.json": Buffer.from('\ufeff{ "pack-settings": { "ignoreStacks": ["review-*"] } }', "utf16le"),
  "patient.yaml": "pack-settings:\n  exportTimeoutSeconds: 300\n",
  "esc.json": '{ "environments": ["policies/holdfast"] }',
});
const isCertain = (line, env = {}) => isExportCertain({ cwd, args: line.split(" ") }, path.join(cwd, "pack"), env);

for (const [situation, line] of Object.entries({
  "a local pack has no configuration": "preview --policy-pack ./pack",
  "its configuration does not bear on the export": "up --policy-pack=pack --policy-pack-config levels.json",
  "it is the second of two packs": "preview --policy-pack other --policy-pack pack --policy-pack-config= --policy-pack-config=levels.json",
})) {
  test(`the export starts early when ${situation}`, () => assert.equal(isCertain(line), true));
}

for (const [situation, line, env] of [
  ["the pack is enforced", "preview"],
  ["the pack is enforced, beside a local one", "preview --policy-pack other --policy-pack absent"],
  ["the stack may be left alone", "preview --policy-pack pack --policy-pack-config alone.json"],
  ["the export has another time limit", "preview --policy-pack pack --policy-pack-config patient.yaml"],
  ["settings come from ESC", "preview --policy-pack pack --policy-pack-config esc.json"],
  ["the configuration is no file", "preview --policy-pack pack --policy-pack-config other"],
  ["the environment names the configuration", "preview --policy-pack pack", { PULUMI_OPTION_POLICY_PACK_CONFIG: "alone.json" }],
  ["a flag is unknown", "preview --policy-pack pack --policy-settings alone.json"],
]) {
  test(`the export waits for the configuration when ${situation}`, () => assert.equal(isCertain(line, env), false));
}
