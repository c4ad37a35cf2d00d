// Each row is a change that is stopped or advised against, and then made as its message says. All rows share one stack.
const assert = require("node:assert/strict");
const { before, test } = require("node:test");
const { lab } = require("../rig");
const { account, cloudResource, installCloud } = require("../rig/cloud-kit");
const { deployed, expect } = require("./support/guarded");
const { kit } = require("../rig/kit");
const { builders, tagOf } = require("./support/rows");
const { follows, withSharedAdvice } = require("./support/safe-ways");

const ORPHAN = { "pulumi.com/waitFor": "jsonpath={.metadata.name}", "pulumi.com/deletionPropagationPolicy": "orphan" };
const CONFIG = {
  "require-protect": { types: ["ServiceAccount"] },
  "provider-version-in-range": { ranges: { digitalocean: "<4.60.0" } },
};

const [A, B] = ["a", "b"].map((app) => ({ matchLabels: { app } }));
const retained = { retainOnDelete: true };
const prod = { clusterIdentifier: "prod" };
const cluster = (c) =>
  cloudResource(
    "aws:eks/cluster:Cluster",
    "prod",
    { endpoint: c.kubeconfig() },
    c.own({ provider: account("aws", c.tag) }),
  );
const ocean = (c, version) =>
  cloudResource(
    "digitalocean:index/tag:Tag",
    "tag",
    {},
    c.own({ provider: account("digitalocean", c.tag, { version }) }),
  );
const serviceAccount = (c, opts) =>
  new c.k8s.core.v1.ServiceAccount("robot", { metadata: { namespace: c.here() } }, c.own(opts));
const front = (c, tier, opts) =>
  new c.k8s.core.v1.Service(
    "front",
    {
      metadata: {
        name: "front",
        namespace: c.here(),
        labels: { tier },
        annotations: { "pulumi.com/waitFor": "jsonpath={.metadata.name}" },
      },
      spec: { ports: [{ port: 80 }] },
    },
    c.own({ replaceOnChanges: ["metadata.labels"], ...opts }),
  );
const hidden = (c, generation, opts) => c.web(c.late(A, generation), { app: "a" }, opts);
const inDefault = (c, suffix, namespace) => {
  const dependsOn = ["a", "b"].map(
    (end) => new c.k8s.core.v1.Namespace(end, { metadata: { name: `${c.tag}-${end}` } }, c.own()),
  );
  const provider = c.provider({ ...prod, namespace: `${c.tag}-${suffix}` });
  kit(c.tag).claim(namespace && `${c.tag}-${namespace}`, c.own({ provider, dependsOn }));
};

// [the safe ways, what is deployed, the change, and one or two deployments that follow the advice]
const ROWS = {
  "a resource is renamed": [
    [follows("alias")],
    (c) => c.claim("uploads", "uploads"),
    (c) => c.claim("files", "uploads"),
    (c) => c.claim("files", "uploads", { aliases: [{ name: "uploads" }] }),
  ],
  "an object is declared twice": [
    [follows("declareOnce")],
    (c) => c.claim("uploads", "uploads"),
    (c) => c.claim("again", "uploads", { dependsOn: c.claim("uploads", "uploads") }),
    (c) =>
      new c.k8s.core.v1.PersistentVolumeClaimPatch(
        "again",
        { metadata: c.meta("uploads", c.here(), { labels: { a: "b" } }) },
        c.own({ dependsOn: c.claim("uploads", "uploads") }),
      ),
  ],
  "a claim gets another name": [
    [follows("retainFirst")],
    (c) => c.claim("uploads", "one"),
    (c) => c.claim("uploads", "two"),
    (c) => c.claim("uploads", "one", retained),
    (c) => c.claim("uploads", "two", retained),
  ],
  "a claim is removed": [
    [follows("retainThenRemove")],
    (c) => c.claim("uploads", "uploads"),
    (c) => c.here(),
    (c) => c.claim("uploads", "uploads", retained),
    (c) => c.here(),
  ],
  "a Namespace is renamed": [
    [follows("buildBeside")],
    (c) => c.namespace(),
    (c) => c.namespace({}, { name: `${c.tag}-new` }),
    (c) => [c.namespace(), c.namespace({}, { logical: "new", name: `${c.tag}-new` })],
  ],
  "an alias is put on a component": [
    [follows("dropAlias")],
    (c) => c.namespace(),
    (c) =>
      new c.pulumi.ComponentResource(
        "ways:index:Site",
        "shop",
        {},
        c.own({ aliases: [{ type: "kubernetes:core/v1:Namespace" }] }),
      ),
    (c) => [c.namespace(), new c.pulumi.ComponentResource("ways:index:Site", "shop", {}, c.own())],
  ],
  "a named ConfigMap is edited in place": [
    [follows("editInPlace")],
    (c) => c.settings("a", "settings", { provider: c.provider(prod) }),
    (c) => c.settings("b", "settings", { provider: c.provider(prod) }),
    (c) => c.settings("b", "settings", { provider: c.provider({ ...prod, enableConfigMapMutable: true }) }),
  ],
  "a named ConfigMap loses its name": [
    [follows("autoName")],
    (c) => c.settings("a", "settings"),
    (c) => c.settings("b", "settings"),
    (c) => c.settings("b"),
  ],
  "an auto-named ConfigMap is deleted first": [
    [follows("createFirst")],
    (c) => c.settings("a"),
    (c) => c.settings("b", undefined, { deleteBeforeReplace: true }),
    (c) => c.settings("b"),
  ],
  "a Service would be replaced onto itself": [
    [follows("notOntoItself")],
    (c) => front(c, "a"),
    (c) => front(c, "b"),
    (c) => front(c, "b", { deleteBeforeReplace: true }),
  ],
  "a selector is kept": [
    [follows("keepSelector")],
    (c) => c.web(A, { app: "a" }),
    (c) => c.web(B, { app: "b" }),
    (c) => c.web(A, { app: "a", track: "b" }),
  ],
  "a selector changes while the pods run on": [
    [follows("orphanWorkload")],
    (c) => c.web(A, { app: "a" }),
    (c) => c.web(B, { app: "b" }),
    (c) => c.web(A, { app: "a" }, {}, ORPHAN),
    (c) => c.web(B, { app: "b" }, {}, ORPHAN),
  ],
  "an unknown selector is written out": [
    [follows("knownValue")],
    (c) => hidden(c, 1),
    (c) => hidden(c, 2),
    (c) => [c.late(A, 2), c.web(A, { app: "a" })],
  ],
  "an unknown selector is ignored": [
    [follows("ignoreChanges")],
    (c) => hidden(c, 1),
    (c) => hidden(c, 2),
    (c) => hidden(c, 2, { ignoreChanges: ["spec.selector"] }),
  ],
  "replaceOnChanges lists an edited field": [
    [follows("dropReplaceOnChanges")],
    (c) => c.deployment({ replaceOnChanges: ["spec.template"] }),
    (c) => c.deployment({ replaceOnChanges: ["spec.template"] }, { image: "web:2" }),
    (c) => c.deployment(),
    (c) => c.deployment({}, { image: "web:2" }),
  ],
  "a claim moves to a provider with another address": [
    [follows("identifyFirst"), follows("sameIdentifier")],
    (c) => c.under({}),
    (c) => c.under({ kubeconfig: c.local }, {}, "second"),
    (c) => c.under(prod),
    (c) => c.under({ ...prod, kubeconfig: c.local }, {}, "second"),
  ],
  "a clusterIdentifier is renamed": [
    [follows("renameIdentifier")],
    (c) => c.under(prod),
    (c) => c.under({ clusterIdentifier: "live" }),
    (c) => c.under({}),
    (c) => c.under({ clusterIdentifier: "live" }),
  ],
  "a clusterIdentifier is unknown": [
    [follows("knownIdentifier")],
    (c) => c.under({ clusterIdentifier: c.late("prod", 1) }),
    (c) => c.under({ clusterIdentifier: c.late("prod", 2) }),
    (c) => [c.late("prod", 2), c.under(prod)],
  ],
  "a default namespace changes": [
    [follows("pinNamespace")],
    (c) => inDefault(c, "a"),
    (c) => inDefault(c, "b"),
    (c) => inDefault(c, "b", "a"),
  ],
  "a provider starts to render": [
    [follows("renderElsewhere")],
    (c) => c.under({}),
    (c) => c.under({ kubeconfig: "", renderYamlToDirectory: `${lab.site}/${c.tag}` }),
    (c) => [
      c.under({}),
      c.claim("file", "uploads", {
        provider: c.provider({ kubeconfig: "", renderYamlToDirectory: `${lab.site}/${c.tag}` }, {}, "files"),
      }),
    ],
  ],
  "a provider with no identifier gets a claim": [
    [follows("setIdentifier")],
    (c) => c.here(),
    (c) => c.under({}),
    (c) => c.under(prod),
  ],
  "a claim loses its protection": [
    [follows("putBack")],
    (c) => c.claim("uploads", "uploads", { protect: true }),
    (c) => c.claim("uploads", "uploads", { protect: false }),
    (c) => c.claim("uploads", "uploads", { protect: true }),
  ],
  "a type that must be protected is not": [
    [follows("protect")],
    (c) => c.here(),
    (c) => serviceAccount(c),
    (c) => serviceAccount(c, { protect: true }),
  ],
  "a namespace is misspelt": [
    [follows("namespaceFromOutput")],
    (c) => c.here(),
    (c) => [
      c.here(),
      new c.k8s.core.v1.ConfigMap("new", { metadata: { name: "new", namespace: c.tag.replace(/.$/, "-$&") } }, c.own()),
    ],
    (c) => new c.k8s.core.v1.ConfigMap("new", { metadata: { name: "new", namespace: c.here() } }, c.own()),
  ],
  "a provider is out of range": [
    [follows("installAny")],
    () => {},
    (c) => ocean(c, "4.70.0"),
    (c) => ocean(c, "4.50.0"),
  ],
  "a second version of a provider comes in": [
    [follows("alignVersions")],
    (c) => c.here(),
    (c) => c.under(prod, { version: "4.18.0" }),
    (c) => c.under(prod),
  ],
  "a component's provider is downgraded": [
    [follows("changeComponent")],
    (c) => c.under(prod),
    (c) => c.under(prod, { version: "4.18.0" }),
    (c) => c.under(prod),
  ],
  "a component's provider gets another address": [
    [follows("undo")],
    (c) => c.under({}),
    (c) => c.under({ kubeconfig: c.local }),
    (c) => c.under({}),
  ],
  "a component's aws-auth is edited": [
    [follows("editAwsAuth")],
    (c) => c.settings("a", "aws-auth", { provider: c.provider() }),
    (c) => c.settings("b", "aws-auth", { provider: c.provider() }),
    (c) => c.settings("b", "aws-auth", { provider: c.provider({ enableConfigMapMutable: true }) }),
  ],
};
const NAMES = Object.keys(ROWS);

let it;
const findings = [];

/** Every row at this stage, or at its last. */
const stage = (index) => (k) => {
  for (const [row, name] of NAMES.entries()) {
    const [, ...programs] = ROWS[name];
    const tag = tagOf(k.tag, row);
    (programs[index] ?? programs.at(-1))(
      builders(tag, name.startsWith("a component's") ? `eks:index:${tag}` : undefined),
    );
  }
};

before(async () => {
  await lab.open();
  for (const plugin of ["aws 7.0.0", "digitalocean 4.50.0", "digitalocean 4.70.0"])
    installCloud(process.env.PULUMI_HOME, ...plugin.split(" "));
  it = await deployed(stage(0));
  await it.preview(stage(1), {
    ...it.settings(CONFIG),
    onEvent: ({ policyEvent }) => policyEvent && findings.push(policyEvent),
  });
});

for (const [name, [ways]] of Object.entries(ROWS)) {
  test(`${name}: its finding gives the safe way`, () => {
    const isOwn = ({ resourceUrn, message }) =>
      `${resourceUrn} ${message}`.includes(tagOf(it.tag, NAMES.indexOf(name)));
    const isShared = ({ policyName }) => /^(consistent|stable)-/.test(policyName);
    const said = findings
      .filter((each) => isOwn(each) || isShared(each))
      .map(({ message }) =>
        withSharedAdvice(
          message,
          findings.map((each) => each.message),
        ),
      )
      .join("\n");
    for (const way of ways) assert.match(said, way);
  });
}

test("every safe way previews and deploys green, and only the workload that leaves its pods is made anew", async () => {
  for (const index of [2, 3]) {
    for (const run of [it.preview, it.up]) expect(await run(stage(index), it.settings(CONFIG)));
  }
  assert.deepEqual(it.lost(), ["Deployment/web"]);
});

test("a provider for the stack's own cluster takes that cluster's ID, and survives a new address", async () => {
  const program = (identified, moved) => (k) => {
    const c = builders(k.tag);
    const { id, kubeconfig } = cluster(moved ? { ...c, kubeconfig: () => c.local } : c);
    if (identified !== undefined) c.under({ kubeconfig, clusterIdentifier: identified ? id : undefined });
  };
  const own = await deployed(program());
  assert.match(expect(await own.preview(program(false))).output, follows("setIdentifierOutput"));
  expect(await own.up(program(true)));
  const objects = own.liveObjects();
  expect(await own.up(program(true, true)));
  assert.deepEqual(own.lostSince(objects), []);
});
