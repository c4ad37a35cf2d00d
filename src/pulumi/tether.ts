import { spawn, type ChildProcess, type SpawnOptions } from "node:child_process";

/** Its standard input ends when this process does, however that comes about. */
const WATCHER = 'read -r _; kill -s KILL -- "-$0"';

export interface Tethered {
  readonly child: ChildProcess;
  /** Kills it, with all that it has started. */
  kill(): void;
}

/**
 * Starts a program that cannot outlive this process, not even after a SIGKILL. It gets a session of its own, and so no
 * terminal to prompt at. Windows needs no watcher: there Node's children end with it.
 */
export function spawnTethered(command: string, args: readonly string[], options: SpawnOptions): Tethered {
  const detached = process.platform !== "win32";
  const child = spawn(command, args, { ...options, detached, windowsHide: true });
  const { pid } = child;
  if (!detached || pid === undefined) return { child, kill: () => void child.kill("SIGKILL") };

  const watcher = spawn("/bin/sh", ["-c", WATCHER, `${pid}`], {
    detached,
    env: {},
    stdio: ["pipe", "ignore", "ignore"],
  });
  // An image without a shell still has the exit hook.
  watcher.on("error", () => undefined);
  let isOver = false;
  const kill = (): void => {
    if (isOver) return;
    isOver = true;
    process.off("exit", kill);
    try {
      process.kill(-pid, "SIGKILL");
    } catch {
      // All of them have ended by themselves.
    }
    watcher.kill("SIGKILL");
  };
  process.setMaxListeners(process.getMaxListeners() + 1).on("exit", kill);
  child.on("exit", kill);
  return { child, kill };
}
