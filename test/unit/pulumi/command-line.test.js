const assert = require("node:assert/strict");
const { describe, test } = require("node:test");
const fc = require("fast-check");
const { CommandLine, splitArguments } = require("../../../dist/src/pulumi/command-line");
const { urnOf } = require("../support/documents");
const { holds } = require("../support/property");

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
      assert.deepEqual([parse(line).values("stack"), parse(line).unknown], [["prod"], []], line);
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
