const assert = require("node:assert/strict");
const { test } = require("node:test");
const { deploy, propose } = require("../../../dist/src/testing/literals");
const { blocking, cases, granted, judge } = require("../support/cases");
const { claim, configMap, deployment, provider } = require("../support/literals");
const { STACK, judgeModel } = require("../support/run");

const REMOVAL = "no-guarded-removal";
const checkout = { commit: "4f2a9c1".padEnd(40, "0"), branch: "main", author: "Ada" };
const BASE = [provider(), deployment()];
const DATABASE = { type: "aws:rds/instance:Instance", name: "orders" };
const workers = (amount) => Array.from({ length: amount }, (_, n) => deployment({ name: `worker-${n}` }));
const behind = (...added) => ({ deployed: [...BASE, ...added], proposed: BASE, answers: { checkout } });

cases({
  "a worker, a claim, a ConfigMap and a database go": {
    ...behind(...workers(1), claim(), configMap("a"), DATABASE),
    blocks: REMOVAL,
    loses: [
      "PersistentVolumeClaim uploads",
      "ConfigMap settings",
      "aws:rds/instance:Instance orders",
      "Deployment worker-0",
    ],
    says: /commit 4f2a9c1 \(branch "main", by "Ada"\)/,
  },
  "only a database goes": { ...behind(DATABASE), blocks: REMOVAL },
  "more go than the tree shows": {
    ...behind(...workers(30)),
    blocks: REMOVAL,
    says: /In full: (Deployment shop\/worker-\d+(, | and |\.)){30}/,
  },
  "what goes is retained": behind(configMap("a", {}, { retainOnDelete: true })),
  "what goes was only read": behind({ ...DATABASE, external: true }),
  "the stack is disposable": { ...behind(DATABASE), settings: { disposableStacks: ["*"] } },
  "git is not to be asked": { ...behind(DATABASE), settings: { evidence: { git: false } } },
  "git cannot tell": {
    ...behind(...workers(1), configMap("a"), DATABASE),
    answers: {},
    notes: /worker-0\. Up to 3 .*maxStatelessRemovals.*ConfigMap shop\/settings and aws:rds\/instance:Instance orders/,
  },
});

test("a rollback's waiver does not cover one that removes more", () => {
  const stackConfig = granted(blocking(judge(behind(DATABASE))));
  assert.equal(judge({ ...behind(DATABASE, configMap("a")), stackConfig }).blocked, true);
});

test("only a run that removes something asks", () => {
  const asks = (program) => {
    let times = 0;
    const deployed = deploy(BASE, STACK);
    const proposed = propose(program, deployed, STACK).map((each) => each.proposed);
    judgeModel({ deployed, proposed, sources: { checkout: () => void times++ } });
    return times;
  };
  assert.equal(asks([provider(), deployment({ image: "web:2" }), claim()]), 0);
  assert.equal(asks([provider()]), 1);
});
