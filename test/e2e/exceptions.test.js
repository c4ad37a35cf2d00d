// Pulumi's own policy exceptions, from a version 2 configuration file.
const assert = require("node:assert/strict");
const { test } = require("node:test");
const { expect } = require("./support/guarded");
const { LocalWorkspace } = require("@pulumi/pulumi/automation");
const { guardedUp } = require("../../dist/src/automation");
const { attempt, lab, must, shopProgram, violations } = require("../rig");

const CLAIM = "kubernetes:core/v1:PersistentVolumeClaim";

const withLedger = (options) => (it) => {
  const program = shopProgram(options)(it);
  const { uploads } = shopProgram(options && { version: options.version })(it).resources;
  const metadata = { ...uploads.properties.metadata, name: "ledger" };
  return {
    resources: { ...program.resources, ledger: { ...uploads, properties: { ...uploads.properties, metadata } } },
  };
};

test("an exception covers the resource that it names, and one for the Stack covers no removal", async () => {
  const it = await lab.project({ program: withLedger() });
  await must(it.pulumi(["up", "--yes", "--skip-preview"]));
  const before = it.liveObjects();
  const except = (...match) =>
    it.write("holdfast.json", {
      version: 2,
      exceptions: {
        "EXC-1": { reason: "planned", match: match.map(([policy, urn]) => ({ policies: [policy], targets: [urn] })) },
      },
    });

  it.declare(shopProgram({ without: ["uploads"] }));
  except(["no-guarded-removal", it.urn("pulumi:pulumi:Stack", `lab-${it.stackName}`)]);
  const wide = violations(expect(await it.wrapped(["preview"]), "pack-settings", "pack-settings"));
  assert.match(wide, /"EXC-1" does not cover that[^]*make the target urn:.*::ledger/);

  const removal = ["no-guarded-removal", it.urn(CLAIM, "ledger")];
  except(removal);
  const other = violations(expect(await it.wrapped(["up", "-f"]), "no-guarded-removal"));
  assert.deepEqual([/"uploads"/.test(other), /"ledger"/.test(other)], [true, false]);
  assert.deepEqual(it.lostSince(before), []);

  // The engine applies this exception itself, and still reports the violation as mandatory.
  const settings = except(removal, ["no-provider-downgrade", it.urn("pulumi:providers:kubernetes", "cluster")]);
  it.declare(shopProgram({ version: "4.18.0" }));
  expect(await it.wrapped(["up", "-f"]));
  assert.deepEqual(it.lostSince(before), ["PersistentVolumeClaim/ledger"]);

  it.declare(shopProgram({ version: "4.10.0", outputs: { broken: { "fn::readFile": "./absent" } } }));
  const stack = await LocalWorkspace.selectStack(
    { workDir: it.workDir, stackName: it.stackName },
    { envVars: it.envVars },
  );
  const { error } = await attempt((io) => guardedUp(stack, { ...io, settings }));
  assert.equal(error.reason, "engine", error.message);
  assert.deepEqual(error.findings.find(({ policy }) => policy === "no-provider-downgrade").exceptions, ["EXC-1"]);
});
