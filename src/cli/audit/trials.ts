// Plans made-up edits and puts them to the real policies, as if each were the only one.
import type { WholeLoss } from "../../cascade/casualties";
import type { RunContext } from "../../inventory/run-context";
import { Judge } from "../../judge/judge";
import type { Rulebook } from "../../judge/rulebook";
import { notingUnanswered, type Asking } from "../../model/asking";
import { planDeletion, planNext } from "../../plan/make-plan";
import type { Plan } from "../../plan/plan";
import { startPlanning } from "../../plan/planning";
import type { Finding } from "../../report/finding";
import { Notices } from "../../report/notices";
import { Assessment } from "../../run/assessment";
import { clusterSilence } from "../../run/run";
import type { Trial } from "./edits";

export interface Outcome {
  readonly loss: WholeLoss;
  /** What the policies say of it. None, if they allow it. */
  readonly findings: () => Finding[];
}

export class Trials {
  /** What could not be asked, and why: a line each. */
  readonly notAsked = new Set<string>();

  constructor(
    private readonly context: RunContext,
    private readonly rulebook: Rulebook,
  ) {}

  *run(trial: Trial): Asking<Outcome[]> {
    const plan = yield* this.#plan(trial);
    const { result: losses, unanswered } = yield* notingUnanswered(this.#lossesOf(plan));
    for (const line of plan.declared.flatMap((step) => step.notAsked ?? [])) this.notAsked.add(line);
    const silence = clusterSilence(unanswered);
    if (silence) this.notAsked.add(`${silence} Others' objects and sizes may be missing.`);
    return losses.map((loss) => ({ loss, findings: () => this.#judge(loss, plan) }));
  }

  *#plan(trial: Trial): Asking<Plan> {
    if ("removed" in trial) return planDeletion(trial.removed, this.context);
    const planning = startPlanning(this.context);
    for (const proposed of trial.proposed) planning.earlier.add(yield* planNext(proposed, planning));
    return { declared: planning.earlier.all, deleted: [] };
  }

  *#lossesOf({ declared, deleted }: Plan): Asking<WholeLoss[]> {
    const assessment = new Assessment(this.context);
    if (deleted.length) return [...(yield* assessment.ofDeletions(deleted)).losses];
    const losses: WholeLoss[] = [];
    for (const step of declared) losses.push(...(yield* assessment.ofStep(step)).losses);
    return losses;
  }

  /** A judge of its own merges this loss with no other, and has no limit to reach. */
  #judge(loss: WholeLoss, plan: Plan): Finding[] {
    const judge = new Judge(this.rulebook, this.context, new Notices(() => undefined));
    const removals = loss.is === "removal" ? [loss] : [];
    return [...this.rulebook.entries.values()].flatMap((entry) => {
      const context = judge.newContext(entry);
      return [
        ...judge.apply(entry, () => entry.rule.onLoss?.(loss, context)),
        ...judge.apply(entry, () => entry.rule.onRemovals?.(removals, plan, context)),
      ];
    });
  }
}
