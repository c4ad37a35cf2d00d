import { runContext, type RunContext, type Start } from "../inventory/run-context";
import { Judge } from "../judge/judge";
import { SETTINGS_POLICY, type Entry, type Rulebook } from "../judge/rulebook";
import { notingUnanswered, type Asking } from "../model/asking";
import { CannotJudge } from "../model/errors";
import type { Unanswered } from "../model/questions";
import { matchesAnyStack } from "../model/stack-name";
import type { Finding } from "../report/finding";
import type { Notices } from "../report/notices";

const STATE_POLICY = "deployed-state-readable";
const CLUSTER_TOPICS: readonly string[] = ["kinds", "object", "objects", "releaseRevision"];
/** Settings that can turn the guard off, and what is then left guarded. */
const UNGUARDING = [
  ["ignoreNamespaces", "nothing in a namespace"],
  ["unguardTypes", "nothing"],
] as const;

/** Why a cluster gave no answer, in a sentence. Nothing, if it gave them all. */
export function clusterSilence(unanswered: readonly Unanswered[]): string | undefined {
  const first = unanswered.find(({ question }) => CLUSTER_TOPICS.includes(question.topic));
  return first && `Holdfast could not ask the cluster: ${first.why}.`;
}

/** Something that happens in a run, as any one policy is to judge it. */
interface Event {
  readonly judge: (entry: Entry) => Finding[];
  /** The resource whose step its findings must stop, if there is one. */
  readonly at: string | undefined;
}

/** One preview, update or destroy: its context, its policies, and where their findings go. It does not know who calls it. */
export class Run {
  readonly context: RunContext;
  readonly judge: Judge;
  /** The settings leave this stack alone. */
  readonly isIgnored: boolean;
  /** There is a deployed state to compare with. */
  readonly compares: boolean;
  readonly #events: Event[] = [];
  #hasNotedCluster = false;

  constructor(
    start: Start,
    readonly rulebook: Rulebook,
    readonly notices: Notices,
    private readonly onFindings: (findings: readonly Finding[], at: string | undefined) => void,
  ) {
    this.context = runContext(start, rulebook.settings());
    this.judge = new Judge(rulebook, this.context, notices);
    this.isIgnored = start.stack !== undefined && matchesAnyStack(rulebook.settings().ignoreStacks, start.stack);
    this.compares = !this.isIgnored && Array.isArray(start.deployed);
  }

  /** Says what is wrong with the settings, and what they turn off. */
  open(): void {
    const { rulebook, notices } = this;
    const { deployed } = this.context.start;
    if (!rulebook.entries.has(SETTINGS_POLICY))
      notices.say(`${SETTINGS_POLICY} is disabled or is not listed first, so the default settings apply.`);
    if (this.isIgnored) notices.say("The settings leave this stack alone (ignoreStacks), so nothing is checked.");
    for (const [name, left] of UNGUARDING) {
      if (this.compares && rulebook.settings()[name].some((pattern) => /^\*+$/.test(pattern)))
        notices.say(`The setting ${name} matches everything, so ${left} is guarded.`);
    }
    this.emit((entry) => {
      if (deployed instanceof CannotJudge && entry.rule.compares && !rulebook.entries.has(STATE_POLICY)) {
        notices.say(
          `${STATE_POLICY} is disabled, and the deployed state cannot be read, so no change is checked: ${deployed.message}.`,
        );
      }
      return this.judge.misconfiguration(entry);
    });
  }

  close(): void {
    if (this.compares) this.judge.close();
    this.notices.close();
  }

  /** Whether any policy that looks at changes is mandatory. */
  canBlock(): boolean {
    return [...this.rulebook.entries.values()].some(({ rule, level }) => rule.compares && level === "mandatory");
  }

  /** Runs a computation, and says once in the run if a cluster left one of its questions unanswered. */
  *noting<Result>(asking: Asking<Result>): Asking<Result> {
    const { result, unanswered } = yield* notingUnanswered(asking);
    const silence = clusterSilence(unanswered);
    if (silence && !this.#hasNotedCluster) this.notices.say(silence);
    this.#hasNotedCluster ||= silence !== undefined;
    const history = unanswered.find(({ question }) => question.topic === "checkout");
    if (history) this.notices.say(`Holdfast could not tell whether this checkout is behind: ${history.why}.`);
    return result;
  }

  /** An error outside the policies is every policy's, and is reported once where that can be done. */
  fail(error: unknown, at?: string): void {
    const reports = ({ rule }: Entry): boolean =>
      this.rulebook.entries.has(STATE_POLICY) ? rule.name === STATE_POLICY : rule.compares;
    this.emit((entry) => (reports(entry) && !this.isIgnored ? this.judge.failure(entry, error) : []), at);
  }

  /** Shows all that has happened so far to a policy that was enabled late. */
  catchUp(entry: Entry): void {
    for (const { judge, at } of this.#events) this.onFindings(judge(entry), at);
  }

  emit(judge: Event["judge"], at?: string): void {
    this.#events.push({ judge, at });
    for (const entry of this.rulebook.entries.values()) this.onFindings(judge(entry), at);
  }
}
