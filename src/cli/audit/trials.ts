// Puts edits to the real forecast and policies, as if each were the only one.
import type { Ending, Loss } from "../../forecast/changes";
import { Forecast } from "../../forecast/forecast";
import { World } from "../../forecast/world";
import { Judge } from "../../judge/judge";
import type { Rulebook } from "../../judge/rulebook";
import type { Asking } from "../../model/asking";
import type { Settled } from "../../model/resources";
import { isProviderType } from "../../model/urn";
import type { Finding } from "../../report/finding";
import { Notices } from "../../report/notices";
import type { Trial } from "./edits";

export interface Outcome {
  readonly loss: Loss;
  /** What the policies say of it. None, if they allow it. */
  readonly findings: () => Finding[];
}

export class Trials {
  /** What could not be asked, and why: a line each. */
  readonly notAsked = new Set<string>();

  constructor(
    private readonly base: World,
    private readonly rulebook: Rulebook,
  ) {}

  *run(trial: Trial): Asking<Outcome[]> {
    // A provider's new configuration is noted in the indexes, so its trial has its own.
    const isOfProviders = "proposed" in trial && trial.proposed.some(({ type }) => isProviderType(type));
    const world = new World(this.base.start, this.rulebook.settings(), isOfProviders ? undefined : this.base);
    const forecast = new Forecast(world);
    const ending = "removed" in trial ? yield* forecast.finish(this.#without(trial.removed)) : undefined;
    const losses = [...(ending?.losses ?? [])];
    for (const proposed of "proposed" in trial ? trial.proposed : []) {
      const step = yield* forecast.observe(proposed);
      losses.push(...step.losses);
      for (const line of step.notAsked ?? []) this.notAsked.add(line);
    }
    const { unanswered } = world.live;
    if (unanswered)
      this.notAsked.add(`Holdfast could not ask the cluster: ${unanswered}. Others' objects and sizes may be missing.`);
    return losses.map((loss) => ({ loss, findings: () => this.#judge(loss, ending, world) }));
  }

  #without(removed: readonly { urn: string }[]): Map<string, Settled> {
    const left = new Map(this.base.stack.live.map(({ urn, dependencies }) => [urn, { dependencies }]));
    for (const { urn } of removed) left.delete(urn);
    return left;
  }

  /** A judge of its own merges this loss with no other, and has no limit to reach. */
  #judge(loss: Loss, ending: Ending | undefined, world: World): Finding[] {
    const judge = new Judge(this.rulebook, world, new Notices(() => undefined));
    return [...this.rulebook.entries.values()].flatMap((entry) => [
      ...judge.apply(entry, (context) => entry.rule.onLoss?.(loss, context)),
      ...judge.apply(entry, (context) => ending && entry.rule.atEnd?.({ ...ending, losses: [loss] }, context)),
    ]);
  }
}
