const assert = require("node:assert/strict");
const { test } = require("node:test");
const { isSameRelease } = require("../../../dist/src/kubernetes/release-identity");

const at = (seconds) => new Date(Date.UTC(2026, 0, 1, 0, 0, seconds)).toISOString();
const OUTPUTS = {
  timeout: 300,
  values: { db: { size: 2 }, word: "[secret]" },
  status: { revision: 2, version: "1.0.0" },
};
const STATE = { created: at(0), modified: at(600), outputs: OUTPUTS };
const RECORD = {
  revision: 2,
  chartVersion: "1.0.0",
  values: { db: { size: 2 }, word: "a" },
  firstDeployed: at(-10),
  lastDeployed: at(500),
  finished: at(599),
};
const INSTALLED = { created: at(900), modified: at(900) };

const CASES = {
  "the record is the state's": [{}, {}, true],
  "it has fewer revisions": [{}, { revision: 1 }, false],
  "it has another chart version": [{}, { chartVersion: "1.1.0" }, false],
  "it has another value": [{}, { values: { db: { size: 3 } } }, false],
  "it was made after the state was written": [{}, { lastDeployed: at(601), finished: at(602) }, false],
  "it was finished long before the stack's own install": [INSTALLED, {}, false],
  "it was imported later": [{ ...INSTALLED, outputs: { ...OUTPUTS, timeout: undefined } }, {}, undefined],
  "it was refreshed later": [{ modified: at(900) }, {}, undefined],
  "an upgrade by hand has superseded it": [{}, { finished: undefined }, undefined],
  "upgrades by hand have pushed it out of the history": [{}, { revision: 20, chartVersion: "2.0.0" }, undefined],
  "a later install has more revisions": [{}, { revision: 20, firstDeployed: at(700) }, false],
};
for (const [situation, [state, record, expected]] of Object.entries(CASES))
  test(situation, () => assert.equal(isSameRelease({ ...STATE, ...state }, { ...RECORD, ...record }), expected));
