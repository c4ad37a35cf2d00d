// Real repositories, and a script in the place of the CLI.
const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { after, describe, test } = require("node:test");
const { pathToFileURL } = require("node:url");
const { findMissingCommit } = require("../../../dist/src/evidence/checkout");

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "holdfast-checkout-"));
after(() => fs.rmSync(scratch, { recursive: true, force: true }));
const IDENTITY = ["-c", "user.name=Ada", "-c", "user.email=ada@example.com", "-c", "commit.gpgSign=false"];
const folder = () => fs.mkdtempSync(path.join(scratch, "it-"));

/** "main" has one commit, and "feature" two more. */
function repository() {
  const cwd = folder();
  const git = (...args) => execFileSync("git", [...IDENTITY, ...args], { cwd, encoding: "utf8", stdio: "pipe" }).trim();
  const commit = (file) => {
    fs.writeFileSync(path.join(cwd, file), file);
    git("add", file);
    git("commit", `--message=${file}`);
    return git("rev-parse", "HEAD");
  };
  git("init", "--initial-branch=main");
  const base = commit("base");
  git("checkout", "-b", "feature");
  commit("one");
  const tip = commit("two");
  git("checkout", "main");
  return { cwd, git, commit, base, tip };
}

const update = (commit, more) => ({
  kind: "update",
  result: "succeeded",
  resourceChanges: { same: 2, create: 1 },
  environment: { "git.head": commit, "git.headName": "refs/heads/feature", "git.author": "Ada" },
  ...more,
});

function missing(cwd, history, script = 'cat "$0.json"') {
  const command = path.join(folder(), "pulumi");
  fs.writeFileSync(command, `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  fs.writeFileSync(`${command}.json`, JSON.stringify(history));
  const invocation = {
    project: { cwd },
    stackArgument: "prod",
    cli: { command, cwd, env: { PATH: process.env.PATH } },
  };
  return findMissingCommit(invocation, new AbortController().signal);
}

describe("the last deployment's commit", { skip: process.platform === "win32" }, () => {
  const { cwd, git, base, tip } = repository();
  const TIP = { commit: tip, branch: "feature", author: "Ada" };

  test("is in the checkout", async () => assert.equal(await missing(cwd, [update(base)]), null));
  test("is on another branch", async () => assert.deepEqual(await missing(cwd, [update(tip)]), TIP));
  test("was never fetched", async () =>
    assert.equal((await missing(cwd, [update("a".repeat(40))])).commit, "a".repeat(40)));
  test("is not recorded as a commit", async () => assert.equal(await missing(cwd, [update("main")]), null));
  test("is older than a deliberate rollback", async () =>
    assert.equal(await missing(cwd, [update(base), update(tip)]), null));

  const LATER = {
    "a refresh": { kind: "refresh" },
    "an update that changed nothing": { resourceChanges: { same: 3, read: 1 } },
    "an update that failed midway": { result: "failed" },
    "the update that is running": { result: "in-progress", resourceChanges: undefined },
  };
  for (const [name, later] of Object.entries(LATER))
    test(`comes before ${name}`, async () =>
      assert.deepEqual(await missing(cwd, [update(base, later), update(tip)]), TIP));

  test("was squashed into the checkout", async () => {
    const it = repository();
    it.git("merge", "--squash", "feature");
    it.git("commit", "--message=squashed");
    it.commit("later");
    assert.equal(await missing(it.cwd, [update(it.tip)]), null);
  });

  test("was rebased into the checkout, at first only in part", async () => {
    const it = repository();
    it.commit("other");
    it.git("cherry-pick", "feature~");
    assert.equal((await missing(it.cwd, [update(it.tip)])).commit, it.tip);
    it.git("cherry-pick", "feature");
    assert.equal(await missing(it.cwd, [update(it.tip)]), null);
  });

  function shallow(branch, depth = 1) {
    const clone = folder();
    const args = ["clone", `--depth=${depth}`, `--branch=${branch}`, pathToFileURL(cwd).href, clone];
    execFileSync("git", args, { stdio: "pipe" });
    return clone;
  }
  const NEWER = "a".repeat(40);

  test("is beyond a shallow clone", async () =>
    assert.equal(await missing(shallow("feature"), [update(base), update(NEWER)]), undefined));
  test("is a shallow clone's own", async () => assert.equal(await missing(shallow("feature"), [update(tip)]), null));
  test("came after the deployment of a shallow clone's own", async () =>
    assert.equal((await missing(shallow("feature"), [update(NEWER), update(tip)])).commit, NEWER));
  test("came after the deployment of a commit that a shallow clone has branched from", async () =>
    assert.equal(
      (await missing(shallow("feature", 2), [update(NEWER), update(git("rev-parse", "feature~"))])).commit,
      NEWER,
    ));
  test("is a rollback, from which a shallow clone goes forward again", async () =>
    assert.equal(await missing(shallow("feature"), [update(base), update(tip), update(base)]), undefined));
  test("came after a failed deployment of a shallow clone's own", async () =>
    assert.equal(await missing(shallow("feature"), [update(base), update(tip, { result: "failed" })]), undefined));

  test("has no repository to be in", async () => assert.equal(await missing(folder(), [update(tip)]), undefined));
  test("is in a history that cannot be read", () => assert.rejects(missing(cwd, [], "exit 1"), /history` failed/));
  test("is in a history that is garbled", () =>
    assert.rejects(missing(cwd, [], "echo [word"), /wrote no list of updates$/));
});
