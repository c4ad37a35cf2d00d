// `holdfast audit` on saved exports.
const assert = require("node:assert/strict");
const { spawnSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { after, describe, test } = require("node:test");
const { audit } = require("../../../dist/src/cli/audit");
const { readStackConfig } = require("../../../dist/src/pulumi/stack-file");
const { deploy } = require("../../../dist/src/testing/literals");
const {
  claim,
  configMap,
  deployment,
  kubeconfig,
  namespace,
  object,
  provider,
  shop,
  statefulSet,
  TOKEN,
} = require("../support/literals");
const { exportOf, sealed } = require("../support/sealed");
const { secret } = require("pulumi-holdfast/testing");

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "holdfast-"));
after(() => fs.rmSync(scratch, { recursive: true }));
delete process.env.HOLDFAST_ALLOW;

const stateOf = (literals) => exportOf(deploy(literals, { project: "shop", stack: "prod" }));
const NO_EVIDENCE = { evidence: { provider: false, chart: false, cluster: false } };

/** Writes a folder of JSON files, which is YAML too. */
function folderWith(files) {
  const folder = fs.mkdtempSync(path.join(scratch, "f"));
  for (const [name, content] of Object.entries(files))
    fs.writeFileSync(path.join(folder, name), JSON.stringify(content));
  return folder;
}

/** With `settings`, `policies` or `config` there is a project, in which all evidence is turned off. */
async function audited(literals, { format = "json", seal, stack, ...project } = {}) {
  const folder = folderWith({
    "state.json": seal ? sealed(stateOf(literals)) : stateOf(literals),
    "Pulumi.yaml": { name: project.name ?? "shop" },
    "Pulumi.prod.yaml": { config: project.config },
    "holdfast.json": { ...project.policies, "pack-settings": { ...NO_EVIDENCE, ...project.settings } },
  });
  const directory = Object.keys(project).length ? folder : undefined;
  const { output } = await audit({ directory, stack, state: path.join(folder, "state.json"), format, colour: false });
  assert.ok(!output.includes(TOKEN));
  return format === "json" ? JSON.parse(output) : output;
}

const outline = ({ risks }) =>
  risks.map(
    ({ edit, policy, urn, casualties }) =>
      `${edit ?? policy} ${urn.split("::").at(-1)}: ${casualties.map(({ name }) => name)}`,
  );
const identified = provider({ clusterIdentifier: "one" });
const template = { volumeClaimTemplates: [{ metadata: { name: "data" } }], replicas: 2 };
const retention = (whenScaled) => ({ ...template, persistentVolumeClaimRetentionPolicy: { whenScaled } });
const using = (...names) => ({ dependsOn: { spec: names } });

describe("edits", () => {
  for (const [spelling, options, inputs] of [
    ["in plain text", {}, {}],
    ["encrypted", { seal: true }, {}],
    ["a path", {}, { kubeconfig: "/etc/kube/config" }],
    ["chosen from by context", {}, { kubeconfig: kubeconfig({ others: { b: "https://b" } }), context: "b" }],
  ]) {
    test(`a provider with no clusterIdentifier, whose kubeconfig is ${spelling}`, async () => {
      const report = await audited([provider(inputs), claim()], options);
      assert.deepEqual(outline(report), ["address cluster: uploads"]);
      assert.match(report.risks[0].fix.join("\n"), /^Set the provider's clusterIdentifier[^\n]*$/);
      assert.deepEqual(
        outline(await audited([provider({ ...inputs, clusterIdentifier: "one" }), claim()], options)),
        [],
      );
    });
  }

  test("a provider that is too old for a clusterIdentifier", async () => {
    assert.match((await audited([provider({}, { version: "4.10.0" }), claim()])).risks[0].fix[0], /4\.16\.0 or later/);
  });

  test("a ConfigMap and an encrypted Secret each take the same StatefulSet along", async () => {
    const login = object("core/v1:Secret", "login", { data: secret({ key: TOKEN }) });
    const report = await audited([identified, configMap("a"), login, statefulSet({}, using("settings", "login"))], {
      seal: true,
    });
    assert.deepEqual(outline(report), ["data settings: db", "data login: db"]);
    assert.match(report.risks[1].fix[0], /enableSecretMutable/);
  });

  test("a ConfigMap that is auto-named, or edited in place, takes nothing", async () => {
    const autoNamed = configMap("a", { metadata: { annotations: { "pulumi.com/autonamed": "true" } } });
    const mutable = provider({ clusterIdentifier: "one", enableConfigMapMutable: "true" });
    for (const before of [
      [identified, autoNamed],
      [mutable, configMap("a")],
    ])
      assert.deepEqual(outline(await audited([...before, statefulSet({}, using("settings"))])), []);
  });

  test("a StatefulSet's claims are data, and go with a scale-down only if its policy says so", async () => {
    const [dropping, keeping] = await Promise.all(
      ["Delete", "Retain"].map((each) => audited([identified, statefulSet(retention(each))])),
    );
    assert.deepEqual([outline(dropping), outline(keeping)], [["scale-down db: data-db-0,data-db-1"], []]);
    assert.deepEqual(
      keeping.data.map(({ name }) => name),
      ["data-db-0", "data-db-1"],
    );
  });

  test("protect stops the removal of a Namespace that has it, and not of one whose claim has it", async () => {
    const inner = await audited([identified, namespace(), claim({}, { protect: true })]);
    assert.deepEqual([inner.risks[0].protectedBy, inner.protections[0].bypassed], [[], true]);
    const outer = await audited([
      identified,
      namespace("shop", { protect: true }),
      claim({}, { retainOnDelete: true }),
    ]);
    assert.deepEqual([outer.risks[0].protectedBy.length, outer.risks[0].fix], [1, []]);
    assert.deepEqual(
      outer.protections.map(({ bypassed }) => bypassed),
      [false, false],
    );
  });

  test("forty clusters with encrypted kubeconfigs and the same names are kept apart, and the text counts what it leaves out", async () => {
    const fleet = Array.from({ length: 40 }, (_, n) => [
      provider({}, { name: `p${n}` }),
      namespace("shop", { name: `shop${n}`, provider: `p${n}` }),
      claim({}, { name: `uploads${n}`, provider: `p${n}` }),
    ]).flat();
    const report = await audited(fleet, { seal: true });
    assert.deepEqual([report.risks.length, report.data.length], [80, 40]);
    assert.ok(report.risks.every(({ casualties }) => casualties.length === 2));
    assert.match(await audited(fleet, { format: "text" }), /and 60 more: --format json lists all/);
  });

  test("the worst comes first", async () => {
    const old = claim({ metadata: { name: "old", namespace: "attic" } }, { name: "old", pendingDeletion: true });
    const report = await audited([
      provider(),
      ...shop(),
      configMap("a"),
      statefulSet(retention("Delete"), using("settings")),
      old,
    ]);
    assert.deepEqual(
      report.risks.map(({ edit }) => edit),
      [null, "scale-down", "address", "removal", "data"],
    );
  });
});

describe("as it stands", () => {
  test("a withdrawn version beside another", async () => {
    const second = provider({ clusterIdentifier: "two" }, { name: "second", version: "4.5.0" });
    const report = await audited([identified, second, claim()]);
    assert.deepEqual(outline(report), ["consistent-provider-versions : "]);
    assert.match(report.notices.join("\n"), /kubernetes 4\.5\.0, which was withdrawn/);
  });

  test("every stale waiver is listed, and none hides an edit", async () => {
    const config = Object.fromEntries([1, 2, 3, 4, 5, 6, 7].map((n) => [`holdfast:allow-old-${n}`, "2020-01-01 done"]));
    const central = (expires) => ({ stack: "prod", urn: "*", reason: "all", expires });
    const settings = { waivers: [central("2099-01-01"), central("2020-01-01")] };
    const report = await audited([provider({}, { version: "4.18.0" }), claim()], { config, settings });
    assert.deepEqual(outline(report), ["address cluster: uploads"]);
    assert.equal(report.notices.filter((line) => /expired on 2020-01-01/.test(line)).length, 8);
  });

  test("settings that let a loss through are named, and the loss is still listed", async () => {
    const options = {
      policies: { "no-provider-replacement": "disabled" },
      settings: { ignoreStacks: ["prod"] },
      format: "text",
    };
    assert.match(
      await audited([provider(), claim()], options),
      /no-provider-replacement \(disabled\)[^]*is in ignoreStacks/,
    );
  });

  test("a configuration of half the size at which no pack starts", async () => {
    const notices = async (size) => (await audited([identified], { config: { big: "x".repeat(size) } })).notices.join();
    assert.deepEqual([await notices(60_000), /about 70 KB\. Above 131 KB/.test(await notices(70_000))], ["", true]);
  });

  test("the size of a configuration is that of the engine's JSON", () => {
    const secure = { secure: `v1:${"n".repeat(16)}:${Buffer.alloc(16 + 300).toString("base64")}` };
    const folder = folderWith({
      "Pulumi.yaml": { name: "a", config: { kept: { default: "<" }, over: "long default" } },
      "Pulumi.s.yaml": { config: { "a:over": { b: "c" }, "a:key": secure } },
    });
    const { values, bytes } = readStackConfig(path.join(folder, "Pulumi.yaml"), "s");
    assert.deepEqual(values, { "a:kept": "<", "a:over": '{"b":"c"}' });
    const exact = String.raw`{"a:kept":"\u003c","a:over":"{\"b\":\"c\"}","a:key":""}`.length + 300;
    assert.ok(Math.abs(bytes - exact) <= 2, `${bytes} against ${exact}`);
  });
});

test("names stay text in Markdown and in a terminal", async () => {
  const name = "```\n# @all \u001b[2J<b>";
  const literals = [provider(), deployment({}, { name, protect: true })];
  const [markdown, text] = [
    await audited(literals, { format: "markdown" }),
    await audited(literals, { format: "text" }),
  ];
  assert.match(text, /```\\u000a# @all \\u001b\[2J/);
  assert.ok(![markdown, text].join().includes("\u001b"));
  assert.doesNotMatch(markdown.replace(/^(`{3,})text\n[^]*?\n\1$/gm, ""), /@all|<b>/);
});

describe("it cannot report", () => {
  test("the export is of another stack or project", async () => {
    await assert.rejects(audited(shop({ provider: undefined }), { stack: "dev" }), /of the stack "prod", not "dev"/);
    await assert.rejects(audited([identified], { name: "other" }), /of the project "shop", not "other"/);
  });

  test("the settings have an error", async () => {
    await assert.rejects(
      audited([identified], { settings: { ignoreStack: [] } }),
      /cannot use holdfast.json: .*ignoreStack/,
    );
  });

  test("the command exits 0 with a report, and 2 without", () => {
    const cwd = folderWith({ "state.json": stateOf([provider(), claim()]), "other.json": {} });
    const run = (...args) =>
      spawnSync(process.execPath, [require.resolve("../../../dist/src/cli/main"), "audit", ...args], {
        cwd,
        encoding: "utf8",
      });
    const outcomes = [run("--state", "state.json"), run("--state", "other.json"), run(), run("missing")];
    assert.deepEqual(
      outcomes.map(({ status }) => status),
      [0, 2, 2, 2],
    );
    assert.match(
      outcomes.map(({ stdout, stderr }) => stdout + stderr).join(),
      /1 object holds data[^]*not a state export[^]*no Pulumi.yaml[^]*not a folder/,
    );
  });
});

test("a claim was deleted for a replacement, and the update then failed", async () => {
  const text = await audited([provider({ clusterIdentifier: "prod" }), claim({}, { pendingReplacement: true })], {
    format: "text",
  });
  assert.match(text, /^shop\/prod: 1 finding needs attention now/);
  assert.match(text, /"uploads" was deleted for a replacement, and not made again/);
});

test("two resources manage one claim, unless one is retained or they are on two clusters", async () => {
  const far = provider({ kubeconfig: kubeconfig({ server: "https://two.example.com" }) }, { name: "far" });
  const found = async (more) =>
    outline(await audited([provider(), far, claim(), claim({}, { name: "again", ...more })])).filter((line) =>
      line.startsWith("one-"),
    );
  assert.deepEqual(await found(), ["one-resource-per-object uploads: uploads"]);
  assert.deepEqual(await found({ retainOnDelete: true }), []);
  assert.deepEqual(await found({ provider: "far" }), []);
});

test("a Namespace and a claim have secret names", async () => {
  const metadata = { name: secret("hidden-claim"), namespace: secret("hidden-space") };
  const literals = [
    provider(),
    namespace(secret("hidden-space")),
    claim({ metadata }),
    claim({ metadata }, { name: "again" }),
  ];
  for (const options of [{}, { seal: true }, { format: "text" }, { format: "markdown" }]) {
    const printed = JSON.stringify(await audited(literals, options));
    assert.match(printed, /name of shop/);
    assert.doesNotMatch(printed, /hidden/);
  }
});
