const assert = require("node:assert/strict");
const { test } = require("node:test");
const fc = require("fast-check");
const { SavedFileBuffer } = require("../../../dist/src/cli/saved-file-buffer");
const { readSavedJson } = require("../../../dist/src/pulumi/saved-json");
const { written } = require("../support/documents");
const { holds } = require("../support/property");

test("any document arrives whole, in any encoding and in any pieces", () => {
  const encodings = [
    (text) => Buffer.from(text),
    (text) => Buffer.from(text, "utf16le"),
    (text) => Buffer.from(text, "utf16le").swap16(),
  ];
  holds(
    fc.jsonValue({ stringUnit: "binary", maxDepth: 3 }),
    fc.constantFrom(...encodings),
    fc.constantFrom("", "\uFEFF"),
    fc.integer({ min: 1, max: 9 }),
    (steps, encode, mark, size) => {
      const [bytes, buffer] = [encode(mark + written({ steps })), new SavedFileBuffer()];
      for (let start = 0; start < bytes.length; start += size) buffer.add(bytes.subarray(start, start + size));
      assert.equal(written(readSavedJson(buffer.take(), "preview")), written({ steps }));
    },
  );
});
