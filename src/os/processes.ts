import { spawn, type ChildProcess, type SpawnOptions } from "node:child_process";
import { rmSync } from "node:fs";
import { once } from "../model/collections";

/** Its standard input ends when this process does, however that comes about. */
const WATCHER = 'read -r _; kill -s KILL -- "$0"; [ -z "$1" ] || rm -rf -- "$1"';

export interface Tethered {
  readonly child: ChildProcess;
  /** Kills it, with all that it has started. */
  kill(): void;
}

/**
 * Starts a program that cannot outlive this process, not even after a SIGKILL, and removes the folder `scratch` at its
 * end. It gets a session of its own, and so no terminal to prompt at. On Windows, Node's children end with it anyway.
 */
export function spawnTethered(command: string, args: readonly string[], options: SpawnOptions, scratch = ""): Tethered {
  const detached = process.platform !== "win32";
  const child = spawn(command, args, { ...options, detached, windowsHide: true });
  const group = detached ? child.pid : undefined;
  const watcher = group === undefined ? undefined : killAtOurEnd(-group, scratch);
  const kill = once((): void => {
    process.off("exit", kill);
    quietly(() => (group === undefined ? child.kill("SIGKILL") : process.kill(-group, "SIGKILL")));
    if (scratch) quietly(() => rmSync(scratch, { recursive: true, force: true, maxRetries: 2 }));
    watcher?.kill("SIGKILL");
  });
  process.setMaxListeners(process.getMaxListeners() + 1).on("exit", kill);
  child.on("exit", kill).on("error", kill);
  return { child, kill };
}

/** Starts a watcher that kills a process, or with a negative ID a group, once this one is gone. Kill the watcher to call that off. */
export function killAtOurEnd(target: number, scratch = ""): ChildProcess {
  const watcher = spawn("/bin/sh", ["-c", WATCHER, `${target}`, scratch], {
    detached: true,
    env: { PATH: process.env.PATH },
    stdio: ["pipe", "ignore", "ignore"],
  });
  // An image without a shell still has the exit hook.
  return watcher.on("error", () => undefined);
}

function quietly(attempt: () => unknown): void {
  try {
    attempt();
  } catch {
    // It has gone by itself, or nothing more can be done.
  }
}
