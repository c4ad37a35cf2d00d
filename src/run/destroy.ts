import { isDeepStrictEqual } from "node:util";
import { runContext, type Start } from "../inventory/run-context";
import type { Rulebook } from "../judge/rulebook";
import { CannotJudge } from "../model/errors";
import type { Asking } from "../model/asking";
import type { Deployed } from "../model/resources";
import { isRecord, type Properties } from "../model/values";
import { enginePlan } from "../plan/engine/engine-plan";
import { previewSteps } from "../plan/engine/steps";
import { planDeletion } from "../plan/make-plan";
import { fullName, matchesAnyStack } from "../model/stack-name";
import type { Command } from "../pulumi/find-engine";
import { nameStack } from "../pulumi/export-stack";
import { Invocation } from "../pulumi/invocation";
import type { Report } from "../report/formats";
import { previewDestroy } from "./destroy-preview";
import { liveAsker, startFrom } from "./live-run";
import { Review } from "./review";
import type { Run } from "./run";
import { rulebookFor, verdictOf } from "./whole-run";

/** The others judge what a program declares, and a destroy declares nothing. */
const POLICIES = [
  "pack-settings",
  "deployed-state-readable",
  "no-wrong-cluster",
  "no-guarded-removal",
  "no-pending-deletion",
];

/** How often it is judged before Holdfast gives up on a stack that keeps changing. */
const MOST_ROUNDS = 3;

export interface DestroyReport extends Report {
  /** The stack that the verdict is for, as `--stack` takes it. Nothing, if it would be the same for any. */
  readonly stackArgument?: string;
}

type State = Start["deployed"];

/** Judges a `pulumi destroy` before it runs, as the removal of all that its preview deletes. No pack is asked about one. */
export async function judgeDestroy(
  command: Command,
  env: NodeJS.ProcessEnv,
  configuration: unknown,
  signal: AbortSignal,
): Promise<DestroyReport> {
  const rulebook = rulebookFor(configuration);
  for (const name of rulebook.entries.keys()) if (!POLICIES.includes(name)) rulebook.entries.delete(name);
  const levels = [...rulebook.entries.values()].flatMap(({ rule, level }) => (rule.compares ? level : []));
  const unjudged = { blocked: false, findings: [], notices: [], stack: "", unseen: [] };
  if (!levels.length) return unjudged;
  return judgeLatest(command, env, rulebook, signal).catch((error: unknown) => {
    if (levels.includes("mandatory") || signal.aborted || !(error instanceof CannotJudge)) throw error;
    return {
      ...unjudged,
      notices: [`This destroy is not checked, and no policy for it is mandatory: ${error.message}.`],
    };
  });
}

/** Nothing locks the stack meanwhile, so a verdict that lets the destroy go stands only if the state is still the one judged. */
async function judgeLatest(
  command: Command,
  env: NodeJS.ProcessEnv,
  rulebook: Rulebook,
  signal: AbortSignal,
): Promise<DestroyReport> {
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

async function judge(
  invocation: Invocation,
  deployed: State,
  rulebook: Rulebook,
  signal: AbortSignal,
): Promise<Report> {
  const settings = rulebook.settings();
  const start: Start = { ...startFrom(invocation), deployed, preview: true, destroys: "some", stackConfig: {} };

  // The waiver for an unreadable state is in the stack's configuration, which the preview shows.
  const isAtStake = deployed instanceof CannotJudge || runContext(start, settings).inventory.all().length > 0;
  const digest: Properties = isAtStake
    ? await previewDestroy(invocation, deployed instanceof CannotJudge ? undefined : deployed, signal).catch(
        (error: unknown) => {
          throw deployed instanceof CannotJudge ? deployed : error;
        },
      )
    : {};
  const stackConfig = { ...(isRecord(digest.config) && digest.config), ...configFlags(invocation) };
  function* judgeSteps(run: Run): Asking<void> {
    // With no target found, the preview has no steps.
    const { deleted } = enginePlan(digest.steps ? previewSteps(digest) : [], run.context.stack, {});
    const going = deleted.map((step) => step.deployed);
    yield* new Review(run).whole(planDeletion(going, run.context));
  }

  const { asker, close } = liveAsker(settings, invocation);
  signal.addEventListener("abort", close);
  try {
    const verdict = await asker.answer(verdictOf({ ...start, stackConfig }, rulebook, judgeSteps));
    signal.throwIfAborted();
    return { ...verdict, stack: fullName(invocation.stack), unseen: [] };
  } finally {
    signal.removeEventListener("abort", close);
    close();
  }
}

/** The destroy will save these, and its preview must not. */
function configFlags({ commandLine }: Invocation): Record<string, string> {
  const pairs = commandLine?.values("config").map((pair) => /^([^=]*)=?(.*)$/s.exec(pair)?.slice(1) ?? []);
  return Object.fromEntries(pairs ?? []) as Record<string, string>;
}
