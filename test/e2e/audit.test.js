const assert = require("node:assert/strict");
const path = require("node:path");
const { test } = require("node:test");
const { lab, must, run, shopProgram, TOKEN } = require("../rig");

const MAIN = path.join(lab.pack, "dist/src/cli/main.js");
const claimSpec = (storage) => ({ accessModes: ["ReadWriteOnce"], resources: { requests: { storage } } });

/** A shop with a protected claim, and a StatefulSet that goes with a Secret and drops its claims when it is scaled down. */
const program = (shop) => (it) => {
  const [options, namespace] = [{ provider: "${cluster}", version: "4.25.0" }, "${shop.metadata.name}"];
  const metadata = (name) => ({ name, namespace, annotations: { "pulumi.com/skipAwait": "true" } });
  const [labels, envFrom] = [{ app: "db" }, [{ secretRef: { name: "${login.metadata.name}" } }]];
  const spec = {
    serviceName: "db",
    replicas: 1,
    selector: { matchLabels: labels },
    template: { metadata: { labels }, spec: { containers: [{ name: "main", image: "db:1", envFrom }] } },
    volumeClaimTemplates: [{ metadata: { name: "data" }, spec: claimSpec("5Gi") }],
    persistentVolumeClaimRetentionPolicy: { whenScaled: "Delete" },
  };
  const resource = (type, properties, more) => ({
    type: `kubernetes:${type}`,
    properties,
    options: { ...options, ...more },
  });
  const chart = path.join(__dirname, "../rig/chart");
  const resources = {
    login: resource("core/v1:Secret", { metadata: metadata("login"), stringData: { password: "planted" } }),
    db: resource("apps/v1:StatefulSet", { metadata: metadata("db"), spec }),
    store: resource("helm.sh/v3:Release", { chart, name: "store", namespace, skipAwait: true }),
    uploads: resource(
      "core/v1:PersistentVolumeClaim",
      { metadata: metadata("uploads"), spec: claimSpec("1Gi") },
      { protect: true },
    ),
  };
  return shopProgram({ ...shop, resources })(it);
};

test("the audit of a deployed stack", async (t) => {
  const it = await lab.project({ program: program() });
  await must(it.pulumi(["up", "--yes", "--skip-preview"]));
  const ledger = { name: "ledger", namespace: it.tag };
  lab.apply({ apiVersion: "v1", kind: "PersistentVolumeClaim", metadata: ledger, spec: claimSpec("200Gi") });
  await must(it.pulumi(["config", "set", "holdfast:allow-remove-old-123456", "2020-01-31 done long ago"]));
  const objects = it.liveObjects();
  const audit = async (args, env) => {
    const result = await must(run(process.execPath, [MAIN, "audit", ...args], { env: { ...it.envVars, ...env } }));
    assert.doesNotMatch(result.output, new RegExp(`planted|${btoa("planted")}|${TOKEN}`));
    return result.stdout;
  };
  const outline = ({ risks }) =>
    risks.map(({ edit, urn, protectedBy }) => [edit, urn.split("::").at(-1), protectedBy.length]);
  const EDITS = [
    ["removal", "shop", 0],
    ["scale-down", "db", 0],
    ["removal", "store", 0],
    ["data", "login", 0],
    ["address", "cluster", 1],
  ];

  await t.test("with its project, it has others' claims, sizes, the cluster's ID and a stale waiver", async () => {
    const report = JSON.parse(await audit([it.workDir, "--format", "json"]));
    assert.deepEqual(outline(report), EDITS);
    assert.deepEqual(
      report.data.map(({ name, size, foreign = false }) => [name, size, foreign]),
      [
        ["data-db-0", "5Gi", false],
        ["ledger", "200Gi", true],
        ["store", "1Gi", false],
        ["uploads", "1Gi", false],
      ],
    );
    assert.deepEqual(
      report.protections.map(({ protect, bypassed }) => [protect, bypassed]),
      [[true, true]],
    );
    const { uid } = JSON.parse(lab.kubectl("get", "namespace", "kube-system", "--output=json")).metadata;
    assert.match(report.risks.at(-1).fix[0], new RegExp(`clusterIdentifier.*"${uid}"`));
    assert.match(report.notices.join("\n"), /^The waiver allow-remove-old-123456 .* expired on 2020-01-31/);
    assert.deepEqual([report.unseen, it.lostSince(objects)], [[], []]);
  });

  await t.test("with no passphrase, it finds the same edits and says what it could not see", async () => {
    const report = JSON.parse(await audit([it.workDir, "--format", "json"], { PULUMI_CONFIG_PASSPHRASE: undefined }));
    assert.deepEqual(outline(report), EDITS);
    assert.match(report.unseen.join("\n"), /kubeconfig is encrypted/);
  });

  await t.test("with an export alone, the cluster is not asked, though its credentials are there", async () => {
    const state = it.write("state.json", (await must(it.pulumi(["stack", "export", "--show-secrets"]))).stdout);
    const text = await audit(["--state", state], { PATH: "" });
    assert.match(text, /3 objects hold data/);
    assert.doesNotMatch(text, /ledger|Gi/);
  });

  await t.test("protect fails the preview of a new address, as it says", async () => {
    it.declare(program({ kubeconfig: { host: "localhost" } }));
    const preview = await it.pulumi(["preview"]);
    assert.equal(preview.verdict, "error");
    assert.match(preview.output, /marked for protection|is protected/);
  });
});
