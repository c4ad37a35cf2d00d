// An object is spared only on proof, and no policy or waiver reaches past its own finding.
const assert = require("node:assert/strict");
const { describe, test } = require("node:test");
const { secret, unknown } = require("pulumi-holdfast/testing");
const { blocking, cases, granted, judge } = require("../support/cases");
const {
  claim,
  component,
  configMap,
  deployment,
  inShop,
  kubeconfig,
  namespace,
  object,
  provider,
  statefulSet,
} = require("../support/literals");

const moved = provider({ kubeconfig: secret(kubeconfig({ server: "https://two.example.com" })) });
const [slow, fast] = ["slow", "fast"].map((storageClassName) => claim({ storageClassName }));
const SHOP = "urn:pulumi:test::project::kubernetes:core/v1:Namespace::shop";

describe("what is spared", () => {
  const read = namespace("shop", { external: true });
  cases({
    "a claim goes whose deletedWith is a .get": {
      deployed: [provider(), read, claim({}, { deletedWith: "shop" })],
      proposed: [provider(), read],
      blocks: "no-guarded-removal",
      loses: ["PersistentVolumeClaim uploads"],
    },
    "a claim goes whose deletedWith has become a .get": {
      deployed: [provider(), namespace("shop", { retainOnDelete: true }), claim({}, { deletedWith: "shop" })],
      proposed: [provider(), read],
      blocks: "no-guarded-removal",
      loses: ["PersistentVolumeClaim uploads"],
    },
    "a claim goes together with the ConfigMap that its deletedWith names": {
      deployed: [provider(), configMap("a"), claim({}, { deletedWith: "settings" })],
      proposed: [provider()],
    },
    "a Namespace's alias is put on a component": {
      deployed: [provider(), namespace(), claim()],
      proposed: [provider(), component("site", { aliases: [SHOP] }), claim()],
      blocks: "no-guarded-replacement",
      loses: ["Namespace shop", "PersistentVolumeClaim uploads"],
      says: /will be replaced: its alias leads to/,
    },
    "a Namespace's alias is put on another kind": {
      deployed: [provider(), namespace()],
      proposed: [provider(), object("core/v1:ConfigMap", "shop", {}, { aliases: [SHOP] })],
      blocks: "no-guarded-replacement",
      says: /may be replaced/,
    },
    "a guarded type's alias is put on a component": {
      deployed: [{ type: "aws:rds/instance:Instance", name: "books" }],
      proposed: [component("site", { aliases: ["urn:pulumi:test::project::aws:rds/instance:Instance::books"] })],
      settings: { guardTypes: ["aws:rds/*"] },
      blocks: "no-guarded-replacement",
    },
  });
});

describe("a relaxed policy", () => {
  for (const level of ["advisory", "disabled"]) {
    const config = (policy) => ({ [policy]: level });
    cases({
      [`${level}: a new provider beside a new storage class`]: {
        deployed: [provider(), slow],
        proposed: [moved, fast],
        config: config("no-provider-replacement"),
        blocks: "no-guarded-replacement",
      },
      [`${level}: a new provider alone`]: {
        deployed: [provider(), slow],
        proposed: [moved, slow],
        config: config("no-provider-replacement"),
      },
      [`${level}: a new default namespace beside a new storage class`]: {
        deployed: [
          provider({ namespace: "a" }),
          claim({ storageClassName: "slow", metadata: { namespace: undefined } }),
        ],
        proposed: [
          provider({ namespace: "b" }),
          claim({ storageClassName: "fast", metadata: { namespace: undefined } }),
        ],
        config: config("no-provider-replacement"),
        blocks: "no-guarded-replacement",
      },
      [`${level}: a claim leaves a Namespace that is renamed`]: {
        deployed: [provider(), namespace(), slow],
        proposed: [provider(), namespace("store")],
        config: config("no-guarded-replacement"),
        blocks: "no-guarded-removal",
      },
      [`${level}: a Namespace's alias is put on a component`]: {
        deployed: [provider(), namespace()],
        proposed: [provider(), component("site", { aliases: [SHOP] })],
        config: config("no-guarded-replacement"),
        blocks: "no-guarded-removal",
      },
      [`${level}: a claim is renamed with no alias`]: {
        deployed: [provider(), slow],
        proposed: [provider(), { ...slow, name: "files" }],
        config: config("one-resource-per-object"),
        blocks: "no-guarded-removal",
      },
    });
  }
});

describe("a waiver", () => {
  const under = (deployed, waived, proposed) => {
    const stackConfig = granted(blocking(judge({ deployed, proposed: waived })));
    assert.deepEqual(blocking(judge({ deployed, proposed: waived, stackConfig })), []);
    return blocking(judge({ deployed, proposed, stackConfig })).map(({ policy }) => policy);
  };
  const db = (more) => statefulSet(more, { dependsOn: { spec: ["settings"] } });
  const restart = [
    [provider(), configMap("a"), db()],
    [provider(), configMap("b"), db()],
  ];

  test("for a restart does not cover a removal", () =>
    assert.deepEqual(under(...restart, [provider(), configMap("b")]), ["no-guarded-removal"]));
  test("for a restart does not cover the workload's own edit", () =>
    assert.deepEqual(under(...restart, [provider(), configMap("b"), db({ serviceName: "other" })]), [
      "no-guarded-replacement",
    ]));
  test("for a new provider does not cover a removal", () =>
    assert.deepEqual(under([provider(), slow], [moved, slow], [moved]), ["no-guarded-removal"]));
  test("for a new provider does not cover a new storage class", () =>
    assert.deepEqual(under([provider(), slow], [moved, slow], [moved, fast]), ["no-guarded-replacement"]));
  test("for a Namespace's rename covers what moves with it, and not what is dropped", () => {
    const shop = (name, ...more) => [
      provider(),
      namespace(name),
      deployment({ metadata: { namespace: name } }, inShop),
      ...more,
    ];
    const inside = (name) => claim({ metadata: { namespace: name } }, inShop);
    assert.deepEqual(under(shop("shop", inside("shop")), shop("store", inside("store")), shop("store")), [
      "no-guarded-removal",
    ]);
  });
});

test("may: warn lets a doubt through in a preview, and not in an update", () => {
  const doubt = {
    deployed: [provider(), slow],
    proposed: [provider({ kubeconfig: unknown }), slow],
    settings: { may: "warn" },
  };
  assert.deepEqual(
    [true, false].map((preview) => judge({ ...doubt, preview }).blocked),
    [false, true],
  );
});
