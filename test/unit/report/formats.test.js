// What reaches a terminal, a pull request or a shell: no secret, and names only as text.
const assert = require("node:assert/strict");
const { execSync } = require("node:child_process");
const { inspect } = require("node:util");
const { describe, test } = require("node:test");
const { secret } = require("pulumi-holdfast/testing");
const { describeError } = require("../../../dist/src/model/errors");
const { render } = require("../../../dist/src/report/formats");
const { offeredValue, waiverCommand } = require("../../../dist/src/settings/waiver-key");
const { parseExport } = require("../../../dist/src/pulumi/parse-export");
const { NOW, blocking, change, judge } = require("../support/cases");
const documents = require("../support/documents");
const { claim, deployment, kubeconfig, object, provider, release, shop } = require("../support/literals");

const { checked, file, preview, stateOf, step, written } = documents;
const FORMATS = ["text", "json", "markdown"];

describe("marked secrets", () => {
  const MARK = "MARKEDSECRET";
  // Base64 spells a text in three ways, by where in a group of three bytes it starts.
  const SPELLINGS = [
    MARK,
    MARK.toLowerCase(),
    ...["", "x", "xx"].map((lead) =>
      Buffer.from(lead + MARK)
        .toString("base64")
        .slice(4, -4),
    ),
  ];
  const assertClean = (value) =>
    assert.deepEqual(
      SPELLINGS.filter((spelling) => inspect(value, { depth: null, maxStringLength: null }).includes(spelling)),
      [],
    );
  const base64 = (text) => Buffer.from(text).toString("base64");
  const moved = (before, after, more) => ({
    ...change((next) => [provider({ kubeconfig: next ? after : before }), ...shop()]),
    ...more,
  });
  const withPassword = (host) =>
    kubeconfig({
      server: `https://admin:${MARK}@${host}`,
      token: MARK,
      entry: { "proxy-url": `http://a:${MARK}@${host}`, "certificate-authority-data": base64(MARK + host) },
    });
  const login = (fields) => [
    provider(),
    object("core/v1:Secret", "login", fields),
    deployment({}, { replaceWith: ["login"] }),
  ];

  for (const [situation, scenario] of Object.entries({
    "a password in a server's URL": moved(withPassword("one"), withPassword("two")),
    "a kubeconfig given as an object": moved(JSON.parse(withPassword("one")), JSON.parse(withPassword("two"))),
    "a malformed kubeconfig": moved(kubeconfig(), `users:\n- user: {token: ${MARK}\n  x: "`),
    "a malformed kubeconfig file": moved(kubeconfig(), "/kube", { files: { "/kube": `token: ${MARK}: [` } }),
    "a Secret's data": change((next) => login({ data: { password: base64(MARK + next) } })),
    "a Secret's stringData": change((next) => login({ stringData: secret({ password: MARK + next }) })),
    "a secret in a field that replaces": change((next) => [
      provider(),
      claim({ storageClassName: secret(MARK + next) }),
    ]),
    "Helm values": change((next) => [provider(), release({ name: `store${next}`, values: { password: MARK + next } })]),
    "Helm values under replaceOnChanges": change((next) => [
      provider(),
      release({ values: { password: MARK + next } }, { replaceOnChanges: ["values.password"] }),
    ]),
    "a clusterIdentifier": change((next) => [provider({ clusterIdentifier: secret(MARK + next) }), ...shop()]),
    "the stack's configuration": {
      ...change(() => [provider()]),
      stackConfig: { "shop:password": MARK, "holdfast:token": MARK, "holdfast:allow-x": MARK },
    },
  })) {
    test(`${situation} blocks and is not shown`, () => {
      const verdict = judge(scenario);
      assert.ok(verdict.blocked);
      assertClean([
        verdict,
        FORMATS.map((format) => render({ stack: "shop/prod", unseen: [], ...verdict }, format, false)),
      ]);
    });
  }

  const [old, next] = ["one", "two"].map((host) => documents.provider({ kubeconfig: withPassword(host) }));
  const steps = [
    step("replace", old, next, { replaceReasons: ["kubeconfig"] }),
    step("replace", documents.CLAIM, documents.CLAIM, { replaceReasons: ["provider"] }),
  ];
  const shown = preview(steps, {
    config: { "shop:password": MARK, "kubernetes:kubeconfig": MARK },
    diagnostics: [{ severity: "warning", message: MARK }],
  });

  test("a preview and a state that show their secrets", async () => {
    for (const format of FORMATS) {
      const result = await checked(shown, { state: stateOf([old, documents.CLAIM]), format });
      assert.equal(result.exitCode, 1);
      assertClean(result);
    }
  });

  test("files that are refused", async () => {
    for (const [content, options] of [
      [written(shown).replace(`"${MARK}"`, MARK)],
      [`error: bad token ${MARK}`],
      [{ ...shown, diagnostics: [{ severity: "error", message: MARK }] }],
      [shown, { config: `{"all": ${MARK}}` }],
      [shown, { config: shown }],
      [preview([]), { state: stateOf([{ ...old, inputs: { kubeconfig: { ...secret(""), plaintext: `{${MARK}` } } }]) }],
    ]) {
      await assert.rejects(checked(content, options), (error) => (assertClean(error), error.name === "CannotJudge"));
    }
  });

  test("a state's entry is logged", () => {
    const [, entry] = parseExport(stateOf([old]));
    assert.ok(entry.inputs.kubeconfig.includes(MARK));
    assertClean([entry, JSON.stringify(entry)]);
  });

  test("an unexpected error quotes a secret", () => {
    const error = new SyntaxError(`bad\n    at https://a/${MARK}.js:1:2`);
    error.stack = `SyntaxError: ${error.message}\n    at parse (/pack/limits.js:7:1)`;
    assert.match(describeError(error), /^an unexpected SyntaxError in Holdfast \(limits\.js:7\)$/);
  });
});

describe("names", () => {
  const NAMES = {
    "control characters": "a\u001b[2J\u009b\r\n[mandatory] fake\u0000\u007f",
    "bidirectional and hidden marks": "a\u202e\u2066\u200b\u2028\u{e0041}\ud800",
    Markdown: "a\n```\n# [x](https://example.com) <img src=x> @team ```` | #1",
    "the engine's colour directives": "<{%fg 1%}>a<{<{%%reset%}>",
    "a shell's characters": "a b'\"$(exit 3)`exit 4`%PATH%!x;&|\n^",
  };

  for (const [situation, name] of Object.entries(NAMES)) {
    const [old, next] = ["4.25.0", "4.18.0"].map((version) => documents.provider({ version }, name));
    const removed = documents.object("core/v1:PersistentVolumeClaim", name, {}, old);
    const config = { [`holdfast:${name}`]: name, "holdfast:allow-x": `2999-01-01 a${name}` };
    const text = written(preview([step("update", old, next), step("delete", removed)], { config })).replaceAll(
      "::shop::",
      () => `::${JSON.stringify(name).slice(1, -1)}::`,
    );

    test(`${situation} come out as text in every format`, async () => {
      const [plain, json, markdown] = await Promise.all(
        FORMATS.map(async (format) => (await checked(text, { format })).output),
      );
      for (const output of [plain, json, markdown])
        assert.doesNotMatch(output.replaceAll("\n", ""), /[\p{Cc}\p{Cf}\p{Zl}\p{Cs}]|<\{%/u);
      assert.deepEqual(
        plain.match(/^ *\[mandatory\].*/gm),
        ["pack-settings", "no-provider-downgrade", "no-guarded-removal"].map((policy) => `[mandatory] ${policy}`),
      );
      assert.equal(JSON.parse(json).findings[2].casualties[0].name, name);
      const outsideBlocks = markdown
        .replace(/^(`{3,})text\n[^]*?\n {0,3}\1`*$/gm, "")
        .split("\n")
        .filter(Boolean);
      assert.match(outsideBlocks[0], /^### Holdfast: (\\[^\w]|&#8203;|[\w /'"%;=^])*$/);
      assert.deepEqual(outsideBlocks.slice(2), [
        "#### `pack-settings` (mandatory)",
        "#### `no-provider-downgrade` (mandatory)",
        "#### `no-guarded-removal` (mandatory)",
        "#### Notices",
        "#### Not seen",
      ]);
    });

    test(`${situation} stay out of the waiver command`, () => {
      const [{ waiver }] = blocking(
        judge(
          change((isNext) => [
            provider({ kubeconfig: kubeconfig({ server: `https://${isNext}` }) }, { name }),
            ...shop({ provider: name }),
          ]),
        ),
      );
      assert.match(
        waiver.command,
        /^pulumi config set holdfast:allow-[a-z0-9-]+ "2027-01-08 <why> \[deletes data: \w{6}\]"$/,
      );
      assert.match(waiverCommand("allow-x", offeredValue(NOW), { stack: name }), / --stack "<stack>"$/);
    });
  }

  test("this system's shell passes the waiver command on as it is printed", () => {
    const line = waiverCommand("allow-remove-token-1", offeredValue(NOW), { stack: ".a/b" }).replace(
      "pulumi",
      `"${process.execPath}" "${file("console.log(JSON.stringify(process.argv.slice(2)))")}"`,
    );
    assert.deepEqual(JSON.parse(execSync(line)), [
      "config",
      "set",
      "holdfast:allow-remove-token-1",
      "2027-01-08 <why>",
      "--plaintext",
      "--stack",
      ".a/b",
    ]);
  });

  test("a name of a million characters is cut", async () => {
    const { output } = await checked(
      preview([step("delete", documents.object("core/v1:PersistentVolumeClaim", "n".repeat(1e6)))]),
    );
    assert.ok(output.includes("nnn...") && output.length < 3000);
  });
});
