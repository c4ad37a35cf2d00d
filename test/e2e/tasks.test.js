// The recipes of docs/tasks.md that no feature's own tests follow. The others are in set-up, waive, safe-ways, safe-ways-table,
// upgrading, cloud and cluster-lock.
const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const { test } = require("node:test");
const { lab, must, shopProgram, violated, violations } = require("../rig");
const { recipe, typed } = require("./support/recipes");

const UP = ["up", "--yes", "--skip-preview"];

test("an older commit lacks a claim and has an older provider: CI reports both, and the rollback waives both", async () => {
  const it = await lab.project({ stackName: "prod" });
  const identity = ["-c", "user.name=Ada", "-c", "user.email=ada@example.com", "-c", "commit.gpgSign=false"];
  const git = (...args) => execFileSync("git", [...identity, ...args], { cwd: it.workDir, encoding: "utf8" });
  git("init", "--quiet");
  for (const options of [{ version: "4.18.0", without: ["uploads"] }, {}]) {
    it.declare(shopProgram(options));
    git("add", "Pulumi.yaml", "Pulumi.prod.yaml");
    git("commit", "--message=A release");
  }
  await must(it.pulumi(UP));
  const objects = it.liveObjects();
  git("checkout", "--quiet", "HEAD~");

  const checked = await typed(it, recipe("Run it in CI")[0]);
  assert.equal(checked.code, 1, checked.output);
  assert.match(checked.stdout, /^#+ .*Holdfast/m);
  for (const shown of [/no-provider-downgrade/, /does not contain commit/]) assert.match(checked.stdout, shown);

  const waivers = [...checked.stdout.matchAll(/pulumi config set holdfast:(\S+) "(.*)"/g)].map(
    ([, key, value]) => `${key}=${value.replace("<why>", "going back to the last release")}`,
  );
  assert.equal(waivers.length, 2, checked.stdout);
  const rollBack = recipe("Roll back")[0].replace(/(?<=HOLDFAST_ALLOW=").*(?=")/, waivers.join(";"));
  await must(typed(it, rollBack));
  assert.deepEqual(it.lostSince(objects), ["PersistentVolumeClaim/uploads"]);
  assert.equal(git("diff", "HEAD"), "");
});

test("a Namespace and its claim move to another stack, which then guards them", async () => {
  const old = await lab.project({ program: shopProgram({ without: ["web"] }) });
  const next = await lab.project();
  const withOptions = (optionsOf) => {
    const program = shopProgram({ without: ["web"] })(old);
    for (const [name, id] of Object.entries({ shop: old.tag, uploads: `${old.tag}/uploads` }))
      program.resources[name].options = { ...program.resources[name].options, ...optionsOf(id) };
    return program;
  };
  const empty = shopProgram({ without: ["shop", "web", "uploads"] });
  await must(old.pulumi(UP));
  const objects = old.liveObjects();

  for (const [stack, program] of [
    [old, withOptions(() => ({ retainOnDelete: true }))],
    [old, empty],
    [next, withOptions((id) => ({ import: id }))],
  ]) {
    stack.declare(program);
    await must(typed(stack, "pulumi up"));
  }
  assert.deepEqual(old.liveObjects(), objects);

  next.declare(empty);
  const removal = await next.wrapped(["preview"]);
  assert.deepEqual([...new Set(violated(removal))], ["no-guarded-removal"], removal.output);
  assert.match(violations(removal), /uploads/);
});
