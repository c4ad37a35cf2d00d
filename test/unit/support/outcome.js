// Whatever Holdfast is given, it has a verdict or a clear error: never a crash, and never a silent pass.
const assert = require("node:assert/strict");
const { judgeSavedPreview } = require("../../../dist/src/run/whole-run");
const { CannotJudge } = require("../../../dist/src/model/errors");
const { FORMATS, render } = require("../../../dist/src/report/formats");
const { parseExport } = require("../../../dist/src/pulumi/parse-export");
const { readSavedJson } = require("../../../dist/src/pulumi/saved-json");
const { readSavedPreview } = require("../../../dist/src/plan/engine/saved-preview");
const { NOW } = require("./cases");

/** The verdict, or nothing after a clear refusal. The judge turns a crash into a finding, so that is looked for too. */
function outcome(judging) {
  let verdict;
  try {
    verdict = judging();
  } catch (error) {
    if (error instanceof CannotJudge) return undefined;
    throw error;
  }
  for (const { message } of verdict.findings) assert.doesNotMatch(message, /an unexpected \w+ in Holdfast/);
  for (const format of FORMATS)
    assert.doesNotMatch(render({ stack: "s", unseen: [], ...verdict }, format, false), /(?!\n)[\p{Cc}\p{Cf}]|<\{%/u);
  return verdict;
}

function judged(text, { state, config = {}, env = {} } = {}) {
  const read = (content, kind) =>
    readSavedJson(Buffer.from(typeof content === "string" ? content : (JSON.stringify(content) ?? "")), kind);
  return outcome(() =>
    judgeSavedPreview(readSavedPreview(read(text, "preview"), state && parseExport(read(state, "export"))), config, {
      env,
      now: NOW,
    }),
  );
}

module.exports = { judged, outcome };
