import { runContext, type Start } from "../inventory/run-context";
import type { Rulebook } from "../judge/rulebook";
import { CannotJudge } from "../model/errors";
import type { Asking } from "../model/asking";
import { isRecord, type Properties } from "../model/values";
import { enginePlan } from "../plan/engine/engine-plan";
import { previewSteps } from "../plan/engine/steps";
import { planDeletion } from "../plan/make-plan";
import type { Command } from "../pulumi/find-engine";
import type { Invocation } from "../pulumi/invocation";
import type { Verdict } from "../report/finding";
import { previewDestroy } from "./destroy-preview";
import { askLive, startFrom } from "./live-run";
import { judgePackless, type CommandReport, type State } from "./packless";
import { Review } from "./review";
import type { Run } from "./run";
import { verdictOf } from "./whole-run";

/** The others judge what a program declares, and a destroy declares nothing. */
const POLICIES = [
  "pack-settings",
  "deployed-state-readable",
  "no-wrong-cluster",
  "no-guarded-removal",
  "no-pending-deletion",
];

/** Judges a `pulumi destroy` before it runs, as the removal of all that its preview deletes. No pack is asked about one. */
export function judgeDestroy(
  command: Command,
  env: NodeJS.ProcessEnv,
  configuration: unknown,
  signal: AbortSignal,
): Promise<CommandReport> {
  return judgePackless({ name: "destroy", policies: POLICIES, judge }, command, env, configuration, signal);
}

async function judge(
  invocation: Invocation,
  deployed: State,
  rulebook: Rulebook,
  signal: AbortSignal,
): Promise<Verdict> {
  const settings = rulebook.settings();
  const { refreshes } = invocation;
  const start: Start = {
    ...startFrom(invocation),
    deployed,
    preview: true,
    destroys: "some",
    refreshes,
    stackConfig: {},
  };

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

  return askLive(verdictOf({ ...start, stackConfig }, rulebook, judgeSteps), settings, invocation, signal);
}

/** The destroy will save these, and its preview must not. */
function configFlags({ commandLine }: Invocation): Record<string, string> {
  const pairs = commandLine?.values("config").map((pair) => /^([^=]*)=?(.*)$/s.exec(pair)?.slice(1) ?? []);
  return Object.fromEntries(pairs ?? []) as Record<string, string>;
}
