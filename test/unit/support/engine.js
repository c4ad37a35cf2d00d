// Stands in for the engine's second preview.
const { deploy, propose } = require("../../../dist/src/testing/literals");
const { blocking } = require("./cases");
const { judgeModel, STACK } = require("./run");
const { exportOf } = require("./sealed");

/** The entries that the state would hold for these literals, by name. */
function entriesOf(literals) {
  const deployed = deploy(literals, STACK);
  const { resources } = exportOf(deployed).deployment;
  return new Map(
    deployed.map(({ name, replacementTrigger, replacedWith, deletedWith }, index) => [
      name,
      { ...resources[index], replacementTrigger, replaceWith: replacedWith.filter((urn) => urn !== deletedWith) },
    ]),
  );
}

/**
 * What `pulumi preview --json --show-sames` writes for a change. `steps` gives a resource's `op` and what goes with it:
 * `blames`, `deleteFirst`, or the name that it was `migratedFrom`. Any other resource is the same, created or deleted.
 */
function previewOf(before, after, steps = {}) {
  const old = entriesOf(before);
  const next = entriesOf(after);
  const migrated = Object.values(steps).map(({ migratedFrom }) => migratedFrom);
  const all = [...next].map(([name, newState]) => {
    const { op, blames = [], deleteFirst = false, migratedFrom } = steps[name] ?? {};
    const entry = old.get(migratedFrom ?? name);
    const oldState = entry && { ...entry, urn: newState.urn, pendingReplacement: deleteFirst };
    return { op: op ?? (entry ? "same" : "create"), urn: newState.urn, oldState, newState, replaceReasons: blames };
  });
  for (const [name, oldState] of old) {
    if (!next.has(name) && !migrated.includes(name)) all.push({ op: "delete", urn: oldState.urn, oldState });
  }
  return JSON.parse(JSON.stringify({ steps: all, changeSummary: {} }));
}

/**
 * Judges a change of literals. `engine` answers each question about a preview, and `outputs` has what the run itself
 * previews, by name. The verdict gains the policies that `blocks`, and the questions that were `asked`.
 */
function judgeChange(before, after, { engine, outputs = {}, sources, ...start } = {}) {
  const deployed = deploy(before, STACK);
  const declared = propose(after, deployed, STACK);
  const asked = [];
  const preview = (question) => (asked.push(question), engine(question));
  const verdict = judgeModel({
    ...start,
    deployed,
    proposed: declared.map(({ proposed }) => proposed),
    settled: new Map(
      declared.map(({ proposed, ...rest }) => [proposed.urn, { ...rest, outputs: outputs[proposed.name] }]),
    ),
    sources: { ...(engine && { preview }), ...sources },
  });
  return { ...verdict, asked, blocks: blocking(verdict).map(({ policy }) => policy) };
}

module.exports = { judgeChange, previewOf };
