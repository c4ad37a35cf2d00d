const assert = require("node:assert/strict");
const { test } = require("node:test");
const { engineFrom, isEngine } = require("../../../dist/src/pulumi/find-engine");
const { variablesTelling } = require("../../../dist/src/pulumi/told-command");
const { folder } = require("../support/documents");

test("the CLI is told from its plugins and from Holdfast", () => {
  const engines = [
    "pulumi",
    "/usr/bin/pulumi",
    "/opt/pulumi-3.260.0",
    "/nix/store/a-pulumi/bin/.pulumi-wrapped",
    "C:\\Program Files\\Pulumi\\Pulumi.exe",
  ];
  const others = [
    "/bin/pulumi-language-nodejs",
    "/bin/pulumi-analyzer-policy",
    "/bin/pulumi-resource-aws",
    "/nix/store/a/bin/.pulumi-language-nodejs-wrapped",
    "/opt/pulumi/node",
    "C:\\pulumi\\node.exe",
    "",
  ];
  assert.deepEqual([...engines, ...others].filter(isEngine), engines);
});

const cwd = folder({ "Pulumi.yaml": "name: shop" });
const args = ["up", "--stack", "acme/prod", "--target", "a b"];
const inPack = (more, told = { executable: "/opt/pulumi", args, cwd }) => ({
  PULUMI_NODEJS_PROJECT: "shop",
  PULUMI_NODEJS_STACK: "prod",
  ...variablesTelling(told),
  ...more,
});
const SEEN = { pid: 7, started: "1", executable: "pulumi", cwd: undefined };

test("the system shows nothing, and the wrapper's word counts", () =>
  assert.deepEqual(
    { ...engineFrom(undefined, inPack()), identity: "" },
    { executable: "/opt/pulumi", args, cwd, pid: undefined, identity: "" },
  ));

test("ps runs the arguments together and lsof is missing, and the wrapper's word counts", () => {
  const engine = engineFrom({ ...SEEN, args: args.join(" ") }, inPack());
  assert.deepEqual([engine.pid, engine.args, engine.cwd], [7, args, cwd]);
});

test("/proc shows the engine, and outranks the variable", () =>
  assert.deepEqual(engineFrom({ ...SEEN, args: ["preview"] }, inPack()).args, ["preview"]));

for (const [situation, more] of [
  ["the variable is handed down from another project's command", { PULUMI_NODEJS_PROJECT: "platform" }],
  ["the variable is handed down from another stack's command", { PULUMI_NODEJS_STACK: "dev" }],
  ["the variable is malformed", { HOLDFAST_COMMAND: JSON.stringify({ args: [1], cwd }) }],
]) {
  test(situation, () => assert.equal(engineFrom(undefined, inPack(more)), undefined));
}

test("the arguments are too long for a variable, and only the folder is told", () =>
  assert.deepEqual(variablesTelling({ executable: "pulumi", args: Array(2000).fill("x".repeat(99)), cwd }), {
    HOLDFAST_COMMAND: "",
    HOLDFAST_PROJECT_DIR: cwd,
  }));
