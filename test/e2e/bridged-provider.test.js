// The pack asks a provider on the real Terraform bridge: scripts/tools/bridged.go.
const assert = require("node:assert/strict");
const { test } = require("node:test");
const { paths } = require("../../scripts/tools");
const { TOKEN, lab, violations } = require("../rig");
const { linkPlugin } = require("../rig/site");
const { deployed, expect } = require("./support/guarded");

const REPLACEMENT = "no-guarded-replacement";
const DISK = "bridged:index/disk:Disk";
const ab = (next) => (next ? "b" : "a");
const replaced = (run) =>
  [...violations(run).matchAll(/"([\w-]+)"[^"\n]* will be replaced/g)].map(([, name]) => name).sort();
const disk = ({ pulumi }, name, inputs, opts) =>
  new pulumi.CustomResource(DISK, name, { name: undefined, zone: "a", ...inputs }, { version: "1.0.0", ...opts });

async function deployedOnBridge(program) {
  await lab.open();
  linkPlugin(process.env.PULUMI_HOME, "1.0.0", paths.bridged);
  return deployed(program);
}
/** With the engine left out, only the provider's answers decide. */
const WITHOUT_ENGINE = { "preview-before-update": { mode: "off" } };

test("the provider's answers block just what the engine then replaces", async () => {
  const program = (next) => (k) => {
    const secret = (text) => k.pulumi.secret(`${TOKEN}-${text}`);
    disk(k, "rezoned", { zone: ab(next) });
    disk(k, "rekeyed", { key: secret(ab(next)) });
    disk(k, "grown", { key: secret("a"), size: next ? 2 : undefined });
    disk(k, "new-password", { password: secret(ab(next)) });
    disk(k, "ignored", { zone: ab(next), size: next ? 2 : 1 }, { ignoreChanges: ["zone"] });
    disk(k, "untouched", { key: secret("a") });
  };
  const it = await deployedOnBridge(program(false));
  const settings = it.settings({ ...WITHOUT_ENGINE, "pack-settings": { guardTypes: [DISK] } });
  const blocked = await it.preview(program(true), settings);
  assert.deepEqual(replaced(blocked), ["rekeyed", "rezoned"], blocked.output);
  assert.doesNotMatch(blocked.output, new RegExp(`could not ask|${TOKEN}`));

  it.grantWaivers(blocked);
  const { result } = expect(await it.up(program(true), settings));
  assert.equal(result.summary.resourceChanges.replace, 2);
});

test("a disk that the program starts to name is deleted first, and takes a workload along", async () => {
  /** `names` holds the names that the program gives. Each Deployment's name comes from its disk, and stays the same. */
  const program = (zone, names) => (k) => {
    const space = k.namespace().metadata.name;
    for (const each of ["auto", "named", "pinned"]) {
      const dependsOn = disk(k, each, { zone, name: names[each] });
      const metadata = dependsOn.id.apply(() => k.meta(each, k.tag));
      const spec = { selector: { matchLabels: { app: each } }, template: k.pod(each, "web:1") };
      // In a preview the ID of a disk that is replaced is unknown, so the new program leaves it out.
      new k.k8s.apps.v1.Deployment(
        `on-${each}`,
        { metadata: zone === "a" ? metadata : k.meta(each, space), spec },
        { dependsOn },
      );
    }
  };
  const it = await deployedOnBridge(program("a", {}));
  const { resources } = (await it.stack.exportStack()).deployment;
  const pinned = resources.find(({ urn }) => urn.endsWith("::pinned")).inputs.name;
  const next = program("b", { named: "mine", pinned });

  // Only the engine knows that a name is the program's, where it is the same as the generated one. Without it, the
  // workload's own preview shows the loss.
  assert.deepEqual(replaced(await it.preview(next, it.settings(WITHOUT_ENGINE))), ["named", "on-pinned"]);
  assert.deepEqual(replaced(expect(await it.preview(next), REPLACEMENT, REPLACEMENT)), ["named", "pinned"]);
  expect(await it.up(next, { policyPacks: [] }));
  assert.deepEqual(it.lost(), ["Deployment/named", "Deployment/pinned"]);
});
