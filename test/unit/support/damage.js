// Generators of wrong values, and of documents and texts with a few things wrong.
const fc = require("fast-check");
const { secret, unknown } = require("pulumi-holdfast/testing");
const { SHOP } = require("./documents");

const anyText = fc.string({ unit: "binary", maxLength: 12 });
const WORDS = [
  "__proto__",
  "constructor",
  "toString",
  "",
  "*",
  "::",
  "[secret]",
  unknown,
  "4.5.0",
  "delete",
  "replace",
  "same",
  "provider",
  "metadata",
  "\u001b<{%",
];
const FIELDS = [
  "delete",
  "external",
  "taint",
  "pendingReplacement",
  "retainOnDelete",
  "parent",
  "provider",
  "deletedWith",
  "replaceWith",
  "replaceOnChanges",
  "ignoreChanges",
  "dependencies",
  "name",
  "namespace",
];
const word = fc.oneof(
  anyText,
  fc.constantFrom(...WORDS),
  fc.constantFrom(...SHOP.flatMap(({ urn, type, id }) => [urn, type, `${urn}::${id}`])),
);
const key = fc.oneof(word, fc.constantFrom(...FIELDS));
const value = fc.oneof(
  word,
  word,
  fc.boolean(),
  fc.constantFrom(undefined, null, 0, -1, { toString: 1 }, secret("x"), secret(null)),
  fc.array(word, { maxLength: 2 }),
  fc.dictionary(key, word, { maxKeys: 2 }),
  fc.jsonValue({ maxDepth: 2 }),
);

function placesIn(node) {
  return typeof node === "object" && node !== null
    ? Object.keys(node).flatMap((name) => [[node, name], ...placesIn(node[name])])
    : [];
}

/** The document with a few values changed, dropped or added. */
const mutated = (document) =>
  fc
    .array(fc.tuple(fc.noBias(fc.nat(1e6)), fc.option(key, { freq: 2 }), value), { minLength: 1, maxLength: 4 })
    .map((edits) => {
      const copy = JSON.parse(JSON.stringify(document));
      for (const [place, added, content] of edits) {
        const places = placesIn(copy);
        const [owner, name] = places[place % places.length];
        Object.defineProperty(owner, Array.isArray(owner) ? name : (added ?? name), {
          value: structuredClone(content),
          enumerable: true,
          configurable: true,
          writable: true,
        });
      }
      return JSON.parse(JSON.stringify(copy));
    });

const scrap = fc.oneof(
  anyText,
  fc.constantFrom(..."\n\\\"'[]{}:,#*&-?|> \t", "&a ", "*a", "<<: ", "!!binary ", "---\n", '{"steps":'),
);
const damaged = (text) =>
  fc
    .array(fc.tuple(fc.noBias(fc.nat(text.length)), fc.nat(12), scrap), { minLength: 1, maxLength: 3 })
    .map((edits) =>
      edits.reduce((result, [start, cut, added]) => result.slice(0, start) + added + result.slice(start + cut), text),
    );

module.exports = { anyText, damaged, mutated, scrap, value, word };
