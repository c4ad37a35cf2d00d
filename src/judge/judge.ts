import type { Casualty } from "../cascade/casualties";
import type { WaiverKey } from "../losses/waiver-keys";
import type { RunContext } from "../inventory/run-context";
import { CannotJudge, describeError } from "../model/errors";
import { plain, quoted, shortened } from "../model/escape";
import { nameOf, parseUrn, ROOT_TYPE } from "../model/urn";
import type { Finding, Violation } from "../report/finding";
import { brief, deletionIn, runSummary, toFinding } from "../report/message";
import type { Notices } from "../report/notices";
import { outgrownRemark } from "../report/outgrown";
import { SecretNames } from "../report/secret-names";
import { SharedAdvice } from "../report/shared-advice";
import { recordOf } from "../settings/consent";
import { readLocalWaivers } from "../settings/local-waivers";
import {
  inDoubt,
  offeredValue,
  waivable,
  waiverCommand,
  waiverKey,
  WAIVED_ONLY_BY_HAND,
  type Waivable,
} from "../settings/waiver-key";
import { Waivers, type Answer } from "../settings/waivers";
import type { Context, Violations } from "./rule";
import type { Entry, Rulebook } from "./rulebook";

/** Past this many, one policy's findings are only mentioned. */
const MOST_SHOWN = 25;

const NO_WAIVER: Answer = { refusals: [], outgrown: [] };

const identify = ({ policy, facts }: Waivable): string => JSON.stringify([policy, ...facts]);

/** Turns what the policies state into findings: it applies levels and waivers, and has one cause print once. */
export class Judge {
  readonly waivers: Waivers;
  readonly secrets: SecretNames;
  /** By `package version`. */
  readonly installFixes = new Map<string, readonly string[]>();
  /** The policy that has reported each change, waived or not. */
  readonly #reporters = new Map<string, Entry>();
  /** The changes that were let through, with their casualties. A later sight of one may take more along. */
  readonly #letThrough = new Map<string, Violation["casualties"]>();
  /** The certain deletions that were let through, until `takeWaived` hands them over. */
  readonly #waived: { entry: Entry; violation: Violation }[] = [];
  readonly #usedWaivers = new Set<string>();
  readonly #counts = new Map<Entry, number>();
  readonly #blocking: { policy: string; violation: Violation }[] = [];
  readonly #advice = new SharedAdvice();

  constructor(
    private readonly rulebook: Rulebook,
    private readonly run: RunContext,
    private readonly notices: Notices,
  ) {
    const { stackConfig, env, stack, now } = run.start;
    this.waivers = new Waivers(readLocalWaivers(stackConfig, env), rulebook.settings(), stack, now);
    this.secrets = new SecretNames(run.stack.all);
    notices.concealWith(this.secrets.inText);
  }

  /** Calls one of a policy's hooks. One that throws is a finding. */
  apply(entry: Entry, hook: () => Violations): Finding[] {
    try {
      const violations = hook();
      return violations ? [violations].flat().flatMap((violation) => this.#weigh(entry, violation)) : [];
    } catch (error) {
      return this.failure(entry, error);
    }
  }

  takeWaived(): { entry: Entry; violation: Violation }[] {
    return this.#waived.splice(0);
  }

  /** Reports, once, what no waiver or exception can let through. */
  insist(entry: Entry, violation: Violation): Finding[] {
    if (this.#reporters.has(violation.summary)) return [];
    this.#reporters.set(violation.summary, entry);
    return this.#report(entry, violation, undefined, NO_WAIVER);
  }

  /** A waiver that matches nothing matters beside a finding, which it may have been meant for. */
  close(): void {
    const isBlocked = this.#blocking.length > 0;
    for (const text of this.waivers.unused(this.run.start)) this.notices[isBlocked ? "mention" : "remind"](text);
    for (const text of this.waivers.expired()) this.notices.remind(text);
  }

  /** One line for a run that several findings block. Nothing for any other. */
  summary(): string | undefined {
    if (this.#blocking.length < 2) return undefined;
    const casualties = this.#blocking.flatMap(({ violation }) => deletionIn(violation)?.casualties ?? []);
    const deleted = new Map(casualties.map((each): [unknown, Casualty] => [each.object, each]));
    const isWaivable =
      this.rulebook.settings().allowLocalOverrides &&
      !this.run.start.destroys &&
      this.#blocking.every(
        ({ policy, violation: { key, done } }) => key && !done && !WAIVED_ONLY_BY_HAND.includes(policy),
      );
    return runSummary(this.#blocking.length, [...deleted.values()], isWaivable);
  }

  misconfiguration(entry: Entry): Finding[] {
    const summary = `The configuration of ${entry.rule.name} is wrong:`;
    const advice = entry.errors.slice(0, MOST_SHOWN);
    return advice.length ? this.#weigh(entry, { summary, advice }) : [];
  }

  /** An error of Holdfast's own blocks. It can be waived, or there would be no way through but to switch the pack off. */
  failure(entry: Entry, error: unknown): Finding[] {
    const remedy = error instanceof CannotJudge ? error.remedy : "Please report this error.";
    const summary = `Holdfast cannot judge this run, so it blocks: ${describeError(error)}.`;
    const unchecked = "A part of this run is not checked.";
    const { project = "", stack = "" } = this.run.start.stack ?? {};
    const key = { verb: "unjudged", subject: "run", facts: [project, stack, summary] };
    return this.#weigh(entry, { summary, advice: remedy ? [remedy] : [], key, unchecked }, "fault");
  }

  /** What a policy is given with each call about one plan. */
  newContext(entry: Entry): Context {
    const met = new Set<string>();
    let memory: unknown;
    return {
      options: entry.options,
      settings: this.rulebook.settings(),
      run: this.run,
      notices: this.notices,
      malformedWaivers: this.waivers.malformed(),
      optionsOf: (name) => this.rulebook.entries.get(name)?.options ?? {},
      installFixFor: (name, version) => this.installFixes.get(`${name} ${version}`),
      isAccountedFor: (loss) => this.#isAccountedFor(loss, entry),
      isFirst: (...subject) => met.size < met.add(JSON.stringify(subject)).size,
      remember: <Value>(make: () => Value) => (memory ??= make()) as Value,
    };
  }

  /** Another policy's finding stands for this one's only if it is known to block whenever this one would. */
  #isAccountedFor({ follows = [], partOf = [] }: Pick<Violation, "follows" | "partOf">, entry: Entry): boolean {
    const reporterOf = (change: WaiverKey): Entry | undefined =>
      this.#reporters.get(identify(waivable(change, entry.rule.name)));
    const standsIn = (other: Entry | undefined): boolean =>
      other === entry ||
      (other !== undefined && !other.assumed && (other.level === "mandatory" || entry.level === "advisory"));
    return (
      partOf.some((whole) => reporterOf(whole) === entry) ||
      (follows.length > 0 && follows.map(reporterOf).every(standsIn))
    );
  }

  /** Each cause needs an exception. A finding about the whole run is the root Stack's. */
  #exceptionFor(policy: string, causes: readonly string[]): string | undefined {
    const found = causes.map((cause) =>
      this.rulebook.exceptions.find(
        (each) => each.policy === policy && (cause ? each.urn === cause : parseUrn(each.urn)?.type === ROOT_TYPE),
      ),
    );
    const [first] = found;
    return first && found.every(Boolean) ? `by the exception ${quoted(first.id)}, ${quoted(first.reason)}` : undefined;
  }

  #weigh(entry: Entry, violation: Violation, keyedBy = entry.rule.name): Finding[] {
    const { key, partOf = [], urn = "", causes = [urn], versions } = violation;
    const keys = (key ? [key, ...partOf] : []).map((each) => waivable(each, keyedBy));
    const identity = keys[0] ? identify(keys[0]) : `${entry.rule.name} ${violation.summary}`;
    const isKnown = this.#reporters.has(identity);
    if (isKnown && this.#isSettled(identity, violation)) return [];
    // What follows from a part of a reported change follows from that change.
    if (this.#isAccountedFor({ partOf }, entry)) this.#reporters.set(identity, entry);
    if (this.#isAccountedFor(violation, entry)) return [];

    const deletion = deletionIn(violation);
    const doubt = keys[0] && deletion?.certainty === "may" ? inDoubt(keys[0]) : undefined;
    if (doubt && doubt !== keys[0]) keys.unshift(doubt);
    const answer = key ? this.waivers.consult({ keys, urns: causes, versions, deletion }) : NO_WAIVER;
    if (violation.standing && entry.level === "advisory" && !this.run.start.thorough) return [];
    this.#reporters.set(identity, entry);
    const leave = this.#leaveFor(entry, violation, answer);
    if (!leave) {
      this.#letThrough.delete(identity);
      return this.#report(entry, violation, keys[0], answer);
    }

    this.#letThrough.set(identity, violation.casualties);
    if (deletion?.certainty === "will" && !violation.done) this.#waived.push({ entry, violation });
    const stackWaiver = answer.grant?.isCentral ? undefined : answer.grant?.name;
    if (isKnown || (stackWaiver && this.#usedWaivers.has(stackWaiver))) return [];
    if (stackWaiver) this.#usedWaivers.add(stackWaiver);
    this.notices.say(`Let through ${leave}. ${[violation.unchecked, brief(violation)].filter(Boolean).join(" ")}`);
    return [];
  }

  /** Whether a change that was weighed before needs no more. Thousands of steps can bring one list of casualties. */
  #isSettled(identity: string, { casualties }: Violation): boolean {
    if (!this.#letThrough.has(identity)) return true;
    return casualties !== undefined && casualties === this.#letThrough.get(identity);
  }

  /** What lets a violation through, to end "Let through …". */
  #leaveFor(
    { rule }: Entry,
    { urn = "", causes = [urn], certainty }: Violation,
    { grant }: Answer,
  ): string | undefined {
    // The value stands whole and as it was set, so that the engine masks one that is a secret.
    if (grant) return `by the ${grant.name}, "${grant.value}"`;
    const isOnlyWarned = this.run.start.preview && this.rulebook.settings().may === "warn" && certainty === "may";
    return this.#exceptionFor(rule.name, causes) ?? (isOnlyWarned ? 'because the setting "may" is "warn"' : undefined);
  }

  #report(entry: Entry, violation: Violation, key: Waivable | undefined, answer: Answer): Finding[] {
    const { rule } = entry;
    const { urn = "" } = violation;
    const level = entry.level === "advisory" ? "advisory" : "mandatory";
    if (level === "mandatory") this.#blocking.push({ policy: rule.name, violation });
    const count = (this.#counts.get(entry) ?? 0) + 1;
    this.#counts.set(entry, count);
    if (count > MOST_SHOWN) {
      const summary = `${rule.name} has more findings than the ${MOST_SHOWN} shown. The rest show once those are settled.`;
      return count === MOST_SHOWN + 1 ? [toFinding(rule, level, { urn, summary, advice: [] })] : [];
    }

    const offer = key && !violation.done ? this.#offer(key, violation) : {};
    const outgrown = answer.outgrown.map(({ name, excess }) => outgrownRemark(name, excess));
    const subject = urn ? plain(this.secrets.inText(quoted(nameOf(urn)))) : rule.name;
    return [
      toFinding(rule, level, violation, {
        remarks: [...answer.refusals, ...outgrown, ...(offer.remark ? [offer.remark] : [])],
        waiver: offer.waiver,
        secrets: this.secrets,
        // An audit lists each finding's advice by itself.
        unsaid: this.run.start.thorough ? undefined : (advice) => this.#advice.unsaid(advice, subject),
      }),
    ];
  }

  #offer(key: Waivable, violation: Violation): { waiver?: Finding["waiver"]; remark?: string } {
    const { urn } = violation;
    if (!this.rulebook.settings().allowLocalOverrides) {
      const target = urn ? `, for ${shortened(urn)}` : "";
      return { remark: `If you mean it, ask for a central waiver in the policy settings${target}` };
    }
    const { now, configPlace } = this.run.start;
    const isSecret = this.secrets.inName(key.subject) !== key.subject;
    const text = waiverKey(isSecret ? { ...key, subject: "" } : key);
    const former = this.waivers.formerlyFor(key);
    const deletion = deletionIn(violation);
    const covers = deletion && recordOf(key, deletion);
    const value = [former?.value ?? offeredValue(now), covers].filter(Boolean).join(" ");
    const command = waiverCommand(text, value, configPlace);
    return { waiver: { key: text, command, ...(covers && { covers }) }, remark: former?.remark };
  }
}
