import { spawn } from "node:child_process";
import { once } from "node:events";
import { CannotJudge } from "../model/errors";

export const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"] as const;

/** How a process ended: its exit code, or the signal that killed it. */
export type Ending = number | NodeJS.Signals;

/**
 * Runs the CLI on this process's terminal and streams, until it ends. A terminal signals the whole process group and a
 * supervisor only this process. The CLI must get each signal once, since a second interrupt abandons its steps.
 */
export async function handOver(command: string, args: readonly string[], env: NodeJS.ProcessEnv): Promise<Ending> {
  let witness: Witness | undefined;
  let relayed = Promise.resolve();
  const relay = (signal: NodeJS.Signals): void => {
    relayed = relayed.then(async () => {
      if (await witness?.isAlive()) child.kill(signal);
      else if (witness && child.pid) witness = new Witness(child.pid);
    });
  };
  for (const signal of SIGNALS) process.on(signal, relay);
  const child = spawn(command, args, { env, stdio: "inherit" });
  // A Windows console interrupts all its processes, and has no other signal.
  if (child.pid && process.platform !== "win32") witness = new Witness(child.pid);
  try {
    const [code, signal] = (await once(child, "exit")) as [number | null, NodeJS.Signals];
    return code ?? signal;
  } catch (error) {
    throw new CannotJudge(`the Pulumi CLI could not be started (${(error as NodeJS.ErrnoException).code})`);
  } finally {
    witness?.dismiss();
    witness = undefined;
    for (const signal of SIGNALS) process.off(signal, relay);
  }
}

/** A shell in the same process group, which dies of any signal to the group. If this process is killed, it kills the CLI. */
class Witness {
  readonly #shell;
  readonly #ended: Promise<false>;

  constructor(cli: number) {
    const script = `trap 'exit' QUIT; while read -r _; do echo; done; kill -KILL ${cli}`;
    this.#shell = spawn("/bin/sh", ["-c", script], { stdio: ["pipe", "pipe", "ignore"] });
    this.#shell.stdin.on("error", () => undefined);
    this.#ended = new Promise((resolve) => this.#shell.on("close", () => resolve(false)).on("error", () => undefined));
  }

  async isAlive(): Promise<boolean> {
    // An image with no shell has no witness, and a signal too many is better than none.
    if (!this.#shell.pid) return true;
    this.#shell.stdin.write("\n");
    return Promise.race([this.#ended, once(this.#shell.stdout, "data").then(() => true)]);
  }

  dismiss(): void {
    this.#shell.kill("SIGKILL");
  }
}
