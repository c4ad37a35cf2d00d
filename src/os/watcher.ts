import { spawn, type ChildProcessByStdio } from "node:child_process";
import { once } from "node:events";
import * as path from "node:path";
import type { Readable, Writable } from "node:stream";

/** It answers each line. Its input ends when this process does, however that comes about, and only then is Node started. */
const SCRIPT = `trap 'exit' QUIT; while read -r _; do echo; done; exec "$@"`;
const CLEAN_UP = path.join(__dirname, "clean-up.js");

interface WatcherOptions {
  /** Without a session of its own, it dies of any signal to this process's group. */
  readonly ownSession: boolean;
  readonly temporaryFolder?: string | undefined;
}

/** A shell that kills a child, with all below it, if this process ends without having dismissed it. Not for Windows. */
export class Watcher {
  readonly #shell: ChildProcessByStdio<Writable, Readable, null>;
  readonly #ended: Promise<NodeJS.Signals>;

  constructor(child: number, { ownSession, temporaryFolder = "" }: WatcherOptions) {
    const cleanUp = [process.execPath, CLEAN_UP, `${child}`, temporaryFolder];
    this.#shell = spawn("/bin/sh", ["-c", SCRIPT, "holdfast-watcher", ...cleanUp], {
      cwd: "/",
      detached: ownSession,
      env: { ...process.env, NODE_OPTIONS: undefined },
      stdio: ["pipe", "pipe", "ignore"],
    });
    // An image with no shell has no watcher, which is no reason to fail.
    this.#shell.on("error", () => undefined);
    this.#shell.stdin.on("error", () => undefined);
    // It exits by itself only for SIGQUIT, which would leave a core file.
    this.#ended = new Promise((resolve) => this.#shell.on("close", (_, signal) => resolve(signal ?? "SIGQUIT")));
  }

  /** The signal that it has died of. Nothing for one that lives, or never started. */
  async diedOf(): Promise<NodeJS.Signals | undefined> {
    if (!this.#shell.pid) return undefined;
    this.#shell.stdin.write("\n");
    return Promise.race([this.#ended, once(this.#shell.stdout, "data").then(() => undefined)]);
  }

  dismiss(): void {
    this.#shell.kill("SIGKILL");
  }
}
