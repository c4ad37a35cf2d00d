const assert = require("node:assert/strict");
const { test } = require("node:test");
const { must, notices, violations } = require("../rig");
const { deployed, expect, halting } = require("./support/guarded");

async function failedMidway(change) {
  const it = await deployed(halting());
  const commands = it.grantWaivers(await it.preview(halting(change)));
  assert.equal(commands.length, 1);
  const failed = await it.up(halting({ ...change, fails: true }));
  assert.equal(failed.verdict, "error", failed.output);
  assert.deepEqual(it.lost(), []);
  return { ...it, key: /holdfast:\S+/.exec(commands[0])[0] };
}

test("a waived update that fails midway can be retried, with the waiver from the environment too", async () => {
  const it = await failedMidway({ suffix: "-new" });
  await must(it.pulumi(["config", "rm", it.key]));
  expect(await it.up(halting({ suffix: "-new" })), "no-pending-deletion");
  it.stack.workspace.envVars.HOLDFAST_ALLOW = `${it.key}=2999-01-01 finishing the move`;
  assert.match(notices(expect(await it.up(halting({ suffix: "-new" })))), /HOLDFAST_ALLOW, .*finishing the move/);
  assert.deepEqual(it.lost(), ["Deployment/web", "Namespace/shop"]);
});

test("a waived provider replacement that fails midway can be retried", async () => {
  const it = await failedMidway({ host: "localhost" });
  expect(await it.preview(halting({ host: "localhost" })));
});

test("one waiver covers a claim and two ConfigMaps that move to another provider of their cluster", async () => {
  const program = (moved) => (k) => {
    const { metadata } = k.namespace();
    const first = k.provider({ kubeconfig: k.kubeconfig() });
    const second = k.provider({ kubeconfig: k.kubeconfig({ host: "localhost" }) }, {}, "second");
    const provider = moved ? second : first;
    k.claim(metadata.name, { provider });
    for (const name of ["a", "b"])
      new k.k8s.core.v1.ConfigMap(name, { metadata: k.meta(name, metadata.name) }, { provider });
  };
  const it = await deployed(program(false));
  assert.equal(it.grantWaivers(expect(await it.preview(program(true)), "no-provider-replacement")).length, 1);
  expect(await it.up(program(true)));
  assert.ok(it.lost().includes("PersistentVolumeClaim/uploads"));
});

test("going back after a waived update failed midway is blocked, with the steps that fix the state", async () => {
  const it = await failedMidway({ suffix: "-new" });
  const blocked = expect(await it.preview(halting()), "no-guarded-replacement", "one-resource-per-object");
  assert.match(violations(blocked), /left it pending deletion[^]*pulumi stack import/);
});

test("an awkward name is printed as text, its waiver runs as printed in a stack that is not selected, and no secret shows", async () => {
  const name = 'token "$(id)" <{%fg 1%}>\u001b[31m\n %PATH%';
  const mark = "MARKEDsecretVALUE";
  const declare = (claim, storageClassName) => (k) => {
    const metadata = k.meta(claim, k.namespace().metadata.name);
    const spec = { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } }, storageClassName };
    new k.k8s.core.v1.PersistentVolumeClaim(name, { metadata, spec });
  };
  const it = await deployed(declare("uploads", "slow"));
  await it.stack.setConfig("class", { value: mark, secret: true });
  await must(it.pulumi(["stack", "init", "other"]));
  // The engine masks a secret of the configuration, but not one that is derived from it.
  const changed = (k) =>
    declare(
      "files",
      new k.pulumi.Config().requireSecret("class").apply((text) => text.toLowerCase()),
    )(k);
  const blocked = expect(await it.preview(changed), "no-guarded-replacement");
  assert.ok(
    violations(blocked).includes('"token "$(id)" <{\\u0025fg 1%}>\\u001b[31m\\u000a %PATH%", which will be replaced'),
    blocked.output,
  );
  assert.match(
    violations(blocked),
    /name changed from "uploads" to "files" and spec.storageClassName changed from "slow"\./,
  );
  assert.ok(!violations(blocked).toLowerCase().includes(mark.toLowerCase()), blocked.output);
  it.grantWaivers(blocked, "Zq8#kP2vX9mW4rT7yB1nL6cF3hJ0");
  expect(await it.preview(changed));
  const key = /holdfast:\S+/.exec(violations(blocked))[0];
  await it.stack.setConfig(key, { value: `2999-01-01 ${mark} reason`, secret: true });
  const passed = expect(await it.preview(changed));
  assert.match(notices(passed), /Let through/);
  assert.ok(!passed.output.toLowerCase().includes(mark.toLowerCase()));
});
