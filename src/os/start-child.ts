import { spawn, type ChildProcess, type StdioOptions } from "node:child_process";
import { once } from "../model/collections";
import { killTree, sendSignal } from "./kill";
import { removeTemporaryFolder, withTemporaryFolder } from "./temporary-folder";
import { Watcher } from "./watcher";

const IS_WINDOWS = process.platform === "win32";
const INTERRUPT_MS = 5000;
/** How long its output may stay open after a child has ended: a helper that it started can hold it for good. */
const LINGER_MS = 1000;

export interface ChildOptions {
  readonly cwd: string | undefined;
  readonly env: NodeJS.ProcessEnv;
  readonly stdio: StdioOptions;
  /** From `makeTemporaryFolder`. It is removed at the child's end. */
  readonly temporaryFolder?: string | undefined;
}

export interface Child {
  readonly process: ChildProcess;
  /** Sends what Ctrl-C would, and kills it if it does not end. */
  interrupt(): void;
  /** Kills it, with all that it has started, and closes its output. */
  kill(): void;
}

const running = new Set<Child>();
const killRunningAtExit = once(() => {
  process.on("exit", () => {
    for (const child of running) child.kill();
  });
});

/**
 * Starts a program that cannot outlive this process, not even after a SIGKILL. What it starts ends with it. It gets a
 * session of its own, and so no terminal to prompt at. On Windows, Node's children end with it anyway.
 */
export function startChild(command: string, args: readonly string[], options: ChildOptions): Child {
  const { temporaryFolder } = options;
  const spawned = spawnInOwnSession(command, args, options);
  const { pid } = spawned;
  const watcher = pid && !IS_WINDOWS ? new Watcher(pid, { ownSession: true, temporaryFolder }) : undefined;

  const kill = once((): void => {
    running.delete(child);
    // Windows hands out the id of a process that has ended at once.
    if (pid && !(IS_WINDOWS && hasEnded(spawned))) killTree(pid);
    if (temporaryFolder) removeTemporaryFolder(temporaryFolder);
    watcher?.dismiss();
    spawned.stdout?.destroy();
    spawned.stderr?.destroy();
  });
  const interrupt = (): void => {
    if (!pid || IS_WINDOWS) return kill();
    if (hasEnded(spawned)) return;
    // The command may be a version manager's shim, with the real program in its group.
    sendSignal(-pid, "SIGINT");
    setTimeout(kill, INTERRUPT_MS).unref();
  };
  const child = { process: spawned, interrupt, kill };

  running.add(child);
  killRunningAtExit();
  spawned.on("error", kill).on("close", kill);
  // Timers run before I/O, so a busy process first gets a turn to read what is waiting.
  spawned.on("exit", () => setTimeout(() => setImmediate(kill), LINGER_MS).unref());
  return child;
}

export function hasEnded(child: ChildProcess): boolean {
  return child.exitCode !== null || child.signalCode !== null;
}

function spawnInOwnSession(command: string, args: readonly string[], options: ChildOptions): ChildProcess {
  const { cwd, stdio, temporaryFolder } = options;
  const env = temporaryFolder ? withTemporaryFolder(options.env, temporaryFolder) : options.env;
  try {
    return spawn(command, args, { cwd, env, stdio, detached: !IS_WINDOWS, windowsHide: true });
  } catch (error) {
    if (temporaryFolder) removeTemporaryFolder(temporaryFolder);
    throw error;
  }
}
