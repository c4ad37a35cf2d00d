// Reads and writes the waivers in a stack's configuration. The CLI does that, since it knows where the configuration is kept.
import { CannotJudge } from "../model/errors";
import { knownText, MASKED, valueAt, type Properties } from "../model/values";
import { withoutFlags } from "../pulumi/flags";
import type { Invocation } from "../pulumi/invocation";
import { runPulumi } from "../pulumi/pulumi-cli";
import { withoutReason } from "./local-waivers";
import { CONFIG_PREFIX } from "./waiver-key";

const TIMEOUT_MS = 120_000;
/** Windows starts no process with a command line of more than 32,767 characters. */
const MOST_AT_ONCE = 15;

async function config(invocation: Invocation, verb: string, args: readonly string[]): Promise<string> {
  const { cli, stackArgument, commandLine } = invocation;
  const file = commandLine?.values("config-file").map((name) => `--config-file=${name}`) ?? [];
  const { ok, stdout, failure } = await runPulumi({
    ...cli,
    env: withoutFlags(cli.env ?? {}),
    args: ["config", verb, `--stack=${stackArgument}`, ...file, ...args],
    timeoutMs: TIMEOUT_MS,
  });
  if (!ok) throw new CannotJudge(failure, "Run `pulumi config` to see what the stack has now, and why that failed.");
  return stdout.toString();
}

async function inBatches(invocation: Invocation, verb: string, args: readonly string[]): Promise<void> {
  for (let first = 0; first < args.length; first += MOST_AT_ONCE)
    await config(invocation, verb, args.slice(first, first + MOST_AT_ONCE));
}

/** `values` goes by the whole key, with `holdfast:`. */
export function writeWaivers(values: Readonly<Record<string, string>>, invocation: Invocation): Promise<void> {
  const pairs = Object.entries(values).map(([key, value]) => `--plaintext=${key}=${value}`);
  return inBatches(invocation, "set-all", pairs);
}

export function dropWaivers(keys: readonly string[], invocation: Invocation): Promise<void> {
  const whole = keys.map((key) => CONFIG_PREFIX + key);
  return inBatches(invocation, "rm-all", whole);
}

/** For a command that has no preview to show them. */
export async function readWaivers(invocation: Invocation): Promise<Properties> {
  const listed = JSON.parse(await config(invocation, "--json", [])) as Properties;
  const keys = Object.keys(listed).filter((key) => key.startsWith(CONFIG_PREFIX));
  // A secret is listed with no value.
  const values = keys.map((key): [string, string] => [key, knownText(valueAt(listed, key, "value")) ?? MASKED]);
  return openSecretWaivers(Object.fromEntries(values), invocation);
}

/** A preview masks a waiver that was set as a secret, and a deployment honours it. Its reason stays masked. */
export async function openSecretWaivers(values: Properties, invocation: Invocation): Promise<Properties> {
  const opened = { ...values };
  for (const [key, value] of Object.entries(values)) {
    if (key.startsWith(CONFIG_PREFIX) && value === MASKED)
      opened[key] = withoutReason(await config(invocation, "get", [key]));
  }
  return opened;
}
