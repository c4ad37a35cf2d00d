import type { Stack } from "@pulumi/pulumi/automation";
import type { ChildProcess } from "node:child_process";
import { runOn, supervised, type Output, type Start } from "../pulumi/automation-internals";
import { killAll, killTree, withDescendants } from "../os/kill";
import { identify, type ProcessId } from "../os/process-table";
import { hasEnded } from "../os/start-child";

const TRACK_EVERY_MS = 1000;
const TERMINATE_MS = 3000;

/** Runs the caller's CLI through the caller's SDK, and can always stop it. */
export class Cli {
  /** The caller's stack, with its commands passing through here. */
  readonly stack: Stack;
  /** The first command was killed, so it had no chance to release a lock. */
  killed = false;
  private processes: ProcessId[] = [];
  private child: ChildProcess | undefined;
  private commands = 0;
  private readonly timers: NodeJS.Timeout[] = [];
  private readonly fallback = new AbortController();
  private stopping = false;
  private giveUp: (error: Error) => void = () => undefined;
  private readonly givenUp = new Promise<never>((_, reject) => (this.giveUp = reject));

  constructor(
    stack: Stack,
    variables: NodeJS.ProcessEnv = {},
    private readonly onProcesses?: (processes: readonly ProcessId[]) => void,
  ) {
    this.stack = supervised(stack, variables, (start) => this.supervise(start));
    this.givenUp.catch(() => undefined);
  }

  /** Settles with `work`, or soon after `stop` at the latest. A failure leaves none of the CLI's processes. */
  async finish<T>(work: Promise<T>): Promise<T> {
    try {
      return await Promise.race([work, this.givenUp]);
    } catch (error) {
      // After a success the engine has closed its plugins, and what is left was meant to stay, such as a tunnel.
      await killAll(this.processes);
      throw error;
    } finally {
      this.stopping = true;
      this.timers.forEach(clearTimeout);
    }
  }

  /** Runs one command on the stack, in the environment that the SDK would give it. */
  async run(args: readonly string[], timeoutMs: number): Promise<string> {
    this.timers.push(setTimeout(() => this.stop(TERMINATE_MS), timeoutMs));
    return (await this.finish(runOn(this.stack, args))).stdout;
  }

  /** One interrupt lets the steps in progress end, a second abandons them but releases the lock, and the kill is the last resort. */
  stop(graceMs: number): void {
    if (this.stopping) return;
    this.stopping = true;
    const after = (ms: number, next: () => void): void => void this.timers.push(setTimeout(next, ms));
    this.signal("SIGINT");
    after(graceMs, () => {
      this.signal("SIGINT");
      after(TERMINATE_MS, () => {
        this.signal("SIGKILL");
        after(TERMINATE_MS, () => this.giveUp(new Error("The Pulumi CLI did not end.")));
      });
    });
  }

  /** Notes the CLI's plugins, which cannot be traced to it once it has died. */
  track(): void {
    if (!this.child) return;
    this.processes = withDescendants(this.processes);
    this.onProcesses?.(this.processes);
  }

  private signal(signal: NodeJS.Signals): void {
    this.track();
    if (!this.child?.pid) return this.fallback.abort();
    if (process.platform !== "win32") return void this.child.kill(signal);
    this.killed = true;
    if (!hasEnded(this.child)) killTree(this.child.pid);
  }

  private async supervise(start: Start): Output {
    if (this.stopping) throw new Error("The deployment was stopped.");
    const { output, child } = start(this.fallback.signal);
    const isFirst = ++this.commands === 1;
    if (child?.pid) {
      this.child = child;
      this.processes = [...this.processes, identify(child.pid)];
      this.onProcesses?.(this.processes);
    }
    const tracker = setInterval(() => this.track(), TRACK_EVERY_MS);
    try {
      return await Promise.race([output, this.givenUp]);
    } finally {
      clearInterval(tracker);
      if (isFirst && child?.signalCode) this.killed = true;
      this.child = undefined;
    }
  }
}
