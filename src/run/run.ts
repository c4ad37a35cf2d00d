import type { Loss, Step } from "../forecast/changes";
import { Forecast } from "../forecast/forecast";
import { World, type Start } from "../forecast/world";
import { Judge } from "../judge/judge";
import type { Context, Rule, Violations } from "../judge/rule";
import { SETTINGS_POLICY, type Entry, type Rulebook } from "../judge/rulebook";
import type { Asking } from "../model/asking";
import { CannotJudge } from "../model/errors";
import type { Proposed, Settled } from "../model/resources";
import { matchesAnyStack } from "../model/stack-name";
import type { Finding } from "../report/finding";
import type { Notices } from "../report/notices";

const STATE_POLICY = "deployed-state-readable";
/** Settings that can turn the guard off, and what is then left guarded. */
const UNGUARDING = [
  ["ignoreNamespaces", "nothing in a namespace"],
  ["unguardTypes", "nothing"],
] as const;

/** One event of the stream, as any policy is to judge it. */
interface Event {
  readonly judge: (entry: Entry) => Finding[];
  readonly at: string | undefined;
}

/** The one driver of a run's stream: the start, each resource, the end. It does not know who calls it. */
export class Run {
  readonly world: World;
  readonly judge: Judge;
  readonly #forecast: Forecast;
  readonly #events: Event[] = [];
  readonly #isIgnored: boolean;
  readonly #compares: boolean;

  /** `onFindings` is told the resource whose step they must stop, if there is one. */
  constructor(
    start: Start,
    private readonly rulebook: Rulebook,
    private readonly notices: Notices,
    private readonly onFindings: (findings: readonly Finding[], at: string | undefined) => void,
  ) {
    this.world = new World(start, rulebook.settings());
    this.judge = new Judge(rulebook, this.world, notices);
    this.#forecast = new Forecast(this.world);
    this.#isIgnored = start.stack !== undefined && matchesAnyStack(rulebook.settings().ignoreStacks, start.stack);
    this.#compares = !this.#isIgnored && Array.isArray(start.deployed);
  }

  *begin(): Asking<void> {
    const { deployed } = this.world.start;
    if (!this.rulebook.entries.has(SETTINGS_POLICY))
      this.notices.say(`${SETTINGS_POLICY} is disabled or is not listed first, so the default settings apply.`);
    if (this.#isIgnored) this.notices.say("The settings leave this stack alone (ignoreStacks), so nothing is checked.");
    for (const [name, left] of UNGUARDING) {
      if (this.#compares && this.rulebook.settings()[name].some((pattern) => /^\*+$/.test(pattern)))
        this.notices.say(`The setting ${name} matches everything, so ${left} is guarded.`);
    }
    this.#emit((entry) => {
      if (deployed instanceof CannotJudge && entry.rule.compares && !this.rulebook.entries.has(STATE_POLICY)) {
        this.notices.say(
          `${STATE_POLICY} is disabled, and the deployed state cannot be read, so no change is checked: ${deployed.message}.`,
        );
      }
      return this.judge.misconfiguration(entry);
    });
    this.#show(yield* this.#forecast.begin(), (rule, context) => rule.atStart?.(context));
  }

  *resource(proposed: Proposed): Asking<void> {
    if (this.#isIgnored) return;
    const step = yield* this.#forecast.observe(proposed);
    this.#show(step.losses, (rule, context) => this.#inScope(rule.onStep?.(step, context), step), proposed.urn);
  }

  *end(settled: ReadonlyMap<string, Settled>): Asking<void> {
    if (!this.#isIgnored) {
      const ending = yield* this.#forecast.finish(settled);
      this.#show(ending.losses, (rule, context) => rule.atEnd?.(ending, context));
    }
    if (this.#compares) this.judge.close();
    this.notices.close();
  }

  /** An error in the forecast is every policy's, and is reported once where that can be done. */
  fail(error: unknown, at?: string): void {
    const reports = ({ rule }: Entry): boolean =>
      this.rulebook.entries.has(STATE_POLICY) ? rule.name === STATE_POLICY : rule.compares;
    this.#emit((entry) => (reports(entry) && !this.#isIgnored ? this.judge.failure(entry, error) : []), at);
  }

  /** Shows all that has happened so far to a policy that was enabled late. */
  catchUp(entry: Entry): void {
    for (const { judge, at } of this.#events) this.onFindings(judge(entry), at);
  }

  /** Losses go first and one by one, so that each is judged before those that follow from it. */
  #show(losses: readonly Loss[], hook: (rule: Rule, context: Context) => Violations, at?: string): void {
    const { unanswered } = this.world.live;
    if (unanswered) this.notices.say(`Holdfast could not ask the cluster: ${unanswered}.`);
    const hooks = [
      ...losses.map(
        (loss): typeof hook =>
          (rule, context) =>
            rule.onLoss?.(loss, context),
      ),
      hook,
    ];
    for (const each of this.#isIgnored ? [] : hooks) {
      this.#emit(
        (entry) =>
          entry.rule.compares && !this.#compares ? [] : this.judge.apply(entry, (context) => each(entry.rule, context)),
        at,
      );
    }
  }

  /** Nothing is said of an object in a namespace that the settings leave alone. */
  #inScope(violations: Violations, { object, proposed, deployed }: Step): Violations {
    if (!violations || !object || !this.world.inventory.ignores(object)) return violations;
    return [violations].flat().filter(({ urn }) => urn !== proposed.urn && urn !== deployed?.urn);
  }

  #emit(judge: Event["judge"], at?: string): void {
    this.#events.push({ judge, at });
    for (const entry of this.rulebook.entries.values()) this.onFindings(judge(entry), at);
  }
}
