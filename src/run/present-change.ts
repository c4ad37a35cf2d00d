// Judges what a project would deploy now, from outside a pack. It asks all that the pack would.
import { engineSource } from "../evidence/engine";
import type { Start } from "../inventory/run-context";
import type { Rulebook } from "../judge/rulebook";
import type { Asking } from "../model/asking";
import type { Sources } from "../model/questions";
import { fullName, matchesAnyStack } from "../model/stack-name";
import { isRecord } from "../model/values";
import { enginePlan } from "../plan/engine/engine-plan";
import { previewSteps } from "../plan/engine/steps";
import { planFromEngine } from "../plan/make-plan";
import type { Invocation } from "../pulumi/invocation";
import { programKind } from "../pulumi/program-kind";
import type { Report } from "../report/formats";
import { openSecretWaivers } from "../settings/stack-waivers";
import type { Spent } from "../settings/waivers";
import { liveAsker, startFrom } from "./live-run";
import { previewWithSecrets } from "./preview-with-secrets";
import { Review } from "./review";
import type { Run } from "./run";
import { verdictOf } from "./whole-run";

export interface Judgement {
  readonly report: Report;
  readonly spent: readonly Spent[];
}

/** Judges the one preview, as if the stack's configuration had these values too. */
export type JudgeWith = (added: Readonly<Record<string, string>>) => Promise<Judgement>;

/** Previews the stack, and lets `use` judge that. Whatever was started for it has ended when this settles. */
export async function withPresentChange<Result>(
  invocation: Invocation,
  rulebook: Rulebook,
  more: Sources,
  use: (judge: JudgeWith) => Promise<Result>,
): Promise<Result> {
  const { stack } = invocation;
  const settings = rulebook.settings();
  const isIgnored = matchesAnyStack(settings.ignoreStacks, stack);
  const deployed = isIgnored ? undefined : await invocation.readState();
  const digest = isIgnored ? {} : await previewWithSecrets(invocation);
  const config = await openSecretWaivers(isRecord(digest.config) ? digest.config : {}, invocation);
  const start: Start = {
    ...startFrom(invocation),
    deployed,
    preview: true,
    stackConfig: config,
    refreshes: invocation.refreshes,
    program: programKind(invocation),
  };

  const { asker, close } = liveAsker(settings, invocation, { ...engineSource(invocation), ...more });
  const judge: JudgeWith = async (added) => {
    let spent: readonly Spent[] = [];
    function* judgeSteps(run: Run): Asking<void> {
      const engine = enginePlan(previewSteps(digest), run.context.stack, config);
      yield* new Review(run).whole(yield* planFromEngine(engine, run.context));
      spent = run.judge.waivers.spent();
    }
    const unseen: string[] = [];
    const stackConfig = { ...config, ...added };
    const verdict = await asker.answer(verdictOf({ ...start, stackConfig }, rulebook, judgeSteps, unseen));
    return { report: { stack: fullName(stack), ...verdict, unseen }, spent };
  };
  try {
    return await use(judge);
  } finally {
    close();
  }
}
