const assert = require("node:assert/strict");
const { describe, test } = require("node:test");
const { unknown } = require("pulumi-holdfast/testing");
const { CannotJudge } = require("../../../dist/src/model/errors");
const { judgeChange, previewOf } = require("../support/engine");
const { claim, deployment, provider } = require("../support/literals");

const machine = (tag) => ({ type: "acme:index:Machine", name: "machine", inputs: { tag } });
const chart = (values) => ({
  type: "kubernetes:helm.sh/v3:Chart",
  name: "store",
  component: true,
  inputs: { values },
  dependsOn: { values: ["machine"] },
});

describe("a chart lists no children", () => {
  const web = deployment({}, { parent: "store" });
  const bare = [machine(1), provider(), chart({})];
  const before = [...bare, claim({}, { parent: "store" }), web];
  const after = [machine(2), provider(), chart(unknown)];
  const withDeployedMachine = (program) => judgeChange(before, after, { engine: () => previewOf(before, program) });

  test("with its source left as deployed, it lacks its claim", () => {
    const { findings, asked } = withDeployedMachine([...bare, web]);
    assert.match(
      findings.find(({ policy }) => policy === "no-guarded-removal").summary,
      /"uploads", which is no longer/,
    );
    assert.match(asked.flatMap(({ exclude }) => exclude).join(), /^[^,]*::machine$/);
  });

  test("with its source left as deployed, it has them all", () => {
    assert.deepEqual(withDeployedMachine(before).blocks, []);
  });

  test("it shows none either way", () => {
    const { blocks, notices } = withDeployedMachine(bare);
    assert.deepEqual(blocks, []);
    assert.match(notices.join(), /lists no children/);
  });

  test("the second preview cannot be run", () => {
    const engine = () => {
      throw new CannotJudge("why not");
    };
    const { blocks, notices } = judgeChange(before, after, { engine });
    assert.deepEqual(blocks, []);
    assert.match(notices.join(), /lists no children/);
  });

  test("none of them is guarded, so nothing is asked", () => {
    const settings = { type: "kubernetes:core/v1:ConfigMap", name: "settings", parent: "store", provider: "cluster" };
    assert.deepEqual(judgeChange([...bare, { ...settings, inputs: {} }], after, { engine: assert.fail }).asked, []);
  });

  describe("in the update, which asks again at the chart", () => {
    const known = [machine(2), provider(), chart({ size: 2 })];
    const updateTo = (program) => {
      const engine = ({ at }) => previewOf(before, at ? program : after, { machine: { op: at ? "same" : "update" } });
      return judgeChange(before, program, { engine, preview: false });
    };

    test("the real value drops the claim", () => {
      const { findings, asked } = updateTo([...known, web]);
      assert.match(findings[0].message, /"uploads", which is no longer in the program.\n1 object goes/);
      assert.match(asked.at(-1).at, /::store$/);
    });

    test("the real value keeps it", () => {
      assert.deepEqual(updateTo([...known, ...before.slice(3)]).blocks, []);
    });
  });
});

describe("a workload is missing from a preview in which a value is unknown", () => {
  const before = [machine(1), provider(), deployment()];
  const after = [machine(2), provider()];
  const withDeployedMachine = (program) => judgeChange(before, after, { engine: () => previewOf(before, program) });

  test("an `apply` makes it", () => assert.deepEqual(withDeployedMachine(before).blocks, []));

  test("it was removed", () => {
    assert.deepEqual(withDeployedMachine(before.slice(0, 2)).blocks, ["no-guarded-removal"]);
  });
});
