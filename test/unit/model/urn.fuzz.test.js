const assert = require("node:assert/strict");
const { test } = require("node:test");
const fc = require("fast-check");
const { nameOf, parseUrn, splitReference } = require("../../../dist/src/model/urn");
const { CLAIM } = require("../support/documents");
const { holds } = require("../support/property");
const { damaged, word } = require("../support/damage");

const part = fc.stringMatching(/^[\w./-]{1,8}$/);
const type = fc.tuple(part, part, part).map((parts) => parts.join(":"));

test("a URN with any name is taken apart", () => {
  holds(
    part,
    part,
    fc.array(type, { maxLength: 3 }),
    type,
    fc.array(word, { maxLength: 3 }).map((words) => words.join("")),
    (stack, project, parentTypes, own, name) => {
      const urn = `urn:pulumi:${stack}::${project}::${[...parentTypes, own].join("$")}::${name}`;
      assert.deepEqual(
        [parseUrn(urn), nameOf(urn), splitReference(`${urn}::id`)],
        [{ stack, project, parentTypes, type: own, name }, name, { urn, id: "id" }],
      );
    },
  );
});

test("any text is a URN with those very parts, or none", () => {
  holds(damaged(CLAIM.urn), (text) => {
    const urn = parseUrn(text);
    assert.equal(
      urn
        ? `urn:pulumi:${urn.stack}::${urn.project}::${[...urn.parentTypes, urn.type].join("$")}::${urn.name}`
        : nameOf(text),
      text,
    );
  });
});
