const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { test } = require("node:test");
const { lab, must, shopProgram, TOKEN } = require("../rig");
const { typingPassphrase } = require("../rig/terminal");
const { follows } = require("./support/safe-ways");

/** A shop with a secret in its kubeconfig, in a Secret that a StatefulSet goes with, and in a Release's values. */
const program =
  ({ password = "planted-1", ...shop } = {}) =>
  (it) => {
    const [options, namespace] = [{ provider: "${cluster}", version: "4.25.0" }, "${shop.metadata.name}"];
    const object = (type, name, body) => ({
      type: `kubernetes:${type}`,
      properties: { metadata: { name, namespace, annotations: { "pulumi.com/skipAwait": "true" } }, ...body },
      options,
    });
    const [labels, envFrom] = [{ app: "db" }, [{ secretRef: { name: "${login.metadata.name}" } }]];
    const template = { metadata: { labels }, spec: { containers: [{ name: "main", image: "db:1", envFrom }] } };
    const [chart, values] = [path.join(__dirname, "../rig/chart"), { key: { "fn::secret": "planted-0" } }];
    const resources = {
      login: object("core/v1:Secret", "login", { stringData: { password } }),
      db: object("apps/v1:StatefulSet", "db", {
        spec: { serviceName: "db", selector: { matchLabels: labels }, template },
      }),
      store: {
        type: "kubernetes:helm.sh/v3:Release",
        properties: { chart, name: "store", namespace, skipAwait: true, values },
        options,
      },
    };
    return shopProgram({ ...shop, resources })(it);
  };

test("a passphrase that is typed at the prompt", async (t) => {
  const it = await lab.project({ program: program() });
  await must(it.pulumi(["up", "--yes", "--skip-preview"]));
  const objects = it.liveObjects();
  const UP = ["up", "--yes", "--policy-pack", lab.pack];
  const up = async (options, verdict, ...flags) => {
    it.declare(program(options));
    const run = await typingPassphrase(it, [...UP, "--suppress-progress", ...flags]);
    assert.deepEqual([run.prompted, run.verdict], [true, verdict], run.output);
    assert.doesNotMatch(run.output, new RegExp(`planted|${TOKEN}`));
    assert.deepEqual(it.lostSince(objects), []);
    return run.output;
  };

  await t.test("a new image and a rotated token are deployed in silence", async () => {
    const output = await up({ image: "web:2", kubeconfig: { token: `${TOKEN}-2` } }, "pass");
    assert.match(output, /2 updated/);
    assert.doesNotMatch(output, /Holdfast:|\[advisory\]/);
  });

  await t.test("a new password that would take the StatefulSet along blocks the preview", async () => {
    const output = await up({ password: "planted-2" }, "block");
    assert.match(output, /Secret "login" will be replaced: its secret data changed[^]*StatefulSet \w+\/db/);
    assert.doesNotMatch(output, /Updating \(/);
  });

  await t.test("a new address in the kubeconfig blocks the preview", async () => {
    const output = await up({ kubeconfig: { host: "localhost" } }, "block");
    assert.match(output, /provider "cluster" will be replaced: its secret kubeconfig changed/);
    assert.doesNotMatch(output, /Updating \(/);
  });

  await t.test("an update with no preview of its own blocks, and passes once the passphrase is set", async () => {
    const shown = path.join(process.env.PULUMI_HOME, "holdfast", "shown");
    assert.match(fs.readFileSync(path.join(shown, fs.readdirSync(shown)[0]), "utf8"), /^(\w{32} \w{4} \w+\n?)+$/);
    const output = await up({ image: "web:3" }, "block", "--skip-preview");
    assert.match(output, /cannot get the plan of this update.*needs the stack's passphrase/);
    assert.match(output, follows("givePassphrase"));
    await must(it.pulumi([...UP, "--skip-preview"]));
    assert.deepEqual(it.lostSince(objects), []);
  });
});
