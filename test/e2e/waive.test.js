const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { test } = require("node:test");
const { lab, must, notices, run, shopProgram, violations } = require("../rig");
const { onTerminal } = require("../rig/terminal");
const { recipe, typed } = require("./support/recipes");

const HOLDFAST = path.join(lab.pack, "dist/src/cli/main.js");
const SECRET = "acme-merger-plans";
const SIZE = { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } };

/** From another folder, and with no terminal. */
const holdfast = ({ workDir, envVars, stackName }, ...args) =>
  run(process.execPath, [HOLDFAST, ...args, "-C", workDir, "--stack", stackName], { env: envVars });
const waiversOf = ({ workDir, stackName }) =>
  fs.readFileSync(path.join(workDir, `Pulumi.${stackName}.yaml`), "utf8").match(/holdfast:\S+(?=:)/g) ?? [];
const options = { provider: "${cluster}", version: "4.25.0" };
const metadata = (name) => ({
  name,
  namespace: "${shop.metadata.name}",
  annotations: { "pulumi.com/skipAwait": "true" },
});

test("a service with a database is retired with waive, up and waive --prune", async () => {
  const labels = { app: "db" };
  const spec = {
    serviceName: "db",
    selector: { matchLabels: labels },
    template: { metadata: { labels }, spec: { containers: [{ name: "main", image: "db:1" }] } },
    volumeClaimTemplates: [{ metadata: { name: "data" }, spec: SIZE }],
    persistentVolumeClaimRetentionPolicy: { whenDeleted: "Delete" },
  };
  const resources = {
    db: { type: "kubernetes:apps/v1:StatefulSet", properties: { metadata: metadata("db"), spec }, options },
    plans: {
      type: "kubernetes:core/v1:PersistentVolumeClaim",
      properties: { metadata: metadata({ "fn::secret": SECRET }), spec: SIZE },
      options,
    },
  };
  const it = await lab.project({ program: shopProgram({ resources }) });
  await must(it.pulumi(["up", "--yes", "--skip-preview"]));
  lab.kubectl("wait", "--for=create", "pvc/data-db-0", "--namespace", it.tag, "--timeout=120s");
  const objects = it.liveObjects();
  it.declare(shopProgram({ without: ["uploads"] }));

  const unasked = await holdfast(it, "waive", "the shop has closed");
  assert.deepEqual([unasked.code, waiversOf(it)], [2, []], unasked.output);
  assert.match(unasked.stderr, /add --yes/);

  const [waive, deploy, prune] = recipe("Retire a service")[0].split("\n");
  const PATH = `${path.join(lab.pack, "bin")}${path.delimiter}${process.env.PATH}`;
  const env = { ...process.env, ...it.envVars, PATH };
  const asked = await onTerminal(it.workDir, env, ["sh", "-c", waive], "Type yes", () => "yes\r");
  assert.deepEqual([asked.code, waiversOf(it).length], [0, 3], asked.output);
  for (const shown of [/StatefulSet \w+\/db/, /\w+\/data-db-0 \(data/, /\w+\/uploads \(data/, /\w+\/plans \(data/])
    assert.match(asked.output, shown);

  const up = await must(typed(it, deploy));
  // Once in the preview, and once in the update.
  assert.equal(notices(up).match(/Let through/g).length, 2 * 3, up.output);
  for (const label of ["StatefulSet/db", "PersistentVolumeClaim/uploads", `PersistentVolumeClaim/${SECRET}`])
    assert.ok(it.lostSince(objects).includes(label), label);

  const pruned = await must(typed(it, prune));
  assert.deepEqual([pruned.stdout.match(/\(spent\)/g).length, waiversOf(it)], [3, []]);
  assert.ok(![unasked.output, asked.output, notices(up)].join().includes(SECRET));
});

test("check sees a claim that a secret value drops from a chart, and prints the pack's waiver, which works when masked", async () => {
  const program = (claim) => {
    const values = { claim: { "fn::secret": claim } };
    const chart = path.join(lab.pack, "test/rig/chart");
    const properties = { name: "store", namespace: "${shop.metadata.name}", chart, skipAwait: true, values };
    const resources = { depot: { type: "kubernetes:helm.sh/v3:Release", properties, options } };
    return shopProgram({ resources, without: claim ? [] : ["uploads"] });
  };
  const it = await lab.project({ program: program("yes") });
  await must(it.pulumi(["config", "set", "--secret", "word", "uploads"]));
  await must(it.pulumi(["up", "--yes", "--skip-preview"]));
  it.declare(program(""));

  const checked = await holdfast(it, "check", "--format", "json");
  const { findings, unseen } = JSON.parse(checked.stdout);
  assert.deepEqual([checked.code, unseen], [1, []], checked.output);
  assert.match(findings[0].message, /will drop PersistentVolumeClaim \w+\/store/);
  const judged = await it.wrapped(["preview"]);
  assert.deepEqual(
    violations(judged)
      .match(/pulumi config set .*/g)
      .sort(),
    findings.map(({ waiver }) => waiver.command.replace("uploads", "[secret]")).sort(),
  );
  assert.match(notices(judged), /2 findings block this change, which deletes 2 objects, 2 of them with data\./);

  it.grantWaivers(judged);
  const kept = await must(holdfast(it, "waive", "--prune"));
  assert.match(kept.stdout, /^No waiver/);
  await must(holdfast(it, "check"));
});
