// A waived deletion, and the cluster's lock.
const assert = require("node:assert/strict");
const { test } = require("node:test");
const { blocking, granted, judge } = require("../support/cases");
const { claim, namespace, provider } = require("../support/literals");

const labelled = (value, more) => ({ labels: { "holdfast/lock": value }, ...more });
const shop = (metadata) => ({ apiVersion: "v1", kind: "Namespace", metadata: { name: "shop", ...metadata } });
const uploads = (metadata) => ({
  apiVersion: "v1",
  kind: "PersistentVolumeClaim",
  metadata: { name: "uploads", namespace: "shop", ...metadata },
});
const admission = (kind, spec) => ({
  apiVersion: "admissionregistration.k8s.io/v1",
  kind,
  metadata: { name: "holdfast-lock" },
  spec,
});
const lock = (action = "Deny") => [
  admission("ValidatingAdmissionPolicy", {}),
  admission("ValidatingAdmissionPolicyBinding", { validationActions: [action] }),
];

const deployed = [provider(), namespace(), claim()];
const CLAIM_GOES = { deployed, proposed: [provider(), namespace()] };
const ALL_GOES = { deployed, proposed: [provider()] };
const [UNLOCK_SHOP, UNLOCK_UPLOADS] = ["namespace shop", "pvc uploads --namespace shop"];

for (const [situation, change, cluster, unlocks] of [
  ["the claim's namespace is locked", CLAIM_GOES, [...lock(), shop(labelled("true")), uploads()], [UNLOCK_UPLOADS]],
  ["the claim itself is locked", CLAIM_GOES, [...lock(), shop(), uploads(labelled("true"))], [UNLOCK_UPLOADS]],
  ["the locked Namespace goes too", ALL_GOES, [...lock(), shop(labelled("true")), uploads()], [UNLOCK_SHOP]],
  [
    "both have a label of their own",
    ALL_GOES,
    [...lock(), shop(labelled("true")), uploads(labelled("true"))],
    [UNLOCK_SHOP, UNLOCK_UPLOADS],
  ],
  ["the claim has been unlocked", CLAIM_GOES, [...lock(), shop(labelled("true")), uploads(labelled("false"))], []],
  ["the lock is not installed", ALL_GOES, [shop(labelled("true")), uploads()], []],
  ["the lock only warns", ALL_GOES, [...lock("Warn"), shop(labelled("true")), uploads()], []],
  ["it is an annotation", ALL_GOES, [...lock(), shop({ annotations: { "holdfast/lock": "true" } }), uploads()], []],
]) {
  test(situation, () => {
    const scenario = { ...change, answers: { cluster } };
    const unwaived = blocking(judge(scenario));
    assert.equal(unwaived.length, 1);
    const findings = blocking(judge({ ...scenario, stackConfig: granted(unwaived) }));
    const commands = findings.flatMap(({ message }) =>
      message.match(/(?<=kubectl label ).*(?= holdfast\/lock=false)/g),
    );
    assert.deepEqual(commands.sort(), unlocks);
    assert.ok(findings.every(({ waiver }) => !waiver));
  });
}
