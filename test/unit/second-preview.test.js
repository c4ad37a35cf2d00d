// What the forecast makes of a second preview and of a state that an update has saved.
const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { describe, test } = require("node:test");
const { NO_HOST } = require("../../dist/src/kubernetes/clusters");
const { CannotJudge } = require("../../dist/src/model/errors");
const { CommandLine } = require("../../dist/src/pulumi/command-line");
const { previewAgain } = require("../../dist/src/pulumi/second-preview");
const { answerAtOnce } = require("../../dist/src/run/answers");
const { rulebookFor, wholeRun } = require("../../dist/src/run/whole-run");
const { deploy, propose } = require("../../dist/src/testing/literals");
const { NOW } = require("./support/cases");
const { POSIX_ONLY, folder } = require("./support/documents");
const { claim, deployment, provider } = require("./support/literals");
const { unknown } = require("pulumi-holdfast/testing");

const STACK = { project: "shop", stack: "prod" };

/** `sources` is given the URN of a name. `withStatus` names the resources whose previewed outputs have one. */
function judge(before, after, sources, { preview = true, withStatus = [] } = {}) {
  const deployed = deploy(before, STACK);
  const declared = propose(after, deployed, STACK);
  const all = [...deployed, ...declared.map(({ proposed }) => proposed)];
  const settled = new Map(
    declared.map(({ proposed: { urn, name }, ...rest }) => [
      urn,
      withStatus.includes(name) ? { ...rest, outputs: { status: {} } } : rest,
    ]),
  );
  const start = { stack: STACK, preview, now: NOW, stackConfig: {}, env: {}, host: NO_HOST, deployed };
  const stream = { ...start, proposed: declared.map(({ proposed }) => proposed), settled };
  const verdict = answerAtOnce(
    wholeRun(stream, rulebookFor({})),
    sources((name) => all.find((each) => each.name === name).urn, deployed),
  );
  return {
    ...verdict,
    blocks: verdict.findings.filter(({ level }) => level === "mandatory").map(({ policy }) => policy),
  };
}

describe("a chart lists no children", () => {
  const source = (tag) => ({ type: "acme:index:Machine", name: "machine", inputs: { tag } });
  const chart = (values) => ({
    type: "kubernetes:helm.sh/v3:Chart",
    name: "store",
    component: true,
    inputs: { values },
    dependsOn: { values: ["machine"] },
  });
  const before = [
    source(1),
    provider(),
    chart({}),
    claim({}, { parent: "store" }),
    deployment({}, { parent: "store" }),
  ];
  const after = [source(2), provider(), chart(unknown)];
  const answering = (answer) => (urnOf) => ({
    children: ({ exclude }) => (assert.deepEqual(exclude, [urnOf("machine")]), answer(urnOf)),
  });

  test("the second preview lacks its claim", () => {
    const { findings } = judge(
      before,
      after,
      answering((urnOf) => ({ continued: [urnOf("web")], parents: [urnOf("store")] })),
    );
    assert.match(findings.find(({ policy }) => policy === "no-guarded-removal").summary, /"uploads" is no longer/);
  });

  for (const [situation, answer, notice] of [
    ["has them all", (urnOf) => ({ continued: [urnOf("web"), urnOf("uploads")], parents: [] })],
    ["is left to guardedUp", () => "deferred"],
    ["shows none either", () => ({ continued: [], parents: [] }), /lists no children/],
    [
      "cannot be run",
      () => {
        throw new CannotJudge("why not");
      },
      /lists no children.*why not/,
    ],
  ]) {
    test(`the second preview ${situation}`, () => {
      const { blocks, notices } = judge(before, after, answering(answer));
      assert.deepEqual(blocks, []);
      assert.match(notices.join(), notice ?? /^$/);
    });
  }

  test("none of them is guarded, so nothing is asked", () => {
    const plain = {
      type: "kubernetes:core/v1:ConfigMap",
      name: "settings",
      parent: "store",
      provider: "cluster",
      inputs: {},
    };
    assert.deepEqual(judge([...before.slice(0, 3), plain], after, answering(assert.fail)).notices, []);
  });
});

describe("a component's claim has a new URN and no alias", () => {
  const app = { type: "acme:index:App", name: "app", component: true };
  const program = (name, inputs = {}) => [provider(), app, claim(inputs, { name, parent: "app" })];
  const [before, after] = [program("old"), program("new")];
  const saved =
    (...names) =>
    (urnOf, deployed) => ({
      savedIds: () => Object.fromEntries(names.map((name) => [urnOf(name), deployed.at(-1).id])),
    });
  const steps =
    (...names) =>
    (urnOf) => ({ children: () => ({ continued: names.map(urnOf), parents: [] }) });
  const [RENAME, update, shown] = [["one-resource-per-object"], { preview: false }, { withStatus: ["new"] }];

  for (const [situation, sources, options, blocks] of [
    ["the update has saved a migration", saved("new"), update, []],
    ["the update has saved none", saved("old"), update, RENAME],
    ["the update has imported it a second time", saved("old", "new"), update, RENAME],
    ["the preview shows it as created", () => ({}), {}, RENAME],
    ["the preview shows its status", () => ({}), shown, []],
    ["the engine's steps continue it", steps("new"), shown, []],
    ["the engine's steps import it", steps(), shown, RENAME],
  ]) {
    test(situation, () => assert.deepEqual(judge(before, after, sources, options).blocks, blocks));
  }

  test("it is migrated and replaced at once", () => {
    const { blocks } = judge(
      program("old", { storageClassName: "a" }),
      program("new", { storageClassName: "b" }),
      saved("new"),
      update,
    );
    assert.deepEqual(blocks, ["no-guarded-replacement"]);
  });
});

test(
  "a flag that Holdfast does not know is passed to the preview, unless a preview has no such flag",
  POSIX_ONLY,
  async () => {
    const cwd = folder({
      preview: `
      const args = process.argv.slice(2);
      require("node:fs").writeFileSync("args", args.join(" "));
      if (args.includes("--only-up")) { console.error("error: unknown flag: --only-up"); process.exit(1); }
      console.log('a warning\\n{"sequence":0,"summaryEvent":{}}');`,
    });
    const commandLine = new CommandLine(["up", "-f", "--only-up", "3", "--for-both", "4", "-r"], {});
    const invocation = {
      commandLine,
      project: { file: "Pulumi.yaml" },
      stackArgument: "prod",
      cli: { command: process.execPath, cwd },
    };
    assert.deepEqual((await previewAgain(invocation, { purpose: "gate", flags: [] })).errors, []);
    assert.match(
      fs.readFileSync(path.join(cwd, "args"), "utf8"),
      /^--json --stack=prod --refresh=true --for-both 4 --non/,
    );
  },
);
