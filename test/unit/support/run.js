const { answerAtOnce } = require("../../../dist/src/run/answers");
const { rulebookFor, wholeRun } = require("../../../dist/src/run/whole-run");
const { NO_HOST } = require("../../../dist/src/kubernetes/clusters");
const { NOW } = require("./cases");

/** Judges a stream of the model's own resources, for what `evaluate` cannot express. */
function judgeStream({ config = {}, rules, sources = {}, ...stream }) {
  const start = {
    stack: { project: "shop", stack: "prod" },
    preview: true,
    now: NOW,
    stackConfig: {},
    env: {},
    host: NO_HOST,
  };
  return answerAtOnce(
    wholeRun({ ...start, proposed: [], settled: new Map(), ...stream }, rulebookFor(config, rules)),
    sources,
  );
}

module.exports = { judgeStream };
