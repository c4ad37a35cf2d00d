const assert = require("node:assert/strict");
const { test } = require("node:test");
const fc = require("fast-check");
const { redeclared } = require("../../../dist/src/model/resources");
const { DeployedStack } = require("../../../dist/src/model/deployed-stack");
const { judgeModel } = require("../support/run");
const { NO_HOST } = require("../../../dist/src/kubernetes/clusters");
const { parseExport } = require("../../../dist/src/pulumi/parse-export");
const { NOW } = require("../support/cases");
const { CLAIM, DOWNGRADE, REMOVAL, stateOf } = require("../support/documents");
const { holds } = require("../support/property");
const { mutated } = require("../support/damage");
const { judged, outcome } = require("../support/outcome");
const { LINKED, RELEASE, RENAMED, STATE, THERE } = require("../support/busy-stack");

test("whatever is wrong with it, it hides nothing that the preview shows", () => {
  holds(mutated(STATE), fc.constantFrom(DOWNGRADE, REMOVAL), (state, shown) => {
    // An entry with this mark is gone already, which only the state can tell.
    fc.pre(!JSON.stringify(state).includes('"pendingReplacement":true'));
    assert.notEqual(judged(shown, { state })?.blocked, false);
  });
});

test("any values are wrong on either side of a change", () => {
  holds(
    mutated(STATE),
    mutated(stateOf([THERE, RENAMED, CLAIM, LINKED, RELEASE])),
    fc.constantFrom(0, 1, 2),
    (deployed, proposed, intact) => {
      outcome(() => {
        const [before, after] = [intact === 1 ? STATE : deployed, intact === 2 ? STATE : proposed].map(parseExport);
        const stack = new DeployedStack(after);
        const circumstances = {
          stack: { project: "shop", stack: "prod" },
          preview: true,
          now: NOW,
          stackConfig: {},
          env: {},
        };
        const settled = new Map(after.map((resource) => [resource.urn, resource]));
        return judgeModel({
          ...circumstances,
          deployed: before,
          host: NO_HOST,
          proposed: after.map((resource) => redeclared(resource, stack.providerOf(resource))),
          settled,
        });
      });
    },
  );
});
