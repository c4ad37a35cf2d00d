const assert = require("node:assert/strict");
const { describe, test } = require("node:test");
const { runContext } = require("../../../dist/src/inventory/run-context");
const { Judge } = require("../../../dist/src/judge/judge");
const { NO_HOST } = require("../../../dist/src/kubernetes/clusters");
const { Notices } = require("../../../dist/src/report/notices");
const { rulebookFor } = require("../../../dist/src/run/whole-run");
const { NOW } = require("../support/cases");
const { STACK } = require("../support/run");

describe("the last line of a run that two findings block", () => {
  function summaryOf(...policies) {
    const rulebook = rulebookFor({});
    const start = { stack: STACK, preview: true, now: NOW, stackConfig: {}, env: {}, host: NO_HOST, deployed: [] };
    const judge = new Judge(rulebook, runContext(start, rulebook.settings()), new Notices(() => {}));
    for (const policy of policies) {
      const key = { verb: "do", subject: policy, facts: [policy] };
      judge.apply(rulebook.entries.get(policy), () => ({ key, summary: "Something is wrong.", advice: [] }));
    }
    return judge.summary();
  }

  test("`holdfast waive` can waive both", () =>
    assert.match(summaryOf("no-guarded-removal", "no-provider-downgrade"), /^2 findings block.*holdfast waive/));
  test("one is about the wrong cluster, which `holdfast waive` refuses", () =>
    assert.equal(summaryOf("no-guarded-removal", "no-wrong-cluster"), "2 findings block this change."));
});
