// Finding, reading and rendering charts. test/e2e/helm.test.js does the same with the real provider.
const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { describe, test } = require("node:test");
const { setTimeout: sleep } = require("node:timers/promises");
const { inspect } = require("node:util");
const tar = require("tar");
const { Charts } = require("../../../dist/src/evidence/chart");
const { readChart } = require("../../../dist/src/evidence/chart/files");
const { locate } = require("../../../dist/src/evidence/chart/locate");
const {
  callsLookup,
  textsWithLookup,
  valuesWithLookups,
  withLookups,
} = require("../../../dist/src/evidence/chart/templates");
const { Refusal } = require("../../../dist/src/evidence/plugins");
const { CannotJudge } = require("../../../dist/src/model/errors");
const { identify } = require("../../../dist/src/os/process-table");
const { DEPOT, copyChart, packChart } = require("../../rig/charts");
const { POSIX_ONLY, folder } = require("../support/documents");
const { TOKEN } = require("../support/literals");

const question = (inputs, more) => ({ revision: "proposed", number: 2, provider: { inputs: {} }, inputs, ...more });
const says = (pattern) => (error) =>
  error instanceof CannotJudge && pattern.test(error.message) && !inspect(error).includes(TOKEN);

describe("the copy that Helm renders", () => {
  const chartOf = (text) => ({ templates: new Map([["templates/a.yaml", text]]), unpacked: new Map() });
  const edited = (text, finds) => withLookups(chartOf(text), finds).templates.get("templates/a.yaml");

  for (const text of [
    '{{ lookup "v1" "Secret" "a" "b" }}',
    "{{- if not (lookup $a $b $c $d).data -}}",
    "{{$a:=lookup\r\n}}",
  ])
    test(`${JSON.stringify(text)} calls lookup`, () => {
      assert.ok(callsLookup(text));
      assert.ok(!callsLookup(edited(text, true)));
      assert.equal(edited(text, false), text);
    });

  test("the words lookup and fail in text, a comment, a string and a value's name are left alone", () => {
    const text = '# lookup fail\n{{/* lookup */}}{{- /* fail */ -}}{{ eq .Values.lookup $fail "a \\" lookup" `fail` }}';
    assert.deepEqual([callsLookup(text), edited(text, true)], [false, text]);
  });

  test("a lookup in a file of the chart's is found, and one in its README is not", async () => {
    const call = '{{ lookup "v1" "Secret" "a" "b" }} in ';
    const files = { "files/deep/claim.yaml": `${call}files`, "README.md": `${call}README` };
    for (const source of [copyChart(folder(), { files }), packChart(folder(), { files }).file]) {
      const chart = await readChart(source);
      const found = textsWithLookup(chart, {}).filter((text) => text.startsWith(call));
      assert.deepEqual(found, [`${call}files`]);
      assert.deepEqual(textsWithLookup(withLookups(chart, true), {}), []);
    }
  });

  test("a lookup in a default or a given value is found, and answered without breaking its quotes", () => {
    const call = '{{ lookup "v1" "Secret" "a" "b" }}';
    const file = "charts/cache/values.yaml";
    const chart = { templates: new Map(), unpacked: new Map([[file, Buffer.from(`extra: ${JSON.stringify(call)}`)]]) };
    const values = { extra: [{ when: call }], count: 1, word: "lookup" };
    assert.equal(textsWithLookup(chart, values).length, 2);
    const found = withLookups(chart, true);
    assert.deepEqual(textsWithLookup(found, valuesWithLookups(values, true)), []);
    assert.match(JSON.parse(found.unpacked.get(file).toString().slice("extra: ".length)), /^\{\{ coalesce/);
    assert.deepEqual(valuesWithLookups(values, false), values);
  });

  const claim = (name) => ({ apiVersion: "v1", kind: "PersistentVolumeClaim", metadata: { name } });
  const failure = new Refusal("an error", false, "failed to create chart from template");
  /** Renders the depot, whose lookups stand beside claims and a Secret, with a plugin that gives these results. */
  async function render(ifNone, ifAll) {
    const temporary = folder();
    async function invoke(_, __, { jsonOpts }) {
      const template = fs.readFileSync(path.join(JSON.parse(jsonOpts).path, "templates/claims.yaml"), "utf8");
      const result = callsLookup(template) ? ifNone : ifAll;
      if (result instanceof Error) throw result;
      return { result };
    }
    const charts = new Charts({ invoke }, { env: { TMPDIR: temporary }, startedMs: 0 });
    const rendering = await charts.render(question({ chart: DEPOT, namespace: "shop" }), new AbortController().signal);
    assert.deepEqual(fs.readdirSync(temporary), []);
    return rendering.restOnLookup.map((key) => key.split("/").at(-1));
  }

  test("an object that only one of the two renders has rests on lookup", async () => {
    assert.deepEqual(await render([claim("both"), claim("a")], [claim("both"), claim("b")]), ["a", "b"]);
  });
  test("where Helm refuses one render, each kind beside a lookup is in doubt", async () => {
    const objects = [claim("files"), { ...claim("db"), kind: "StatefulSet" }];
    assert.deepEqual([await render(failure, objects), await render(objects, failure)], [["files"], ["files"]]);
  });
  test("a plugin that stops during one render has not answered", () =>
    assert.rejects(render([], new CannotJudge("its plugin stopped")), says(/stopped/)));
});

describe("a chart's files", () => {
  test("a folder and its archive have the same templates, with those of a packed subchart", async () => {
    const packed = packChart(folder(), { name: "inner", files: { "templates/own.yaml": "inner" } }).file;
    const files = { "charts/inner-1.0.0.tgz": fs.readFileSync(packed), "notes/templates.txt": "no template" };
    const [loose, tight] = [copyChart(path.join(folder(), "depot"), { files }), packChart(folder(), { files }).file];
    const { templates } = await readChart(loose);
    assert.deepEqual([templates.size, [...templates.values()].includes("inner")], [11, true]);
    assert.deepEqual((await readChart(tight)).templates, templates);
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

  test("an archive with a file outside its folder", async () => {
    const home = folder();
    fs.mkdirSync(path.join(home, "depot"));
    fs.writeFileSync(path.join(home, "outside"), "text");
    const file = path.join(home, "depot.tgz");
    tar.create({ file, cwd: home, gzip: true, sync: true, preservePaths: true }, ["depot/../outside"]);
    await assert.rejects(readChart(file), says(/outside its folder/));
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
    assert.deepEqual(locate(question({ chart: "local", repositoryOpts }), around), { index: undefined });
    const index = cached("named-index.yaml").path;
    assert.deepEqual(locate(question({ chart: "local", repositoryOpts: { repo: "named" } }), around), { index });
  });

  test("a path that leads nowhere, or from an unknown folder", () => {
    assert.throws(() => locate(question({ chart: "./gone" }), around), says(/no chart at its path/));
    assert.throws(() => locate(question({ chart: "./local" }), { ...around, folder: undefined }), says(/not known/));
  });

  test("what the provider has just downloaded is used, unless another Release may have overwritten it", () => {
    const file = cached("redis-2.0.0.tgz");
    for (const chart of ["acme/redis", "oci://example.com/charts/redis:2.0.0", "https://example.com/redis-2.0.0.tgz"]) {
      assert.deepEqual(locate(question({ chart, version: "2.0.0" }), around), file);
      assert.ok(locate(question({ chart, version: "2.0.0" }, { hasNamesake: true }), around).path === undefined);
    }
  });

  test("an older download serves only for the deployed revision", () => {
    const [file, inputs] = [cached("redis-1.0.0.tgz", new Date(2020, 1)), { chart: "acme/redis", version: "1.0.0" }];
    assert.deepEqual(locate(question(inputs), around), { index: undefined });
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
