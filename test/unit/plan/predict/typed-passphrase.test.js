// Runs whose state was read without the stack's passphrase.
const assert = require("node:assert/strict");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { describe, test } = require("node:test");
const { withoutMasks } = require("../../../../dist/src/evidence/masks");
const { CannotJudge } = require("../../../../dist/src/model/errors");
const { ShownSecrets } = require("../../../../dist/src/pack/shown-secrets");
const { parseExport } = require("../../../../dist/src/pulumi/parse-export");
const { NO_HOST } = require("../../../../dist/src/kubernetes/clusters");
const { answerAtOnce } = require("../../../../dist/src/run/answers");
const { judgePreview } = require("../../../../dist/src/run/preview");
const { judgeProgram, rulebookFor, verdictOf } = require("../../../../dist/src/run/whole-run");
const { deploy, propose } = require("../../../../dist/src/testing/literals");
const { NOW } = require("../../support/cases");
const { STACK } = require("../../support/run");
const { claim, deployment, kubeconfig, object, provider, release, statefulSet } = require("../../support/literals");
const { exportOf, sealed } = require("../../support/sealed");
const { secret, unknown } = require("pulumi-holdfast/testing");

const managed = (...names) => ({
  uid: "u1",
  managedFields: names.map((name) => ({
    manager: `pulumi-kubernetes-${name}`,
    fieldsV1: { "f:data": { "f:key": {} } },
  })),
});
const [KEPT, CREATED, UNSEEN] = [{ status: {} }, { metadata: { uid: "u1" } }, {}];
const live = (literal, outputs = { status: {} }) => ({
  ...literal,
  outputs: {
    ...literal.inputs,
    ...literal.outputs,
    metadata: { ...literal.inputs.metadata, ...managed("a") },
    ...outputs,
  },
});

/** One `pulumi up`: its preview and its update share a memory. `shown` gives each resource's outputs in the preview. */
function command(before, { sources = {}, config = {} } = {}) {
  const memory = new Map();
  const sealedState = { recall: (urn, values) => memory.get(urn + values) };
  const run =
    (preview) =>
    (after, shown = {}, stackConfig = {}) => {
      const deployed = parseExport(sealed(exportOf(deploy(before, STACK))));
      const declared = propose(after, deployed, STACK);
      const resources = declared.map(({ proposed }) => proposed);
      const settled = new Map(
        declared.map(({ proposed, ...rest }) => [proposed.urn, { ...rest, outputs: shown[proposed.name] ?? KEPT }]),
      );
      const start = {
        stack: STACK,
        preview,
        now: NOW,
        stackConfig,
        env: {},
        host: NO_HOST,
        deployed,
        sealed: sealedState,
      };
      function* previewing(run) {
        const plan = yield* judgePreview({ resources, settled }, run);
        for (const { urn, values, fate } of plan.declared.flatMap((step) => step.shownSecrets ?? []))
          memory.set(urn + values, fate);
      }
      const asking = preview
        ? verdictOf(start, rulebookFor(config), previewing)
        : judgeProgram(start, { resources, settled }, rulebookFor(config));
      return answerAtOnce(asking, withoutMasks(sources));
    };
  return { preview: run(true), update: run(false) };
}

const outline = ({ findings, notices }) => [
  ...findings.map(({ policy, certainty }) => `${policy} ${certainty}`),
  ...notices,
];
const waiverOf = ({ findings: [{ waiver }] }) => ({ [`holdfast:${waiver.key}`]: "2099-01-01 planned" });

describe("a secret kubeconfig", () => {
  const shop = (options, inputs) => [
    provider({ kubeconfig: secret(kubeconfig(options)), ...inputs }),
    live(deployment()),
    live(claim()),
  ];

  test("one resource that the preview keeps clears it, for the update too, whose token is another", () => {
    const { preview, update } = command(shop());
    assert.deepEqual(outline(preview(shop(), { web: UNSEEN })), []);
    assert.deepEqual(outline(update(shop({ token: "fresh" }))), []);
  });

  test("the update has another address than its preview had", () => {
    const { preview, update } = command(shop());
    preview(shop());
    assert.deepEqual(outline(update(shop({ server: "https://two" }))), ["no-provider-replacement may"]);
  });

  for (const [certainty, outputs] of [
    ["will", CREATED],
    ["may", UNSEEN],
  ]) {
    test(`the preview says that it ${certainty} be replaced, and that waiver holds for the update`, () => {
      const [{ preview, update }, moved] = [command(shop()), shop({ server: "https://two" })];
      const blocked = preview(moved, { web: outputs, uploads: outputs });
      assert.deepEqual(outline(blocked), [`no-provider-replacement ${certainty}`]);
      assert.equal(update(moved, {}, waiverOf(blocked)).blocked, false);
    });
  }

  test("an update with no preview blocks, unless the provider has a clusterIdentifier", () => {
    assert.match(command(shop()).update(shop()).findings[0].message, /cannot compare[^]*PULUMI_CONFIG_PASSPHRASE/);
    const identified = shop({}, { clusterIdentifier: "one" });
    assert.deepEqual(outline(command(identified).update(identified)), []);
  });

  test("what is not secret is judged as usual", () => {
    const [cluster, , uploads] = shop();
    const verdict = command(shop()).preview([cluster, deployment({ app: "other" }), uploads], { web: CREATED });
    assert.deepEqual(outline(verdict), ["no-guarded-replacement will"]);
  });

  test("an unknown one is not left to an update that cannot compare it", () => {
    const source = (mode) => ({
      type: "kubernetes:core/v1:Service",
      name: "source",
      inputs: { metadata: { name: "s", labels: { mode } } },
    });
    const fed = (inputs) => provider(inputs, { dependsOn: { kubeconfig: ["source"] } });
    const { preview } = command([source("a"), fed(), live(claim())]);
    const verdict = preview([source("b"), fed({ kubeconfig: unknown }), claim()], { uploads: UNSEEN });
    assert.deepEqual(outline(verdict), ["no-provider-replacement may"]);
    assert.match(verdict.findings[0].message, /PULUMI_CONFIG_PASSPHRASE/);
  });

  test("the default provider is upgraded", () => {
    const at = (name, version) => [provider({}, { name, version }), live(claim({}, { provider: name }))];
    const { preview, update } = command(at("default_4_18_0", "4.18.0"));
    assert.deepEqual(outline(preview(at("default_4_25_0", "4.25.0"))), []);
    assert.deepEqual(outline(update(at("default_4_25_0", "4.25.0"))), []);
  });
});

describe("a Secret that a StatefulSet goes with", () => {
  const shop = (key) => [
    provider({ clusterIdentifier: "one" }),
    live(object("core/v1:Secret", "login", { data: secret({ key }) }), {}),
    live(statefulSet({}, { dependsOn: { spec: ["login"] } })),
  ];

  test("the preview adds no field manager, so the data is the same", () => {
    const { preview, update } = command(shop("b25l"));
    assert.deepEqual(outline(preview(shop("b25l"), { login: { metadata: managed("a") } })), []);
    assert.deepEqual(outline(update(shop("b25l"))), []);
    assert.deepEqual(outline(update(shop("dHdv"))), ["no-guarded-replacement may"]);
  });

  test("the preview creates it anew", () => {
    const verdict = command(shop("b25l")).preview(shop("dHdv"), {
      login: { metadata: managed("a", "b") },
      db: CREATED,
    });
    assert.deepEqual(outline(verdict), ["no-guarded-replacement will"]);
    assert.deepEqual(
      verdict.findings[0].casualties.map(({ name }) => name),
      ["db"],
    );
    assert.doesNotMatch(JSON.stringify(verdict), /dHdv/);
  });

  test("nothing guarded goes with it, so an update with no preview passes", () => {
    assert.deepEqual(outline(command(shop("b25l").slice(0, 2)).update(shop("dHdv").slice(0, 2))), []);
  });
});

describe("a Release with secret values", () => {
  const shop = (key, inputs) => [
    provider({ clusterIdentifier: "one" }),
    live(release({ values: secret({ key }), ...inputs })),
  ];
  const rendering = (asked) => ({ sources: { chart: ({ inputs }) => (asked.push(inputs.values), { objects: [] }) } });

  test("one that keeps its status is not upgraded", () => {
    const { preview, update } = command(shop("one"), rendering([]));
    assert.deepEqual([outline(preview(shop("one"))), outline(update(shop("one")))], [[], []]);
  });

  test("an upgrade is rendered with the new values, and never with masked ones", () => {
    const asked = [];
    const { preview, update } = command(shop("one"), rendering(asked));
    assert.deepEqual([preview(shop("two"), { store: UNSEEN }).blocked, update(shop("two")).blocked], [true, true]);
    assert.match(update(shop("two")).findings[0].summary, /a secret in its values may have changed/);
    assert.deepEqual(new Set(asked.map(JSON.stringify)), new Set(['{"key":"two"}']));
  });

  test("an upgrade that reuses the masked values is not rendered", () => {
    const asked = [];
    const verdict = command(shop("one"), rendering(asked)).update(shop("two", { reuseValues: true }));
    assert.deepEqual(asked, []);
    assert.match(JSON.stringify(verdict), /without the stack's passphrase/);
  });
});

test("a guarded cloud resource with a secret is cleared by its ID", () => {
  const database = [
    { type: "aws:rds/instance:Instance", name: "db", id: "db-1", inputs: { username: secret("root") } },
  ];
  const previewed = (id) =>
    command(database, { config: { "pack-settings": { guardTypes: ["aws:rds*"] } } }).preview(database, { db: { id } });
  assert.deepEqual([outline(previewed("db-1")), outline(previewed(unknown))], [[], ["no-guarded-replacement may"]]);
});

test("a masked value is put to no source", () => {
  const { diff } = withoutMasks({ diff: () => assert.fail("it was asked") });
  assert.throws(() => diff({ oldOutputs: { keys: [{ admin: "[secret]" }] } }), CannotJudge);
});

test("what a preview showed counts for no other command", (t) => {
  const env = { PULUMI_HOME: fs.mkdtempSync(path.join(os.tmpdir(), "holdfast-")) };
  t.after(() => fs.rmSync(env.PULUMI_HOME, { recursive: true }));
  const recalled = (engine, facts) => {
    const preview = new ShownSecrets("shop/prod", "7 100", env);
    preview.save([{ urn: "urn", values: "facts", fate: "kept" }]);
    return new ShownSecrets("shop/prod", engine, env).recall("urn", facts);
  };
  assert.deepEqual(
    [recalled("7 100", "facts"), recalled("7 101", "facts"), recalled(undefined, "facts"), recalled("7 100", "other")],
    ["kept", undefined, undefined, undefined],
  );
  assert.deepEqual(fs.readdirSync(path.join(env.PULUMI_HOME, "holdfast", "shown")), []);
});
