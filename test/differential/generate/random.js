const { createHash } = require("node:crypto");

/** The same seed gives the same draws on every machine. */
function randomFrom(seed) {
  let draws = 0;
  const next = () => createHash("sha256").update(`${seed} ${draws++}`).digest().readUInt32BE() / 2 ** 32;
  return {
    chance: (probability) => next() < probability,
    pick: (items) => items[Math.floor(next() * items.length)],
    /** One of `rows`, each as likely as its `weight`, which is 1 unless given. */
    weighted(rows) {
      let left = next() * rows.reduce((sum, { weight = 1 }) => sum + weight, 0);
      return rows.find(({ weight = 1 }) => (left -= weight) < 0);
    },
  };
}

module.exports = { randomFrom };
