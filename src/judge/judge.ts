import type { WaiverKey } from "../losses/waiver-keys";
import type { RunContext } from "../inventory/run-context";
import { CannotJudge, describeError } from "../model/errors";
import { quoted, shortened } from "../model/escape";
import { parseUrn, ROOT_TYPE } from "../model/urn";
import type { Finding, Violation } from "../report/finding";
import { brief, toFinding } from "../report/message";
import type { Notices } from "../report/notices";
import { readLocalWaivers } from "../settings/local-waivers";
import { offeredValue, waivable, waiverCommand, waiverKey, type Waivable } from "../settings/waiver-key";
import { Waivers } from "../settings/waivers";
import type { Context, Violations } from "./rule";
import type { Entry, Rulebook } from "./rulebook";

/** Past this many, one policy's findings are only mentioned. */
const MOST_SHOWN = 25;

const identify = ({ policy, facts }: Waivable): string => JSON.stringify([policy, ...facts]);

/** Turns what the policies state into findings: it applies levels and waivers, and has one cause print once. */
export class Judge {
  readonly waivers: Waivers;
  /** The policy that has reported each change, waived or not. */
  readonly #reporters = new Map<string, Entry>();
  readonly #counts = new Map<Entry, number>();

  constructor(
    private readonly rulebook: Rulebook,
    private readonly run: RunContext,
    private readonly notices: Notices,
  ) {
    const { stackConfig, env, stack, now } = run.start;
    this.waivers = new Waivers(readLocalWaivers(stackConfig, env), rulebook.settings(), stack, now);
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

  /** A waiver that matches nothing matters beside a finding, which it may have been meant for. */
  close(): void {
    const isBlocked = [...this.#counts.keys()].some(({ level }) => level === "mandatory");
    for (const text of this.waivers.unused(this.run.start)) this.notices[isBlocked ? "mention" : "remind"](text);
    for (const text of this.waivers.expired()) this.notices.remind(text);
  }

  misconfiguration(entry: Entry): Finding[] {
    const [summary, advice] = [`The configuration of ${entry.rule.name} is wrong:`, entry.errors.slice(0, MOST_SHOWN)];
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
    const { rule } = entry;
    const level = entry.level === "advisory" ? "advisory" : "mandatory";
    const keys = (key ? [key, ...partOf] : []).map((each) => waivable(each, keyedBy));
    const identity = keys[0] ? identify(keys[0]) : `${rule.name} ${violation.summary}`;
    if (this.#reporters.has(identity) || this.#isAccountedFor(violation, entry)) return [];

    const { grant, refusals } = key
      ? this.waivers.consult({ keys, urns: causes, versions })
      : { grant: undefined, refusals: [] };
    if (violation.standing && level === "advisory" && !this.run.start.thorough) return [];
    this.#reporters.set(identity, entry);
    const { may, allowLocalOverrides } = this.rulebook.settings();
    const { preview, now, configPlace } = this.run.start;
    // Date and reason stand as in the waiver's value, so that the engine masks one that was set as a secret.
    const leave = grant
      ? `by the ${grant.name}, "${grant.expires} ${shortened(grant.reason)}"`
      : (this.#exceptionFor(rule.name, causes) ??
        (preview && may === "warn" && violation.certainty === "may" && 'because the setting "may" is "warn"'));
    if (leave) {
      this.notices.say(`Let through ${leave}. ${[violation.unchecked, brief(violation)].filter(Boolean).join(" ")}`);
      return [];
    }

    const count = (this.#counts.get(entry) ?? 0) + 1;
    this.#counts.set(entry, count);
    if (count > MOST_SHOWN) {
      const summary = `${rule.name} has more findings than the ${MOST_SHOWN} shown. The rest show once those are settled.`;
      return count === MOST_SHOWN + 1 ? [toFinding(rule, level, { urn, summary, advice: [] }, [])] : [];
    }
    if (!keys[0]) return [toFinding(rule, level, violation, [])];
    if (!allowLocalOverrides) {
      const central = `If you mean it, ask for a central waiver in the policy settings${urn ? `, for ${shortened(urn)}` : ""}`;
      return [toFinding(rule, level, violation, [...refusals, central])];
    }
    const text = waiverKey(keys[0]);
    const former = this.waivers.formerlyFor(keys[0]);
    const remarks = former ? [...refusals, former.remark] : refusals;
    const command = waiverCommand(text, former?.value ?? offeredValue(now), configPlace);
    return [toFinding(rule, level, violation, remarks, { key: text, command })];
  }
}
