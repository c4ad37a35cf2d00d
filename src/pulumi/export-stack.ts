import { setTimeout as sleep } from "node:timers/promises";
import { CannotJudge } from "../model/errors";
import type { Deployed } from "../model/resources";
import type { StackName } from "../model/stack-name";
import type { Properties } from "../model/values";
import type { Command } from "./find-engine";
import { CommandLine } from "./command-line";
import { parseExport } from "./parse-export";
import { projectNameAbove } from "./project";
import { runPulumi, type CliCall } from "./pulumi-cli";
import { Garbled, readSavedJson } from "./saved-json";

export interface ExportRequest extends Omit<CliCall, "args"> {
  /** By default, the selected stack. */
  readonly stack?: string | undefined;
  readonly showSecrets: boolean;
}

/** These were meant for another command. A relative folder would be entered twice, and a file would get the state. */
const FOREIGN_OPTION = /^PULUMI_OPTION_(?!STACK$|DISABLE_INTEGRITY_CHECKING$)/;
const RETRY_DELAYS_MS = [300, 1500];
/** The export competes with the engine for processors. Collecting its garbage half as often saves an eighth of its work. */
const GO_DEFAULTS = { GOGC: "200" };

/** The causes that a caller can work around. */
export type Lack = "passphrase" | "login" | "selected stack";

/** The CLI ran, and could not read the stack. */
export class StackUnreadable extends CannotJudge {
  constructor(
    message: string,
    remedy: string,
    readonly lacks?: Lack,
  ) {
    super(message, remedy);
  }
}

/** What the CLI's error can mean. A cause with a remedy is one that another try would not fix. A status code is no part of an address or a name. */
const CAUSES: readonly (readonly [RegExp, cause: string, remedy?: string, lacks?: Lack])[] = [
  [
    /passphrase/i,
    "the passphrase is missing or incorrect",
    "Set PULUMI_CONFIG_PASSPHRASE or PULUMI_CONFIG_PASSPHRASE_FILE to the stack's passphrase: Holdfast cannot prompt for it.",
    "passphrase",
  ],
  [
    /PULUMI_ACCESS_TOKEN must be set/,
    "Pulumi is not logged in",
    "Log in with `pulumi login`, or set PULUMI_ACCESS_TOKEN.",
    "login",
  ],
  [
    /(?<![\w:./-])401\b|unauthori[sz]ed|access.token|pulumi login/i,
    "the backend does not accept the login",
    "Log in again with `pulumi login`, or renew PULUMI_ACCESS_TOKEN.",
  ],
  [
    /(?<![\w:./-])403\b|forbidden|access ?denied|permission denied/i,
    "access is denied",
    "Give this identity the right to export the stack and decrypt its secrets.",
  ],
  [
    /no stack selected/i,
    "no stack is selected",
    "Name it with --stack, or run `pulumi stack select`.",
    "selected stack",
  ],
  [
    /no stack named/i,
    "there is no such stack",
    "Check the stack's name, and that `pulumi stack export` works in the project's folder.",
  ],
  [/no Pulumi\.yaml/i, "there is no Pulumi.yaml", "Run it in the project's folder, or give the stack's full name."],
  [/too new|newer than|unsupported features/i, "the state is too new for this CLI", "Upgrade the Pulumi CLI."],
  [/snapshot integrity/i, "the state is damaged", "Run `pulumi stack export` to see how, and `pulumi state repair`."],
  [
    /read-only file system|no space left/i,
    "it cannot write to the disk",
    "Make room, or point PULUMI_HOME at a folder that can be written.",
  ],
  [/dial tcp|connection (refused|reset)|no such host|i\/o timeout|deadline exceeded/i, "the backend cannot be reached"],
  [/rate.limit|(?<![\w:./-])429\b/i, "the backend's rate limit is exceeded"],
  [/\[5\d\d\]/, "the backend reports an error of its own"],
];
const GENERAL_REMEDY = "Run `pulumi stack export` in the project's folder to see why, then try again.";

/** Reads a stack's state with the CLI. A temporary error is retried; `timeoutMs` bounds all tries together. */
export async function exportStack({ stack, showSecrets, ...call }: ExportRequest): Promise<Deployed[]> {
  const args = ["stack", "export", ...(showSecrets ? ["--show-secrets"] : []), ...(stack ? ["--stack", stack] : [])];
  const env = { ...GO_DEFAULTS, ...withoutOptions(call.env ?? process.env) };
  const deadline = Date.now() + call.timeoutMs;
  let earlier: CannotJudge | undefined;
  for (let attempt = 0; ; attempt++) {
    // A retry that runs out of time says less than the failure before it.
    const result = await runPulumi({ ...call, args, env, timeoutMs: deadline - Date.now() }).catch((error: unknown) => {
      throw earlier ?? error;
    });
    const document = result.ok ? wholeExport(result.stdout) : undefined;
    if (document) return parseExport(document);

    const failure = result.ok
      ? `\`pulumi stack export\` ${result.stdout.length ? "wrote JSON that is cut short or malformed" : "wrote nothing"}`
      : result.failure;
    const { error, lasts } = explained(failure, result.ok ? "" : result.complaint);
    const delay = RETRY_DELAYS_MS[attempt];
    earlier = error;
    if (lasts || delay === undefined || Date.now() + 2 * delay > deadline) throw earlier;
    await sleep(delay);
  }
}

/** The full name of the stack that a command is for. */
export async function nameStack(
  { executable: command, args, cwd }: Command,
  env: NodeJS.ProcessEnv,
  limits: Pick<CliCall, "timeoutMs" | "signal">,
): Promise<StackName> {
  const chosen = new CommandLine(args, env).values("stack").map((name) => `--stack=${name}`);
  const asked = ["stack", "--show-name", "--fully-qualify-stack-names", ...chosen];
  const result = await runPulumi({ command, cwd, env: withoutOptions(env), args: asked, ...limits });
  if (!result.ok) throw explained("the stack cannot be found", result.complaint).error;
  const [stack = "", project, organisation] = (result.stdout.toString().trim().split("\n").at(-1) ?? "")
    .split("/")
    .reverse();
  // The older layout of a self-managed backend has no project in its names.
  return { organisation, project: project ?? projectNameAbove(cwd) ?? "", stack };
}

export function withoutOptions(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !FOREIGN_OPTION.test(name)));
}

function explained(failure: string, complaint: string): { error: CannotJudge; lasts: boolean } {
  const [, cause, remedy, lacks] = CAUSES.find(([pattern]) => pattern.test(complaint)) ?? [];
  return {
    error: new StackUnreadable(cause ? `${failure}: ${cause}` : failure, remedy ?? GENERAL_REMEDY, lacks),
    lasts: Boolean(remedy),
  };
}

function wholeExport(bytes: Buffer): Properties | undefined {
  try {
    return readSavedJson(bytes, "export");
  } catch (error) {
    if (error instanceof Garbled) return undefined;
    throw error;
  }
}
