import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { CannotJudge } from "../model/errors";
import { DocumentBuffer } from "./document-buffer";
import { killTree } from "../os/process-tree";
import { killAtOurEnd } from "../os/processes";

export interface CliCall {
  /** The CLI's path. By default, the one on PATH. */
  readonly command?: string | undefined;
  readonly args: readonly string[];
  readonly cwd: string;
  readonly env?: NodeJS.ProcessEnv | undefined;
  readonly timeoutMs: number;
  /** Interrupts the CLI, so that it can release a lock, and kills it if it does not end. */
  readonly signal?: AbortSignal | undefined;
}

export interface CliResult {
  readonly ok: boolean;
  /** Without its indentation. */
  readonly stdout: Buffer;
  /** How it failed, in words that are safe to print. */
  readonly failure: string;
  /** The CLI's own error. It can quote the state or a credential, so it is only for matching, and never printed. */
  readonly complaint: string;
}

const LONGEST_LINE = 16 * 1024;
const INTERRUPT_MS = 5000;
/** How long its output may stay open after the CLI has ended: a credential helper that it started can hold it for good. */
const LINGER_MS = 1000;

/** Runs the Pulumi CLI without a terminal. It always settles, and the child never outlives this process. */
export function runPulumi({
  command = "pulumi",
  args,
  cwd,
  env = process.env,
  timeoutMs,
  signal,
}: CliCall): Promise<CliResult> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    if (!existsSync(cwd)) throw new CannotJudge("the folder in which the Pulumi CLI is to run does not exist");
    const child = spawn(command, [...args, "--non-interactive", "--color=never"], {
      cwd,
      env: { ...env, PULUMI_SKIP_UPDATE_CHECK: "true" },
      stdio: ["ignore", "pipe", "pipe"],
      windowsHide: true,
    });
    // A pack whose engine is killed may not get to run its exit listeners.
    const watcher = child.pid && process.platform !== "win32" ? killAtOurEnd(child.pid) : undefined;
    const [stdout, stderr] = [new DocumentBuffer(), new LastError()];
    const title = `\`pulumi ${args.slice(0, args[0] === "stack" ? 2 : 1).join(" ")}\``;

    const kill = (): void => killTree(child);
    const interrupt = (): void => {
      if (process.platform === "win32") return kill();
      child.kill("SIGINT");
      setTimeout(kill, INTERRUPT_MS).unref();
    };
    const release = (): void => {
      signal?.removeEventListener("abort", interrupt);
      clearTimeout(timer);
      process.off("exit", kill);
      child.stdout.destroy();
      child.stderr.destroy();
    };
    const giveUp = (error: CannotJudge): void => {
      kill();
      release();
      reject(error);
    };
    let timer = setTimeout(() => {
      giveUp(
        new CannotJudge(
          `${title} did not finish in ${Math.round(timeoutMs / 1000)} s`,
          "Check that the stack's backend can be reached.",
        ),
      );
    }, timeoutMs);
    process.prependListener("exit", kill);
    signal?.addEventListener("abort", interrupt);

    child.stdout.on("data", (chunk: Buffer) => {
      const refusal = stdout.add(chunk);
      if (refusal) giveUp(new CannotJudge(`${title} wrote too much: ${refusal.why}`, "Split the stack."));
    });
    child.stderr.setEncoding("utf8").on("data", (chunk: string) => stderr.add(chunk));
    child.on("error", (error: NodeJS.ErrnoException) => {
      const cause = error.code === "ENOENT" ? "was not found" : `could not be started (${error.code ?? error.name})`;
      giveUp(new CannotJudge(`the Pulumi CLI ${cause}`, "Put `pulumi` on the PATH."));
    });
    child.on("exit", () => {
      watcher?.kill("SIGKILL");
      clearTimeout(timer);
      // Timers run before I/O, so a busy process first gets a turn to read what is waiting.
      timer = setTimeout(() => setImmediate(release), LINGER_MS);
    });
    child.on("close", (code, killer) => {
      release();
      const failure = `${title} ${killer ? `was killed (${killer})` : `failed (exit code ${code})`}`;
      resolve({ ok: code === 0, stdout: stdout.take(), failure, complaint: stderr.line });
    });
  });
}

/** Keeps the line of standard error that tells most, however much comes before and after it. */
class LastError {
  #error: string | undefined;
  #other = "";
  #unfinished = "";

  add(text: string): void {
    const lines = (this.#unfinished + text).split("\n").map((line) => line.slice(0, LONGEST_LINE));
    this.#unfinished = lines.pop() ?? "";
    for (const line of lines) {
      if (line.startsWith("error:")) this.#error = line.slice("error:".length);
      else if (/\S/.test(line) && !/^warning:/i.test(line)) this.#other = line;
    }
  }

  get line(): string {
    this.add("\n");
    return this.#error ?? this.#other;
  }
}
