const path = require("node:path");
const { must, run } = require("../../test/rig/run");

/**
 * Runs a script of this folder, and gives the JSON that it prints. On Linux a process starts with its parent's size
 * as its peak memory, so a shell stands between the two.
 */
async function measured(script, args, options) {
  const command = ["-c", '"$@"; exit $?', "sh", process.execPath, path.join(__dirname, script), ...args];
  return JSON.parse((await must(run("/bin/sh", command, options))).stdout);
}

module.exports = { measured };
