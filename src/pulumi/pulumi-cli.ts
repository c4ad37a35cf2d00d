import { existsSync } from "node:fs";
import { CannotJudge } from "../model/errors";
import { startChild } from "../os/start-child";
import { makeTemporaryFolder } from "../os/temporary-folder";
import { DocumentBuffer } from "./document-buffer";
import { findCli } from "./find-cli";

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
  /** UTF-8, without its indentation. */
  readonly stdout: Buffer;
  /** How it failed, in words that are safe to print. */
  readonly failure: string;
  /** The CLI's own error. It can quote the state or a credential, so it is only for matching, and never printed. */
  readonly complaint: string;
}

const LONGEST_LINE = 16 * 1024;
const INSTALL_REMEDY = "Put `pulumi` on the PATH.";

export class CliNotFound extends CannotJudge {
  constructor() {
    super("the Pulumi CLI was not found", INSTALL_REMEDY);
  }
}

/** Runs the Pulumi CLI without a terminal. It always settles, and leaves no process and no temporary file behind. */
export function runPulumi({
  args,
  cwd,
  env = process.env,
  command = findCli(env) ?? "pulumi",
  timeoutMs,
  signal,
}: CliCall): Promise<CliResult> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    if (!existsSync(cwd)) throw new CannotJudge("the folder in which the Pulumi CLI is to run does not exist");
    const child = startChild(command, [...args, "--non-interactive", "--color=never"], {
      cwd,
      env: { ...env, PULUMI_SKIP_UPDATE_CHECK: "true" },
      stdio: ["ignore", "pipe", "pipe"],
      temporaryFolder: temporaryFolderFor(env),
    });
    const stdout = new DocumentBuffer();
    const stderr = new LastError();
    const title = `\`pulumi ${args.slice(0, args[0] === "stack" ? 2 : 1).join(" ")}\``;

    const giveUp = (error: CannotJudge): void => {
      child.kill();
      reject(error);
    };
    const timer = setTimeout(() => {
      giveUp(
        new CannotJudge(
          `${title} did not finish in ${Math.round(timeoutMs / 1000)} s`,
          "Check that the stack's backend can be reached.",
        ),
      );
    }, timeoutMs);
    const interrupt = (): void => child.interrupt();
    signal?.addEventListener("abort", interrupt);

    child.process.stdout?.on("data", (chunk: Buffer) => {
      const refusal = stdout.add(chunk);
      if (refusal) giveUp(new CannotJudge(`${title} wrote too much: ${refusal.why}`, "Split the stack."));
    });
    child.process.stderr?.setEncoding("utf8").on("data", (chunk: string) => stderr.add(chunk));
    child.process.on("error", (error) => giveUp(notStarted(error)));
    child.process.on("exit", () => clearTimeout(timer));
    child.process.on("close", (code, killer) => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", interrupt);
      const failure = `${title} ${killer ? `was killed (${killer})` : `failed (exit code ${code})`}`;
      resolve({ ok: code === 0, stdout: stdout.take(), failure, complaint: stderr.line });
    });
  });
}

/** The Kubernetes provider leaves a plain kubeconfig among its temporary files. */
export function temporaryFolderFor(env: NodeJS.ProcessEnv): string | undefined {
  try {
    return makeTemporaryFolder(env);
  } catch {
    // The CLI cannot leave a file there either, and an export needs none.
    return undefined;
  }
}

function notStarted({ code, name }: NodeJS.ErrnoException): CannotJudge {
  if (code === "ENOENT") return new CliNotFound();
  return new CannotJudge(`the Pulumi CLI could not be started (${code ?? name})`, INSTALL_REMEDY);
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
      if (/^(error|panic):/.test(line)) this.#error = line.slice(line.indexOf(":") + 1);
      else if (/\S/.test(line) && !/^warning:/i.test(line)) this.#other = line;
    }
  }

  get line(): string {
    this.add("\n");
    return this.#error ?? this.#other;
  }
}
