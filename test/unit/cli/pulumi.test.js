// `holdfast pulumi` as a process, in front of a stand-in for the CLI.
const assert = require("node:assert/strict");
const { spawn } = require("node:child_process");
const { once } = require("node:events");
const fs = require("node:fs");
const path = require("node:path");
const { text } = require("node:stream/consumers");
const { describe, test } = require("node:test");
const { setTimeout: sleep } = require("node:timers/promises");
const { identify } = require("../../../dist/src/os/process-table");
const { POSIX_ONLY, folder } = require("../support/documents");

const MAIN = require.resolve("../../../dist/src/cli/main");
const PACK = path.resolve(__dirname, "../../..");
const ECHO = `console.log(JSON.stringify({ args: process.argv.slice(2), options: Object.keys(process.env).filter((name) => /^PULUMI_OPTION/.test(name)) }))`;

/** A folder with this text as `pulumi`. */
function bin(script) {
  const place = folder({ pulumi: script });
  fs.chmodSync(path.join(place, "pulumi"), 0o755);
  return place;
}
const standIn = (code) => bin(`#!${process.execPath}\n${code}`);

function start(args, { bins = [standIn(ECHO)], main = [MAIN, "pulumi"], env, ...options } = {}) {
  return spawn(process.execPath, [...main, ...args], {
    cwd: folder(),
    env: { PATH: bins.join(":"), ...env },
    ...options,
  });
}

async function wrapped(args, { input = "", ...options } = {}) {
  const child = start(args, options);
  child.stdin.on("error", () => undefined).end(input);
  const [stdout, stderr, [code, signal]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, "close"),
  ]);
  return { code, signal, stdout, stderr };
}
const received = async (args, options) => JSON.parse((await wrapped(args, options)).stdout);

describe("the pack", { ...POSIX_ONLY, concurrency: 2 }, () => {
  const own = `--policy-pack=${PACK}`;
  for (const [situation, given, expected, env] of [
    ["another command is untouched", ["config", "set", "up", "--", "-x y", ""]],
    ["a remote refresh is untouched", ["refresh", "--remote", "https://example.com/shop.git"]],
    ["help is untouched", ["up", "--help"]],
    ["a variable asks for help, which the CLI ignores", ["up"], ["up", own], { PULUMI_OPTION_HELP: "true" }],
    ["a flag comes before the command", ["-s", "up", "pre", "-j"], ["-s", "up", "pre", own, "-j"]],
    ["the last flag lacks its value", ["update", "-yfm"], ["update", own, "-yfm"]],
    ["it is named already", ["watch", "--policy-pack", PACK], ["watch", own]],
    ["the environment names it too", ["up", own], ["up", own], { PULUMI_OPTION_POLICY_PACK: PACK }],
    [
      "only its settings are named",
      ["up", "--policy-pack-config", "s.json"],
      ["up", own, "--policy-pack-config=s.json"],
    ],
    [
      "another pack has settings",
      ["up", "--policy-pack", '"a,b"'],
      ["up", '--policy-pack="a,b"', own, "--policy-pack-config=a.json", '--policy-pack-config=""'],
      { PULUMI_OPTION_POLICY_PACK_CONFIG: "a.json" },
    ],
  ]) {
    test(situation, async () => {
      const { args, options } = await received(given, { env });
      assert.deepEqual(args, expected ?? given);
      assert.doesNotMatch(options.join(), /POLICY_PACK/);
    });
  }

  test("holdfast.json is found beside Pulumi.yaml, from a folder below that the environment names", async () => {
    const cwd = folder({ "infra/Pulumi.yaml": "name: shop", "infra/holdfast.json": "{}", "infra/src/a": "" });
    const { args, options } = await received(["up", "--policy-pack=ours"], {
      cwd,
      env: { PULUMI_OPTION_CWD: "infra/src" },
    });
    assert.deepEqual(args.slice(3), ['--policy-pack-config=""', `--policy-pack-config=${cwd}/infra/holdfast.json`]);
    assert.deepEqual(options, ["PULUMI_OPTION_CWD"]);
  });

  for (const [situation, files, args, message] of [
    [
      "holdfast.json has a comment",
      { "holdfast.json": "{\n// no\n}" },
      ["up"],
      /holdfast\.json": it is not valid JSON \(line 2\)/,
    ],
    ["holdfast.json has a byte order mark", { "holdfast.json": "\uFEFF{}" }, ["up"], /Save it as UTF-8/],
    [
      "holdfast.json misspells a policy",
      { "holdfast.json": '{"no-guarded-removals":{}}' },
      ["up"],
      /Did you mean "no-guarded-removal"/,
    ],
    [
      "the file that is named misspells a policy",
      { "strict.json": '{"require-protec":"mandatory"}' },
      ["up", "--policy-pack-config", "strict.json"],
      /strict\.json": .*\nDid you mean "require-protect"/,
    ],
    ["the settings are in holdfast.yaml", { "holdfast.yaml": "all: mandatory" }, ["destroy"], /looks like settings/],
    ["two settings files and no pack", {}, ["up", "--policy-pack-config=a,b"], /more --policy-pack-config files/],
    ["two packs and one settings file", {}, ["up", "--policy-pack=a,b", "--policy-pack-config=a"], /fewer/],
    [
      "a destroy's settings are missing",
      {},
      ["dn", "--policy-pack-config=absent"],
      /cannot judge this destroy.*no such file/,
    ],
  ]) {
    test(`${situation}, and Pulumi is not run`, async () => {
      const { code, stdout, stderr } = await wrapped(args, { cwd: folder({ "Pulumi.yaml": "name: shop", ...files }) });
      assert.deepEqual([code, stdout], [2, ""]);
      assert.match(stderr, message);
    });
  }
});

describe("the process", { ...POSIX_ONLY, concurrency: 2 }, () => {
  test("the streams and the exit code are Pulumi's", async () => {
    const bins = [standIn('process.stdin.pipe(process.stdout); console.error("e"); process.exitCode = 7')];
    assert.deepEqual(await wrapped(["login"], { bins, input: "in" }), {
      code: 7,
      signal: null,
      stdout: "in",
      stderr: "e\n",
    });
  });

  test("Pulumi dies of a signal, and so does the wrapper", async () => {
    const { signal } = await wrapped(["about"], {
      bins: [standIn('process.kill(process.pid, "SIGTERM"); setTimeout(() => {}, 9e4)')],
    });
    assert.equal(signal, "SIGTERM");
  });

  test("Pulumi dies of a signal that Node ignores, and the exit code says so", async () =>
    assert.equal((await wrapped(["about"], { bins: [bin("#!/bin/sh\nkill -PIPE $$")] })).code, 141));

  test("a link to the command can be run", () => fs.accessSync(MAIN, fs.constants.X_OK));

  for (const [level, line] of [
    ["advisory", /not checked, and no policy for it is mandatory/],
    ["disabled", /^$/],
  ]) {
    test(`a destroy cannot be judged, and goes on since the policies are ${level}`, async () => {
      const cwd = folder({ "Pulumi.yaml": "name: shop", "holdfast.json": JSON.stringify({ all: level }) });
      const { code, stderr } = await wrapped(["destroy", "-y"], {
        cwd,
        bins: [bin('#!/bin/sh\n[ "$*" = "destroy -y" ]')],
      });
      assert.equal(code, 0, stderr);
      assert.match(stderr, line);
    });
  }

  test("a link and a script named pulumi lead to Holdfast, and the real one is found past them", async () => {
    const linked = folder();
    fs.symlinkSync(MAIN, path.join(linked, "pulumi"));
    const bins = [linked, bin('#!/bin/sh\nexec holdfast pulumi "$@"'), standIn(ECHO)];
    assert.deepEqual((await received(["version"], { bins, main: [path.join(linked, "pulumi")] })).args, ["version"]);
  });

  test("bin/ is on the PATH twice, once through a link, and the real one is found past both", async () => {
    const linked = folder();
    fs.symlinkSync(path.join(PACK, "bin/pulumi"), path.join(linked, "pulumi"));
    const bins = [linked, path.join(PACK, "bin"), standIn(ECHO)];
    const { args } = await received(["up"], { bins, main: [path.join(linked, "pulumi")] });
    assert.deepEqual(args, ["up", `--policy-pack=${PACK}`]);
  });

  test("bin/ is that of a clone which is not built", async () => {
    const clone = folder();
    fs.cpSync(path.join(PACK, "bin"), path.join(clone, "bin"), { recursive: true });
    const { code, stdout, stderr } = await wrapped(["up"], { main: [path.join(clone, "bin/pulumi")] });
    assert.deepEqual([code, stdout], [2, ""]);
    assert.match(stderr, /not built.*npm run build/s);
  });

  for (const [command, isSaid] of [
    ["do --stateless kubernetes:core/v1:Namespace --yes delete shop", true],
    ["--non-interactive do kubernetes:core/v1:Namespace patch shop", true],
    ["deployment run destroy -s prod", true],
    ["stack schedule new --kind ttl", true],
    ["do kubernetes:core/v1:Namespace read shop", false],
    ["deployment run preview", false],
    ["config set do delete", false],
  ]) {
    test(`pulumi ${command} ${isSaid ? "says that it is not judged" : "cannot delete"}`, async () => {
      const { stdout, stderr } = await wrapped(command.split(" "));
      assert.deepEqual(JSON.parse(stdout).args, command.split(" "));
      assert.match(stderr, isSaid ? /^Holdfast: .* is not judged\. / : /^$/);
    });
  }

  test("a script hides that it leads back, and the loop ends", async () => {
    const bins = [bin('#!/bin/sh\nexec "$NODE" "$MAIN" "pulumi" "$@"')];
    const { code, stderr } = await wrapped(["version"], { bins, env: { NODE: process.execPath, MAIN } });
    assert.deepEqual([code, /leads back to Holdfast/.test(stderr)], [2, true]);
  });

  test("there is no CLI", async () =>
    assert.match((await wrapped(["up"], { bins: [folder()] })).stderr, /CLI was not found/));

  test("passing a command through loads no policy and no dependency", async () => {
    const preload = path.join(
      folder({ "a.js": 'process.on("exit", () => console.error(Object.keys(require.cache).join()))' }),
      "a.js",
    );
    const { stderr } = await wrapped(["version"], { main: ["--require", preload, MAIN, "pulumi"] });
    assert.match(stderr, /hand-over/);
    assert.doesNotMatch(stderr.replaceAll(PACK, ""), /node_modules|policies|src.plan/);
  });

  const COUNTER = `
    let interrupts = 0;
    process.on("SIGINT", () => console.log(++interrupts)).on("SIGTERM", () => process.exit(interrupts));
    console.log(process.pid);
    setTimeout(() => {}, 9e4);`;
  const nextLine = async (child) => Number((await once(child.stdout, "data"))[0]);

  test("each interrupt reaches Pulumi once, whether the group or only the wrapper gets it", async () => {
    const child = start(["up"], { bins: [standIn(COUNTER)], detached: true });
    await nextLine(child);
    for (const target of [child.pid, -child.pid]) {
      process.kill(target, "SIGINT");
      await nextLine(child);
    }
    // Signals are relayed in order, so an interrupt too many would come before this one.
    child.kill("SIGTERM");
    assert.deepEqual(await once(child, "close"), [2, null]);
  });

  test("the wrapper is killed, and neither Pulumi nor its plugin outlives it", async () => {
    const withPlugin = `
      const plugin = require("node:child_process").spawn("/bin/sleep", ["90"], { detached: true });
      console.log(JSON.stringify([process.pid, plugin.pid]));`;
    const child = start(["up"], { bins: [standIn(withPlugin)] });
    const pids = JSON.parse((await once(child.stdout, "data"))[0]);
    const living = () => pids.filter((pid) => identify(pid).started);
    child.kill("SIGKILL");
    for (let tries = 0; tries < 400 && living().length; tries++) await sleep(50);
    assert.deepEqual(living(), []);
  });
});
