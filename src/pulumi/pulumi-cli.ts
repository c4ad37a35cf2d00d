import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { CannotJudge } from "../model/errors";
import { DocumentBuffer } from "./document-buffer";
import { killTree } from "./process-tree";

export interface CliCall {
  /** The CLI's path. By default, the one on PATH. */
  readonly command?: string | undefined;
  readonly args: readonly string[];
  readonly cwd: string;
  readonly env?: NodeJS.ProcessEnv | undefined;
  readonly timeoutMs: number;
}

export interface CliResult {
  readonly ok: boolean;
  /** Without its indentation. */
  readonly stdout: Buffer;
  /** Why it failed, in one line that is safe to print. */
  readonly failure: string;
}

const LONGEST_LINE = 16 * 1024;
const LONGEST_SHOWN = 300;
/** How long its output may stay open after the CLI has ended: a credential helper that it started can hold it for good. */
const LINGER_MS = 1000;

/** Runs the Pulumi CLI without a terminal. It always settles, and the child never outlives this process's exit. */
export function runPulumi({
  command = "pulumi",
  args,
  cwd,
  env = process.env,
  timeoutMs,
}: CliCall): Promise<CliResult> {
  return new Promise((resolve, reject) => {
    if (!existsSync(cwd)) throw new CannotJudge("the folder in which the Pulumi CLI is to run does not exist");
    const child = spawn(command, [...args, "--non-interactive", "--color=never"], {
      cwd,
      env: { ...env, PULUMI_SKIP_UPDATE_CHECK: "true" },
      stdio: ["ignore", "pipe", "pipe"],
      windowsHide: true,
    });
    const [stdout, stderr] = [new DocumentBuffer(), new LastError()];
    const title = `\`pulumi ${args.slice(0, args[0] === "stack" ? 2 : 1).join(" ")}\``;

    const kill = (): void => killTree(child);
    const release = (): void => {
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
    process.on("exit", kill);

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
      clearTimeout(timer);
      // Timers run before I/O, so a busy process first gets a turn to read what is waiting.
      timer = setTimeout(() => setImmediate(release), LINGER_MS);
    });
    child.on("close", (code, signal) => {
      release();
      const ending = signal ? `was killed (${signal})` : `failed: ${redact(stderr.line, env) || `exit code ${code}`}`;
      resolve({ ok: code === 0, stdout: stdout.take(), failure: `${title} ${ending}` });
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

/** Takes out of another program's message whatever may be a credential, and cuts it to one readable line. */
export function redact(message: string, env: NodeJS.ProcessEnv): string {
  const secrets = Object.entries(env).flatMap(([name, value = ""]) =>
    value.length >= 6 && /TOKEN|SECRET|PASSPHRASE$|PASSWORD|_KEY$/i.test(name) ? [value] : [],
  );
  // Longest first, since one may be a part of another.
  const spellings = secrets
    .flatMap((value) => [value, Buffer.from(value).toString("base64")])
    .sort((a, b) => b.length - a.length);
  const line = spellings
    .reduce((text, secret) => text.replaceAll(secret, "[secret]"), message)
    // A password that was not escaped, which is what makes a URL fail, can hold any character.
    .replace(/:\/\/.*@/s, "://")
    .replace(/(:\/\/[^\s?]{0,2000})\?[^\s"']*/g, "$1")
    .replace(/\s+/g, " ")
    .trim();
  return line.length > LONGEST_SHOWN ? `${line.slice(0, LONGEST_SHOWN)}...` : line;
}
