const assert = require("node:assert/strict");
const { test } = require("node:test");
const fc = require("fast-check");
const { readLocalWaivers } = require("../../../dist/src/settings/local-waivers");
const { DOWNGRADE } = require("../support/documents");
const { holds } = require("../support/property");
const { damaged, value } = require("../support/damage");
const { judged } = require("../support/outcome");

const { key: KEY } = judged(DOWNGRADE).findings[0].waiver;
const waived = (text) => !judged({ ...DOWNGRADE, config: { [`holdfast:${KEY}`]: text } }).blocked;

test("a damaged waiver counts only with a day that has not passed and a reason", () => {
  holds(fc.oneof(damaged("v1 2027-01-08 moving"), damaged("2026-12-24 moving"), value), (text) => {
    const day = typeof text === "string" && /^\s*(?:v0*1\s+)?(\d{4}-\d\d-\d\d)\s.*[\p{L}\p{N}]/su.exec(text)?.[1];
    assert.ok(!waived(text) || day >= "2026-12-25");
  });
});

test("any real day and reason are read back, from the stack and from the environment", () => {
  const day = fc
    .date({ min: new Date(0), max: new Date("9999-01-01"), noInvalidDate: true })
    .map((date) => date.toISOString().slice(0, 10));
  holds(day, fc.stringMatching(/^[a-z][a-z ,;='"]{0,20}[a-z]$/), (expires, reason) => {
    const read = readLocalWaivers(
      { "holdfast:allow-b": `${expires} ${reason}` },
      { HOLDFAST_ALLOW: `allow-a=${expires} ${reason}` },
    );
    assert.deepEqual(
      read.map((each) => [each.key, each.expires, each.reason]),
      [
        ["allow-a", expires, reason],
        ["allow-b", expires, reason],
      ],
    );
  });
});

test("a damaged HOLDFAST_ALLOW lets through only what it names", () => {
  holds(damaged(`allow-other=2027-01-08 a; ${KEY}=2027-01-08 b`), (text) =>
    assert.ok(judged(DOWNGRADE, { env: { HOLDFAST_ALLOW: text } }).blocked || text.includes(KEY)),
  );
});
