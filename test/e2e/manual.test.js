// Follows the manual's steps on the real engine, with the very commands and code that it prints.
const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { test } = require("node:test");
const { lab, must, run, shopProgram, violations } = require("../rig");
const { blocks, read, section } = require("../unit/support/manual");
const { deployed, expect, halting } = require("./support/guarded");
const { follows } = require("./support/safe-ways");

const shown = (page, title, language) => blocks(section(read(`docs/${page}.md`), title), language).join("\n");
const shell = (it, script) => must(run("sh", ["-ec", script], { cwd: it.workDir, env: it.envVars }));

for (const [what, change] of Object.entries({
  "a Namespace's": { suffix: "-new" },
  "a provider's": { host: "localhost" },
})) {
  for (const way of ["Keeping what is live", "Going back to the old objects"]) {
    test(`${what} replacement fails midway: "${way}" loses nothing`, async () => {
      const it = await deployed(halting());
      assert.equal((await it.up(halting({ ...change, fails: true }), { policyPacks: [] })).verdict, "error");
      if (change.suffix && way.startsWith("Keeping"))
        assert.match(violations(await it.up(halting(change))), follows("editState"));
      await shell(it, ["Prefer", way].map((title) => shown("policies/no-pending-deletion", title, "sh")).join("\n"));
      const keeps = way.startsWith("Keeping");
      const next = await it.up(halting(keeps ? change : {}));
      // What had not moved yet still has to, and that is judged as any other change.
      if (keeps) expect(next, change.suffix ? "no-guarded-replacement" : "no-provider-replacement");
      else expect(next);
      assert.deepEqual(it.lost(), []);
    });
  }
}

test("a resource becomes a .get once retainOnDelete is deployed", async () => {
  const managed = (opts) => (k) => k.claim(k.namespace().metadata.name, opts);
  const got = (k) => (k.namespace(), k.k8s.core.v1.PersistentVolumeClaim.get("uploads", `${k.tag}/uploads`));
  const it = await deployed(managed());
  expect(await it.preview(got), "no-guarded-removal");
  expect(await it.up(managed({ retainOnDelete: true })));
  expect(await it.preview(got));
  expect(await it.up(got));
  expect(await it.up((k) => k.namespace()));
  assert.deepEqual(it.lost(), []);
});

test("an object that already exists is read, patched and imported, and goes only with the import", async () => {
  const it = await deployed(() => {});
  lab.apply({ apiVersion: "v1", kind: "Namespace", metadata: { name: it.tag } });
  const live = () => JSON.parse(lab.kubectl("get", "namespace", it.tag, "--output=json")).metadata;
  const { uid } = live();
  expect(await it.up((k) => k.k8s.core.v1.Namespace.get("shop", k.tag)));
  expect(
    await it.up(
      (k) => new k.k8s.core.v1.NamespacePatch("shop", { metadata: { name: k.tag, labels: { team: "web" } } }),
    ),
  );
  assert.equal(live().labels.team, "web");
  expect(await it.up(() => {}));
  assert.deepEqual([live().uid, live().labels.team], [uid, undefined]);
  expect(await it.up((k) => new k.k8s.core.v1.Namespace("shop", { metadata: { name: k.tag } }, { import: k.tag })));
  assert.equal(live().uid, uid);
  expect(await it.preview(() => {}), "no-guarded-removal");
});

test("the pack and the test of a real export in api.md work as printed", async () => {
  const it = await lab.project({ program: shopProgram() });
  await must(it.pulumi(["up", "--yes", "--skip-preview"]));
  it.write("own/PulumiPolicy.yaml", "runtime: nodejs\n");
  it.write("own/package.json", { name: "own", version: "1.0.0" });
  it.write("own/index.js", shown("api", "A pack of your own", "js"));
  const modules = path.dirname(it.write("node_modules/.keep", ""));
  fs.symlinkSync(lab.pack, path.join(modules, "pulumi-holdfast"));
  fs.symlinkSync(path.join(lab.pack, "node_modules/@pulumi"), path.join(modules, "@pulumi"));

  it.write("holdfast.json", read("examples/settings/mandatory.json"));
  it.write("settings.test.js", shown("api", "From a real stack", "js"));
  await shell(it, `${shown("api", "From a real stack", "sh")}\nnode settings.test.js`);

  it.declare(shopProgram({ version: "4.18.0", image: "web:latest", without: ["uploads"] }));
  const blocked = expect(
    await it.pulumi(["preview", "--policy-pack", path.join(it.workDir, "own")]),
    "no-guarded-removal",
    "no-latest-tag",
  );
  assert.match(violations(blocked), /\[advisory\].*no-provider-downgrade/);
});
