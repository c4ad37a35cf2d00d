import { setTimeout as sleep } from "node:timers/promises";
import { CannotJudge } from "../model/errors";
import type { Deployed } from "../model/resources";
import type { Properties } from "../model/values";
import { parseExport } from "./parse-export";
import { runPulumi, type CliCall } from "./pulumi-cli";
import { Garbled, readSavedJson } from "./saved-json";

export interface ExportRequest extends Omit<CliCall, "args"> {
  /** By default, the selected stack. */
  readonly stack?: string | undefined;
  readonly showSecrets: boolean;
}

const RETRY_DELAYS_MS = [300, 1500];
/** The export competes with the engine for processors. Collecting its garbage half as often saves an eighth of its work. */
const GO_DEFAULTS = { GOGC: "200" };

/** Failures that another try would not mend, each with its remedy. A status code is no part of an address or a name. */
const LASTING: readonly (readonly [RegExp, string])[] = [
  [
    /passphrase/i,
    "Set PULUMI_CONFIG_PASSPHRASE or PULUMI_CONFIG_PASSPHRASE_FILE to the stack's passphrase: a policy pack cannot prompt for it.",
  ],
  [
    /(?<![\w:./-])401\b|unauthori[sz]ed|access.token|pulumi login/i,
    "Log in again with `pulumi login`, or renew PULUMI_ACCESS_TOKEN.",
  ],
  [
    /(?<![\w:./-])403\b|forbidden|access ?denied|permission denied/i,
    "Give this identity the right to export the stack and decrypt its secrets.",
  ],
  [
    /no stack (named|selected)/i,
    "Check the stack's name, and that `pulumi stack export` works in the project's folder.",
  ],
  [/too new|newer than|unsupported features/i, "Upgrade the Pulumi CLI."],
];
const GENERAL_REMEDY = "Check that `pulumi stack export` works in the project's folder, then try again.";

/** Reads a stack's state with the CLI. A passing fault is retried; `timeoutMs` bounds all tries together. */
export async function exportStack({ stack, showSecrets, ...call }: ExportRequest): Promise<Deployed[]> {
  const args = ["stack", "export", ...(showSecrets ? ["--show-secrets"] : []), ...(stack ? ["--stack", stack] : [])];
  const env = { ...GO_DEFAULTS, ...(call.env ?? process.env) };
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
    const remedy = LASTING.find(([pattern]) => pattern.test(failure))?.[1];
    const delay = RETRY_DELAYS_MS[attempt];
    earlier = new CannotJudge(failure, remedy ?? GENERAL_REMEDY);
    if (remedy || delay === undefined || Date.now() + 2 * delay > deadline) throw earlier;
    await sleep(delay);
  }
}

function wholeExport(bytes: Buffer): Properties | undefined {
  try {
    return readSavedJson(bytes, "export");
  } catch (error) {
    if (error instanceof Garbled) return undefined;
    throw error;
  }
}
