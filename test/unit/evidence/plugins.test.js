const assert = require("node:assert/strict");
const { spawn } = require("node:child_process");
const { once } = require("node:events");
const fs = require("node:fs");
const path = require("node:path");
const { describe, test } = require("node:test");
const { setTimeout: sleep } = require("node:timers/promises");
const { inspect } = require("node:util");
const { Plugins } = require("../../../dist/src/evidence/plugins");
const { locate } = require("../../../dist/src/evidence/plugins/locate");
const { diff } = require("../../../dist/src/evidence/plugins/messages");
const { providerConfig, secretPaths, sentInputs, sentOutputs } = require("../../../dist/src/model/plugin-values");
const { asSecret, SECRET_SIGNATURE, SIGNATURE, UNKNOWN } = require("../../../dist/src/model/values");
const { StateEntry } = require("../../../dist/src/model/state-entry");
const { identify } = require("../../../dist/src/os/process-table");
const { cloudCalls, installCloud } = require("../../rig/cloud-kit");
const { TOKEN } = require("../../rig/kubeconfig");
const { POSIX_ONLY, folder } = require("../support/documents");

const urn = (type, name) => `urn:pulumi:prod::shop::${type}::${name}`;
const aws = (inputs) => ({
  urn: urn("pulumi:providers:aws", "main"),
  type: "pulumi:providers:aws",
  inputs: { version: "7.0.0", replacedBy: "zone", ...inputs },
});
const moving = (key, to = "b") => ({
  urn: urn("aws:s3/bucket:Bucket", "assets"),
  id: "1",
  oldInputs: { [key]: "a" },
  oldOutputs: { [key]: "a" },
  newInputs: { [key]: to },
  ignoreChanges: [],
});
const never = new AbortController().signal;

function site(env) {
  const home = fs.realpathSync(folder());
  installCloud(home, "aws", "7.0.0");
  const log = path.join(home, "log");
  const calls = (name) => cloudCalls(log).filter(({ call }) => call === name);
  const pids = () => [...calls("start"), ...calls("child")].map(({ pid }) => pid);
  return { folder: home, env: { PATH: process.env.PATH, PULUMI_HOME: home, CLOUD_LOG: log, ...env }, calls, pids };
}

function open(t, env) {
  const it = site(env);
  const plugins = new Plugins(it);
  t.after(() => plugins.close());
  return { ...it, plugins };
}

async function until(condition) {
  for (let turn = 0; !condition(); turn++) await (assert.ok(turn < 1200, `never: ${condition}`), sleep(50));
}
const allGone = (pids) => until(() => pids.length && pids.every((pid) => !identify(pid).started));

describe("a plugin that works", POSIX_ONLY, () => {
  test("two configurations get a process each, and DiffConfig needs no third", async (t) => {
    const { plugins, calls, pids } = open(t);
    const config = await plugins.diffConfig(
      { provider: aws({ region: UNKNOWN }), ...moving("region", UNKNOWN) },
      never,
    );
    assert.deepEqual(config.replaces, ["region"]);
    const replies = await Promise.all([
      plugins.diff({ provider: aws(), ...moving("zone") }, never),
      plugins.diff({ provider: aws(), ...moving("tag") }, never),
      plugins.diff({ provider: aws({ dialect: "detailed", deleteFirst: "true" }), ...moving("zone") }, never),
    ]);
    assert.deepEqual(replies, [
      { changes: true, changed: ["zone"], replaces: ["zone"], deleteFirst: false },
      { changes: true, changed: ["tag"], replaces: [], deleteFirst: false },
      { changes: true, changed: ["zone"], replaces: ["zone"], deleteFirst: true },
    ]);
    assert.deepEqual(await plugins.invoke(aws(), "aws:index:echo", { a: [1] }, never), { a: [1] });
    assert.deepEqual([calls("start").length, calls("configure").length], [2, 2]);
    await plugins.close();
    await allGone(pids());
  });

  test("a parameterised provider runs its base plugin, in the program's folder and with its own configuration alone", async (t) => {
    const { plugins, calls, folder } = open(t, {
      PULUMI_NODEJS_PROJECT: "shop",
      PULUMI_NODEJS_STACK: "prod",
      PULUMI_CONFIG: JSON.stringify({ "aws:region": "north", "shop:password": TOKEN }),
      OTHER_PROFILE: "audit",
    });
    const type = "pulumi:providers:metal";
    const __internal = {
      name: "aws",
      version: "7.0.0",
      parameterization: "e30=",
      envVarMappings: { OTHER_PROFILE: "AWS_PROFILE" },
    };
    const deployed = new StateEntry({ urn: urn(type, "main"), type, inputs: { version: "1.0.0", __internal } });
    const provider = providerConfig({ urn: deployed.urn, type, inputs: { version: "1.0.0" } }, deployed);
    await plugins.prepare(provider, never);
    const [{ cwd, env }] = calls("start");
    assert.deepEqual(
      [cwd, env.PULUMI_CONFIG, env.PULUMI_PROJECT, env.AWS_PROFILE, calls("parameterize").length],
      [folder, '{"region":"north"}', "shop", "audit", 1],
    );
  });

  for (const fault of ["slow", "chatters"]) {
    test(`one that ${fault === "slow" ? "is slow" : "fills its output and logs"} still answers`, async (t) => {
      const { plugins } = open(t, { CLOUD_FAULT: fault });
      assert.deepEqual((await plugins.diff({ provider: aws(), ...moving("zone") }, never)).replaces, ["zone"]);
    });
  }

  test("a configuration that is unknown, or still encrypted, starts nothing", async (t) => {
    const { plugins, pids } = open(t);
    await assert.rejects(
      plugins.diff({ provider: aws({ region: UNKNOWN }), ...moving("zone") }, never),
      /not known until the update/,
    );
    await assert.rejects(plugins.diff({ provider: aws({ key: "[secret]" }), ...moving("zone") }, never), /encrypted/);
    assert.deepEqual(pids(), []);
  });
});

describe("a plugin that fails", POSIX_ONLY, () => {
  test("it is missing, or can have no temporary folder: the error says so", async (t) => {
    const { plugins } = open(t);
    const diff = (version) => plugins.diff({ provider: aws({ version }), ...moving("zone") }, never);
    await assert.rejects(diff("7.5.0"), /its plugin is not on this machine/);
    t.mock.method(fs, "mkdtempSync", () => fs.statSync("/no/such/folder"));
    await assert.rejects(diff("7.0.0"), /could not be given a temporary folder \(ENOENT\)/);
  });

  for (const [fault, why] of Object.entries({
    "exits at once": /stopped \(exit code 3\)/,
    "no port": /wrote something other than its port/,
    prompts: /stopped/,
    crashes: /stopped \(SIGKILL\)|broke off during Diff/,
    garbage: /reply to Diff that cannot be read/,
    huge: /reply to Diff of more than 64 MB/,
    "refuses credentials": /refused its configuration or credentials/,
    "fails the diff": /answered Diff with an error/,
  })) {
    test(`${fault}: the error says so, quotes nothing, and no second process is tried`, async (t) => {
      const { plugins, calls, pids } = open(t, { CLOUD_FAULT: fault });
      for (const key of ["zone", "tag"]) {
        const error = await plugins
          .diff({ provider: aws(), ...moving(key) }, never)
          .then(assert.fail, (thrown) => thrown);
        assert.match(error.message, why);
        assert.equal(error.name, "CannotJudge");
        assert.ok(!inspect(error, { showHidden: true }).includes(TOKEN));
      }
      assert.equal(pids().length, 1);
      await plugins.close();
      assert.ok(!fs.existsSync(calls("start")[0].env.TMPDIR));
      await allGone(pids());
    });
  }

  for (const [fault, reached] of [
    ["never starts", "start"],
    ["hangs", "child"],
  ]) {
    test(`${fault}: it is killed at the first deadline, and later questions do not wait`, async (t) => {
      const { plugins, calls, pids } = open(t, { CLOUD_FAULT: fault });
      const deadline = new AbortController();
      const first = plugins.diff({ provider: aws(), ...moving("zone") }, deadline.signal);
      await until(() => calls(reached).length);
      deadline.abort();
      for (const ask of [
        () => first,
        ...[aws(), aws({ region: "south" })].map(
          (each) => () => plugins.diff({ provider: each, ...moving("tag") }, never),
        ),
      ])
        await assert.rejects(ask(), /did not answer in time/);
      await allGone(pids());
    });
  }

  for (const signal of ["SIGKILL", "SIGTERM"]) {
    test(`its client ends by ${signal}: the plugin, its child and its temporary files go too`, async () => {
      const { calls, pids, ...it } = site({ CLOUD_FAULT: "hangs" });
      const script = `
        const { Plugins } = require(${JSON.stringify(require.resolve("../../../dist/src/evidence/plugins"))});
        new Plugins(${JSON.stringify(it)}).diff(${JSON.stringify({ provider: aws(), ...moving("zone") })}, new AbortController().signal);`;
      const client = spawn(process.execPath, ["-e", script], { stdio: "inherit" });
      await until(() => calls("child").length);
      client.kill(signal);
      await once(client, "exit");
      await allGone(pids());
      await until(() => !fs.existsSync(calls("start")[0].env.TMPDIR));
    });
  }
});

describe("finding a plugin", POSIX_ONLY, () => {
  const home = folder();
  for (const version of ["6.0.0", "7.0.0", "7.1.0", "8.0.0-alpha.1"]) installCloud(home, "aws", version);
  installCloud(home, "aws-native", "9.0.0");
  fs.writeFileSync(path.join(home, "plugins/resource-aws-v7.1.0.partial"), "");
  for (const place of ["bin", "own"]) installCloud(home, "aws", "1.0.0", path.join(home, place));
  const projectFile = path.join(home, "Pulumi.yaml");
  fs.writeFileSync(projectFile, "plugins:\n  providers:\n    - { name: aws, path: ./own, version: 6.0.0 }\n");
  const PATH = path.join(home, "bin");
  const found = (version, env, more) =>
    path.basename(path.dirname(locate({ name: "aws", version }, { env: { PULUMI_HOME: home, ...env }, ...more })));

  test("the cache gives the version asked for, or else the newest whole release", () => {
    assert.deepEqual([found("v6.0.0"), found(undefined)], ["resource-aws-v6.0.0", "resource-aws-v7.0.0"]);
  });

  test("a version that is missing or half installed is not replaced by another", () => {
    for (const version of ["6.5.0", "7.1.0"]) assert.throws(() => found(version), /not on this machine/);
  });

  test("Pulumi.yaml outranks the PATH, and the PATH the cache", () => {
    assert.equal(found("6.0.0", { PATH }, { projectFile }), "own");
    assert.equal(found("7.0.0", { PATH }, { projectFile }), "bin");
    assert.equal(found("7.0.0", { PATH, PULUMI_IGNORE_AMBIENT_PLUGINS: "true" }), "resource-aws-v7.0.0");
  });
});

test("inputs for a plugin keep nulls, assets and the state's internal keys, and lose secrets' and references' wrappers", () => {
  const asset = { [SIGNATURE]: "c44067f5952c0a294b673a41bacd8c17", hash: "ab", path: "a.txt" };
  const reference = { [SIGNATURE]: "5cf8f73096256a8f31e491e813e4eb8e", urn: urn("a:b:C", "c"), id: "c-1" };
  const entry = (inputs) => new StateEntry({ urn: urn("a:b:C", "d"), type: "a:b:C", inputs });
  const next = entry({ none: null, asset, reference, password: asSecret({ a: ["b"] }) });
  assert.deepEqual(sentInputs(next, entry({ __defaults: ["size"], size: 1 })), {
    __defaults: ["size"],
    none: null,
    asset,
    reference: "c-1",
    password: { a: ["b"] },
  });
});

test("an input that the program has changed is no longer among those that a bridged provider filled in", () => {
  const entry = (inputs) => new StateEntry({ urn: urn("a:b:C", "d"), type: "a:b:C", inputs });
  const deployed = entry({ __defaults: ["name", "size"], name: "d-1f", size: 1 });
  assert.deepEqual(sentInputs(entry({ name: "mine", size: 1 }), deployed).__defaults, ["size"]);
});

test("the state's secrets are closed again, as the protocol spells them, and only for a plugin that takes them", () => {
  const state = { __inputs: asSecret({ a: 1 }), list: [asSecret("b")], plain: "c" };
  const oldOutputs = sentOutputs(new StateEntry({ urn: urn("a:b:C", "d"), type: "a:b:C", outputs: state }));
  const question = { ...moving("zone"), oldOutputs, secrets: { inputs: [["zone"]], outputs: secretPaths(state) } };
  const closed = (value) => ({ [SIGNATURE]: SECRET_SIGNATURE, value });
  const request = diff(question, true);
  assert.deepEqual(request.getOlds().toJavaScript(), { __inputs: closed({ a: 1 }), list: [closed("b")], plain: "c" });
  assert.deepEqual(request.getNews().toJavaScript(), { zone: closed("b") });
  assert.deepEqual(diff(question, false).getOlds().toJavaScript(), { __inputs: { a: 1 }, list: ["b"], plain: "c" });
});
