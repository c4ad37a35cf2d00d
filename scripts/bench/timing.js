const median = (numbers) => numbers.toSorted((a, b) => a - b)[Math.floor(numbers.length / 2)];
const seconds = (ms) => `${(ms / 1000).toFixed(2)} s`;
const medianSeconds = (times) => seconds(median(times));

/** Runs the jobs in turn, starting each round with the next one, and gives each job's times in milliseconds. */
async function interleaved(rounds, jobs) {
  const times = jobs.map(() => []);
  for (let round = 0; round < rounds; round++) {
    for (let turn = 0; turn < jobs.length; turn++) {
      const index = (round + turn) % jobs.length;
      const started = performance.now();
      await jobs[index]();
      times[index].push(performance.now() - started);
    }
  }
  return times;
}

/** Compares round by round, since a shared machine changes speed from one minute to the next. */
const ratios = (times, base) => times.map((time, round) => time / base[round]);
const medianRatio = (times, base) => median(ratios(times, base));

/** The range that holds the middle half of the rounds' ratios. */
function ratioSpread(times, base) {
  const sorted = ratios(times, base).sort((a, b) => a - b);
  const quarter = Math.floor(sorted.length / 4);
  return `${sorted[quarter].toFixed(2)} to ${sorted.at(-1 - quarter).toFixed(2)}`;
}

module.exports = { interleaved, median, medianRatio, medianSeconds, ratioSpread, seconds };
