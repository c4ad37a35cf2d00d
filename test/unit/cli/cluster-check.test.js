const assert = require("node:assert/strict");
const { test } = require("node:test");
const { secret } = require("pulumi-holdfast/testing");
const { checkClusters } = require("../../../dist/src/cli/audit/cluster-check");
const { answerAtOnce } = require("../../../dist/src/run/answers");
const { rulebookFor } = require("../../../dist/src/run/whole-run");
const { deploy } = require("../../../dist/src/testing/literals");
const { claim, kubeconfig, namespace, provider } = require("../support/literals");
const { STACK } = require("../support/run");

test("an audit on the wrong cluster misses objects with secret names", () => {
  const objects = [
    namespace(secret("hidden-space")),
    claim({ metadata: { name: secret("hidden-claim"), namespace: secret("hidden-space") } }),
  ].map((each) => ({ ...each, outputs: { metadata: { ...each.inputs.metadata, uid: `uid-${each.name}` } } }));
  const deployed = deploy([provider({ kubeconfig: undefined }), ...objects], STACK);
  const host = { env: {}, ambientPaths: ["config"], readFile: () => ({ text: kubeconfig() }) };
  const subject = { start: { stack: STACK, deployed, host }, rulebook: rulebookFor({}) };

  const { addTo } = answerAtOnce(checkClusters(subject), { object: () => null });
  const { risks } = addTo({ risks: [], unseen: [] });
  assert.doesNotMatch(JSON.stringify(risks), /hidden/);
  assert.match(risks[0].fix[0], /Namespace \[name of shop\] is missing/);
});
