const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { spawn } = require("node:child_process");
const { once } = require("node:events");
const { createRequire } = require("node:module");
const { describe, test } = require("node:test");
const { promisify } = require("node:util");
const { AnalyzerClient } = require("@pulumi/pulumi/proto/analyzer_grpc_pb");
const { ConfigureAnalyzerRequest, EnforcementLevel, PolicyConfig } = require("@pulumi/pulumi/proto/analyzer_pb");
const { localSettings } = require("../../../dist/src/pack/head-start");
const { folder } = require("../support/documents");

const fromSdk = createRequire(require.resolve("@pulumi/pulumi"));
const grpc = fromSdk("@grpc/grpc-js");
const { Struct } = fromSdk("google-protobuf/google/protobuf/struct_pb");

const cwd = folder({
  "pack/PulumiPolicy.yaml": "runtime: nodejs\n",
  "other/PulumiPolicy.yaml": "runtime: nodejs\n",
  "levels.json": '{ "all": "mandatory", "pack-settings": { "may": "warn" } }',
  "alone.json": Buffer.from('\ufeff{ "pack-settings": { "ignoreStacks": ["review-*"] } }', "utf16le"),
  "two.json": '{ "version": 2, "policies": { "pack-settings": { "ignoreStacks": ["dev"] } } }',
  "esc.json": '{ "environments": ["policies/holdfast"] }',
});
const settingsOf = (line, env = {}) => localSettings({ cwd, args: line.split(" ") }, path.join(cwd, "pack"), env);

for (const [situation, line, settings, env] of [
  ["a local pack has no configuration", "preview --policy-pack ./pack", {}],
  ["a local pack has a file", "up --policy-pack=pack --policy-pack-config levels.json", { may: "warn" }],
  ["the file is UTF-16", "preview --policy-pack pack --policy-pack-config alone.json", { ignoreStacks: ["review-*"] }],
  [
    "it is the second of two packs",
    "preview --policy-pack other --policy-pack pack --policy-pack-config=alone.json --policy-pack-config=levels.json",
    { may: "warn" },
  ],
  ["the pack is enforced", "preview"],
  ["the pack is enforced, beside a local one", "preview --policy-pack other --policy-pack absent"],
  ["settings come from ESC", "preview --policy-pack pack --policy-pack-config esc.json"],
  ["the configuration is no file", "preview --policy-pack pack --policy-pack-config other"],
  [
    "the environment names the configuration",
    "preview --policy-pack pack",
    { ignoreStacks: ["review-*"] },
    { PULUMI_OPTION_POLICY_PACK_CONFIG: "alone.json" },
  ],
  ["a flag is unknown", "preview --policy-pack pack --speed 3", {}],
  ["the file has version 2", "preview --policy-pack pack --policy-pack-config two.json", { ignoreStacks: ["dev"] }],
]) {
  test(`the settings are ${settings ? "" : "not "}known early when ${situation}`, () =>
    assert.deepEqual(settingsOf(line, env), settings));
}

/** Starts the pack as an enforcing engine would, sends its settings and no resource, and tells whether the CLI is then called. */
async function exportsOnceConfigured(settings, { preview = true, level = EnforcementLevel.MANDATORY } = {}) {
  const project = folder({ "Pulumi.yaml": "name: shop\n" });
  // The pack starts the CLI before it answers, so this note comes first or never.
  const spy = path.join(
    folder({
      "spy.js":
        'require("node:child_process").spawn = () => { require("node:fs").writeFileSync("exported", ""); throw new Error("no CLI"); };',
    }),
    "spy.js",
  );
  const env = {
    ...process.env,
    PULUMI_HOME: project,
    PULUMI_NODEJS_PROJECT: "shop",
    PULUMI_NODEJS_STACK: "prod",
    PULUMI_NODEJS_DRY_RUN: `${preview}`,
  };
  fs.copyFileSync(path.join(__dirname, "../../../package.json"), path.join(project, "package.json"));
  const pack = spawn(process.execPath, ["--require", spy, require.resolve("../../../dist/src/pack/start")], {
    cwd: project,
    env: { ...env, HOLDFAST_PROJECT_DIR: project },
  });
  const ended = once(pack, "close");
  try {
    const [port] = await Promise.race([once(pack.stdout, "data"), ended.then(() => assert.fail("the pack ended"))]);
    const client = new AnalyzerClient(`127.0.0.1:${Number(port)}`, grpc.credentials.createInsecure());
    const request = new ConfigureAnalyzerRequest();
    request
      .getPolicyconfigMap()
      .set(
        "pack-settings",
        new PolicyConfig().setEnforcementlevel(level).setProperties(Struct.fromJavaScript(settings)),
      );
    await promisify(client.configure.bind(client))(request).finally(() => client.close());
    return fs.existsSync(path.join(project, "exported"));
  } finally {
    pack.kill();
    await ended;
  }
}

describe("once the settings have come, and before any resource,", { concurrency: true }, () => {
  for (const [situation, expected, settings, options] of [
    ["a preview exports", true, {}],
    ["a preview exports though other stacks are left alone", true, { ignoreStacks: ["review-*"] }],
    [
      "a preview exports if the settings that leave it alone are disabled",
      true,
      { ignoreStacks: ["prod"] },
      { level: EnforcementLevel.DISABLED },
    ],
    ["a stack that is left alone is not exported", false, { ignoreStacks: ["shop/prod"] }],
    ["faulty settings start nothing", false, { ignoreStacks: "prod" }],
    ["an update waits for its refresh", false, {}, { preview: false }],
  ]) {
    test(situation, async () => assert.equal(await exportsOnceConfigured(settings, options), expected));
  }
});
