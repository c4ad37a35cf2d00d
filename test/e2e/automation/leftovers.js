// What a call of guardedUp could leave behind.
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");

const locksOf = (it) =>
  fs.readdirSync(path.join(it.workDir, "state"), { recursive: true }).filter((file) => /locks.*\.json$/.test(file));

/** A Pulumi home of the test's own, with the lab's plugins, so that other tests' files are not counted. */
function ownHome(lab) {
  const home = lab.folder("home");
  fs.symlinkSync(path.join(process.env.PULUMI_HOME, "plugins"), path.join(home, "plugins"));
  return home;
}

const recordsIn = (home) => fs.readdirSync(home).filter((name) => name.startsWith("holdfast-up-"));

function processTable() {
  const lines = execFileSync("ps", ["-A", "-o", "pid=,ppid=,stat=,comm="], { encoding: "utf8" }).trim().split("\n");
  const rows = lines
    .map((line) => line.trim().split(/\s+/))
    .filter(([, , state, command]) => !state.startsWith("Z") && command !== "ps");
  return rows.map(([pid, parent, , command]) => ({
    pid: Number(pid),
    parent: Number(parent),
    command: path.basename(command),
  }));
}

function descendantsOf(pid, table = processTable()) {
  return table.filter(({ parent }) => parent === pid).flatMap((row) => [row, ...descendantsOf(row.pid, table)]);
}

function stillRunning(processes) {
  const table = processTable();
  return processes.filter(({ pid, command }) => table.some((row) => row.pid === pid && row.command === command));
}

module.exports = { descendantsOf, locksOf, ownHome, recordsIn, stillRunning };
