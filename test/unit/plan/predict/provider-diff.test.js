// What changes when a provider is asked. `answers` stands for its plugin.
const assert = require("node:assert/strict");
const { describe, test } = require("node:test");
const { secret, unknown } = require("pulumi-holdfast/testing");
const { deploy, propose } = require("../../../../dist/src/testing/literals");
const { blocking, cases, change, granted, judge } = require("../../support/cases");
const { checked, entry, preview, same, step } = require("../../support/documents");
const { AUTO_NAMED, TOKEN, claim, component, configMap, deployment } = require("../../support/literals");
const { kubeconfig, namespace, object, provider, shop } = require("../../support/literals");
const { judgeModel } = require("../../support/run");

const [REPLACEMENT, PROVIDER] = ["no-guarded-replacement", "no-provider-replacement"];
const EKS = "aws:eks/cluster:Cluster";
const DROPLET = "digitalocean:index/droplet:Droplet";
const LEFT = /The update decides, so run it under the pack/;

const ab = (next) => (next ? "b" : "a");
const eks = (inputs, more) => ({ type: EKS, name: "prod", inputs, ...more });
const bucket = (inputs, more) => ({ type: "aws:s3/bucket:Bucket", name: "assets", inputs, ...more });
const database = (inputs, more) => ({ type: "aws:rds/instance:Instance", name: "orders", inputs, ...more });
const account = (inputs, more) => ({ type: "pulumi:providers:aws", name: "account", inputs, ...more });
const says = (provider) => ({ answers: { provider } });
const RDS = { settings: { guardTypes: ["aws:rds/*"] } };

/** The shop, under a provider whose kubeconfig comes from `sources`. */
const shopOn = (isUnknown, sources, inputs) => [
  provider({ ...(isUnknown && { kubeconfig: unknown }), ...inputs }, { dependsOn: { kubeconfig: [sources].flat() } }),
  ...shop(),
];
const tagged = change((next) => [eks({ tags: { team: ab(next) } }), ...shopOn(next, "prod")]);

describe("a cloud resource", () =>
  cases({
    "a field that no table lists replaces the cluster": {
      ...change((next) => [eks({ fabricMode: ab(next) })]),
      ...says({ prod: { replacedBy: ["fabricMode"] } }),
      blocks: REPLACEMENT,
      says: /EKS cluster "prod", which will be replaced: fabricMode changed\./,
    },
    "a field that the tables list is now updated in place": {
      ...change((next) => [eks({ roleArn: ab(next) })]),
      ...says({ prod: {} }),
    },
    "the provider cannot be asked, so the tables block, and the finding says why": {
      ...change((next) => [eks({ roleArn: ab(next) })]),
      ...says({ prod: { unanswered: "its plugin is not on this machine" } }),
      blocks: REPLACEMENT,
      says: /roleArn[^]*\nHoldfast could not ask the aws provider: its plugin is not on this machine\.\n/,
    },
    "the provider cannot be asked, so the tables pass, and a notice says why": {
      ...change((next) => [eks({ fabricMode: ab(next) })]),
      ...says({ prod: { unanswered: "no answer came in 30 s" } }),
      notes: /^Holdfast could not ask the aws provider: no answer came in 30 s\.$/,
    },
    "the settings turn the provider's evidence off": {
      ...change((next) => [eks({ roleArn: ab(next) })]),
      ...says({ prod: {} }),
      settings: { evidence: { provider: false } },
      blocks: REPLACEMENT,
    },
    "a guarded type is replaced, and its old value is not printed": {
      ...change((next) => [database({ password: next ? "new" : TOKEN })]),
      ...says({ orders: { replacedBy: ["password"] } }),
      ...RDS,
      blocks: REPLACEMENT,
      loses: ["aws:rds/instance:Instance orders"],
    },
    "a key inside a secret map is not printed": {
      ...change((next) => [database({ users: secret({ [TOKEN]: ab(next) }) })]),
      ...says({ orders: { replacedBy: [`users.${TOKEN}`] } }),
      ...RDS,
      blocks: REPLACEMENT,
      says: /users changed/,
    },
    "a key inside a map that is secret only in the outputs is not printed": {
      ...change((next) => [
        database({ users: { [TOKEN]: ab(next) } }, { outputs: { users: secret({ [TOKEN]: ab(next) }) } }),
      ]),
      ...says({ orders: { replacedBy: [`users.${TOKEN}`] } }),
      ...RDS,
      blocks: REPLACEMENT,
    },
    "the provider blames a path that the resource does not have, which is not printed": {
      ...change((next) => [eks({ tag: ab(next) })]),
      ...says({ prod: { replacedBy: [`*.${TOKEN}`] } }),
      blocks: REPLACEMENT,
    },
    "a guarded type is replaced, but retained": {
      ...change((next) => [database({ engine: ab(next) }, { retainOnDelete: true })]),
      ...says({ orders: { replacedBy: ["engine"] } }),
      ...RDS,
    },
    "its outputs have drifted from an unchanged program": {
      ...change((next) => [database({ engine: "a" }, next ? {} : { outputs: { engine: "b" } })]),
      ...says({ orders: { replacedBy: ["engine"] } }),
      ...RDS,
      standing: true,
      blocks: REPLACEMENT,
      says: /engine in the cloud differs from the program's/,
    },
    "the provider would update it, but its replaceOnChanges lists the field": {
      ...change((next) => [eks({ tags: { team: ab(next) } }, { replaceOnChanges: ["tags"] })]),
      ...says({ prod: {} }),
      blocks: REPLACEMENT,
      says: /which its replaceOnChanges lists/,
    },
    "the provider would update it, but it is tainted": {
      ...change((next) => [eks({ tags: { team: ab(next) } }, { taint: !next })]),
      ...says({ prod: {} }),
      standing: true,
      blocks: REPLACEMENT,
    },
    "its provider is replaced over a setting that no table lists": {
      ...change((next) => [account({ partition: ab(next) }), eks({}, { provider: "account" })]),
      ...says({ account: { replacedBy: ["partition"] }, prod: {} }),
      blocks: PROVIDER,
      says: /its partition changed/,
    },
    "its provider takes a new region in place": {
      ...change((next) => [account({ region: ab(next) }), eks({}, { provider: "account" })]),
      ...says({ account: {}, prod: {} }),
    },
  }));

describe("a machine behind a kubeconfig", () => {
  const machine = (image, more) => ({ type: DROPLET, name: "k3s", inputs: { image }, ...more });
  const script = (host) => ({
    type: "command:remote:Command",
    name: "fetch",
    inputs: { host },
    dependsOn: { host: ["k3s"] },
  });
  const identified = { clusterIdentifier: "prod" };
  const ALL = [`${DROPLET} k3s`, "Namespace shop", "PersistentVolumeClaim uploads", "Deployment web"];
  const replacing = says({ k3s: { replacedBy: ["image"] }, fetch: { replacedBy: ["host"] } });
  cases({
    "it is replaced under a fixed clusterIdentifier": {
      ...change((next) => [machine(ab(next)), ...shopOn(next, "k3s", identified)]),
      ...replacing,
      blocks: REPLACEMENT,
      loses: ALL,
    },
    "it is replaced, and a script fetches the kubeconfig from it": {
      ...change((next) => [machine(ab(next)), script(next ? unknown : "a"), ...shopOn(next, "fetch")]),
      ...replacing,
      blocks: REPLACEMENT,
      loses: ALL,
    },
    "a script makes and deletes the cluster, and is replaced": {
      ...change((next) => [
        { type: "command:local:Command", name: "k3s", inputs: { image: ab(next), delete: "kind delete cluster" } },
        ...shopOn(next, "k3s", identified),
      ]),
      ...replacing,
      blocks: REPLACEMENT,
      loses: ["command:local:Command k3s", ...ALL.slice(1)],
    },
    "a script that deletes nothing is replaced": {
      ...change((next) => [machine(ab(next), { type: "command:local:Command" }), ...shopOn(next, "k3s", identified)]),
      ...replacing,
    },
    "a node group is replaced": {
      ...change((next) => [
        machine(ab(next), { type: "aws:eks/nodeGroup:NodeGroup" }),
        ...shopOn(next, "k3s", identified),
      ]),
      ...replacing,
    },
    "it is replaced inside a component that hands out the kubeconfig": {
      ...change((next) => [
        component("site"),
        machine(ab(next), { parent: "site" }),
        ...shopOn(next, "site", identified),
      ]),
      ...replacing,
      blocks: REPLACEMENT,
      loses: ALL,
    },
    "only the script is replaced": {
      ...change((next) => [machine("a"), script(ab(next)), ...shopOn(next, "fetch", identified)]),
      ...replacing,
    },
    "it is a setting of a managed cluster's kubeconfig": {
      ...change((next) => [eks({}), machine(ab(next)), ...shopOn(next, ["prod", "k3s"], identified)]),
      ...replacing,
    },
    "unguardTypes lists it, and nothing guarded runs on it": {
      ...change((next) => [machine(ab(next)), shopOn(next, "k3s", identified)[0]]),
      ...replacing,
      settings: { unguardTypes: ["digitalocean:*"] },
    },
    "a failed update left it pending deletion": {
      ...change((next) => [
        ...(next ? [] : [machine("a", { pendingDeletion: true })]),
        machine("b"),
        ...shopOn(false, "k3s"),
      ]),
      standing: true,
      blocks: "no-pending-deletion",
    },
  });
});

describe("a delete-first replacement of a cloud resource", () => {
  const web = (app) => [provider(), deployment({ app }, { dependsOn: { spec: ["assets"] } })];
  const taking = change((next) => [bucket({ zone: ab(next) }), ...web("web")]);
  const feeding = change((next) => [
    bucket({ zone: ab(next) }),
    database({ backups: next ? unknown : "a" }, { dependsOn: { backups: ["assets"] } }),
  ]);
  const assets = { replacedBy: ["zone"], deleteFirst: true };
  cases({
    "its provider deletes first, and a Deployment goes along": {
      ...taking,
      ...says({ assets }),
      blocks: REPLACEMENT,
      loses: ["Deployment web"],
    },
    "its provider creates first": { ...taking, ...says({ assets: { replacedBy: ["zone"] } }) },
    "its option deletes first": {
      ...change((next) => [bucket({ zone: ab(next) }, { deleteBeforeReplace: true }), ...web("web")]),
      ...says({ assets: { replacedBy: ["zone"] } }),
      blocks: REPLACEMENT,
    },
    "its option creates first, against its provider": {
      ...change((next) => [bucket({ zone: ab(next) }, { deleteBeforeReplace: false }), ...web("web")]),
      ...says({ assets }),
    },
    "a guarded dependent's provider says that it goes along": {
      ...feeding,
      ...says({ assets, orders: { replacedBy: ["backups"] } }),
      ...RDS,
      blocks: REPLACEMENT,
      says: /because aws:s3\/bucket:Bucket "assets" will be replaced/,
    },
    "a guarded dependent's provider says that it stays": { ...feeding, ...says({ assets, orders: {} }), ...RDS },
  });
});

describe("a value that the preview does not know", () => {
  const classed = (next, source = "assets") =>
    claim({ storageClassName: next ? unknown : "fast" }, { dependsOn: { spec: [source] } });
  const relay = (next, fields) => configMap(next ? unknown : "a", fields, { dependsOn: { data: ["assets"] } });
  const edited = (next) => [bucket({ tag: ab(next) }), provider()];
  cases({
    "a tag on the cluster hides the kubeconfig": { ...tagged, ...says({ prod: {} }), notes: LEFT },
    "a tag hides the kubeconfig, and nobody can say that the cluster stays": { ...tagged, blocks: PROVIDER },
    "a tag hides the kubeconfig, and the provider does not answer": {
      ...tagged,
      ...says({ prod: { unanswered: "its plugin stopped (SIGKILL)" } }),
      blocks: PROVIDER,
      says: /may be replaced[^]*could not ask the aws provider/,
    },
    "the cluster is replaced, which is the one finding": {
      ...tagged,
      ...says({ prod: { replacedBy: ["tags"] } }),
      blocks: REPLACEMENT,
    },
    "the update finds that the server has moved": {
      ...change((next) => [
        eks({ tags: { team: ab(next) } }),
        ...shopOn(false, "prod", next ? { kubeconfig: kubeconfig({ server: "https://two.example.com" }) } : {}),
      ]),
      ...says({ prod: {} }),
      preview: false,
      blocks: PROVIDER,
    },
    "the kubeconfig comes from a component whose cluster is tagged": {
      ...change((next) => [component("site"), eks({ tag: ab(next) }, { parent: "site" }), ...shopOn(next, "site")]),
      ...says({ prod: {} }),
      notes: LEFT,
    },
    "the old cluster is tagged, but the kubeconfig now comes from a new one": {
      ...change((next) => [
        eks({ tag: ab(next) }),
        ...(next ? [eks({}, { name: "second" })] : []),
        ...shopOn(next, next ? "second" : "prod"),
      ]),
      ...says({ prod: {} }),
      blocks: PROVIDER,
      says: /may be replaced/,
    },
    "nothing that it comes from changes, so it cannot be traced": {
      ...change((next) => [eks({}), ...shopOn(next, "prod")]),
      ...says({ prod: {} }),
      blocks: PROVIDER,
    },
    "a claim's class comes from a resource that is updated": {
      ...change((next) => [...edited(next), classed(next)]),
      ...says({ assets: {} }),
      notes: LEFT,
    },
    "a claim's class comes from a resource that is replaced": {
      ...change((next) => [...edited(next), classed(next)]),
      ...says({ assets: { replacedBy: ["tag"] } }),
      blocks: REPLACEMENT,
      says: /"uploads", which may be replaced/,
    },
    "it passes through a ConfigMap from a resource that is updated": {
      ...change((next) => [...edited(next), relay(next, { metadata: AUTO_NAMED }), classed(next, "settings")]),
      ...says({ assets: {} }),
      notes: LEFT,
    },
    "it passes through a mutable ConfigMap from a resource that is replaced": {
      ...change((next) => [
        bucket({ tag: ab(next) }),
        provider({ enableConfigMapMutable: true }),
        relay(next),
        classed(next, "settings"),
      ]),
      ...says({ assets: { replacedBy: ["tag"] } }),
      blocks: REPLACEMENT,
    },
    "it decides a delete-first chain": {
      ...change((next) => [...edited(next), relay(next), deployment({}, { dependsOn: { spec: ["settings"] } })]),
      ...says({ assets: {} }),
      blocks: REPLACEMENT,
      says: /"settings" may be replaced/,
    },
    "it comes from a Kubernetes object that is updated, so nobody is asked": {
      ...change((next) => [provider(), deployment({ image: ab(next) }), classed(next, "web")]),
      notes: LEFT,
    },
    "it decides on the cluster itself, and comes from a role that is updated": {
      ...change((next) => [
        bucket({ tag: ab(next) }),
        eks({ roleArn: next ? unknown : "a" }, { dependsOn: { roleArn: ["assets"] } }),
        ...shopOn(next, "prod"),
      ]),
      ...says({ assets: {}, prod: { replacedBy: ["roleArn"] } }),
      notes: LEFT,
    },
  });

  test("a waiver for a kubeconfig that a tag hid does not cover the cluster's replacement", () => {
    const stackConfig = granted(blocking(judge(tagged)));
    const [finding] = blocking(judge({ ...tagged, ...says({ prod: { replacedBy: ["tags"] } }), stackConfig }));
    assert.match(finding.summary, /EKS cluster "prod", which will be replaced/);
  });
});

describe("a Kubernetes provider newer than the tables", () => {
  const under = (version, edit) => change((next) => [provider({}, { version }), deployment({ [edit]: ab(next) })]);
  const web = { replacedBy: ["spec.template"], deleteFirst: true };
  cases({
    "it replaces over a field that the tables update": {
      ...under("5.0.0", "image"),
      ...says({ web }),
      blocks: REPLACEMENT,
    },
    "it updates a field that the tables replace over": { ...under("5.0.0", "app"), ...says({ web }) },
    "one that the tables know is not asked": { ...under("4.25.0", "image"), ...says({ web }) },
  });
});

describe("an object replaced onto itself", () => {
  const service = (next, more, metadata) =>
    object("core/v1:Service", "front", { metadata: { labels: { tier: ab(next) }, ...metadata } }, more);
  const option = { replaceOnChanges: ["metadata.labels"] };
  const front = (more, { metadata, inputs, version = "4.25.0" } = {}) =>
    change((next) => [provider(inputs, { version }), service(next, { ...option, ...more }, metadata?.(next))]);
  const follower = (more) =>
    change((next) => [
      provider(),
      configMap(ab(next), { metadata: AUTO_NAMED }),
      service(false, { replaceWith: ["settings"], ...more }),
    ]);
  const moved = (server) =>
    change((next) => [
      provider({ kubeconfig: kubeconfig({ server: next ? server : "https://127.0.0.1:6443" }) }),
      service(false),
    ]);
  cases({
    "replaceOnChanges on a Service with a fixed name": {
      ...front(),
      blocks: REPLACEMENT,
      loses: ["Service front"],
      says: /deletes the very object[^]*deleteBeforeReplace: true/,
    },
    "it has the annotation that only a Job obeys": {
      ...front({}, { metadata: () => ({ annotations: { "pulumi.com/replaceUnready": "true" } }) }),
      blocks: REPLACEMENT,
    },
    "its provider is replaced too, and that policy is disabled": {
      ...change((next) => [provider({ clusterIdentifier: ab(next) }), service(next, option)]),
      config: { "no-provider-replacement": "disabled" },
      blocks: REPLACEMENT,
    },
    "it is deleted first": front({ deleteBeforeReplace: true }),
    "it is retained": front({ retainOnDelete: true }),
    "it is auto-named": front({}, { metadata: () => AUTO_NAMED }),
    "it is renamed too": front({}, { metadata: (next) => ({ name: ab(next) }) }),
    "its provider refuses an existing object": front({}, { version: "4.29.0" }),
    "its provider is told to take over existing objects": {
      ...front({}, { version: "4.29.0", inputs: { upsertExistingObjects: true } }),
      blocks: REPLACEMENT,
    },
    "its namespace is left alone": { ...front(), settings: { ignoreNamespaces: ["shop"] } },
    "a ConfigMap's edit is told to create first": {
      ...change((next) => [provider(), configMap(ab(next), {}, { deleteBeforeReplace: false })]),
      blocks: REPLACEMENT,
      loses: ["ConfigMap settings"],
    },
    "it follows another's replacement": { ...follower(), blocks: REPLACEMENT, loses: ["Service front"] },
    "it follows another's replacement, and is deleted first": follower({ deleteBeforeReplace: true }),
    "its provider is replaced on the same cluster": { ...moved("https://localhost:6443"), blocks: PROVIDER },
    "its provider moves to another cluster": moved("https://two.example.com"),
  });
});

describe("a waiver's key", () => {
  const keyOf = (scenario) => blocking(judge(scenario)).map(({ waiver }) => waiver.key);

  test("is the same with and without an answer, where the tables know a reason", () => {
    const edit = change((next) => [eks({ roleArn: ab(next), fabricMode: ab(next) })]);
    assert.equal(keyOf(edit).length, 1);
    for (const replacedBy of [["roleArn"], ["fabricMode"], ["roleArn", "fabricMode"]])
      assert.deepEqual(keyOf({ ...edit, ...says({ prod: { replacedBy } }) }), keyOf(edit));
  });

  test("is the same in `holdfast check` as in the pack", async () => {
    const aws = entry("pulumi:providers:aws", "account", { inputs: { version: "7.0.0" } });
    const [old, next] = ["a", "b"].map((fabricMode) =>
      entry(EKS, "prod", { inputs: { fabricMode }, provider: `${aws.urn}::${aws.id}` }),
    );
    const saved = preview([same(aws), step("replace", old, next, { replaceReasons: ["fabricMode"] })]);
    const { output } = await checked(saved);
    const [deployed, proposed] = [old, next].map((each) => ({ version: 3, deployment: { resources: [aws, each] } }));
    const [key] = keyOf({ deployed, proposed, ...says({ prod: { replacedBy: ["fabricMode"] } }) });
    assert.ok(output.includes(`holdfast:${key} `), output);
  });
});

describe("what is asked", () => {
  function asked(program) {
    const stack = { project: "shop", stack: "prod" };
    const deployed = deploy(program(false), stack);
    const proposed = propose(program(true), deployed, stack).map((each) => each.proposed);
    const urns = [];
    const note = ({ urn }) => void urns.push(urn.split("::").at(-1));
    judgeModel({ deployed, proposed, sources: { diff: note, diffConfig: note } });
    return urns;
  }
  const reading = { dependsOn: { data: ["assets"] } };
  for (const [situation, [program, expected]] of Object.entries({
    "nothing changes": [() => [eks({ a: 1 }, { outputs: { a: 1, b: 2 } }), ...shopOn(false, "prod")], []],
    "an input has no output": [() => [eks({ a: 1 }, { outputs: {} })], []],
    "only workloads change": [(next) => [eks({}), provider(), namespace(), deployment({ image: ab(next) })], []],
    "nothing guarded depends on the change": [
      (next) => [bucket({ a: ab(next) }), provider(), configMap("a", {}, reading)],
      [],
    ],
    "a guarded dependent would be updated in place": [
      (next) => [
        bucket({ a: ab(next) }),
        provider(),
        object("batch/v1:CronJob", "job", { spec: {} }, { dependsOn: { spec: ["assets"] } }),
      ],
      [],
    ],
    "a guarded object depends on it through another": [
      (next) => [
        bucket({ a: ab(next) }),
        provider(),
        configMap("a", {}, reading),
        deployment({}, { dependsOn: { spec: ["settings"] } }),
      ],
      ["assets"],
    ],
    "a default provider's version changes": [
      (next) => [eks({}, { version: next ? "7.1.0" : "7.0.0" }), bucket({}, { version: next ? "7.1.0" : "7.0.0" })],
      ["default_7_1_0", "prod"],
    ],
    "a provider's configuration changes": [
      (next) => [account({ profile: ab(next) }), eks({}, { provider: "account" })],
      ["account", "prod"],
    ],
  }))
    test(situation, () => assert.deepEqual(asked(program), expected));
});

test("a provider with no opinion does not overrule the table, and one that says it updates in place does", () => {
  const stack = { organisation: "organization", project: "shop", stack: "prod" };
  const program = (next) => [account({}), eks({ roleArn: ab(next) }, { provider: "account" })];
  const deployed = deploy(program(false), stack);
  const proposed = propose(program(true), deployed, stack).map((each) => each.proposed);
  const isBlocked = (changes) => {
    const diff = () => ({ changes, changed: [], replaces: [], deleteFirst: false });
    return judgeModel({ deployed, proposed, sources: { diff } }).blocked;
  };
  assert.deepEqual([isBlocked(undefined), isBlocked(true)], [true, false]);
});
