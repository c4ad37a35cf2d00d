const assert = require("node:assert/strict");
const { test } = require("node:test");
const { isEngine } = require("../../../dist/src/pulumi/find-engine");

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
