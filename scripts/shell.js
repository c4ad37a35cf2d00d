// What the scripts share: finding and running programs, and ending with a message in place of a stack trace.
const { spawn } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");

const HEARTBEAT_MS = 30_000;

/** A failure that the person at the terminal can fix, so its message is all that is printed. */
class Failure extends Error {}

const progress = (line) => console.error(line);

const colour = process.stdout.isTTY && !process.env.NO_COLOR;
const say = (line) => console.log(colour ? `\x1b[1m${line}\x1b[0m` : line);

/** Runs `cleanUp` when this process ends, by a signal too. */
function atExit(cleanUp) {
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"])
    process.on(signal, () => process.exit(128 + os.constants.signals[signal]));
  process.on("exit", cleanUp);
}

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
      .on("error", ({ name, message }) =>
        reject(
          new Failure(`\`${title}\` ${name === "AbortError" ? "took too long." : `could not be started: ${message}`}`),
        ),
      )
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

module.exports = { Failure, atExit, colour, main, progress, say, step, which };
