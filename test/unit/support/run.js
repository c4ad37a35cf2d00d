const { NO_HOST } = require("../../../dist/src/kubernetes/clusters");
const { answerAtOnce } = require("../../../dist/src/run/answers");
const { judgeProgram, rulebookFor } = require("../../../dist/src/run/whole-run");
const { NOW } = require("./cases");

const STACK = { project: "shop", stack: "prod" };

/** Judges a program of the model's own resources, for what `evaluate` cannot express. */
function judgeModel({ config = {}, rules, sources = {}, proposed = [], settled = new Map(), ...start }) {
  const usual = { stack: STACK, preview: true, now: NOW, stackConfig: {}, env: {}, host: NO_HOST };
  const program = { resources: proposed, settled };
  return answerAtOnce(judgeProgram({ ...usual, ...start }, program, rulebookFor(config, rules)), sources);
}

module.exports = { STACK, judgeModel };
