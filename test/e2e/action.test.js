const assert = require("node:assert/strict");
const { test } = require("node:test");
const { lab, must, shopProgram } = require("../rig");
const { pullRequest } = require("../unit/support/github");

test("a pull request empties the program, then breaks it, then changes nothing", async (t) => {
  const shop = await lab.project({ program: shopProgram({ version: "4.25.0" }) });
  await must(shop.pulumi(["up", "--yes", "--skip-preview"]));
  const { comments, judge } = await pullRequest(t);
  for (const [program, code, comment] of [
    [{ resources: {} }, 1, /Blocked[^]*no-guarded-removal[^]*PersistentVolumeClaim/],
    [{ outputs: { broken: "${missing}" } }, 2, /could not judge/],
    [shopProgram({ version: "4.25.0" }), 0, /Nothing blocks/],
  ]) {
    shop.declare(program);
    const run = await judge({
      cwd: shop.workDir,
      env: { ...process.env, ...shop.envVars },
      inputs: { stack: shop.stackName },
    });
    assert.deepEqual([run.code, comments.length], [code, 1], run.log);
    assert.match(comments[0].body, comment);
  }
});
