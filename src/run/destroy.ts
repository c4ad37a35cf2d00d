import { liveSources } from "../evidence";
import { runContext, type Start } from "../inventory/run-context";
import type { Rulebook } from "../judge/rulebook";
import { CannotJudge } from "../model/errors";
import type { Asking } from "../model/asking";
import { isRecord, type Properties } from "../model/values";
import { enginePlan } from "../plan/engine/engine-plan";
import { previewSteps } from "../plan/engine/steps";
import { planDeletion } from "../plan/make-plan";
import { fullName, matchesAnyStack } from "../model/stack-name";
import type { Command } from "../pulumi/find-engine";
import { FailedPreview, preview } from "../pulumi/preview";
import { nameStack } from "../pulumi/export-stack";
import { localHost } from "../pulumi/host";
import { Invocation } from "../pulumi/invocation";
import type { Report } from "../report/formats";
import { DEFAULT_EVIDENCE } from "../settings/schema";
import { Asker } from "./answers";
import { Review } from "./review";
import type { Run } from "./run";
import { rulebookFor, verdictOf } from "./whole-run";

/** The others judge what a program declares, and a destroy declares nothing. */
const POLICIES = ["pack-settings", "deployed-state-readable", "no-guarded-removal", "no-pending-deletion"];

/** Judges a `pulumi destroy` before it runs, as the removal of all that its preview deletes. No pack is asked about one. */
export async function judgeDestroy(
  command: Command,
  env: NodeJS.ProcessEnv,
  configuration: unknown,
  signal: AbortSignal,
): Promise<Report> {
  const rulebook = rulebookFor(configuration);
  for (const name of rulebook.entries.keys()) if (!POLICIES.includes(name)) rulebook.entries.delete(name);
  const levels = [...rulebook.entries.values()].flatMap(({ rule, level }) => (rule.compares ? level : []));
  const unjudged = { blocked: false, findings: [], notices: [], stack: "", unseen: [] };
  if (!levels.length) return unjudged;
  return judge(command, env, rulebook, signal).catch((error: unknown) => {
    if (levels.includes("mandatory") || signal.aborted || !(error instanceof CannotJudge)) throw error;
    return {
      ...unjudged,
      notices: [`This destroy is not checked, and no policy for it is mandatory: ${error.message}.`],
    };
  });
}

async function judge(
  command: Command,
  env: NodeJS.ProcessEnv,
  rulebook: Rulebook,
  signal: AbortSignal,
): Promise<Report> {
  const settings = rulebook.settings();
  const stack = await nameStack(command, env, { timeoutMs: settings.exportTimeoutSeconds * 1000, signal });
  const invocation = new Invocation(stack, settings, env, command);
  const deployed = matchesAnyStack(settings.ignoreStacks, stack)
    ? undefined
    : await invocation.readState(signal).catch((error: unknown) => {
        if (error instanceof CannotJudge) return error;
        throw error;
      });
  const start: Start = {
    stack,
    env,
    deployed,
    preview: true,
    destroys: "some",
    now: new Date(),
    stackConfig: {},
    host: localHost(invocation.programFolder, env),
    configPlace: invocation.configPlace(),
  };

  // The waiver for an unreadable state is in the stack's configuration, which the preview shows.
  const isAtStake = deployed instanceof CannotJudge || runContext(start, settings).inventory.guarded().length > 0;
  const digest = isAtStake
    ? await previewDestroy(invocation, signal).catch((error: unknown) => {
        throw deployed instanceof CannotJudge ? deployed : error;
      })
    : {};
  const stackConfig = { ...(isRecord(digest.config) && digest.config), ...configFlags(invocation) };
  function* judgeSteps(run: Run): Asking<void> {
    // With no target found, the preview has no steps.
    const { deleted } = enginePlan(digest.steps ? previewSteps(digest) : [], run.context.stack, {});
    const going = deleted.map((step) => step.deployed);
    yield* new Review(run).whole(planDeletion(going, run.context));
  }

  const evidence = { ...DEFAULT_EVIDENCE, ...settings.evidence };
  const live = liveSources(evidence, invocation);
  signal.addEventListener("abort", live.close);
  try {
    const asker = new Asker(live.sources, evidence.timeoutSeconds);
    const verdict = await asker.answer(verdictOf({ ...start, stackConfig }, rulebook, judgeSteps));
    signal.throwIfAborted();
    return { ...verdict, stack: fullName(stack), unseen: [] };
  } finally {
    signal.removeEventListener("abort", live.close);
    live.close();
  }
}

async function previewDestroy(invocation: Invocation, signal: AbortSignal): Promise<Properties> {
  const { ok, digest, errors } = await preview(invocation, [], signal);
  if (!ok) throw new FailedPreview(errors);
  // With all resources protected and excluded, the CLI prints nothing.
  return digest ?? {};
}

/** The destroy will save these, and its preview must not. */
function configFlags({ commandLine }: Invocation): Record<string, string> {
  const pairs = commandLine?.values("config").map((pair) => /^([^=]*)=?(.*)$/s.exec(pair)?.slice(1) ?? []);
  return Object.fromEntries(pairs ?? []) as Record<string, string>;
}
