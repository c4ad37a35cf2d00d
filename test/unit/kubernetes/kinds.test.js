const assert = require("node:assert/strict");
const { describe, test } = require("node:test");
const { cases, change, judge, lost } = require("../support/cases");
const { component, kubeconfig, namespace, object, provider, release } = require("../support/literals");

const REMOVAL = "no-guarded-removal";
const removing = (resource, cluster = provider(), after = cluster) => ({
  deployed: [cluster, component("app"), resource],
  proposed: [after, component("app")],
});

describe("extension packages", () => {
  const extension = (apiVersion, kind, { name = "main", suffix = "", ...more } = {}) => ({
    ...object("", "main", { apiVersion, kind, metadata: { name } }, more),
    type: `acme:${apiVersion}:${kind}${suffix}`,
  });
  const database = (more) => extension("postgresql.cnpg.io/v1", "Cluster", more);
  const route = () => extension("gateway.networking.k8s.io/v1", "HTTPRoute");
  const custom = object("postgresql.cnpg.io/v1:Cluster", "main");
  const CUSTOM_URN = `urn:pulumi:test::project::${custom.type}::main`;

  cases({
    "a database is removed": { ...removing(database()), blocks: REMOVAL, loses: ["Cluster main"] },
    "a database under the default provider is removed": {
      ...removing(database({ provider: undefined })),
      blocks: REMOVAL,
    },
    "a database gets another name": {
      ...change((next) => [provider(), database({ name: `${next}` })]),
      blocks: "no-guarded-replacement",
    },
    "a database goes with its Namespace": {
      deployed: [provider(), namespace(), database()],
      proposed: [provider(), database()],
      blocks: REMOVAL,
      loses: ["Namespace shop", "Cluster main"],
    },
    "a CustomResource becomes an extension's resource with no alias": {
      deployed: [provider(), custom],
      proposed: [provider(), database()],
      blocks: "one-resource-per-object",
    },
    "a CustomResource becomes an extension's resource with an alias": {
      deployed: [provider(), custom],
      proposed: [provider(), database({ aliases: [CUSTOM_URN] })],
    },
    "a database's Patch is removed": removing(database({ suffix: "Patch" })),
    "a route is removed": removing(route()),
    "another provider's resource of the same shape is removed": removing(database(), {
      type: "pulumi:providers:acme",
      name: "cluster",
    }),
    ...Object.fromEntries(
      ["acme:*", "HTTPRoute", "kubernetes:gateway.networking.k8s.io/*"].flatMap((pattern) => [
        [
          `a route that ${pattern} guards is removed`,
          { ...removing(route()), settings: { guardTypes: [pattern] }, blocks: REMOVAL },
        ],
        [
          `a route lacks the protection that ${pattern} requires`,
          {
            deployed: [],
            proposed: [provider(), route()],
            config: { "require-protect": { types: [pattern] } },
            blocks: "require-protect",
            standing: true,
          },
        ],
      ]),
    ),
    "a database that the settings leave unguarded is removed": {
      ...removing(database()),
      settings: { unguardTypes: ["acme:*"] },
    },
  });

  test("a stored key holds for an extension's object that guardTypes names", () => {
    const scenario = {
      ...removing({ ...route(), id: "shop/main", outputs: { metadata: { uid: "1" } } }),
      settings: { guardTypes: ["acme:*"] },
    };
    assert.equal(judge(scenario).findings[0].waiver.key, "allow-remove-main-7e273b");
  });
});

describe("Patches", () => {
  const at = (version, enableServerSideApply = "true") => provider({ enableServerSideApply }, { version });
  const ofNamespace = (more, name = "shop") =>
    object("core/v1:NamespacePatch", "labels", { kind: "Namespace", metadata: { name, namespace: undefined } }, more);
  const nested = ofNamespace({ parent: "app" });
  const ofDatabase = object("postgresql.cnpg.io/v1:ClusterPatch", "main", { kind: "Cluster" });
  const LOSES_NAMESPACE = { blocks: REMOVAL, loses: ["Namespace shop"], says: /deletes the object that it patches/ };

  cases({
    "a Patch with a parent is removed under 3.29.0": removing(nested, at("3.29.0")),
    "a Patch with a parent is removed under 3.29.1": { ...removing(nested, at("3.29.1")), ...LOSES_NAMESPACE },
    "a Patch with a parent is removed under 4.6.0": { ...removing(nested, at("4.6.0")), ...LOSES_NAMESPACE },
    "a Patch with a parent is removed under 4.6.1": removing(nested, at("4.6.1")),
    "a Patch with no parent is removed under 4.6.0": removing(ofNamespace(), at("4.6.0")),
    "a retained Patch is removed under 4.6.0": removing({ ...nested, retainOnDelete: true }, at("4.6.0")),
    "a Patch is removed as its provider is upgraded in place": removing(nested, at("4.6.0"), at("4.25.0")),
    "a Patch is removed as server-side apply is turned off": {
      ...removing(ofNamespace(), at("4.25.0"), at("4.25.0", "false")),
      ...LOSES_NAMESPACE,
    },
    "a custom kind's Patch is removed under 4.15.0": { ...removing(ofDatabase, at("4.15.0")), blocks: REMOVAL },
    "a custom kind's Patch is removed under 4.16.0": removing(ofDatabase, at("4.16.0")),
    "a Patch of a built-in kind in a dotted group is removed under 4.15.0": {
      ...removing(object("scheduling.k8s.io/v1:PriorityClassPatch", "high", { kind: "PriorityClass" }), at("4.15.0")),
      settings: { guardTypes: ["PriorityClass"] },
    },
    "a Patch moves to another Namespace under 4.6.0": {
      ...change((next) => [at("4.6.0"), component("app"), ofNamespace({ parent: "app" }, next ? "store" : "shop")]),
      blocks: "no-guarded-replacement",
      loses: ["Namespace shop"],
    },
    "a Patch is removed together with its target under 4.6.0": {
      deployed: [at("4.6.0"), component("app"), namespace(), nested],
      proposed: [at("4.6.0"), component("app")],
      blocks: REMOVAL,
      says: /^This deletes Namespace "shop", which is no longer/,
    },
  });
});

describe("the instances of a CRD that a Release installed", () => {
  /** The kinds whose instances go with the Release that has `plural`, while another has `others`. */
  function kindsLost(plural, kinds, others = []) {
    const installing = (name, plurals) =>
      release(
        { name },
        {
          name,
          outputs: {
            resourceNames: {
              "CustomResourceDefinition.apiextensions.k8s.io/apiextensions.k8s.io/v1": plurals.map(
                (each) => `${each}.acme.io`,
              ),
            },
          },
        },
      );
    const kept = [
      provider(),
      installing("other", others),
      ...kinds.map((kind) => object(`acme.io/v1:${kind}`, "main")),
    ];
    const { findings } = judge({
      deployed: [...kept, installing("operator", [plural])],
      proposed: kept,
      settings: { guardTypes: kinds },
    });
    return lost(findings[0]).flatMap((label) => (label.endsWith(" main") ? [label.split(" ")[0]] : []));
  }

  for (const [plural, kind] of Object.entries({
    redis: "Redis",
    mongodbcommunity: "MongoDBCommunity",
    prometheuses: "Prometheus",
    elasticsearches: "Elasticsearch",
    databases: "Database",
    gateways: "Gateway",
    policies: "Policy",
    "network-attachment-definitions": "NetworkAttachmentDefinition",
    opsmanagers: "MongoDBOpsManager",
    indices: "Index",
  })) {
    test(`${plural} are of the kind ${kind}`, () => assert.deepEqual(kindsLost(plural, [kind, "Backup"]), [kind]));
  }

  test("a kind that another CRD spells is not taken for a like one", () => {
    assert.deepEqual(kindsLost("backups", ["ScheduledBackup"], ["scheduledbackups"]), []);
  });
});

test("a Namespace takes along what is in it on its own cluster, under any address", () => {
  const site = (name, server) => provider({ kubeconfig: kubeconfig({ server }) }, { name });
  const claimOn = (name) => object("core/v1:PersistentVolumeClaim", name, {}, { provider: name });
  const kept = [
    site("cluster", "https://localhost:6443"),
    site("near", "https://127.0.0.1:6443"),
    site("far", "https://far.example.com"),
    provider({ kubeconfig: undefined }, { name: "ambient" }),
    ...["near", "far", "ambient"].map(claimOn),
  ];
  const { findings } = judge({ deployed: [...kept, namespace()], proposed: kept });
  assert.deepEqual(lost(findings[0]), [
    "Namespace shop",
    "PersistentVolumeClaim ambient",
    "PersistentVolumeClaim near",
  ]);
});
