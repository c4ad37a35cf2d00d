const assert = require("node:assert/strict");
const { attempt, lab, violated } = require("../../rig");

// When a pack stops an update, the SDK leaves the program's unanswered calls rejected. Any other rejection still fails the test.
// Load this file before the SDK, which later puts back the `process.emit` that it first saw.
const CUT_OFF = /Resource monitor is terminating|^\d+ (UNAVAILABLE|CANCELLED)/;
const { emit } = process;
process.emit = (event, ...args) =>
  (event === "unhandledRejection" && CUT_OFF.test(args[0]?.message)) || emit.call(process, event, ...args);

/** Deploys an inline program with no pack, and gives ways to try others on that stack under it. */
async function deployed(first, options) {
  const it = await lab.stack(options);
  const run = (verb) => (program, more) =>
    attempt((io) =>
      it.stack[verb]({ program: async () => void program(it.k), policyPacks: [lab.pack], ...io, ...more }),
    );
  const [preview, up] = [run("preview"), run("up")];
  expect(await up(first, { policyPacks: [] }));
  const objects = it.liveObjects();
  return {
    ...it,
    preview,
    up,
    lost: () => it.lostSince(objects),
    settings: (config) => ({ policyPackConfigs: [it.write("policy.json", config)] }),
  };
}

/** Asserts that exactly these policies block a run, or that it passes. */
function expect(run, ...policies) {
  assert.equal(run.verdict, policies.length ? "block" : "pass", run.output);
  assert.deepEqual(violated(run).sort(), policies.sort(), run.output);
  return run;
}

/** With `fails`, the update stops after the Namespace and before its Deployment. */
const halting =
  ({ suffix = "", host, fails } = {}) =>
  (k) => {
    const provider = k.provider({ kubeconfig: k.pulumi.secret(k.kubeconfig({ host })) });
    const space = k.namespace({ provider }, { name: k.tag + suffix });
    const gate = new k.k8s.core.v1.ConfigMap(
      "gate",
      {
        metadata: { namespace: "default", labels: { ok: fails && !k.pulumi.runtime.isDryRun() ? "not valid" : "yes" } },
      },
      { provider, dependsOn: [space] },
    );
    k.deployment(space.metadata.name, { provider, dependsOn: [gate] });
  };

module.exports = { deployed, expect, halting };
