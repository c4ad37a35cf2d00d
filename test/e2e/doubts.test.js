const assert = require("node:assert/strict");
const { test } = require("node:test");
const { lab, must, violations } = require("../rig");
const { deployed, expect } = require("./support/guarded");
const { follows } = require("./support/safe-ways");

test("replacements that no input shows are caught, and an object that a refresh finds gone is not one", async () => {
  const program =
    (opts = {}, image = "web:1") =>
    (k) =>
      k.deployment(k.namespace().metadata.name, opts, { image });
  const it = await deployed(program());
  const web = it.urn("kubernetes:apps/v1:Deployment", "web");
  assert.match(
    violations(expect(await it.up(program(), { replace: [web] }), "no-guarded-replacement")),
    follows("dropForce"),
  );
  const forced = program({ replaceOnChanges: ["spec.template"] }, "web:2");
  expect(await it.preview(forced), "no-guarded-replacement");
  expect(await it.preview(forced, { refresh: true }), "no-guarded-replacement");
  await must(it.pulumi(["state", "taint", web, "--yes"]));
  assert.match(violations(expect(await it.up(program()), "no-guarded-replacement")), follows("untaint"));
  await must(it.pulumi(["state", "untaint", web, "--yes"]));
  expect(await it.up(program()));
  assert.deepEqual(it.lost(), []);

  lab.kubectl("delete", "deployment", "web", "--namespace", it.tag);
  expect(await it.preview(program(), { refresh: true }));
});

test("--replace goes by the new URN of a resource that is renamed with an alias", async () => {
  const it = await deployed((k) => k.deployment(k.namespace().metadata.name));
  const renamed = (k) => k.deployment(k.namespace().metadata.name, { aliases: [{ name: "web" }] }, { logical: "site" });
  expect(await it.preview(renamed, { replace: ["**::site"] }), "no-guarded-replacement");
  expect(await it.up(renamed, { replace: [it.urn("kubernetes:apps/v1:Deployment", "web")] }));
  assert.deepEqual(it.lost(), []);
});

test("with the mode off, a removal in an update says that it is too late", async () => {
  const it = await deployed((k) => k.release(k.namespace().metadata.name));
  const off = it.settings({ "preview-before-update": { mode: "off" } });
  const said = violations(expect(await it.up((k) => k.namespace(), off), "no-guarded-removal"));
  assert.match(said, /has already run its deletes/);
});

test("a replacementTrigger is a resourceVersion, which only the real update changes", async () => {
  const program =
    (tier, note = "a") =>
    (k) => {
      const notes = new k.k8s.core.v1.ConfigMap("notes", { metadata: { namespace: "default", labels: { note } } });
      const { metadata } = k.namespace({}, { labels: { tier } });
      k.claim(k.tag, { replacementTrigger: metadata.resourceVersion, dependsOn: [notes] });
    };
  const it = await deployed(program("a"));
  expect(await it.up(program("a", "b")));
  const said = violations(expect(await it.up(program("b", "b")), "no-guarded-replacement"));
  assert.match(said, /its replacementTrigger changed/);
  assert.deepEqual(it.lost(), []);
});
