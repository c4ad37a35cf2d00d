const assert = require("node:assert/strict");
const { test } = require("node:test");
const { secret } = require("pulumi-holdfast/testing");
const { blocking, granted, judge } = require("../support/cases");
const { claim, component, deployment, namespace, object, provider, release } = require("../support/literals");

const NAME = "acme-merger";
const site = provider({ clusterIdentifier: "prod" });
const named = (name) => claim({ metadata: { name } });
const inSecretNamespace = [namespace(secret(NAME)), claim({ metadata: { namespace: secret(NAME) } })];
const installed = { outputs: { resourceNames: { "PersistentVolumeClaim/v1": [`shop/${NAME}-data`] } } };
const wholly = { ...claim(), inputs: { metadata: secret({ name: NAME, namespace: "shop" }) } };

for (const [situation, deployed, proposed, says] of [
  ["a claim is removed", [named(secret(NAME))], [], /shop\/\[name of uploads\]/],
  ["a claim's whole metadata is secret", [wholly], [], /\[name of uploads\]/],
  ["a Namespace is removed", inSecretNamespace, [], /\[name of shop\]\/uploads/],
  ["a Release is removed", [release({ name: secret(NAME) }, installed)], [], /shop\/\[name of store\]-data/],
  ["a claim gets it as its new name", [named("old")], [named(secret(NAME))], /to "\[name of uploads\]"/],
  ["a claim is renamed", [named(secret(NAME))], [{ ...named(secret(NAME)), name: "files" }], /This rename deletes/],
  [
    "a chart's child has it in its logical name",
    [component("app"), { ...named(secret(NAME)), name: `shop/${NAME}`, parent: "app" }],
    [component("app")],
    /allow-remove-\w{6} /,
  ],
]) {
  test(`a secret name, where ${situation}`, () => {
    const scenario = { deployed: [site, ...deployed], proposed: [site, ...proposed] };
    const verdict = judge(scenario);
    const waived = judge({ ...scenario, stackConfig: granted(blocking(verdict)) });
    assert.match(blocking(verdict)[0].message, says);
    assert.equal(waived.blocked, false);
    // Pulumi prints a URN, whatever is in it.
    const printed = JSON.stringify([verdict, waived], (key, value) => (key === "urn" ? undefined : value));
    assert.doesNotMatch(printed, new RegExp(NAME));
  });
}

test("a workload with a secret name is removed with only a notice", () => {
  const worker = object("apps/v1:Deployment", "worker", { metadata: { name: secret(NAME) } });
  const { notices } = judge({ deployed: [site, deployment(), worker], proposed: [site, deployment()] });
  assert.match(notices.join(), /This removes Deployment shop\/\[name of worker\]/);
});
