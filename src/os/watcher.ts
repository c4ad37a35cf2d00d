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
  readonly #ended: Promise<false>;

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
    this.#ended = new Promise((resolve) => this.#shell.on("close", () => resolve(false)));
  }

  /** False for one that never started. */
  async hasDied(): Promise<boolean> {
    if (!this.#shell.pid) return false;
    this.#shell.stdin.write("\n");
    const answer = await Promise.race([this.#ended, once(this.#shell.stdout, "data")]);
    return !answer;
  }

  dismiss(): void {
    this.#shell.kill("SIGKILL");
  }
}
