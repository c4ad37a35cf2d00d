// A preview and a state with many kinds of step and resource in them, for the fuzz tests to damage.
const { CLAIM, NAMESPACE, WEB, entry, object, preview, provider, same, stateOf, step } = require("./documents");
const literals = require("./literals");

const RELEASE = {
  ...object("helm.sh/v3:Release", "store", { name: "store", namespace: "shop" }),
  outputs: { resourceNames: { "PersistentVolumeClaim/v1": ["shop/store"] } },
};
const CRD = object("apiextensions.k8s.io/v1:CustomResourceDefinition", "crd", {
  spec: { group: "a.io", names: { kind: "A" } },
});
const EKS = entry("aws:eks/cluster:Cluster", "eks", {
  inputs: { name: "a", vpcConfig: { subnetIds: ["a"] } },
  provider: `${entry("pulumi:providers:aws", "default_6_0_0").urn}::1`,
});
const LINKED = { ...WEB, dependencies: [NAMESPACE.urn], propertyDependencies: { metadata: [NAMESPACE.urn] } };
const [HERE, THERE] = ["one", "two"].map((host) =>
  provider({ kubeconfig: literals.kubeconfig({ server: `https://${host}` }) }),
);
const RENAMED = object("core/v1:Namespace", "shop", { metadata: { name: "store" } });
const BUSY = preview(
  [
    step("update", HERE, provider({ version: "4.18.0" })),
    step("replace", NAMESPACE, RENAMED, {
      replaceReasons: ["metadata"],
      detailedDiff: { "metadata.name": { kind: "update-replace" } },
    }),
    step("replace", EKS, EKS, { replaceReasons: ["name"] }),
    same(LINKED),
    step("update", RELEASE),
    step("create", undefined, CRD),
    step("delete", CLAIM),
  ],
  { config: { "holdfast:allow-x": "2027-01-01 why", "aws:region": "a" } },
);
const STATE = stateOf([HERE, NAMESPACE, CLAIM, LINKED, RELEASE, CRD]);

module.exports = { BUSY, LINKED, RELEASE, RENAMED, STATE, THERE };
