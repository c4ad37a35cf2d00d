// The `holdfast` command as a process.
const assert = require("node:assert/strict");
const { execFileSync, spawn } = require("node:child_process");
const { once } = require("node:events");
const fs = require("node:fs");
const path = require("node:path");
const { text } = require("node:stream/consumers");
const { describe, test } = require("node:test");
const { version } = require("../../../package.json");
const {
  DOWNGRADE,
  POSIX_ONLY,
  REMOVAL,
  SHOP,
  UNCHANGED,
  file,
  folder,
  stateOf,
  written,
} = require("../support/documents");

const MAIN = require.resolve("../../../dist/src/cli/main");
const [unchanged, downgrade] = [file(UNCHANGED), file(DOWNGRADE)];

async function run(command, args, { input = "", env, closed } = {}) {
  const child = spawn(command, args, {
    env: { ...process.env, NO_COLOR: "", TERM: "xterm", HOLDFAST_ALLOW: "", ...env },
  });
  child.stdin.on("error", () => undefined).end(input);
  const read = (name) => (name === closed ? child[name].destroy() && "" : text(child[name]));
  const [stdout, stderr, [code]] = await Promise.all([read("stdout"), read("stderr"), once(child, "close")]);
  return { code, stdout, stderr };
}
const holdfast = (args, { preload, ...options } = {}) =>
  run(process.execPath, [...(preload ? ["--require", file(preload)] : []), MAIN, ...args], options);
const inShell = (line, ...args) =>
  run("bash", ["-c", `holdfast() { "$NODE" "$MAIN" "$@"; }; ${line}`, "bash", ...args], {
    env: { NODE: process.execPath, MAIN },
  });

function assertRefused({ code, stdout, stderr }, message) {
  assert.deepEqual([code, stdout], [2, ""], stderr);
  assert.match(stderr, message);
  assert.match(stderr, /^holdfast: .*\.\n(.*\n)?$/);
}

describe("verdicts", { concurrency: 2 }, () => {
  test("nothing blocks: exit code 0", async () => {
    assert.deepEqual(
      await holdfast([
        "check",
        unchanged,
        "--state",
        file(stateOf(SHOP)),
        "--config",
        file({ "stable-cluster-identity": "disabled" }),
      ]),
      { code: 0, stdout: "Nothing blocks.\n", stderr: "" },
    );
  });

  test("a downgrade blocks: exit code 1, both versions, and no colour in a pipe", async () => {
    const { code, stdout, stderr } = await holdfast(["check", downgrade]);
    assert.deepEqual([code, stderr], [1, ""]);
    assert.match(
      stdout,
      /^\[mandatory\] no-provider-downgrade\n.*from 4\.25\.0 to 4\.18\.0[^]*\nBlocked: 1 mandatory finding\.\n$/,
    );
  });

  test("JSON, from UTF-16 on standard input", async () => {
    const { code, stdout } = await holdfast(["check", "-", "--format=json"], {
      input: Buffer.from(`\uFEFF${written(REMOVAL)}`, "utf16le"),
    });
    const report = JSON.parse(stdout);
    assert.deepEqual(
      [code, report.version, report.stack, report.blocked, report.findings[0].policy],
      [1, 1, "shop/prod", true, "no-guarded-removal"],
    );
  });

  test("Markdown, with an advisory finding: exit code 0", async () => {
    const { code, stdout } = await holdfast(["check", "--format", "markdown", "--config", "-", downgrade], {
      input: '{"all":"advisory"}',
    });
    assert.equal(code, 0);
    assert.match(
      stdout,
      /^### Holdfast: shop\/prod\n\n\*\*Nothing blocks, 1 advisory\.\*\*\n\n#### `no-provider-downgrade` \(advisory\)\n\n```text\n[^]*└─ Deployment shop\/web/,
    );
  });

  test("the files come from a shell's process substitution and /dev/stdin", POSIX_ONLY, async () => {
    assert.equal(
      (await inShell('cat "$2" | holdfast check <(cat "$1") --state /dev/stdin', downgrade, file(stateOf(SHOP)))).code,
      1,
    );
  });
});

describe("manners", { concurrency: 2 }, () => {
  test("--version", async () =>
    assert.deepEqual(await holdfast(["--version"]), { code: 0, stdout: `${version}\n`, stderr: "" }));

  for (const [args, usage] of [
    [["--help"], "COMMAND"],
    [["check", "-h"], "check"],
    [["waive", "--help"], "waive"],
    [["help", "doctor"], "doctor"],
  ]) {
    test(`${args.join(" ")} shows usage and examples`, async () => {
      const { code, stdout } = await holdfast(args);
      assert.deepEqual(
        [code, stdout.startsWith(`Usage: holdfast ${usage}`), stdout.includes("\nExamples:\n")],
        [0, true, true],
      );
    });
  }

  for (const [situation, env, coloured] of [
    ["a terminal gets colour", {}, true],
    ["NO_COLOR turns it off", { NO_COLOR: "1" }, false],
    ["a dumb terminal gets none", { TERM: "dumb" }, false],
  ]) {
    test(situation, async () => {
      const { code, stdout } = await holdfast(["check", downgrade], { env, preload: "process.stdout.isTTY = true;" });
      assert.deepEqual([code, stdout.includes("\u001b[")], [1, coloured]);
    });
  }

  test("a reader that has gone changes no verdict", async () => {
    assert.deepEqual(await holdfast(["check", unchanged], { closed: "stdout" }), { code: 0, stdout: "", stderr: "" });
  });

  test("a refusal that nobody reads still exits 2", async () =>
    assert.equal((await holdfast(["check"], { closed: "stderr" })).code, 2));

  test(
    "a report that cannot be written is no pass",
    { skip: !fs.existsSync("/dev/full") && "there is no /dev/full" },
    async () => {
      assertRefused(await inShell('holdfast check "$1" > /dev/full', unchanged), /cannot be written \(ENOSPC\)/);
    },
  );

  test("check loads neither Pulumi's SDK nor a parser that it does not need", async () => {
    const { stderr } = await holdfast(["check", downgrade], {
      preload: 'process.on("exit", () => console.error(Object.keys(require.cache).join("\\n")));',
    });
    assert.match(stderr, /saved-preview/);
    assert.doesNotMatch(stderr, /@pulumi|js-yaml|smol-toml|cli.doctor/);
  });
});

describe("mistakes exit 2 with a cause and no stack trace", { concurrency: 2 }, () => {
  for (const [situation, args, message, options] of [
    ["no command", [], /no command was given/],
    ["a misspelt command", ["chek"], /Did you mean "check"/],
    ["no file and no project", ["check"], /there is no Pulumi\.yaml/],
    ["a state and no preview", ["check", "--state", unchanged], /--state goes with a saved preview/],
    ["a stack and a saved preview", ["check", unchanged, "--stack", "prod"], /do not go with a saved preview/],
    ["a waiver with no reason", ["waive", "--yes"], /either a reason, in quotes, or --prune/],
    ["a waiver whose reason is the placeholder", ["waive", "<why>"], /that is no reason/],
    ["a reason with --prune", ["waive", "--prune", "tidy"], /either a reason/],
    ["a value for --yes", ["waive", "planned", "--yes=false"], /--yes takes no value/],
    ["a folder that is not there", ["waive", "planned", "-C", "gone"], /"gone" is not a folder/],
    ["two files", ["check", unchanged, downgrade], /does not expect/],
    ["another command's option", ["check", unchanged, "--prune"], /check has no option "--prune"/],
    ["an option with no value", ["check", unchanged, "--state", "--format", "json"], /--state needs a value/],
    ["an option given twice", ["check", unchanged, "--config", "a", "--config", "b"], /--config is given twice/],
    ["a misspelt format", ["check", unchanged, "--format", "jsno"], /Did you mean "json"/],
    [
      "a missing file whose name holds an escape",
      ["check", "absent\u001b[2J"],
      /"absent\\u001b\[2J": there is no such file/,
    ],
    ["a folder", ["check", folder()], /it is a folder/],
    [
      "a state export",
      ["check", file(stateOf(SHOP)), "--format", "json"],
      /it is a state export.*\nMake one with `pulumi preview/,
    ],
    ["nothing on standard input", ["check", "-"], /standard input: it is empty/],
    ["a terminal on standard input", ["check", "-"], /it is a terminal/, { preload: "process.stdin.isTTY = true;" }],
    ["standard input twice", ["check", "-", "--state", "-"], /only one file/],
    [
      "a misspelt policy",
      ["check", unchanged, "--config", file({ "no-provider-downgrad": "advisory" })],
      /Did you mean "no-provider-downgrade"/,
    ],
  ]) {
    test(situation, async () => assertRefused(await holdfast(args, options), message));
  }

  test("a folder on standard input", POSIX_ONLY, async () =>
    assertRefused(await inShell('holdfast check - < "$1"', folder()), /it is a folder/),
  );

  test("a named pipe that nobody writes to", POSIX_ONLY, async () => {
    const pipe = path.join(folder(), "pipe");
    execFileSync("mkfifo", [pipe]);
    assertRefused(await holdfast(["check", pipe]), /a pipe or a device/);
  });
});
