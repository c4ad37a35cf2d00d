const assert = require("node:assert/strict");
const { test } = require("node:test");
const { TOKEN, lab, notices, violations } = require("../rig");
const { deployed, expect } = require("./support/guarded");
const { follows } = require("./support/safe-ways");

const shop =
  (args = () => ({}), opts = {}, name = undefined) =>
  (k) =>
    k.shop({ provider: k.provider(args(k), opts, name) });
const respelled = (k) => ({ kubeconfig: k.pulumi.secret(k.kubeconfig({ host: "localhost" })) });

test("a downgrade is blocked, again on the retry, under a renamed provider too, and a waiver covers only its own version", async () => {
  const it = await deployed(shop());
  const lower = shop(undefined, { version: "4.18.0" });
  const blocked = expect(await it.up(lower), "no-provider-downgrade");
  assert.match(
    violations(blocked),
    /from 4\.25\.0 to 4\.18\.0[^]*PersistentVolumeClaim \w+\/uploads \(data[^]*npm install --save-exact @pulumi\/kubernetes@4\.25\.0/,
  );
  assert.match(violations(blocked), follows("install"));
  expect(await it.up(lower), "no-provider-downgrade");
  expect(
    await it.up(shop(undefined, { version: "4.18.0" }, "primary"), { continueOnError: true }),
    "no-provider-downgrade",
  );

  it.grantWaivers(blocked);
  expect(await it.preview(shop(undefined, { version: "4.10.0" })), "no-provider-downgrade");
  assert.match(notices(expect(await it.up(lower))), /Let through by the waiver .*planned for tonight/);
  expect(await it.up(shop()));
  expect(await it.preview(lower), "no-provider-downgrade");
  assert.deepEqual(it.lost(), []);
});

test("a default provider's downgrade is blocked at its resources, again on the retry", async () => {
  const it = await deployed((k) => k.shop({}));
  for (const run of [it.up, it.up]) expect(await run((k) => k.shop({ version: "4.18.0" })), "no-provider-downgrade");
});

test("a respelled server is blocked, and passes once the advice is followed", async () => {
  const it = await deployed(shop());
  const blocked = expect(await it.up(shop(respelled)), "no-provider-replacement");
  assert.ok(!blocked.output.includes(TOKEN));
  const uid = lab.kubectl("get", "namespace", "kube-system", "--output=jsonpath={.metadata.uid}");
  assert.match(violations(blocked), new RegExp(`It is the same cluster[^]*clusterIdentifier to "${uid}"`));
  const unknown = (more) => shop((k) => ({ kubeconfig: k.late(k.kubeconfig(), "1"), ...more }));
  assert.match(violations(expect(await it.preview(unknown()), "no-provider-replacement")), /may be replaced/);

  expect(await it.up(shop(() => ({ clusterIdentifier: "lab" }))));
  expect(await it.up(shop((k) => ({ ...respelled(k), clusterIdentifier: "lab" }))));
  expect(await it.preview(unknown({ clusterIdentifier: "lab" })));
  assert.deepEqual(it.lost(), []);
});
