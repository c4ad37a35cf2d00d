// Judges a command that takes no policy pack, before it runs.
import { isDeepStrictEqual } from "node:util";
import type { Start } from "../inventory/run-context";
import type { Rulebook } from "../judge/rulebook";
import { CannotJudge } from "../model/errors";
import type { Deployed } from "../model/resources";
import { fullName, matchesAnyStack } from "../model/stack-name";
import { nameStack } from "../pulumi/export-stack";
import type { Command } from "../pulumi/find-engine";
import { Invocation } from "../pulumi/invocation";
import type { Verdict } from "../report/finding";
import type { Report } from "../report/formats";
import { rulebookFor } from "./whole-run";

/** How often it is judged before Holdfast gives up on a stack that keeps changing. */
const MOST_ROUNDS = 3;

export interface CommandReport extends Report {
  /** The stack that the verdict is for, as `--stack` takes it. Nothing, if it would be the same for any. */
  readonly stackArgument?: string;
}

export type State = Start["deployed"];

/** How one such command is judged. */
export interface Packless {
  readonly name: string;
  readonly policies: readonly string[];
  readonly judge: (
    invocation: Invocation,
    deployed: State,
    rulebook: Rulebook,
    signal: AbortSignal,
  ) => Promise<Verdict>;
}

export async function judgePackless(
  { name: what, policies, judge }: Packless,
  command: Command,
  env: NodeJS.ProcessEnv,
  configuration: unknown,
  signal: AbortSignal,
): Promise<CommandReport> {
  const rulebook = rulebookFor(configuration);
  for (const name of rulebook.entries.keys()) if (!policies.includes(name)) rulebook.entries.delete(name);
  const levels = [...rulebook.entries.values()].flatMap(({ rule, level }) => (rule.compares ? level : []));
  const unjudged = { blocked: false, findings: [], notices: [], stack: "", unseen: [] };
  if (!levels.length) return unjudged;
  return judgeLatest(judge, command, env, rulebook, signal).catch((error: unknown) => {
    if (levels.includes("mandatory") || signal.aborted || !(error instanceof CannotJudge)) throw error;
    return {
      ...unjudged,
      notices: [`This ${what} is not checked, and no policy for it is mandatory: ${error.message}.`],
    };
  });
}

/** Nothing locks the stack meanwhile, so a verdict that lets the command go stands only if the state is still the one judged. */
async function judgeLatest(
  judge: Packless["judge"],
  command: Command,
  env: NodeJS.ProcessEnv,
  rulebook: Rulebook,
  signal: AbortSignal,
): Promise<CommandReport> {
  const settings = rulebook.settings();
  const stack = await nameStack(command, env, { timeoutMs: settings.exportTimeoutSeconds * 1000, signal });
  const invocation = new Invocation(stack, settings, env, command);
  let deployed: State = matchesAnyStack(settings.ignoreStacks, stack)
    ? undefined
    : await invocation.readState(signal).catch((error: unknown) => {
        if (error instanceof CannotJudge) return error;
        throw error;
      });
  for (let round = 1; round <= MOST_ROUNDS; round++) {
    const report = {
      ...(await judge(invocation, deployed, rulebook, signal)),
      stack: fullName(stack),
      unseen: [],
      stackArgument: invocation.stackArgument,
    };
    if (report.blocked || !deployed || deployed instanceof CannotJudge) return report;
    const latest = await invocation.readState(signal);
    if (isSameState(deployed, latest)) return report;
    deployed = latest;
  }
  throw new CannotJudge("the stack's state keeps changing", "Wait for the update that is running, and try again.");
}

function isSameState(before: readonly Deployed[], after: readonly Deployed[]): boolean {
  const whole = (resource: Deployed): unknown[] => [{ ...resource }, resource.rawInputs, resource.rawOutputs];
  return isDeepStrictEqual(before.map(whole), after.map(whole));
}
