function median(numbers) {
  const sorted = numbers.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2;
}

const seconds = (ms) => `${(ms / 1000).toFixed(2)} s`;

/** Runs the jobs in turn, every other round backwards, so that a machine that slows down favours none. Gives each job's results. */
async function interleaved(rounds, jobs) {
  const results = jobs.map(() => []);
  const order = jobs.map((_, index) => index);
  for (let round = 0; round < rounds; round++) {
    for (const index of order) results[index].push(await jobs[index]());
    order.reverse();
  }
  return results;
}

/** Compares round by round, since a shared machine changes speed from one minute to the next. */
const ratios = (times, base) => times.map((time, round) => time / base[round]);

module.exports = { interleaved, median, ratios, seconds };
