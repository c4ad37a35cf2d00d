// What coverage.test.js leaves out of `holdfast pulumi` and `guardedDestroy`.
const assert = require("node:assert/strict");
const { test } = require("node:test");
const { deployed } = require("./support/guarded");
const { guardedDestroy, PolicyBlockedError } = require("../../dist/src/automation");
const { lab, must, run, shopProgram } = require("../rig");
const { follows } = require("./support/safe-ways");

test("a blocked preview can be piped to check, and a destroy is judged with its targets, and can be waived", async () => {
  const it = await lab.project({ program: shopProgram() });
  await must(it.pulumi(["up", "--yes", "--skip-preview"]));
  const before = it.liveObjects();

  it.declare(shopProgram({ without: ["uploads"] }));
  const { stdout: input } = await it.wrapped(["preview", "--json", "--show-sames"]);
  const checked = await run(process.execPath, [require.resolve("../../dist/src/cli/main"), "check", "-"], { input });
  assert.deepEqual([checked.code, /"uploads", which is no longer/.test(checked.stdout)], [1, true], checked.output);

  const claim = it.urn("kubernetes:core/v1:PersistentVolumeClaim", "uploads");
  const env = { PULUMI_OPTION_CWD: it.tag, PULUMI_OPTION_TARGET: claim, PULUMI_OPTION_SKIP_PREVIEW: "true" };
  const blocked = await it.wrapped(["down", "--remove"], {
    cwd: lab.site,
    env: { ...env, PULUMI_SKIP_CONFIRMATIONS: "1" },
  });
  assert.deepEqual([blocked.code, blocked.stdout], [1, ""], blocked.output);
  assert.match(blocked.stderr, /This destroy deletes PersistentVolumeClaim "uploads"/);
  assert.doesNotMatch(blocked.stderr, /Namespace/);

  const unjudged = await it.wrapped(["destroy", "-f", "-t", it.urn("kubernetes:core/v1:Namespace", "shop")]);
  assert.equal(unjudged.code, 2, unjudged.output);
  assert.match(unjudged.stderr, /--target-dependents.*cannot judge this destroy/s);
  assert.deepEqual(it.lostSince(before), []);

  const waiver = /pulumi config set .*/.exec(blocked.stderr)[0].replace("<why>", "moved");
  await must(run("sh", ["-c", waiver], { cwd: it.workDir, env: it.envVars }));
  const passed = await must(it.wrapped(["destroy", "-f", "--json", "-t", claim]));
  assert.match(passed.stderr, /Let through by/);
  assert.ok(
    passed.stdout
      .trim()
      .split("\n")
      .map(JSON.parse)
      .some((event) => event.summaryEvent),
  );
  assert.deepEqual(it.lostSince(before), ["PersistentVolumeClaim/uploads"]);

  const removed = await must(it.wrapped(["stack", "rm", "-fy", it.stackName]));
  assert.match(removed.stderr, new RegExp(`orphans 2 resources[^]*\\n +Namespace ${it.tag}`));
});

test("an inline program's stack is destroyed only as far as nothing guarded goes, unless the settings leave it alone", async () => {
  const it = await deployed((k) => {
    const space = k.namespace().metadata.name;
    k.claim(space, { retainOnDelete: true });
  });
  const blocked = await guardedDestroy(it.stack).catch((error) => error);
  assert.ok(blocked instanceof PolicyBlockedError, blocked.stack);
  assert.match(blocked.findings[0].waiver, /^pulumi config set holdfast:allow-remove-shop-/);

  assert.match(blocked.message, follows("excludeFromDestroy"));
  await guardedDestroy(it.stack, { exclude: [/--exclude '(.*)'/.exec(blocked.message)[1]] });
  assert.deepEqual(it.lost(), []);

  const settings = { "pack-settings": { ignoreStacks: [`organization/lab/${it.stackName}`] } };
  assert.equal((await guardedDestroy(it.stack, { settings })).summary.result, "succeeded");
  assert.deepEqual(it.lost(), ["Namespace/shop", "PersistentVolumeClaim/uploads"]);
});
