// Finding, reading and rendering charts. test/e2e/helm.test.js does the same with the real provider.
const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { describe, test } = require("node:test");
const { setTimeout: sleep } = require("node:timers/promises");
const { inspect } = require("node:util");
const fc = require("fast-check");
const { Charts } = require("../../../dist/src/evidence/chart");
const { readChart } = require("../../../dist/src/evidence/chart/files");
const { locate } = require("../../../dist/src/evidence/chart/locate");
const { unsteadyObjects } = require("../../../dist/src/evidence/chart/unsteady");
const { Refusal } = require("../../../dist/src/evidence/plugins");
const { CannotJudge } = require("../../../dist/src/model/errors");
const { identify } = require("../../../dist/src/os/process-table");
const { DEPOT, copyChart, packChart } = require("../../rig/charts");
const { POSIX_ONLY, folder } = require("../support/documents");
const { TOKEN } = require("../support/literals");
const { holds } = require("../support/property");

const question = (inputs, more) => ({ revision: "proposed", provider: { inputs: {} }, inputs, ...more });
const says = (pattern) => (error) =>
  error instanceof CannotJudge && pattern.test(error.message) && !inspect(error).includes(TOKEN);

describe("objects that a render gets wrong", () => {
  const CLAIM =
    "\napiVersion: v1\nkind: PersistentVolumeClaim\nmetadata:\n  labels:\n    name: x\n  name: {{ .Release.Name }}-files\n";
  const FOUND = '(lookup "v1" "Secret" .Release.Namespace "x")';
  const within = (condition) => `{{- if ${condition} }}${CLAIM}{{- end }}`;
  const sort = (...templates) =>
    unsteadyObjects(templates).map(
      ({ name, on, mayVanish }) => `${name} ${mayVanish ? "vanishes" : "appears"} by ${on}`,
    );

  for (const [situation, [templates, ...expected]] of Object.entries({
    "made unless it is found": [within(`not ${FOUND}`), "*-files vanishes by lookup"],
    "made if something is found": [within(`and .Values.on ${FOUND}.data`), "*-files appears by lookup"],
    "made in the else of that": [`{{ if ${FOUND} }}{{ else }}${CLAIM}{{ end }}`, "*-files vanishes by lookup"],
    "made if what is found compares equal": [within(`eq (len ${FOUND}) 0`), "*-files vanishes by lookup"],
    "decided through a pipeline": [within(`${FOUND} | empty`), "*-files vanishes by lookup"],
    "made at the first install": [within("$.Release.IsInstall"), "*-files vanishes by .Release.IsInstall"],
    "decided through a variable for the release": [
      `{{ $r := .Release }}${within("$r.IsInstall")}`,
      "*-files vanishes by .Release.IsInstall",
    ],
    "taken whole from the values": [
      "{{ if .Release.IsInstall }}\n{{ toYaml .Values.claim }}\n{{ end }}",
      "* vanishes by .Release.IsInstall",
    ],
    "made at any upgrade": [within("or .Release.IsUpgrade .Values.on"), "*-files appears by .Release.IsUpgrade"],
    "named after the revision": [
      CLAIM.replace(".Release.Name", ".Release.Revision"),
      "*-files vanishes by .Release.Revision",
    ],
    "named with printf, on one line": [
      `{{ if .Release.IsInstall }}\nkind: X\nmetadata: { name: {{ printf "%s-node" .Release.Name }} }\n{{ end }}`,
      "*-node vanishes by .Release.IsInstall",
    ],
    "named by a branch": [`kind: X\nmetadata:\n  name: a{{ if ${FOUND} }}-old{{ end }}\n`, "* vanishes by lookup"],
    "decided through a variable": [`{{ $old := ${FOUND} }}${within("not $old")}`, "*-files vanishes by lookup"],
    "decided through a variable that a branch sets": [
      `{{ $on := true }}{{ if ${FOUND} }}{{ $on = false }}{{ end }}${within("$on")}`,
      "*-files vanishes by lookup",
    ],
    "decided through helpers that are defined later": [
      [within('include "a" .'), `{{ define "a" }}{{ include "b" . }}{{ end }}{{ define "b" }}{{ ${FOUND} }}{{ end }}`],
      "*-files vanishes by lookup",
    ],
    "written by a helper": [
      ['{{ if .Release.IsInstall }}{{ include "claim" . }}{{ end }}', `{{ define "claim" }}${CLAIM}{{ end }}`],
      "*-files vanishes by .Release.IsInstall",
    ],
    "only a field is looked up": [`${CLAIM}spec:\n{{- with ${FOUND} }}\n  volumeName: {{ .x }}\n{{- end }}\n`],
    "only the document before is in doubt": [`{{ if ${FOUND} }}\n# none\n{{ end }}\n---${CLAIM}`],
    "the word is in a comment, a string and a value's name": [
      `{{/* if lookup }} */}}${within('and (eq .Values.mode "lookup") .Values.lookup')}`,
    ],
    "it is a hook": [`{{ if .Release.IsInstall }}${CLAIM}  annotations: { "helm.sh/hook": pre-install }\n{{ end }}`],
  })) {
    test(situation, () => {
      const texts = [templates].flat();
      assert.deepEqual(sort(...texts), expected);
      assert.deepEqual(sort(...texts.map((text) => text.replaceAll("\n", "\r\n"))), expected);
    });
  }

  test("no text makes it throw, and an object that follows it in a file of its own is still found", () => {
    const words = [
      "{{",
      "}}",
      "{{/*",
      "*/}}",
      " if ",
      " else ",
      " end ",
      ' define "a" ',
      ' include "a" ',
      "(",
      ")",
      '"',
    ];
    const more = [
      " lookup ",
      " $x ",
      ":=",
      " not ",
      "|",
      "\n---\n",
      "\nkind: A\n",
      "metadata:",
      "\n  name:",
      "\uE0007;",
    ];
    const text = fc.array(fc.constantFrom(...words, ...more), { maxLength: 60 }).map((parts) => parts.join(""));
    holds(text, (junk) => assert.ok(sort(junk, within(`not ${FOUND}`)).includes("*-files vanishes by lookup")));
  });
});

describe("a chart's files", () => {
  test("a folder and its archive have the same templates, with those of a packed subchart", async () => {
    const packed = packChart(folder(), { name: "inner", files: { "templates/own.yaml": "inner" } }).file;
    const files = { "charts/inner-1.0.0.tgz": fs.readFileSync(packed), "notes/templates.txt": "no template" };
    const [loose, tight] = [copyChart(path.join(folder(), "depot"), { files }), packChart(folder(), { files }).file];
    const { templates } = await readChart(loose);
    assert.deepEqual([templates.length, templates.includes("inner")], [11, true]);
    assert.deepEqual((await readChart(tight)).templates.toSorted(), templates.toSorted());
  });

  test("it is as new as its newest part, whatever else is in its folder", async () => {
    const chart = copyChart(path.join(folder(), "depot"), { files: { "README.md": "" } });
    const [soon, later] = [new Date("2100-01-01"), new Date("2101-01-01")];
    fs.utimesSync(path.join(chart, "charts/cache/templates/claim.yaml"), soon, soon);
    fs.utimesSync(path.join(chart, "README.md"), later, later);
    assert.deepEqual((await readChart(chart)).edited, soon);
  });

  test("an archive that is cut short, or is none", async () => {
    const { file } = packChart(folder());
    for (const bytes of [fs.readFileSync(file).subarray(0, 300), TOKEN.repeat(100), ""]) {
      fs.writeFileSync(file, bytes);
      await assert.rejects(readChart(file), says(/cannot be read/));
    }
  });

  test("a chart past the limit", async () => {
    const chart = copyChart(path.join(folder(), "depot"));
    fs.truncateSync(path.join(chart, "templates/claims.yaml"), 101 * 1024 * 1024);
    await assert.rejects(readChart(chart), says(/larger than 100 MB/));
  });
});

describe("where a chart is", () => {
  const home = folder();
  const around = { folder: home, env: { HELM_CACHE_HOME: home, HELM_CONFIG_HOME: home }, startedMs: Date.now() };
  const cached = (name, mtime = new Date()) => {
    const file = path.join(home, "repository", name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, "");
    fs.utimesSync(file, mtime, mtime);
    return { path: file, isLocal: false };
  };
  const repositoryOpts = { repo: "https://charts.example.com", password: "p" };
  copyChart(path.join(home, "local"));

  test("a folder beside the program, unless a repository is named", () => {
    assert.deepEqual(locate(question({ chart: "local" }), around), { path: path.join(home, "local"), isLocal: true });
    const { download } = locate(question({ chart: "local", repositoryOpts }), around);
    assert.deepEqual([download.fetch_opts.repo, download.fetch_opts.password], [repositoryOpts.repo, "p"]);
    assert.equal(
      locate(question({ chart: "local", repositoryOpts: { repo: "acme" } }), around).download.chart,
      "acme/local",
    );
  });

  test("a path that leads nowhere, or from an unknown folder", () => {
    assert.throws(() => locate(question({ chart: "./gone" }), around), says(/no chart at its path/));
    assert.throws(() => locate(question({ chart: "./local" }), { ...around, folder: undefined }), says(/not known/));
  });

  test("what the provider has just downloaded is used, unless another Release may have overwritten it", () => {
    const file = cached("redis-2.0.0.tgz");
    for (const chart of ["acme/redis", "oci://example.com/charts/redis:2.0.0", "https://example.com/redis-2.0.0.tgz"]) {
      assert.deepEqual(locate(question({ chart, version: "2.0.0" }), around), file);
      assert.ok(locate(question({ chart, version: "2.0.0" }, { hasNamesake: true }), around).download);
    }
  });

  test("an older download serves only for the deployed revision", () => {
    const [file, inputs] = [cached("redis-1.0.0.tgz", new Date(2020, 1)), { chart: "acme/redis", version: "1.0.0" }];
    assert.equal(locate(question(inputs), around).download.version, "1.0.0");
    assert.deepEqual(locate(question(inputs, { revision: "deployed" }), around), file);
  });

  test("the provider's settings name the cache", () => {
    const provider = { inputs: { helmReleaseSettings: JSON.stringify({ repositoryCache: "repository" }) } };
    const file = cached("own-1.0.0.tgz");
    assert.deepEqual(
      locate(question({ chart: "acme/own", version: "1.0.0" }, { provider }), { ...around, env: {} }),
      file,
    );
  });
});

describe("a render that fails says why, and quotes nothing", () => {
  const claim = { apiVersion: "v1", kind: "PersistentVolumeClaim", metadata: { name: "files" } };
  const render = (invoke, inputs, signal = new AbortController().signal) =>
    new Charts({ invoke }, { env: process.env, startedMs: 0 }).render(question({ chart: DEPOT, ...inputs }), signal);

  for (const [words, why] of [
    ["failed to create chart from template: execution error: 401", /a template fails/],
    ["failed to create chart from template: YAML parse error on x", /invalid YAML/],
    ["failed to pull chart: failed to fetch : 401 Unauthorized", /refused the credentials/],
    ["failed to pull chart: dial tcp: connection refused", /cannot be reached/],
    ["something new", /provider was asked, and its plugin answered with an error/],
  ]) {
    test(words, () => {
      const refusal = new Refusal("its plugin answered with an error", false, `${words} ${TOKEN}`);
      return assert.rejects(
        render(() => Promise.reject(refusal)),
        says(why),
      );
    });
  }

  test("a reply with no objects is not an empty chart", () =>
    assert.rejects(
      render(async () => ({ result: TOKEN })),
      says(/no list/),
    ));

  describe("a postrender command that", POSIX_ONLY, () => {
    const through = (script, signal) => {
      const postrender = path.join(folder(), "filter");
      if (script) fs.writeFileSync(postrender, `#!/bin/sh\n${script}\n`, { mode: 0o755 });
      return render(async () => ({ result: [claim] }), { postrender }, signal);
    };

    test("is slow still answers", async () => {
      assert.equal((await through("sleep 1; sed s/files/other/")).objects[0].metadata.name, "other");
    });
    for (const [situation, script, why] of [
      ["is missing", "", /could not be started \(ENOENT\)/],
      ["fails", `echo ${TOKEN} >&2; exit 3`, /failed \(exit code 3\)/],
      ["crashes midway", "head -n 2; kill -9 $$", /failed \(SIGKILL\)/],
      ["writes garbage", `echo '{ ${TOKEN}'`, /other than a manifest/],
      ["writes prose", `echo ${TOKEN}`, /other than a manifest/],
      ["never stops writing", "cat /dev/zero", /more than 64 MB/],
    ])
      test(situation, () => assert.rejects(through(script), says(why)));

    test("hangs is killed at the deadline, with what it started", async () => {
      const [file, deadline] = [path.join(folder(), "pid"), new AbortController()];
      const ended = assert.rejects(
        through(`sleep 600 & echo $! > ${file}.new; mv ${file}.new ${file}; wait`, deadline.signal),
        says(/in time/),
      );
      while (!fs.existsSync(file)) await sleep(20);
      deadline.abort();
      await ended;
      const pid = Number(fs.readFileSync(file, "utf8"));
      for (let turn = 0; identify(pid).started; turn++) await (assert.ok(turn < 1000), sleep(20));
    });
  });
});
