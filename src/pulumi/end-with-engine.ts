import { constants } from "node:os";
import { once } from "../model/collections";
import { identify, isAlive } from "../os/process-table";
import { findEngine } from "./find-engine";

const POLL_MS = 250;

/**
 * Makes the pack exit when its engine is gone, or on a signal. An engine that is killed closes no plugin. Whatever the
 * pack starts is ended by a listener for `exit`, which a signal's default action would skip.
 */
export const endWithEngine = once((): void => {
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const)
    process.on(signal, () => process.exit(128 + constants.signals[signal]));
  const pid = findEngine()?.pid ?? process.ppid;
  // Elsewhere, a start time would cost a `ps` at every poll.
  const engine = process.platform === "linux" ? identify(pid) : { pid, started: "" };
  const parent = process.ppid;
  setInterval(() => (process.ppid === parent && isAlive(engine)) || process.exit(1), POLL_MS).unref();
});
