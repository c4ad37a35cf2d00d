const { describe } = require("node:test");
const { cases } = require("../support/cases");
const { namespace, object, provider } = require("../support/literals");

const blocks = "no-guarded-removal";
const annotated = (key, value) => ({ metadata: { annotations: { [key]: value } } });
const ack = (value) => annotated("services.k8s.aws/deletion-policy", value);
const azure = (value) => annotated("serviceoperator.azure.com/reconcile-policy", value);

for (const [type, keeping, deleting] of [
  ["s3.services.k8s.aws/v1alpha1:Bucket", [ack("retain")], [ack("delete")]],
  [
    "sql.cnrm.cloud.google.com/v1beta1:SQLInstance",
    [annotated("cnrm.cloud.google.com/deletion-policy", "abandon")],
    [ack("retain")],
  ],
  [
    "dbforpostgresql.azure.com/v1api20240801:FlexibleServer",
    [azure("skip"), azure("detach-on-delete")],
    [azure("manage")],
  ],
  [
    "rds.aws.upbound.io/v1beta1:Instance",
    [{ spec: { deletionPolicy: "Orphan" } }, { spec: { managementPolicies: ["Observe"] } }],
    [
      { spec: { managementPolicies: ["*"] } },
      { spec: { deletionPolicy: "Orphan", managementPolicies: ["Observe", "Delete"] } },
    ],
  ],
  ["cluster.x-k8s.io/v1beta1:Cluster", [], [{ spec: { paused: true } }]],
]) {
  const [apiVersion, kind] = type.split(":");
  const removed = (fields) => ({ deployed: [provider(), object(type, "books", fields)], proposed: [provider()] });
  const inNamespace = (fields) => ({
    deployed: [provider(), namespace()],
    proposed: [provider()],
    answers: {
      cluster: [{ apiVersion, kind, ...fields, metadata: { name: "books", namespace: "shop", ...fields.metadata } }],
    },
    blocks,
  });
  describe(type, () => {
    for (const fields of [{}, ...deleting]) {
      cases({
        [`is removed with ${JSON.stringify(fields)}`]: { ...removed(fields), blocks, says: /shop\/books \(data\)/ },
        [`goes with a Namespace with ${JSON.stringify(fields)}`]: {
          ...inNamespace(fields),
          loses: ["Namespace shop", `${kind} books`],
        },
      });
    }
    for (const fields of keeping) {
      cases({
        [`is removed with ${JSON.stringify(fields)}`]: removed(fields),
        [`goes with a Namespace with ${JSON.stringify(fields)}`]: { ...inNamespace(fields), loses: ["Namespace shop"] },
      });
    }
  });
}
