// What the scripts share: finding and running programs, and ending with a message in place of a stack trace.
const { spawn } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");

const HEARTBEAT_MS = 30_000;

/** A failure that the person at the terminal can mend, so its message is all that is printed. */
class Failure extends Error {}

const progress = (line) => console.error(line);

/** The path of the program `name` on PATH, if there is one. */
function which(name) {
  const folders = (process.env.PATH ?? "").split(path.delimiter).filter(Boolean);
  return folders
    .map((folder) => path.resolve(folder, name))
    .find((file) => fs.statSync(file, { throwIfNoEntry: false })?.isFile());
}

/** Runs a step of the set-up. Its output goes to standard error, with a sign of life while it is silent. */
function step(command, args, { title = [path.basename(command), ...args.slice(0, 1)].join(" "), ...options } = {}) {
  const started = Date.now();
  const heartbeat = setInterval(
    () => progress(`  still running \`${title}\` (${Math.round((Date.now() - started) / 1000)} s)`),
    HEARTBEAT_MS,
  );
  return new Promise((resolve, reject) => {
    spawn(command, args, { stdio: ["ignore", 2, 2], ...options })
      .on("error", (error) => reject(new Failure(`\`${title}\` could not be started: ${error.message}`)))
      .on("close", (code, signal) =>
        code === 0 ? resolve() : reject(new Failure(`\`${title}\` failed (${signal ?? `exit code ${code}`}).`)),
      );
  }).finally(() => clearInterval(heartbeat));
}

/** Runs a script's main function, which may return an exit code. */
function main(body) {
  body().then(
    (code) => (process.exitCode = code ?? 0),
    (error) => {
      console.error(error instanceof Failure ? `error: ${error.message}` : error);
      process.exitCode = 1;
    },
  );
}

module.exports = { Failure, main, progress, step, which };
