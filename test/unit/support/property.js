// Seeded, so that CI is repeatable. For a long search: FUZZ_RUNS=200000 FUZZ_SEED=$RANDOM node --test FILE
const fc = require("fast-check");

const holds = (...property) =>
  fc.assert(fc.property(...property), {
    seed: Number(process.env.FUZZ_SEED ?? 1),
    numRuns: Number(process.env.FUZZ_RUNS ?? 200),
  });

module.exports = { holds };
