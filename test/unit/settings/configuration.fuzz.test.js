const assert = require("node:assert/strict");
const { test } = require("node:test");
const fc = require("fast-check");
const { RULES } = require("../../../dist/src/run/rules");
const { DOWNGRADE } = require("../support/documents");
const { holds } = require("../support/property");
const { mutated, value } = require("../support/damage");
const { judged } = require("../support/outcome");

const CONFIG = {
  "pack-settings": {
    guardTypes: ["Secret"],
    unguardTypes: ["Job"],
    ignoreNamespaces: ["dev"],
    may: "block",
    downgrades: { aws: "^6" },
    allowLocalOverrides: true,
    waivers: [
      { stack: "dev", urn: "*", reason: "why", expires: "2027-01-01" },
      { package: "kubernetes", from: "4.25.0", to: "4.20.0", reason: "why", expires: "2027-01-01" },
    ],
  },
  "provider-version-in-range": { enforcementLevel: "advisory", ranges: { kubernetes: "^4" } },
  "no-withdrawn-provider": { withdrawn: [{ package: "kubernetes", version: "4.18.0", use: "4.18.1" }] },
  "require-protect": { types: ["Namespace"] },
  "no-guarded-removal": { maxStatelessRemovals: 1 },
};
const option = fc.constantFrom(
  ...RULES.flatMap((rule) => Object.keys(rule.options ?? {}).map((name) => [rule.name, name])),
);

test("with any settings, a downgrade blocks or a notice says why not", () => {
  holds(
    fc.oneof(
      mutated(CONFIG),
      fc.tuple(option, value).map(([[policy, name], content]) => ({ [policy]: { [name]: content } })),
    ),
    (config) => {
      const verdict = judged(DOWNGRADE, { config });
      assert.ok(!verdict || verdict.blocked || verdict.notices.length);
    },
  );
});
