const assert = require("node:assert/strict");
const { describe, test } = require("node:test");
const { CannotJudge } = require("../../../dist/src/model/errors");
const { blocking, granted } = require("../support/cases");
const { judgeChange, previewOf } = require("../support/engine");
const { claim, configMap, provider } = require("../support/literals");

const SHOP = [provider(), claim()];
const update = (before, after, engine, more) => judgeChange(before, after, { preview: false, engine, ...more });
const failing = () => {
  throw new CannotJudge("its preview fails, as a server reports an error of its own");
};

test("a removal is reported under its own policy, before the first step", () => {
  const { findings } = update(SHOP, [provider()], () => previewOf(SHOP, [provider()]));
  assert.equal(findings[0].policy, "no-guarded-removal");
  assert.match(findings[0].message, /1 object goes/);
});

test("a waiver from the preview holds for the update's plan", () => {
  const stackConfig = granted(blocking(judgeChange(SHOP, [provider()])));
  assert.deepEqual(update(SHOP, [provider()], () => previewOf(SHOP, [provider()]), { stackConfig }).blocks, []);
});

describe("the engine is asked", () => {
  const times = (program, more) => update(program, program, () => previewOf(program, program), more).asked.length;

  test("once, with no preview", () => assert.equal(times(SHOP), 1));
  test("once, after a prompt", () => assert.equal(times(SHOP, { confirms: "at a prompt" }), 1));
  test("not after the preview of `up --yes`", () => assert.equal(times(SHOP, { confirms: "at once" }), 0));
  test("not where every policy is advisory", () => assert.equal(times(SHOP, { config: { all: "advisory" } }), 0));
  test("once for an unguarded object, which may be another's", () =>
    assert.equal(times([provider(), configMap("a")]), 1));
  test("not where the stack has no object", () => assert.equal(times([provider()]), 0));
});

describe("the update's own preview fails", () => {
  test("it is refused, with the cause", () => {
    const { blocks, findings } = update(SHOP, SHOP, failing);
    assert.deepEqual(blocks, ["preview-before-update"]);
    assert.match(findings[0].summary, /a server reports an error of its own/);
  });

  test("its waiver lets it through, and says what is then not checked", () => {
    const stackConfig = granted(update(SHOP, SHOP, failing).findings);
    const { blocks, notices } = update(SHOP, SHOP, failing, { stackConfig });
    assert.deepEqual(blocks, []);
    assert.match(notices.join(), /not checked for removals/);
  });

  test("its waiver is spent once the stack has changed", () => {
    const stackConfig = granted(update(SHOP, SHOP, failing).findings);
    const grown = [...SHOP, configMap("a")];
    assert.deepEqual(update(grown, grown, failing, { stackConfig }).blocks, ["preview-before-update"]);
  });
});

describe("the passphrase was typed", () => {
  const sealed = (more) => update(SHOP, SHOP, () => "needs the passphrase", more).blocks;

  test("the command has had its preview", () => assert.deepEqual(sealed({ confirms: "at a prompt" }), []));
  test("it has skipped that", () => assert.deepEqual(sealed(), ["preview-before-update"]));
});
