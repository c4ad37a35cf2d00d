const assert = require("node:assert/strict");
const { test } = require("node:test");
const { violations } = require("../rig");
const { deployed, expect } = require("./support/guarded");

test("a Patch is removed as server-side apply is turned off", async () => {
  const program =
    ({ patches, enableServerSideApply = true }) =>
    (k) => {
      const provider = k.provider({ enableServerSideApply });
      const namespace = k.namespace({ provider }).metadata.name;
      const claim = k.claim(namespace, { provider });
      const metadata = k.meta(claim.metadata.name, namespace, { labels: { backup: "daily" } });
      if (patches) new k.k8s.core.v1.PersistentVolumeClaimPatch("backup", { metadata }, { provider });
    };
  const it = await deployed(program({ patches: true }));
  expect(await it.preview(program({ patches: false })));
  const careless = program({ patches: false, enableServerSideApply: false });
  assert.match(
    violations(expect(await it.preview(careless), "no-guarded-removal")),
    /deletes the object that it patches/,
  );

  await it.up(careless, { policyPacks: [] });
  assert.match(it.lost().join(), /uploads/);
});
