const assert = require("node:assert/strict");
const { test } = require("node:test");
const fc = require("fast-check");
const yaml = require("js-yaml");
const { parseKubeconfig, select } = require("../../../dist/src/kubernetes/kubeconfig");
const { judge } = require("../support/cases");
const literals = require("../support/literals");
const { holds } = require("../support/property");
const { damaged, mutated, value } = require("../support/damage");
const { outcome } = require("../support/outcome");

const document = JSON.parse(
  literals.kubeconfig({
    server: "https://two.example.com",
    entry: { extensions: [{ name: "a", extension: { b: 1 } }] },
  }),
);
const movingTo = (kubeconfig) =>
  outcome(() =>
    judge({
      deployed: [literals.provider(), ...literals.shop()],
      proposed: [literals.provider({ kubeconfig }), ...literals.shop()],
    }),
  );

test("a damaged one passes only if it names no other server, and is never quoted", () => {
  holds(
    fc.oneof(
      damaged(yaml.dump(document)),
      damaged(JSON.stringify(document)),
      mutated(document).map((each) => yaml.dump(each)),
    ),
    (text) => {
      const [reading, verdict] = [parseKubeconfig(text, false), movingTo(text)];
      if (
        reading.is === "unreadable" ||
        (reading.is === "parsed" && select(reading.config, {}).cluster?.server === "https://two.example.com")
      )
        assert.ok(verdict.blocked);
      assert.ok(!JSON.stringify(verdict).includes(literals.TOKEN));
    },
  );
});

test("it reads alike as YAML and as JSON", () => {
  holds(mutated(document), (each) =>
    assert.deepEqual(parseKubeconfig(yaml.dump(each), true), parseKubeconfig(JSON.stringify(each), true)),
  );
});

test("any value is given as one, and is never quoted", () =>
  holds(fc.oneof(value, mutated(document)), (each) =>
    assert.ok(!JSON.stringify(movingTo(each) ?? "").includes(literals.TOKEN)),
  ));
