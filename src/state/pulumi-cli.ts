import { spawn } from "node:child_process";
import { CannotJudge } from "../model/errors";
import { LIMITS, megabytes } from "../model/limits";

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
  readonly stdout: Buffer;
  /** Why it failed, in one line that is safe to print. */
  readonly failure: string;
}

const STDERR_KEPT = 64 * 1024;

/** Runs the Pulumi CLI without a terminal. It always settles, and the child never outlives this process's exit. */
export function runPulumi({ command = "pulumi", args, cwd, env = process.env, timeoutMs }: CliCall): Promise<CliResult> {
  return new Promise((resolve, reject) => {
    const child = spawn(command, [...args, "--non-interactive", "--color=never"], {
      cwd,
      env: { ...env, PULUMI_SKIP_UPDATE_CHECK: "true" },
      stdio: ["ignore", "pipe", "pipe"],
      windowsHide: true,
    });
    const chunks: Buffer[] = [];
    let size = 0;
    let stderr = "";

    const kill = (): void => void child.kill("SIGKILL");
    const release = (): void => {
      clearTimeout(timer);
      process.off("exit", kill);
    };
    const giveUp = (error: CannotJudge): void => {
      release();
      kill();
      child.stdout.destroy();
      child.stderr.destroy();
      reject(error);
    };
    const title = `\`pulumi ${args.slice(0, args[0] === "stack" ? 2 : 1).join(" ")}\``;
    const timer = setTimeout(() => {
      giveUp(new CannotJudge(`${title} did not finish in ${Math.round(timeoutMs / 1000)} s`, "Check that the stack's backend can be reached."));
    }, timeoutMs);
    process.on("exit", kill);

    child.stdout.on("data", (chunk: Buffer) => {
      chunks.push(chunk);
      size += chunk.length;
      if (size > LIMITS.documentBytes) giveUp(new CannotJudge(`${title} wrote more than ${megabytes(LIMITS.documentBytes)}`, "Split the stack."));
    });
    child.stderr.setEncoding("utf8").on("data", (chunk: string) => (stderr = (stderr + chunk).slice(-STDERR_KEPT)));
    child.on("error", (error: NodeJS.ErrnoException) => {
      const cause = error.code === "ENOENT" ? "was not found" : `could not be started (${error.code ?? error.name})`;
      giveUp(new CannotJudge(`the Pulumi CLI ${cause}`, "Put `pulumi` on the PATH."));
    });
    child.on("close", (code, signal) => {
      release();
      const ending = signal ? `was killed (${signal})` : `failed: ${redact(errorLine(stderr), env) || `exit code ${code}`}`;
      resolve({ ok: code === 0, stdout: Buffer.concat(chunks.splice(0)), failure: `${title} ${ending}` });
    });
  });
}

function errorLine(stderr: string): string {
  const lines = stderr.split(/\r?\n/).filter((line) => line.trim() && !/^warning:/i.test(line));
  return (lines.findLast((line) => line.startsWith("error:")) ?? lines.at(-1) ?? "").replace(/^error: */, "");
}

/** Takes out of another program's message whatever may be a credential, and cuts it to one readable line. */
export function redact(message: string, env: NodeJS.ProcessEnv): string {
  let line = message;
  for (const [name, value] of Object.entries(env)) {
    if (value && value.length >= 6 && /TOKEN|SECRET|PASSPHRASE$|PASSWORD|_KEY$/i.test(name)) line = line.replaceAll(value, "[secret]");
  }
  line = line.slice(0, 2000).replace(/(:\/\/)\S*@/g, "$1").replace(/(:\/\/[^\s?]*)\?[^\s"']*/g, "$1").replace(/\s+/g, " ").trim();
  return line.length > 300 ? `${line.slice(0, 300)}...` : line;
}
