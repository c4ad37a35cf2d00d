const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const { test } = require("node:test");
const { gunzipSync, gzipSync } = require("node:zlib");
const tar = require("tar");
const { filesInArchive } = require("../../../dist/src/evidence/chart/archive");
const { folder } = require("../support/documents");

const FILES = {
  "shop/Chart.yaml": "name: shop",
  "shop/empty": "",
  "shop/one-block": "x".repeat(512),
  [`shop/charts/${"a".repeat(60)}/templates/${"b".repeat(60)}.yaml`]: "a path in two fields",
  [`shop/templates/${"c".repeat(120)}-é.yaml`]: "a name that fits no field",
};
const read = async (archive) =>
  Object.fromEntries(
    (await filesInArchive(archive, () => undefined)).map(([name, content]) => [name, content.toString()]),
  );
const packed = () => tar.create({ cwd: folder(FILES), gzip: true, sync: true }, ["shop"]).read();

test("an archive has long names, folders and an empty file", async () => assert.deepEqual(await read(packed()), FILES));

for (const format of ["gnu", "pax"]) {
  test(`GNU tar wrote it in the ${format} format`, { skip: process.platform !== "linux" }, async () => {
    const archive = execFileSync("tar", [`--format=${format}`, "-czf", "-", "shop"], { cwd: folder(FILES) });
    assert.deepEqual(await read(archive), FILES);
  });
}

for (const [situation, spoil] of [
  ["it ends in the middle of a file", (bytes) => bytes.subarray(0, bytes.indexOf("name: shop") + 4)],
  ["it ends in the middle of a header", (bytes) => bytes.subarray(0, bytes.indexOf("shop/empty") + 50)],
  ["a header is damaged", (bytes) => bytes.fill("S", bytes.indexOf("shop/empty"), bytes.indexOf("shop/empty") + 1)],
  ["it holds text", () => "no archive".repeat(100)],
]) {
  test(situation, () => assert.rejects(read(gzipSync(spoil(gunzipSync(packed())))), /cannot be read/));
}

test("it unpacks to more than the limit", () =>
  assert.rejects(read(gzipSync(Buffer.alloc(101 * 1024 * 1024), { level: 1 })), /larger than 100 MB/));
