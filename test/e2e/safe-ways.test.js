const assert = require("node:assert/strict");
const { test } = require("node:test");
const { lab, notices, violations } = require("../rig");
const { deployed, expect } = require("./support/guarded");

test("four changes are blocked, and each passes with nothing lost when made as its message says", async () => {
  const program =
    ({ changed, prepared, safely }) =>
    (k) => {
      const provider = k.provider({ clusterIdentifier: "lab" });
      const mutable = k.provider({ clusterIdentifier: "lab", enableConfigMapMutable: safely }, {}, "second");
      const namespace = k.namespace(
        { provider, aliases: safely && [{ name: "shop" }] },
        { logical: changed ? "storefront" : "shop" },
      ).metadata.name;
      for (const [name, opts, fixedName] of [
        ["edited", { provider: mutable }, true],
        ["rolled", { provider }, !safely],
      ]) {
        const settings = new k.k8s.core.v1.ConfigMap(
          name,
          { metadata: { name: fixedName ? name : undefined, namespace }, data: { changed: `${changed}` } },
          opts,
        );
        k.deployment(namespace, opts, {
          logical: `${name}-user`,
          name,
          envFrom: [{ configMapRef: { name: settings.metadata.name } }],
        });
      }
      if (!changed) k.claim(namespace, { provider, retainOnDelete: prepared });
    };
  const it = await deployed(program({}));
  const said = violations(
    expect(
      await it.preview(program({ changed: true })),
      "one-resource-per-object",
      "no-guarded-replacement",
      "no-guarded-replacement",
      "no-guarded-removal",
    ),
  );
  for (const advice of [
    /aliases: \[\{ name: "shop" \}\]/,
    /enableConfigMapMutable/,
    /drop its metadata\.name/,
    /set retainOnDelete, and deploy/,
  ])
    assert.match(said, advice);

  expect(await it.up(program({ prepared: true })));
  expect(await it.preview(program({ changed: true, safely: true })));
  expect(await it.up(program({ changed: true, safely: true })));
  assert.deepEqual(it.lost(), []);
});

test("a StatefulSet that orphans its pods is replaced while they stay", async () => {
  const program = (storage, policy) => (k) => {
    // Not skipAwait, which would have the create overtake the delete.
    const annotations = {
      "pulumi.com/waitFor": "jsonpath={.metadata.name}",
      "pulumi.com/deletionPropagationPolicy": policy,
    };
    const metadata = k.meta("db", k.namespace().metadata.name, { annotations });
    const volumeClaimTemplates = [
      { metadata: { name: "data" }, spec: { accessModes: ["ReadWriteOnce"], resources: { requests: { storage } } } },
    ];
    new k.k8s.apps.v1.StatefulSet("db", {
      metadata,
      spec: {
        serviceName: "db",
        selector: { matchLabels: { app: "db" } },
        template: k.pod("db", "db:1"),
        volumeClaimTemplates,
      },
    });
  };
  const it = await deployed(program("1Gi"));
  const get = (kind, name) =>
    JSON.parse(lab.kubectl("get", kind, name, "--namespace", it.tag, "--output=json")).metadata;
  // The lab runs no StatefulSet controller, so the pod is made by hand.
  const owner = {
    apiVersion: "apps/v1",
    kind: "StatefulSet",
    name: "db",
    uid: get("statefulset", "db").uid,
    blockOwnerDeletion: true,
  };
  lab.apply({
    apiVersion: "v1",
    kind: "Pod",
    metadata: { name: "db-0", namespace: it.tag, ownerReferences: [owner] },
    spec: it.k.pod("db", "db:1").spec,
  });

  assert.match(
    violations(expect(await it.up(program("2Gi")), "no-guarded-replacement")),
    /deletionPropagationPolicy: orphan/,
  );
  expect(await it.up(program("1024Mi", "orphan")));
  assert.match(notices(expect(await it.up(program("2Gi", "orphan")))), /orphaned, not deleted/);
  assert.notEqual(get("statefulset", "db").uid, owner.uid);
  assert.equal(get("pod", "db-0").deletionTimestamp, undefined);
});

test("a Chart moves from v3 to v4 with the aliases that are printed, and is not removed while its values are unknown", async () => {
  const args = (k) => ({ namespace: k.namespace().metadata.name, skipAwait: true });
  const it = await deployed((k) => new k.k8s.helm.v3.Chart("store", { path: k.chart, ...args(k) }));
  const v4 = (aliases, values) => (k) => {
    const alias = ({ type, props, opts }) => ({
      props,
      opts: { ...opts, aliases: aliases.filter((urn) => urn.includes(`$${type}::`)) },
    });
    new k.k8s.helm.v4.Chart("store", { chart: k.chart, ...args(k), values: values?.(k) }, { transforms: [alias] });
  };
  const said = violations(expect(await it.preview(v4([])), "one-resource-per-object", "one-resource-per-object"));
  const aliases = [...said.matchAll(/aliases: (\[.*\])/g)].flatMap(([, list]) => JSON.parse(list));
  expect(await it.up(v4(aliases)));
  assert.match(
    notices(expect(await it.preview(v4([], (k) => ({ image: k.late("store:1", "1") }))))),
    /lists no children/,
  );
  assert.deepEqual(it.lost(), []);
});
