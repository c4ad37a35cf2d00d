// Awkward stacks for `evaluate`, each a function of about how many resources it has.
const assert = require("node:assert/strict");
const { createHash } = require("node:crypto");
const { evaluate, unknown } = require("pulumi-holdfast/testing");
const { granted } = require("../../test/unit/support/cases");

const times = (count, make) => Array.from({ length: Math.floor(count) }, (_, n) => make(n)).flat();
const word = (n) =>
  createHash("sha256")
    .update(`${n}`)
    .digest("base64url")
    .toLowerCase()
    .replace(/[^a-z]/g, "")
    .slice(0, 12);
const change = (program) => ({ deployed: program(false), proposed: program(true) });

const kubeconfig = (host) =>
  JSON.stringify({
    clusters: [{ name: "c", cluster: { server: `https://${host}.example.com` } }],
    contexts: [{ name: "c", context: { cluster: "c" } }],
    "current-context": "c",
  });
const provider = (name, inputs = { kubeconfig: kubeconfig(name) }, more = {}) => ({
  type: "pulumi:providers:kubernetes",
  name,
  version: "4.25.0",
  inputs,
  ...more,
});
const object = (type, name, metadata, spec = {}, more = {}) => ({
  type: `kubernetes:${type}`,
  name,
  inputs: { metadata: { name, namespace: "shop", ...metadata }, spec },
  ...more,
});
const namespace = (name, actual, more) =>
  object("core/v1:Namespace", name, { name: actual, namespace: undefined }, {}, more);
const web = (name, metadata, app = "web", more = {}) =>
  object("apps/v1:Deployment", name, metadata, { selector: { matchLabels: { app } } }, more);
const claim = (name, metadata, more) => object("core/v1:PersistentVolumeClaim", name, metadata, {}, more);
const component = (name, parent) => ({ type: "a:b:C", name, component: true, ...(parent && { parent }) });
const release = (name, resourceNames, values) => ({
  type: "kubernetes:helm.sh/v3:Release",
  name,
  inputs: { name, namespace: "shop", chart: "app", values },
  outputs: { resourceNames },
});
const CRDS = "CustomResourceDefinition.apiextensions.k8s.io/apiextensions.k8s.io/v1";

/** Clusters that hold the same names. */
const fleet = (size, { inputs, space = "shop", suffix = "", ...more } = {}) =>
  times(size / 3, (n) => [
    provider(`p${n}`, inputs?.(n), more),
    namespace(`shop${n}${suffix}`, space, { provider: `p${n}` }),
    claim(`data${n}${suffix}`, { name: "data", namespace: space }, { provider: `p${n}` }),
  ]);
const managed = (size, role, config) =>
  times(size / 4, (n) => [
    {
      type: "aws:eks/cluster:Cluster",
      name: `c${n}`,
      inputs: { roleArn: role },
      outputs: { endpoint: `https://p${n}.example.com` },
    },
    provider(`p${n}`, config, { dependsOn: { kubeconfig: [`c${n}`] } }),
    namespace(`shop${n}`, "shop", { provider: `p${n}` }),
    claim(`data${n}`, { name: "data" }, { provider: `p${n}` }),
  ]);
const replaced = (size) => change((next) => times(size, (n) => web(`web${n}`, {}, `${next}`)));
const central = (size, urnOf) => ({
  ...replaced(size),
  settings: {
    waivers: times(size, (n) => ({ stack: "project/test", urn: urnOf(n), reason: "meant", expires: "2099-01-01" })),
  },
});
const nested = (size, suffix = "") =>
  times(size / 50, (n) =>
    times(25, (depth) => [
      component(`c${n}-${depth}${suffix}`, depth > 0 && `c${n}-${depth - 1}${suffix}`),
      claim(`data${n}-${depth}${suffix}`, { name: `data${n}-${depth}` }, { parent: `c${n}-${depth}${suffix}` }),
    ]),
  );

/** The cluster answers too. It holds what is deployed, and as many claims of others in the same namespaces. */
function withCluster(scenario) {
  const cluster = scenario.deployed.flatMap(({ type, inputs }) => {
    const [, apiVersion, kind] = type.replace("core/", "").split(":");
    if (!inputs?.metadata) return [];
    const { name, namespace: within = name } = inputs.metadata;
    const foreign = {
      apiVersion: "v1",
      kind: "PersistentVolumeClaim",
      metadata: { name: `of-${name}`, namespace: within },
    };
    return [{ apiVersion, kind, ...inputs }, foreign];
  });
  return { ...scenario, answers: { cluster } };
}
const spaces = (size, suffix = "") =>
  times(size / 2, (n) => [
    namespace(`space${n}`, word(n) + suffix),
    claim(`data${n}`, { name: "data", namespace: word(n) + suffix }),
  ]);
const upgraded = (size) =>
  change((next) => times(size, (n) => release(`r${n}`, { "PersistentVolumeClaim/v1": [`data${n}`] }, { next })));
const tagged = (name, next, more) => ({ type: "aws:s3/bucket:Bucket", name, inputs: { tags: { next } }, ...more });

const allMove = (size) =>
  change((next) => [
    provider("a"),
    provider("b"),
    namespace("shop", "shop", { provider: "a" }),
    ...times(size, (n) => claim(`data${n}`, {}, { provider: next ? "b" : "a" })),
  ]);

/** The same change, with the waivers that it prints. */
const waived = (scenario) => ({ ...scenario, stackConfig: granted(evaluate(scenario).findings, "2099-01-01 meant") });

const SHAPES = {
  "a fleet, unchanged": (size) => change(() => fleet(size)),
  "a new fleet": (size) => ({ deployed: [], proposed: fleet(size) }),
  "a fleet is removed": (size) => ({ deployed: fleet(size), proposed: [] }),
  "a fleet moves to other servers": (size) =>
    change((next) => fleet(size, { inputs: (n) => ({ kubeconfig: kubeconfig(`${next}${n}`) }) })),
  "a fleet's kubeconfigs are unknown": (size) =>
    change((next) => fleet(size, next ? { inputs: () => ({ kubeconfig: unknown }) } : {})),
  "a fleet told apart by context": (size) => change(() => fleet(size, { inputs: (n) => ({ context: `c${n}` }) })),
  "a fleet's namespaces are renamed": (size) => change((next) => fleet(size, { space: `${next}` })),
  "a fleet's resources are renamed": (size) => change((next) => fleet(size, { suffix: `${next}` })),
  "a fleet's providers are downgraded": (size) =>
    change((next) => fleet(size, { version: next ? "4.18.0" : "4.25.0" })),
  "a fleet's deletions are pending": (size) => ({
    deployed: [...fleet(size / 2).map((each) => ({ ...each, pendingDeletion: true })), ...fleet(size / 2)],
    proposed: fleet(size / 2),
  }),
  "many managed clusters are replaced": (size) =>
    change((next) => managed(size, `${next}`, next ? { kubeconfig: unknown } : undefined)),
  "many managed clusters are removed": (size) => ({ deployed: managed(size, "a"), proposed: [] }),
  "many providers on one cluster": (size) =>
    change((next) =>
      times(size / 2, (n) => [
        provider(`p${n}`, { kubeconfig: kubeconfig("one"), namespace: `${word(n)}${next}` }),
        claim(`data${n}`, { name: "data", namespace: undefined }, { provider: `p${n}` }),
      ]),
    ),
  "one provider moves with all on it": (size) =>
    change((next) => [
      provider("p", { kubeconfig: kubeconfig(`${next}`) }),
      ...times(size, (n) => claim(`data${n}`, {}, { provider: "p" })),
    ]),
  "all move to another provider": allMove,
  "all move to another provider, waived": (size) => waived(allMove(size)),
  "all move to another provider, in a disposable stack": (size) => ({
    ...allMove(size),
    settings: { disposableStacks: ["*"] },
  }),
  "one namespace is renamed with all in it": (size) =>
    change((next) => [
      namespace("shop", `${next}`),
      ...times(size, (n) => claim(`data${n}`, { namespace: `${next}` })),
    ]),
  "one namespace is removed with all in it": (size) => ({
    deployed: [namespace("shop", "shop"), ...times(size, (n) => claim(`data${n}`))],
    proposed: [],
  }),
  "many CRDs of one group are removed": (size) => ({
    deployed: times(size / 2, (n) => [
      object(
        "apiextensions.k8s.io/v1:CustomResourceDefinition",
        `${word(n)}s.acme.io`,
        {},
        { names: { kind: word(n) } },
      ),
      object(`acme.io/v1:${word(n)}`, `main${n}`),
    ]),
    proposed: [],
  }),
  "many Releases with CRDs are removed": (size) => ({
    deployed: times(size / 2, (n) => [
      release(`r${n}`, { [CRDS]: [`${word(n)}s.acme.io`] }),
      object(`acme.io/v1:${word(n)}`, `main${n}`),
    ]),
    proposed: [],
  }),
  "many Releases are upgraded": upgraded,
  "one Release with many objects is removed": (size) => ({
    deployed: [release("r", { "PersistentVolumeClaim/v1": times(size, (n) => `data${n}`) })],
    proposed: [],
  }),
  "deep components are removed": (size) => ({ deployed: nested(size), proposed: [] }),
  "deep components are renamed": (size) => change((next) => nested(size, `${next}`)),
  "one component is renamed with all in it": (size) =>
    change((next) => [
      component(`${next}`),
      ...times(size, (n) => claim(`${next}-data${n}`, { name: `data${n}` }, { parent: `${next}` })),
    ]),
  "all depend on one replaced ConfigMap": (size) =>
    change((next) => [
      { type: "kubernetes:core/v1:ConfigMap", name: "map", inputs: { metadata: { name: "map" }, data: { next } } },
      ...times(size, (n) => web(`web${n}`, {}, "web", { dependsOn: { spec: ["map"] } })),
    ]),
  "each replaced workload depends on the last": (size) =>
    change((next) =>
      times(size, (n) => web(`web${n}`, {}, `${next}`, n ? { dependsOn: { spec: [`web${n - 1}`] } } : {})),
    ),
  "many namespaces are removed, with others' claims": (size) => withCluster({ deployed: spaces(size), proposed: [] }),
  "many namespaces are renamed, with others' claims": (size) => withCluster(change((next) => spaces(size, `${next}`))),
  "many workloads are replaced beside others' claims": (size) => withCluster(replaced(size)),
  "many new namespaces, with the cluster asked": (size) => withCluster({ deployed: [], proposed: spaces(size) }),
  "many upgrades drop a claim": (size) => ({
    ...upgraded(size),
    answers: { chart: Object.fromEntries(times(size, (n) => [[`r${n}`, { proposed: [] }]])) },
  }),
  "many managed clusters get a tag": (size) => ({
    ...change((next) =>
      managed(size, "a", next ? { kubeconfig: unknown } : undefined).map((each) =>
        each.inputs.roleArn ? { ...each, inputs: { ...each.inputs, tags: { next } } } : each,
      ),
    ),
    answers: { provider: Object.fromEntries(times(size / 4, (n) => [[`c${n}`, {}]])) },
  }),
  "unknown values come from one large component": (size) => ({
    ...change((next) => [
      component("app"),
      ...times(size / 2, (n) => tagged(`b${n}`, next, { parent: "app" })),
      ...times(size / 2, (n) => web(`web${n}`, {}, next ? unknown : "web", { dependsOn: { spec: ["app"] } })),
    ]),
    answers: { provider: Object.fromEntries(times(size / 2, (n) => [[`b${n}`, {}]])) },
  }),
  "an unknown value runs down one chain": (size) => ({
    ...change((next) => [
      tagged("web0", next),
      ...times(size, (n) => web(`web${n + 1}`, {}, next ? unknown : "web", { dependsOn: { spec: [`web${n}`] } })),
    ]),
    answers: { provider: { web0: {} } },
  }),
  "a central waiver for each replacement": (size) => central(size, (n) => `*::web${n}`),
  "central waivers with a star at each end": (size) => central(size, (n) => `*:Deployment::web${n}*`),
  "many local waivers": (size) => ({
    ...replaced(size),
    stackConfig: Object.fromEntries(times(size, (n) => [[`holdfast:allow-${word(n)}`, "2099-01-01 meant"]])),
  }),
  "new namespaces after their contents": (size) => ({
    deployed: [],
    proposed: [
      ...times(size / 2, (n) => claim(`data${n}`, { namespace: word(n) })),
      ...times(size / 2, (n) => namespace(word(n), word(n))),
    ],
  }),
  "many namespaces of others": (size) => ({
    deployed: [],
    proposed: [
      ...times(size / 2, (n) => namespace(word(n), word(n))),
      ...times(size / 2, (n) => claim(`data${n}`, { namespace: word(-n) })),
    ],
  }),
};

/** Each measure has a process of its own, so that its memory is its own. */
if (require.main === module) {
  const [name, size] = process.argv.slice(2);
  const scenario = SHAPES[name](Number(size));
  evaluate(SHAPES[name](200));
  const start = process.cpuUsage();
  const { findings, notices } = evaluate(scenario);
  const { user, system } = process.cpuUsage(start);
  const text = [...findings.map(({ message }) => message), ...notices].join("\n");
  assert.doesNotMatch(text, /cannot judge/);
  const megabytes = process.resourceUsage().maxRSS / 1024;
  console.log(JSON.stringify({ ms: (user + system) / 1000, megabytes, lines: text ? text.split("\n").length : 0 }));
}

module.exports = { SHAPES };
