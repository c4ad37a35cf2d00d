const assert = require("node:assert/strict");
const { test } = require("node:test");
const yaml = require("js-yaml");
const { clusterSource } = require("../../dist/src/evidence/cluster");
const { localHost } = require("../../dist/src/pulumi/host");
const { lab } = require("../rig");

test("the kubeconfig gets its token from a credential plugin, and the API server accepts it", async (t) => {
  await lab.open();
  const config = yaml.load(lab.kubeconfig());
  const apiVersion = "client.authentication.k8s.io/v1";
  const reply = { apiVersion, kind: "ExecCredential", status: { token: config.users[0].user.token } };
  config.users[0].user = { exec: { apiVersion, command: "echo", args: [JSON.stringify(reply)] } };
  const source = clusterSource(localHost(lab.site, process.env), lab.site);
  t.after(() => source.close());
  const question = { access: { kubeconfig: JSON.stringify(config) }, groupKind: "/Namespace", name: "default" };
  assert.equal((await source.object(question, AbortSignal.timeout(60_000))).name, "default");
});
