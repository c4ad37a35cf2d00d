const assert = require("node:assert/strict");
const { describe, test } = require("node:test");
const { secret } = require("pulumi-holdfast/testing");
const { clusterSourcesOf } = require("../../../dist/src/testing/cluster-answers");
const { deploy, propose } = require("../../../dist/src/testing/literals");
const { blocking, cases, granted, judge } = require("../support/cases");
const { claim, configMap, deployment, kubeconfig, namespace, provider } = require("../support/literals");
const { STACK, judgeModel } = require("../support/run");

const POLICY = "no-wrong-cluster";
const SERVERS = { staging: "https://staging.example.com", prod: "https://prod.example.com" };
const [EARLY, DEPLOYED, LATE] = ["2024", "2025", "2026"].map((year) => `${year}-01-01T00:00:00Z`);
const SHOP = [namespace(), claim(), deployment(), deployment({ name: "worker" })];
const BUMPED = [namespace(), claim(), deployment({ image: "web:2" }), deployment({ name: "worker" })];

function live({ type, name, inputs }, site, creationTimestamp = DEPLOYED) {
  const [, apiVersion, kind] = type.replace("core/", "").split(":");
  return { apiVersion, kind, metadata: { ...inputs.metadata, uid: `${site}-${name}`, creationTimestamp } };
}
const on = (site, resources, born) => resources.map((each) => live(each, site, born));

/** The stack was deployed to staging, and the machine's context is `current`. */
function scenario({ current = "prod", before = SHOP, after = BUMPED, inputs, nextInputs = inputs, ...clusters } = {}) {
  const site = (given) => provider({ kubeconfig: undefined, clusterIdentifier: "staging", ...given });
  const { staging = on("staging", before), prod = on("prod", before, LATE) } = clusters;
  const file = kubeconfig({ name: "staging", server: SERVERS.staging, others: { prod: SERVERS.prod }, current });
  return {
    deployed: [
      site(inputs),
      ...before.map((each) => ({ ...each, outputs: { ...each.inputs, ...live(each, "staging") } })),
    ],
    proposed: [site(nextInputs), ...after],
    files: { "~/.kube/config": file, "/etc/kubeconfig": file },
    answers: { cluster: { [SERVERS.staging]: staging, [SERVERS.prod]: prod } },
  };
}
const ALONE = { before: [deployment()], after: [deployment({ image: "web:2" })] };
const system = (creationTimestamp) => ({
  apiVersion: "v1",
  kind: "Namespace",
  metadata: { name: "kube-system", creationTimestamp },
});

cases({
  "an image is bumped on another context": {
    ...scenario(),
    blocks: POLICY,
    says: /the context "prod", at https:\/\/prod.example.com\.\n.*Namespace shop has another UID/,
  },
  "an image is bumped on the stack's context": scenario({ current: "staging" }),
  "an update has no preview": { ...scenario(), preview: false, standing: true, blocks: POLICY },
  "a worker is removed, which the allowance would let go": { ...scenario({ after: SHOP.slice(0, 3) }), blocks: POLICY },
  "an object is only added": { ...scenario({ after: [...SHOP, configMap("a")] }), blocks: POLICY },
  "the kubeconfig is a file": { ...scenario({ inputs: { kubeconfig: "/etc/kubeconfig" } }), blocks: POLICY },
  "the other cluster is empty": { ...scenario({ prod: [] }), blocks: POLICY, says: /Namespace shop is missing/ },
  "the stack is disposable": { ...scenario(), settings: { disposableStacks: ["*"] }, blocks: POLICY },
  "the namespace is left alone": { ...scenario(), settings: { ignoreNamespaces: ["shop"] }, blocks: POLICY },
  "the right context is pinned while the machine's is wrong": {
    ...scenario({ nextInputs: { context: "staging" } }),
    advises: [],
  },
  "the wrong context is pinned": {
    ...scenario({ current: "staging", after: SHOP, nextInputs: { context: "prod" } }),
    blocks: POLICY,
    says: /Correct the provider's context/,
  },
  "the first object was made again by hand": scenario({
    current: "staging",
    staging: [live(SHOP[0], "hand", LATE), ...on("staging", SHOP.slice(1))],
  }),
  "an earlier run has put one object of the wrong cluster into the state": {
    ...scenario({ prod: [...on("prod", SHOP.slice(0, 3), EARLY), live(SHOP[3], "staging")] }),
    blocks: POLICY,
  },
  "the only object was made again by hand": {
    ...scenario({ ...ALONE, prod: [...on("hand", ALONE.before, LATE), system(EARLY)] }),
    notes: /cannot tell whether the context "prod"/,
  },
  "the only object is older than the state's": {
    ...scenario({ ...ALONE, prod: on("prod", ALONE.before, EARLY) }),
    blocks: POLICY,
  },
  "the only object is missing from a younger cluster": {
    ...scenario({ ...ALONE, prod: [system(LATE)] }),
    blocks: POLICY,
  },
  "the cluster gives no answer": {
    ...scenario(),
    answers: { cluster: {} },
    notes: /^Holdfast could not ask the cluster[^\n]*$/,
  },
});

describe("waivers", () => {
  const central = (more) => ({
    ...scenario(),
    settings: { waivers: [{ stack: "*", urn: "*", reason: "planned", expires: "2099-01-01", ...more }] },
  });
  test("a central one for everything does not count", () => assert.equal(judge(central()).blocked, true));
  test("a central one that names the policy counts", () =>
    assert.equal(judge(central({ policy: POLICY })).blocked, false));

  test("one for a restored cluster does not open another", () => {
    const restored = judge(scenario({ current: "staging", staging: on("restored", SHOP, LATE) }));
    assert.equal(blocking(restored).length, 1);
    assert.equal(judge({ ...scenario(), stackConfig: granted(blocking(restored)) }).blocked, true);
  });
});

describe("requests", () => {
  function asked(options, start) {
    const { files, answers, ...sides } = scenario(options);
    const host = {
      env: {},
      ambientPaths: ["~/.kube/config"],
      readFile: (file) => files[file] && { text: files[file] },
    };
    const { object } = clusterSourcesOf(answers.cluster, host);
    const names = [];
    const deployed = deploy(sides.deployed, STACK);
    const proposed = propose(sides.proposed, deployed, STACK).map((each) => each.proposed);
    const sources = { object: (about) => (names.push(about.name), object(about)) };
    judgeModel({ deployed, proposed, host, sources, ...start });
    return new Set(names).size;
  }
  const fleet = (image) => [
    namespace(),
    ...Array.from({ length: 200 }, (_, n) => deployment({ name: `w${n}`, image })),
  ];
  const LARGE = { before: fleet("web:1"), after: fleet("web:2") };

  test("a large stack on its own cluster takes one", () => assert.equal(asked({ ...LARGE, current: "staging" }), 1));
  test("a large stack on another takes five", () => assert.equal(asked(LARGE), 5));
  test("a preview that changes nothing takes none", () => assert.equal(asked({ after: SHOP }), 0));
  test("an update with no plan is checked at its start", () =>
    assert.equal(asked({ after: SHOP }, { preview: false }), 4));
  test("a preview that refreshes is checked", () => assert.equal(asked({ after: SHOP }, { refreshes: true }), 4));
  test("a kubeconfig that is given as text takes none", () =>
    assert.equal(asked({ inputs: { kubeconfig: secret(kubeconfig()) } }), 0));
  test("a first deployment into a new Namespace takes one", () =>
    assert.equal(asked({ before: [], after: LARGE.after }), 1));
});
