// Compares Holdfast's verdict on generated changes with what the real engine does. docs/accuracy.md has the method.
const { randomBytes } = require("node:crypto");
const { parseArgs } = require("node:util");
const { setUp } = require("../../scripts/setup");
const { Failure, main, progress } = require("../../scripts/shell");

const USAGE = `usage: npm run differential -- [--seed WORD] [--count N] [--only N,N...] [--shrink]
  --seed        which changes to generate; a new one each time unless given
  --count       how many; 600 unless given
  --only        run only the changes with these numbers
  --shrink      run each disagreement again by itself, and print the smallest pair that still disagrees`;

/** A policy shows 25 findings a run. A batch that passes that is split, so this is a matter of speed only. */
const BATCH_SIZE = 50;
const MOST_FALSE_BLOCKS = { known: 0.01, unknown: 0.05 };
const MOST_UNDEPLOYED = 0.02;

function readArguments() {
  const [text, flag] = [{ type: "string" }, { type: "boolean" }];
  const options = { seed: text, count: text, only: text, shrink: flag, help: flag };
  let values;
  try {
    ({ values } = parseArgs({ options }));
  } catch (error) {
    throw new Failure(`${error.message}\n${USAGE}`);
  }
  const { seed = randomBytes(3).toString("hex"), count = "600", only } = values;
  if (!/^\w[\w-]*$/.test(seed) || !/^[1-9]\d{0,4}$/.test(count) || !/^\d+(,\d+)*$/.test(only ?? "0")) {
    throw new Failure(`a seed is letters, digits and hyphens, and the others are whole numbers.\n${USAGE}`);
  }
  return {
    ...values,
    seed,
    numbers: only ? only.split(",").map(Number) : Array.from({ length: Number(count) }, (_, index) => index),
  };
}

function evenly(items, most) {
  const count = Math.ceil(items.length / most);
  return Array.from({ length: count }, (_, batch) => items.filter((__, index) => index % count === batch));
}

/** A guard against getting worse. The published figures count every miss and false block, whatever its cause. */
function passes(results) {
  const share = (test, among) => among.filter(test).length / (among.length || 1);
  const isWithin = (judge, values) =>
    share(
      ({ outcome }) => outcome?.[judge]?.fault === "false block",
      results.filter(({ unknown }) => unknown === (values === "unknown")),
    ) <= MOST_FALSE_BLOCKS[values];
  const hasNewMiss = ({ outcome = {} }) => Object.values(outcome).some((each) => each?.fault && each.counts === "miss");
  return (
    !results.some(hasNewMiss) &&
    ["pack", "check"].every((judge) => isWithin(judge, "known") && isWithin(judge, "unknown")) &&
    share(({ undeployed }) => undeployed, results) <= MOST_UNDEPLOYED
  );
}

main(async () => {
  const { seed, numbers, ...flags } = readArguments();
  if (flags.help) return console.log(USAGE) ?? 0;
  await setUp();
  // These need the dependencies that setUp installs.
  const { lab } = require("../rig");
  const { runBatch } = require("./batch");
  const { generate } = require("./generate");
  const { installOperators } = require("./oracle");
  const { assess } = require("./outcome");
  const { describe, summarise } = require("./report");
  const { shrink } = require("./shrink");

  // The SDK rejects the outputs of a resource whose step failed. The engine's events report that.
  process.on("unhandledRejection", () => {});
  await lab.open();
  installOperators();
  progress(`Seed ${seed}, ${numbers.length} changes`);
  const changes = numbers.map((number) => generate(seed, number));
  // Nearly every change that the API server refuses has a finding, so fewer of those fit in a batch.
  const batches = [false, true].flatMap((refused) =>
    evenly(
      changes.filter((change) => change.refused === refused),
      refused ? BATCH_SIZE / 2 : BATCH_SIZE,
    ),
  );
  const results = [];
  for (const batch of batches) {
    for (const result of (await runBatch(batch)).map(assess)) {
      if (result.undeployed) progress(`Change ${result.change.id} did not deploy: ${result.undeployed}`);
      if (result.faults.length) console.log(`\n${describe(flags.shrink ? await shrink(result) : result, seed)}\n`);
      results.push(result);
    }
    progress(
      `${results.length} of ${changes.length} changes run, ${results.filter(({ faults }) => faults.length).length} disagree`,
    );
  }
  const ok = passes(results);
  console.log(
    `\n${summarise(results)}\n\nSeed ${seed}: ${ok ? "passed" : "FAILED"}. In the rows "any other", it takes no miss, and false blocks in at most 1% of the changes with known values and 5% of the rest.`,
  );
  return ok ? 0 : 1;
});
