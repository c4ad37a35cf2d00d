// Looks for a smaller change with the same fault. A round's candidates share one stack.
const { isDeepStrictEqual } = require("node:util");
const { runBatch } = require("./batch");
const { isSound, withDependents, without } = require("./model");
const { assess } = require("./outcome");

const MOST_ROUNDS = 4;
const size = ({ before, after }) => JSON.stringify([before, after]).length;

/** Each is a function from a change to a simpler one. */
function simplifications({ before, after }) {
  const onBoth = (edit) => (change) => ({
    ...change,
    before: edit(change.before, change),
    after: edit(change.after, change),
  });
  return Object.keys({ ...before, ...after }).flatMap((id) => [
    onBoth((program, change) => without(program, withDependents([id], change.before, change.after))),
    (change) =>
      change.before[id] && change.after[id]
        ? { ...change, after: { ...change.after, [id]: change.before[id] } }
        : change,
    ...Object.keys({ ...before[id]?.options, ...after[id]?.options })
      .filter((option) => !["provider", "dependsOn"].includes(option))
      .map((option) =>
        onBoth((program) =>
          program[id]
            ? { ...program, [id]: { ...program[id], options: without(program[id].options, new Set([option])) } }
            : program,
        ),
      ),
  ]);
}

async function shrink(result) {
  const [fault] = result.faults;
  const reproduce = async (changes) =>
    (await runBatch(changes)).map(assess).filter(({ faults }) => faults.includes(fault));
  let smallest = result;
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const { change } = smallest;
    const isWorthTrying = (next) =>
      !isDeepStrictEqual(next, change) &&
      !isDeepStrictEqual(next.before, next.after) &&
      isSound(next.before) &&
      isSound(next.after);
    const candidates = new Map(
      simplifications(change)
        .map((simplify) => [simplify(change), simplify])
        .filter(([next]) => isWorthTrying(next)),
    );
    const found = (await reproduce([...candidates.keys()])).sort((a, b) => size(a.change) - size(b.change));
    if (found.length < 2) return found[0] ?? smallest;
    const together = found.reduce((next, each) => candidates.get(each.change)(next), change);
    const [all] = isWorthTrying(together) ? await reproduce([together]) : [];
    if (all) return all;
    [smallest] = found;
  }
  return smallest;
}

module.exports = { shrink };
