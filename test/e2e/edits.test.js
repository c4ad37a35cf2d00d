// Edits on which a controller deletes. No GitOps controller, operator or cloud runs here, so those are followed as far as the verdict.
const assert = require("node:assert/strict");
const { test } = require("node:test");
const { lab, notices, violations } = require("../rig");
const { deployed, expect } = require("./support/guarded");
const { follows } = require("./support/safe-ways");

const REMOVAL = "no-guarded-removal";
const CLAIM_SPEC = { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } };

function define(group, kind) {
  const plural = `${kind.toLowerCase()}s`;
  const schema = { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } };
  const versions = [{ name: "v1", served: true, storage: true, schema }];
  lab.apply({
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `${plural}.${group}` },
    spec: { group, scope: "Namespaced", names: { plural, kind }, versions },
  });
  lab.kubectl("wait", "--for=condition=Established", `crd/${plural}.${group}`);
}

test("an edit that prunes, releases an address, undoes scaling or deletes a bucket is blocked until its safe way is followed", async () => {
  await lab.open();
  define("kustomize.toolkit.fluxcd.io", "Kustomization");
  define("s3.services.k8s.aws", "Bucket");
  const program =
    ({ next, safely }) =>
    (k) => {
      const namespace = k.namespace().metadata.name;
      const custom = (apiVersion, kind, name, spec, more) =>
        new k.k8s.apiextensions.CustomResource(name, {
          apiVersion,
          kind,
          metadata: k.meta(name, namespace, more),
          spec,
        });
      const service = (name, type) =>
        new k.k8s.core.v1.Service(name, { metadata: k.meta(name, namespace), spec: { type, ports: [{ port: 80 }] } });

      const root = { prune: !(next && safely), targetNamespace: next ? "other" : k.tag };
      custom("kustomize.toolkit.fluxcd.io/v1", "Kustomization", "apps", root);
      const annotations = safely ? { "services.k8s.aws/deletion-policy": "retain" } : {};
      if (!next) custom("s3.services.k8s.aws/v1", "Bucket", "photos", {}, { annotations });
      service("door", next && !safely ? "ClusterIP" : "LoadBalancer");
      if (next && safely) service("inner", "ClusterIP");
      new k.k8s.apps.v1.StatefulSet("db", {
        metadata: {
          name: "db",
          namespace,
          annotations: { "pulumi.com/skipAwait": "true", "pulumi.com/patchForce": "true" },
        },
        spec: {
          replicas: 1,
          podManagementPolicy: "Parallel",
          selector: { matchLabels: { app: "db" } },
          template: k.pod("db", next ? "db:2" : "db:1"),
          persistentVolumeClaimRetentionPolicy: { whenScaled: safely ? "Retain" : "Delete" },
          volumeClaimTemplates: [{ metadata: { name: "data" }, spec: CLAIM_SPEC }],
        },
      });
    };
  const it = await deployed(program({}));
  const kubectl = (...args) => lab.kubectl(...args, "--namespace", it.tag);
  const status = { inventory: { entries: [{ id: `${it.tag}_ledger__PersistentVolumeClaim`, v: "v1" }] } };
  lab.apply({
    apiVersion: "v1",
    kind: "PersistentVolumeClaim",
    metadata: { name: "ledger", namespace: it.tag },
    spec: CLAIM_SPEC,
  });
  kubectl("patch", "kustomization/apps", "--type=merge", "--patch", JSON.stringify({ status }));
  kubectl("scale", "statefulset/db", "--replicas=2");
  kubectl("wait", "--for=create", "pvc/data-db-1");
  const before = it.liveObjects();

  const report = violations(expect(await it.up(program({ next: true })), ...Array(4).fill(REMOVAL)));
  for (const lost of [
    "PersistentVolumeClaim \\w+/ledger",
    "PersistentVolumeClaim \\w+/data-db-1",
    "Service \\w+/door",
    "Bucket \\w+/photos",
  ])
    assert.match(report, new RegExp(lost));
  for (const way of [follows("stopPruning"), follows("secondService"), follows("keepOutside")])
    assert.match(report, way);

  expect(await it.up(program({ safely: true }), { policyPacks: [] }));
  assert.doesNotMatch(notices(expect(await it.up(program({ next: true, safely: true })))), /Holdfast/);
  assert.deepEqual(it.lostSince(before), []);
});
