// Every command of `holdfast pulumi` pays for what this file loads.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { removeTemporaryFolder, withTemporaryFolder } from "./temporary-folder";
import { Watcher } from "./watcher";

export const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"] as const;

/** How a process ended: its exit code, or the signal that killed it. */
export type Ending = number | NodeJS.Signals;

/**
 * Runs a program on this process's terminal and streams, until it ends. It gets each signal once, though a terminal
 * signals the whole process group and a supervisor only this process. Rejects if it cannot be started.
 * A `temporaryFolder` is from `makeTemporaryFolder`, and is removed at its end.
 */
export async function runInTerminal(
  command: string,
  args: readonly string[],
  env: NodeJS.ProcessEnv,
  temporaryFolder?: string,
): Promise<Ending> {
  let watcher: Watcher | undefined;
  const watch = (): void => {
    // A Windows console interrupts all its processes, and has no other signal.
    if (child.pid && process.platform !== "win32")
      watcher = new Watcher(child.pid, { ownSession: false, temporaryFolder });
  };
  const reachedGroup = new Set<NodeJS.Signals>();
  let relayed = Promise.resolve();
  const relay = (signal: NodeJS.Signals): void => {
    relayed = relayed.then(async () => {
      // The watcher shares the group, so a signal that it died of has reached the child too.
      const fatal = await watcher?.diedOf();
      if (!watcher) return;
      if (fatal) {
        reachedGroup.add(fatal);
        watch();
      }
      // Two signals that come close together can be handled in either order.
      if (!reachedGroup.delete(signal)) child.kill(signal);
    });
  };
  for (const signal of SIGNALS) process.on(signal, relay);
  const child = spawn(command, args, {
    env: temporaryFolder ? withTemporaryFolder(env, temporaryFolder) : env,
    stdio: "inherit",
  });
  watch();
  try {
    const [code, signal] = (await once(child, "exit")) as [number | null, NodeJS.Signals];
    return code ?? signal;
  } finally {
    if (temporaryFolder) removeTemporaryFolder(temporaryFolder);
    watcher?.dismiss();
    watcher = undefined;
    for (const signal of SIGNALS) process.off(signal, relay);
  }
}
