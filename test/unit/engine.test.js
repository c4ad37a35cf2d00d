const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const path = require("node:path");
const { describe, test } = require("node:test");
const fc = require("fast-check");
const { CommandLine, splitArguments } = require("../../dist/src/pulumi/command-line");
const { bsdEntry, findAncestor, isEngine } = require("../../dist/src/pulumi/find-engine");
const { POSIX_ONLY, folder, urnOf } = require("./support/documents");
const { holds } = require("./support/property");

describe("finding the engine", () => {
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

  test("this system tells an ancestor's folder and arguments", POSIX_ONLY, () => {
    const cwd = folder({
      "parent.js":
        'require("node:child_process").execFileSync(process.execPath, [require.resolve("./child.js")], { cwd: "/", stdio: "inherit" });',
      "child.js": `console.log(JSON.stringify(require(${JSON.stringify(require.resolve("../../dist/src/pulumi/find-engine"))}).findAncestor(() => true)));`,
    });
    const found = JSON.parse(
      execFileSync(process.execPath, ["parent.js", "up", "--stack=prod"], { cwd, encoding: "utf8" }),
    );
    assert.deepEqual([path.resolve(found.cwd), found.args], [cwd, ["parent.js", "up", "--stack=prod"]]);
  });

  const host = { pid: process.ppid, parent: 7 };

  function onMac(lsof) {
    const columns = {
      [host.pid]: { comm: "/opt/bin/pulumi-language-nodejs", ppid: "    7" },
      7: {
        comm: "/Users/a b/bin/pulumi",
        ppid: "1",
        args: "/Users/a b/bin/pulumi up -s prod",
        lstart: "Fri Jan  8 09:00:00 2027",
      },
    };
    const ask = (tool, ...args) => (tool === "ps" ? `${columns[args[4]][args[2].slice(0, -1)]}\n` : lsof());
    return findAncestor(isEngine, (pid) => bsdEntry(pid, ask));
  }

  test("macOS: past a language host, in a folder with a space and an accent", () => {
    assert.deepEqual(
      onMac(() => "p7\nfcwd\nn/Users/a b/caf\\xc3\\xa9\n"),
      {
        pid: 7,
        identity: "7 Fri Jan  8 09:00:00 2027",
        executable: "/Users/a b/bin/pulumi",
        args: ["up", "-s", "prod"],
        cwd: "/Users/a b/café",
      },
    );
  });

  test("macOS: lsof fails, and the arguments are still known", () => {
    const { args, cwd } = onMac(() => assert.fail("no lsof"));
    assert.deepEqual([args, cwd], [["up", "-s", "prod"], undefined]);
  });

  test("no engine, ancestors in a loop, or no answer", () => {
    const tables = [() => undefined, () => ({ executable: "sh", parent: host.pid }), () => assert.fail("denied")];
    for (const table of tables) assert.equal(findAncestor(isEngine, table), undefined);
  });
});

describe("the engine's command line", () => {
  const parse = (line, env = {}) => new CommandLine(splitArguments(line), env);
  const web = urnOf("kubernetes:apps/v1:Deployment", "web(1)");

  test("a flag's value is spelt in any of its ways", () => {
    for (const line of [
      "up --stack prod",
      "up --stack=prod",
      "up -s prod",
      "up -sprod",
      "up -s=prod",
      "-C infra up -yfs prod",
    ]) {
      assert.deepEqual([parse(line).values("stack"), parse(line).understood], [["prod"], true], line);
    }
  });

  test("a switch is on, off or not given", () => {
    assert.deepEqual(
      ["up -r", "up -yr", "up --refresh=false", "up -r -r=0", "up"].map((line) => parse(line).isOn("refresh")),
      [true, true, false, false, undefined],
    );
  });

  test("an unknown flag keeps the word that follows it, unless that is the command", () => {
    const line = parse("--teleport up -yZ --speed 3 --to=mars -s prod");
    assert.deepEqual(
      [line.words, line.values("stack"), line.unknown.map(({ args }) => args)],
      [["up"], ["prod"], [["--teleport"], ["-Z"], ["--speed", "3"], ["--to=mars"]]],
    );
  });

  test("`ps` has joined paths and messages that hold spaces", () => {
    const args = [
      "-C",
      "/Users/a b/my up dir",
      "up",
      "--policy-pack",
      "/OneDrive - Acme/a  b",
      "--config-file=c d.yaml",
      "-ym",
      "fix the shop",
      "-f",
    ];
    assert.deepEqual(splitArguments(` ${args.join(" ")}`), args);
  });

  test("only `up` with its preview previews first", () => {
    const lines = ["up -y", "update", "up --skip-preview=false", "up -yf", "watch", "preview"];
    assert.deepEqual(
      lines.filter((line) => parse(line).previewsFirst),
      lines.slice(0, 3),
    );
    assert.equal(parse("up", { PULUMI_OPTION_SKIP_PREVIEW: "1" }).previewsFirst, false);
  });

  test("packs come from the environment and from flags, as CSV, and an empty configuration keeps its place", () => {
    const line = parse('up --policy-pack b,"c,d" --policy-pack-config "",x --policy-pack-config=""', {
      PULUMI_OPTION_POLICY_PACK: "a",
    });
    assert.deepEqual(
      [line.values("policy-pack"), line.values("policy-pack-config")],
      [
        ["a", "b", "c,d"],
        ["", "x", ""],
      ],
    );
    assert.deepEqual(new CommandLine(line.flags("packs"), {}).flags("packs"), line.flags("packs"));
  });

  test("a refresh or a destroy is told only by the one command word", () => {
    const lines = [
      "-C infra refresh -y",
      "down --exclude-protected",
      "up -s destroy",
      "up -m a refresh",
      "-C my refresh up",
      "watch",
    ];
    assert.deepEqual(
      lines.map((line) => parse(line).operation),
      ["refresh", "destroy", "update", "update", "update", "update"],
    );
  });

  test("a message that looks like a flag forces nothing", () =>
    assert.equal(parse("up -m --replace=**").forces(), undefined));

  test("flags are passed on by role, and the environment adds to a list but yields a single value", () => {
    const line = parse("up -y -t a --replace b -t c --config-file x", {
      PULUMI_OPTION_REFRESH: "true",
      PULUMI_OPTION_TARGET: "d",
      PULUMI_OPTION_CONFIG_FILE: "y",
    });
    assert.deepEqual(
      [line.flags("scope"), line.flags("input")],
      [
        ["--replace=b", "--target=d", "--target=a", "--target=c"],
        ["--config-file=x", "--refresh=true"],
      ],
    );
  });

  for (const [flags, forced] of [
    [`--replace ${web}`, true],
    ["--replace **::web*", true],
    ["--replace *web*", false],
    ["--target-replace **", true],
    ["--replace ** --target other", false],
    ["--replace ** --target other --target-dependents", true],
    ["--replace ** --exclude **(1)", false],
  ]) {
    test(`${flags} ${forced ? "replaces" : "spares"} a resource`, () =>
      assert.equal(parse(`up ${flags}`).forces()(web), forced));
  }

  test("any arguments are read", () => {
    const word = fc.oneof(
      fc.string({ unit: "binary", maxLength: 6 }),
      fc.constantFrom("-", "--", "-y", "-yr=", "--replace", "--replace=[", "-t", "-m"),
    );
    holds(fc.array(word), (args) => {
      const line = new CommandLine(args, {});
      assert.equal(typeof (line.forces()?.(web) ?? false), "boolean");
      assert.deepEqual(new CommandLine(line.flags("scope"), {}).flags("scope"), line.flags("scope"));
    });
  });
});
