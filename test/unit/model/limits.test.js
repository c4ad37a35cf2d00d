const assert = require("node:assert/strict");
const fs = require("node:fs");
const { test } = require("node:test");
const { check } = require("../../../dist/src/cli/check");
const { LIMITS, megabytes } = require("../../../dist/src/model/limits");
const { asSecret } = require("../../../dist/src/model/values");
const { DocumentBuffer } = require("../../../dist/src/pulumi/document-buffer");
const { parseExport } = require("../../../dist/src/pulumi/parse-export");
const { previewSteps } = require("../../../dist/src/plan/engine/steps");
const { readSavedJson } = require("../../../dist/src/pulumi/saved-json");
const {
  CLAIM,
  NAMESPACE,
  UNCHANGED,
  checked,
  file,
  hollowFile,
  object,
  preview,
  provider,
  same,
  stateOf,
  step,
} = require("../support/documents");

const nested = (depth) => JSON.parse("[".repeat(depth) + "]".repeat(depth));

/** Sets one limit lower for a test, which would otherwise need gigabytes. */
function lower(t, name, value) {
  const real = LIMITS[name];
  t.after(() => (LIMITS[name] = real));
  LIMITS[name] = value;
}

test("a Namespace with 50,000 objects is deleted, and the message stays short", async () => {
  const claims = Array.from({ length: 50_000 }, (_, index) =>
    step("delete", { ...object("core/v1:PersistentVolumeClaim", `c${index}`), outputs: undefined }),
  );
  const { exitCode, output } = await checked(
    JSON.stringify(preview([same(provider()), ...claims, step("delete", NAMESPACE)])),
  );
  assert.deepEqual([exitCode, output.length < 2000], [1, true]);
  assert.match(output, /50001 objects[^]*and 49992 more/);
});

test("a file past its limit is refused unread", async () => {
  await assert.rejects(
    check({ preview: file(UNCHANGED), config: hollowFile(LIMITS.smallFileBytes + 1) }),
    /it is larger than 8 MB/,
  );
});

test("indentation does not count towards a document's size", async (t) => {
  lower(t, "documentBytes", 1 << 20);
  const indented = (spaces) => JSON.stringify(UNCHANGED).replace("{", `{\n${spaces}`);
  assert.equal((await checked(indented(" ".repeat(3 << 20)))).exitCode, 0);
  await assert.rejects(
    checked(indented(`"a":"${" ".repeat(3 << 20)}",`)),
    /larger than 1 MB, even without its indentation/,
  );
});

test("an endless stream of spaces is refused", (t) => {
  lower(t, "savedBytes", 2 << 20);
  const buffer = new DocumentBuffer();
  assert.deepEqual(
    [1, 2, 3].map(() => buffer.add(Buffer.alloc(1 << 20, " "))),
    [undefined, undefined, { why: "it is larger than 2 MB" }],
  );
});

test("too many values or too deep a document is refused before it is parsed", (t) => {
  lower(t, "documentValues", 1000);
  const parse = t.mock.method(JSON, "parse");
  assert.throws(
    () => readSavedJson(Buffer.from(`{"steps":[${"{},".repeat(1000)}{}]}`), "preview"),
    /more than 1000 values/,
  );
  assert.throws(
    () => readSavedJson(Buffer.from(`{"steps":${"[".repeat(1e6)}`), "preview"),
    /nested more than 200 deep/,
  );
  assert.equal(parse.mock.callCount(), 0);
  assert.ok(readSavedJson(Buffer.from(`{"steps":"${"[{,".repeat(2000)}"}`), "preview").steps);
  const steps = ["\\", '"}', '\\"}', "\\\\"];
  assert.deepEqual(readSavedJson(Buffer.from(JSON.stringify({ steps })), "preview"), { steps });
});

test("properties that are nested too deep inside a secret are refused", () => {
  const inputsAt = (depth) => parseExport(stateOf([{ ...CLAIM, inputs: { spec: asSecret(nested(depth)) } }]))[1].inputs;
  assert.deepEqual(inputsAt(150).spec, nested(150));
  assert.throws(() => inputsAt(250), /nested more than 200 deep/);
});

test("too many resources or steps", () => {
  assert.throws(() => parseExport(stateOf(Array(LIMITS.resources).fill(CLAIM))), /more than 200000 resources/);
  assert.throws(
    () => previewSteps({ ...UNCHANGED, steps: Array(3 * LIMITS.resources + 1).fill(same(CLAIM)) }),
    /more than 600000 steps/,
  );
});

test("the manual gives every limit", () => {
  const page = fs.readFileSync(require.resolve("../../../docs/blind-spots.md"), "utf8").replaceAll(",", "");
  for (const [name, value] of Object.entries(LIMITS))
    assert.ok(page.includes(`| ${name.endsWith("Bytes") ? megabytes(value) : value}`), name);
});
