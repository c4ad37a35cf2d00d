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

const chartWith = (inputs, ...names) =>
  release(inputs, { outputs: { resourceNames: { "PersistentVolumeClaim/v1": names.map((name) => `shop/${name}`) } } });
const removalOf = (chart) => judge({ deployed: [site, chart], proposed: [site] });

for (const [situation, inputs, name, shown] of [
  ["as it is", { values: { tenant: secret(NAME) } }, `data-${NAME}-0`, "data-*-0"],
  ["in a list", { values: { tenants: secret([{ id: NAME }]) } }, NAME, "*"],
  ["as a key", { values: { tenants: secret({ [NAME]: true }) } }, `${NAME}-db`, "*-db"],
  ["among values that are all secret", { values: secret({ tenant: NAME }) }, `${NAME}-db`, "*-db"],
  ["from a secret file", { values: { tenant: NAME }, valueYamlFiles: secret(["a"]) }, `${NAME}-db`, "*-db"],
  ["made fit for a name", { values: { tenant: secret("Acme_Merger") } }, `${NAME}-db`, "*-db"],
  ["cut short", { values: { tenant: secret(`${NAME}-of-2027`) } }, `${NAME}-db`, "*-db"],
  ["that is short", { values: { tenant: secret("acme") } }, "db-acme", "db-*"],
  ["that is a number", { values: { account: secret(4711) } }, "db-4711", "db-*"],
  ["that is still encrypted", { values: { fullnameOverride: "[secret]" } }, `${NAME}-db`, "*"],
]) {
  test(`a chart builds a name from a secret value ${situation}`, () => {
    const verdict = removalOf(chartWith(inputs, name));
    assert.ok(blocking(verdict)[0].message.includes(`shop/${shown.replace("*", "[secret value of store]")} `));
    assert.doesNotMatch(JSON.stringify(verdict), /acme|4711/);
  });
}

test("secret values that are in no name, or that the Release's own name shows, change no finding", () => {
  const values = { password: "store", word: "the", mode: "Release", url: "files-server://a", replicas: 1 };
  const messageWith = (given) => blocking(removalOf(chartWith({ values: given }, "store-files-1")))[0].message;
  assert.equal(messageWith(secret(values)), messageWith(values));
});

test("a workload with a secret name is removed with only a notice", () => {
  const worker = object("apps/v1:Deployment", "worker", { metadata: { name: secret(NAME) } });
  const { notices } = judge({ deployed: [site, deployment(), worker], proposed: [site, deployment()] });
  assert.match(notices.join(), /This removes Deployment shop\/\[name of worker\]/);
});
