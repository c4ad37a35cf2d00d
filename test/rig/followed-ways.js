// Which safe ways the tests have really followed. Each test file is a process, so they are noted in a file of the site's.
const fs = require("node:fs");
const path = require("node:path");

const ledgerOf = (site) => path.join(site, "followed-ways");
const run = new Set();

process.on("exit", (code) => {
  const site = process.env.HOLDFAST_LAB;
  if (code === 0 && site && run.size) fs.appendFileSync(ledgerOf(site), `${[...run].join("\n")}\n`);
});

/** Every way of running a pattern reads its `lastIndex`, even `assert.match`, which calls none of its methods. */
function noteWhenRun(name, pattern) {
  pattern.lastIndex = {
    valueOf() {
      run.add(name);
      return 0;
    },
  };
  return pattern;
}

function unfollowed(site, names) {
  const followed = fs.existsSync(ledgerOf(site)) ? fs.readFileSync(ledgerOf(site), "utf8").split("\n") : [];
  return names.filter((name) => !followed.includes(name));
}

module.exports = { noteWhenRun, unfollowed };
