// Tries every cell of the table "What is stopped" in docs/blind-spots.md.
const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { test } = require("node:test");
require("./support/guarded");
const { LocalWorkspace } = require("@pulumi/pulumi/automation");
const yaml = require("js-yaml");
const { guardedDestroy, guardedUp } = require("../../dist/src/automation");
const { attempt, lab, must, shopProgram, violations } = require("../rig");
const { kit } = require("../rig/kit");

const GUARDED = ["Deployment/web", "Namespace/shop", "PersistentVolumeClaim/uploads"];

function protectedShop(it) {
  const { resources } = shopProgram()(it);
  for (const resource of Object.values(resources))
    resource.options = { ...resource.options, protect: resource !== resources.cluster };
  return { resources };
}

const REMOVAL = { next: {}, inline: () => {}, policies: ["no-guarded-removal"] };
const COLUMNS = {
  "downgrade or replacement": {
    next: shopProgram({ version: "4.18.0", kubeconfig: { host: "localhost" } }),
    inline: (k) =>
      k.shop({ provider: k.provider({ kubeconfig: k.kubeconfig({ host: "localhost" }) }, { version: "4.18.0" }) }),
    policies: ["no-provider-downgrade", "no-provider-replacement"],
  },
  removal: REMOVAL,
  "removal, `require-protect`": {
    ...REMOVAL,
    program: protectedShop,
    settings: { "require-protect": { types: ["kubernetes:*"] } },
  },
};

const cli =
  (...args) =>
  (it, config) =>
    it.pulumi([...args, "--policy-pack", lab.pack, "--policy-pack-config", config]);
const stackUp = (it, config, program) =>
  attempt((io) => it.stack.up({ ...io, program, policyPacks: [lab.pack], policyPackConfigs: [config] }));
const ROWS = {
  "`pulumi preview`": cli("preview"),
  "`pulumi up`": cli("up", "--yes"),
  "`pulumi up --skip-preview`": cli("up", "--yes", "--skip-preview"),
  "`stack.up`, program on disk": (it, config) => stackUp(it, config),
  "`stack.up`, inline program": (it, config, { inline }) =>
    stackUp(it, config, async () => void inline(kit(it.tag, lab.port))),
  "`pulumi destroy`": (it) => it.pulumi(["destroy", "--yes"]),
  "`holdfast pulumi up`, even with `--skip-preview`": (it) => it.wrapped(["up", "--yes", "--skip-preview"]),
  "`holdfast pulumi destroy`": (it) => it.wrapped(["destroy", "--yes"]),
  "`guardedUp`": (it, settings) => attempt((io) => guardedUp(it.stack, { ...io, settings })),
  "`guardedDestroy`": (it, settings) => attempt((io) => guardedDestroy(it.stack, { ...io, settings })),
};

/** What each word in a cell claims of the run. All but "lost" also claim that every object is still there. */
const WORDS = {
  stopped: (run, { policies }) =>
    assert.ok(
      policies.some((policy) => (violations(run) || run.output).includes(policy)),
      run.output,
    ),
  protected: (run) =>
    assert.match(run.output, /cannot be deleted\s+because it is protected|as a resource is protected/),
  "**lost**": (run) => assert.match(run.output, /^Destroying/m),
};

function readTable() {
  const section = fs.readFileSync(path.join(lab.pack, "docs/blind-spots.md"), "utf8").split("## What is stopped")[1];
  const [[, ...columns], , ...rows] = /(^\|.*\n)+/m
    .exec(section)[0]
    .trim()
    .split("\n")
    .map((line) =>
      line
        .split("|")
        .slice(1, -1)
        .map((cell) => cell.trim()),
    );
  assert.deepEqual([columns, rows.map(([row]) => row)], [Object.keys(COLUMNS), Object.keys(ROWS)]);
  return rows.flatMap(([row, ...words]) => words.map((word, index) => ({ row, column: columns[index], word })));
}

async function deploy(program = shopProgram()) {
  const it = await lab.project({ program });
  await must(it.pulumi(["up", "--yes", "--skip-preview"]));
  const stack = await LocalWorkspace.selectStack(
    { workDir: it.workDir, stackName: it.stackName },
    { envVars: it.envVars },
  );
  return Object.assign(it, { stack, deployed: it.liveObjects() });
}

// A run that is stopped changes nothing, so one stack serves for all of them.
const shared = new Map();
const sharedStack = (program) => shared.get(program) ?? shared.set(program, deploy(program)).get(program);

async function tryCell(row, column, word) {
  const { program, next, settings = {} } = COLUMNS[column];
  const it = await (word === "**lost**" ? deploy(program) : sharedStack(program));
  it.declare(next);
  const run = await ROWS[row](it, it.write("holdfast.json", settings), COLUMNS[column]);
  WORDS[word](run, COLUMNS[column]);
  assert.deepEqual(it.lostSince(it.deployed), word === "**lost**" ? GUARDED : []);
  if (word !== "**lost**") assert.notEqual(run.verdict, "pass", run.output);
}

for (const { row, column, word } of readTable().filter((cell) => cell.word !== "does not apply"))
  test(`${row}, ${column}: ${word.replaceAll("*", "")}`, () => tryCell(row, column, word));

test("`pulumi destroy` takes no pack", async () => {
  const { code, output } = await (await sharedStack()).pulumi(["destroy", "--policy-pack", lab.pack]);
  assert.deepEqual([code !== 0, /unknown flag: --policy-pack/.test(output)], [true, true]);
});

test("a harmless change deploys under `up --skip-preview`, and Holdfast says nothing", async () => {
  const it = await sharedStack();
  it.declare(shopProgram({ image: "web:2" }));
  const run = await ROWS["`pulumi up --skip-preview`"](it, it.write("holdfast.json", {}));
  assert.equal(run.verdict, "pass", run.output);
  assert.match(run.output, /1 updated/);
  assert.doesNotMatch(run.output, /Holdfast:/);
});

test("the example workflow's steps deploy a harmless change", async () => {
  const it = await sharedStack();
  const example = path.join(lab.pack, "examples/github-actions");
  it.declare(shopProgram({ image: "web:3" }));
  it.write("holdfast.json", fs.readFileSync(path.join(example, "holdfast.json"), "utf8"));
  fs.mkdirSync(path.join(it.workDir, "node_modules"));
  fs.symlinkSync(lab.pack, path.join(it.workDir, "node_modules/pulumi-holdfast"));

  const { steps } = yaml.load(fs.readFileSync(path.join(example, "deploy.yml"), "utf8")).jobs.deploy;
  let run;
  for (const { command, policyPacks, policyPackConfigs } of steps
    .filter(({ uses }) => uses?.startsWith("pulumi/actions"))
    .map((step) => step.with)) {
    run = await attempt((io) =>
      it.stack[command]({ ...io, policyPacks: [policyPacks], policyPackConfigs: [policyPackConfigs] }),
    );
    assert.equal(run.verdict, "pass", run.output);
  }
  assert.match(run.output, /1 updated/);
});
