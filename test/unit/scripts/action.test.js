const assert = require("node:assert/strict");
const { spawnSync } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");
const { describe, test } = require("node:test");
const { setTimeout: sleep } = require("node:timers/promises");
const yaml = require("js-yaml");
const { cutToFit } = require("../../../dist/src/action/comment");
const { ACTION, PERSON, pullRequest } = require("../support/github");
const { codeSpans, read, rows, section } = require("../support/manual");

const STACK = { urn: "urn:pulumi:prod::shop::pulumi:pulumi:Stack::shop-prod", type: "pulumi:pulumi:Stack" };
const namespace = (name, id = name) => {
  const type = "kubernetes:core/v1:Namespace";
  return { urn: `urn:pulumi:prod::shop::${type}::${name}`, type, id, custom: true, inputs: { metadata: { name: id } } };
};
const removing = (entries, config) => ({
  stack: { version: 3, deployment: { resources: [STACK, ...entries] } },
  preview: {
    config,
    steps: [
      { op: "same", urn: STACK.urn, oldState: STACK, newState: STACK },
      ...entries.map((oldState) => ({ op: "delete", urn: oldState.urn, oldState })),
    ],
    changeSummary: { same: 1, delete: entries.length },
  },
});
const [HARMLESS, REMOVAL] = [removing([]), removing([namespace("shop")])];
const outsideCode = (markdown) => markdown.replace(/^(`{3,})text\n[^]*?^\1`*$/gm, "");
// It prints the file that is named after its command, and keeps what it was given.
const PULUMI = `#!/bin/sh
[ "$2" = --show-name ] && echo "organization/shop/\${4#--stack=}" && exit
printf "%s\\n" "$@" > "$1.args"; env > "$1.env"
[ -e "$1.hangs" ] && echo $$ > "$1.pid" && exec sleep 60
cat "$1" && [ ! -e "$1.fails" ]
`;

/** Waits until `condition` holds, and does not throw. */
async function until(condition) {
  for (let tries = 0; tries < 600; tries++) {
    const holds = await Promise.resolve()
      .then(condition)
      .catch(() => false);
    if (holds) return;
    await sleep(50);
  }
  assert.fail(`never so: ${condition}`);
}

/** A process that has ended stays listed until something reaps it. */
const isRunning = (pid) =>
  /^[^Z]/.test(
    spawnSync("ps", ["-o", "stat=", "-p", `${pid}`])
      .stdout.toString()
      .trim(),
  );

/** A pull request, and `push`, which puts files in the project's folder and runs the action. */
async function open(t) {
  const pull = await pullRequest(t);
  const [bin, project] = ["bin", "my infra"].map((name) => path.join(pull.scratch, name));
  for (const folder of [bin, project]) fs.mkdirSync(folder);
  fs.writeFileSync(path.join(bin, "pulumi"), PULUMI, { mode: 0o755 });
  fs.writeFileSync(path.join(project, "Pulumi.yaml"), "name: shop\nruntime: yaml\n");
  const env = { PATH: [bin, path.dirname(process.execPath), process.env.PATH].join(path.delimiter) };
  const push = (files, inputs, more) => {
    for (const [name, content] of Object.entries(files))
      fs.writeFileSync(path.join(project, name), JSON.stringify(content));
    return pull.judge({
      cwd: pull.scratch,
      env,
      inputs: { stack: "prod", "work-dir": "my infra", ...inputs },
      ...more,
    });
  };
  return { ...pull, push, kept: (name) => fs.readFileSync(path.join(project, name), "utf8") };
}

test("action.yml expands no expression into a script", () => {
  assert.doesNotMatch(ACTION.runs.steps.map(({ run }) => run).join("\n"), /\$\{\{/);
});

test("the manual lists the action's inputs, and the example gives those that are required", () => {
  const listed = rows(section(read("docs/commands.md"), "On a pull request")).flatMap(([cell]) => codeSpans(cell));
  assert.deepEqual(listed, Object.keys(ACTION.inputs));
  const { steps } = yaml.load(read("examples/github-actions/check.yml")).jobs.check;
  assert.deepEqual(
    Object.keys(steps.at(-1).with),
    listed.filter((name) => ACTION.inputs[name].required),
  );
});

test("the first finding alone is too long for a comment", () => {
  const verdict = "### Holdfast: shop/prod\n\n**Blocked.**\n\n";
  const report = `${verdict}#### a\n\n\`\`\`text\n${"é".repeat(100)}\n\`\`\`\n`;
  assert.equal(cutToFit(report, 200, "It"), `${verdict}The report is too long to show here. It has all of it.\n`);
});

describe("the action", { skip: process.platform === "win32" && "the stand-in for Pulumi is a shell script" }, () => {
  test("a removal is pushed, and then taken back", async (t) => {
    const { push, comments } = await open(t);
    const blocked = await push(REMOVAL);
    assert.deepEqual([blocked.code, blocked.verdict, blocked.leftOver], [1, "block", []], blocked.log);
    assert.match(comments[0].body, /Blocked[^]*no-guarded-removal[^]*c0ffee.*acme\/shop\/actions\/runs\/42/);
    const passed = await push(HARMLESS);
    assert.deepEqual([passed.code, passed.verdict, comments.length], [0, "pass", 1]);
    assert.match(comments[0].body, /Nothing blocks/);
    assert.match(passed.summary, /Nothing blocks/);
  });

  test("two stacks are checked in one pull request", async (t) => {
    const { push, comments } = await open(t);
    await push(REMOVAL);
    await push(HARMLESS, { stack: "staging" });
    assert.deepEqual(
      comments.map(({ body }) => /Blocked|Nothing/.exec(body)[0]),
      ["Blocked", "Nothing"],
    );
  });

  test("its comment is on the third page, after a person's copy of it", async (t) => {
    const { push, comments } = await open(t);
    await push(REMOVAL);
    const { body } = comments[0];
    comments.unshift(...Array.from({ length: 200 }, (_, index) => ({ id: 1000 + index, user: PERSON, body })));
    await push(HARMLESS);
    assert.equal(comments.length, 201);
    assert.deepEqual(
      comments.filter((comment) => comment.body !== body).map(({ id }) => id),
      [1],
    );
  });

  test("the token is a person's", async (t) => {
    const { push, comments } = await open(t);
    for (const change of [REMOVAL, HARMLESS]) await push(change, { "github-token": "personal-token" });
    assert.deepEqual(
      comments.map(({ body }) => body.includes("Nothing blocks")),
      [true],
    );
  });

  test("a fork's token may only read", async (t) => {
    const { push, comments } = await open(t);
    for (const [change, code] of [
      [HARMLESS, 0],
      [REMOVAL, 1],
    ]) {
      const run = await push(change, { "github-token": "fork-token" });
      assert.deepEqual([run.code, comments], [code, []]);
      assert.match(run.log, /^::warning::.*403.*pull-requests: write/m);
      assert.match(run.summary, code ? /Blocked/ : /Nothing blocks/);
    }
  });

  test("GitHub's API is down", async (t) => {
    const { push, goDown } = await open(t);
    goDown();
    const { code, log } = await push(HARMLESS);
    assert.equal(code, 0);
    assert.match(log, /^::warning::.*could not be reached/m);
  });

  test("the event is a push, or the token is empty", async (t) => {
    const { push, comments } = await open(t);
    for (const run of [await push(REMOVAL, {}, { event: {} }), await push(REMOVAL, { "github-token": "" })])
      assert.deepEqual([run.code, run.log.includes("::warning::"), comments], [1, false, []]);
  });

  test("names are full of markup, and of commands for a shell and for the runner", async (t) => {
    const { push, comments, kept } = await open(t);
    const name = "$(echo hello)\n```\n@everyone <b> ##[error]\n::error::x";
    const { code, log } = await push(removing([namespace(name, "shop")]), { stack: "-x $(echo a) -->" });
    assert.equal(code, 1);
    assert.match(comments[0].body, /\$\(echo hello\).*@everyone <b>/);
    assert.doesNotMatch(outsideCode(comments[0].body), /everyone|hello|\$\(/);
    assert.doesNotMatch(log.replace(/^::stop-commands::(.+)$[^]*^::\1::$/m, ""), /everyone/);
    assert.match(kept("preview.args"), /^--stack=-x \$\(echo a\) -->$/m);
    assert.doesNotMatch(kept("preview.env") + log, /workflow-token/);
  });

  test("there are too many findings for a comment", async (t) => {
    const { push, comments } = await open(t);
    const entries = Array.from({ length: 30 }, (_, index) =>
      namespace(`éé${index}${"\u0001".repeat(290)}`, `n${index}`),
    );
    const steps = entries.flatMap((oldState) => {
      const newState = { ...oldState, inputs: { metadata: { name: `new-${oldState.id}` } } };
      return ["create-replacement", "replace", "delete-replaced"].map((op) => ({
        op,
        urn: oldState.urn,
        oldState,
        newState,
        replaceReasons: ["metadata"],
      }));
    });
    const preview = {
      steps: [...HARMLESS.preview.steps, ...steps],
      changeSummary: { same: 1, replace: entries.length },
    };
    const { summary } = await push({ ...removing(entries), preview });
    assert.match(comments[0].body, /Blocked[^]*éé[^]*```\n\nThe report is too long to show here\. The run has all/);
    assert.doesNotMatch(outsideCode(comments[0].body), /éé/);
    assert.doesNotMatch(summary, /too long/);
  });

  test("holdfast.json relaxes a policy, unless another file is named", async (t) => {
    const { push } = await open(t);
    const files = { ...REMOVAL, "holdfast.json": { "no-guarded-removal": "advisory" }, "strict.json": {} };
    assert.deepEqual([(await push(files)).code, (await push(files, { config: "strict.json" })).code], [0, 1]);
  });

  test("an enforced pack has failed the preview, and its findings are still shown", async (t) => {
    const { push, comments } = await open(t);
    const diagnostics = [{ severity: "error", message: "error: preview failed" }];
    const run = await push({ ...REMOVAL, preview: { ...REMOVAL.preview, diagnostics }, "preview.fails": 1 });
    assert.deepEqual([run.code, run.verdict], [1, "block"]);
    assert.match(comments[0].body, /Blocked/);
  });

  for (const signal of ["SIGINT", "SIGKILL"]) {
    test(`the run is cancelled with ${signal} in its preview, after a push that passed`, async (t) => {
      const { push, comments, kept } = await open(t);
      await push(HARMLESS);
      let pid;
      async function meanwhile(action) {
        await until(() => (pid = Number(kept("preview.pid"))));
        action.kill(signal);
      }
      const { leftOver } = await push({ "preview.hangs": 1 }, {}, { meanwhile });
      await until(() => !isRunning(pid));
      assert.deepEqual(leftOver, []);
      assert.match(comments[0].body, /not judged/);
    });
  }

  test("the run is cancelled while Holdfast is built, after a push that passed", async (t) => {
    const { push, comments } = await open(t);
    await push(HARMLESS);
    await push({}, {}, { step: ACTION.runs.steps.find((step) => step.if === "${{ cancelled() }}") });
    assert.match(comments[0].body, /not judged/);
  });

  const BROKEN = { diagnostics: [{ severity: "error", message: "broken" }] };
  for (const [situation, files, inputs, cause] of [
    ["the preview fails", { preview: BROKEN, "preview.fails": 1 }, {}, /broken[^]*preview fails/],
    ["the preview fails after it has printed its steps", { "preview.fails": 1 }, {}, /preview fails/],
    ["the stack cannot be exported", { "stack.fails": 1 }, {}, /export` failed/],
    ["the settings are not there", {}, { config: "gone.json" }, /gone\.json/],
  ]) {
    test(`${situation}, after a push that passed`, async (t) => {
      const { push, comments } = await open(t);
      await push(HARMLESS);
      const run = await push(files, inputs);
      assert.deepEqual([run.code, run.verdict, comments.length], [2, "error", 1]);
      assert.match(comments[0].body, /could not judge/);
      assert.match(run.log, cause);
    });
  }

  test("the stack is not given, or the folder is missing", async (t) => {
    const { push } = await open(t);
    for (const [inputs, more, cause] of [
      [{ stack: " " }, {}, /stack is empty/],
      [{ "work-dir": "gone" }, {}, /work-dir names no folder/],
    ]) {
      const { code, log } = await push(HARMLESS, inputs, more);
      assert.equal(code, 2);
      assert.match(log, cause);
    }
  });
});
