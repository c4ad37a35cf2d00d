import type { Ending, Step } from "../forecast/changes";
import { Forecast } from "../forecast/forecast";
import type { Transition } from "../forecast/transitions";
import type { Setting, World } from "../forecast/world";
import { once } from "../model/collections";
import { CannotJudge, describeError } from "../model/errors";
import { plain, shortened } from "../model/escape";
import { matchesAnyStack, type StackName } from "../model/stack-name";
import { isRecord } from "../model/values";
import type { Finding } from "../report/finding";
import { brief, toFinding } from "../report/message";
import type { Configured } from "../settings/configuration";
import { faultsIn } from "../settings/json-schema";
import { readLocalWaivers } from "../settings/local-waivers";
import { DEFAULT_SETTINGS, type Settings } from "../settings/schema";
import { waiverCommand, waiverKey } from "../settings/waiver-key";
import { Waivers } from "../settings/waivers";
import type { Objection, Rule, Run } from "./rule";

export const SETTINGS_POLICY = "pack-settings";
/** Past this many, one policy's findings or a run's notices are only mentioned. */
const MOST_SHOWN = 25;

/** Who is being judged, and where. */
export interface Circumstances {
  readonly stack: StackName | undefined;
  readonly preview: boolean;
  readonly now: Date;
  readonly stackConfig: Readonly<Record<string, unknown>>;
  readonly env: NodeJS.ProcessEnv;
  /** The stack to name in a waiver command, if it is not the selected one. */
  readonly unselectedStack?: () => string | undefined;
}

/** The deployed state, or why there is none. */
export type Footing = Omit<Setting, "guard" | "preview" | "deployed"> & {
  readonly deployed: Setting["deployed"] | CannotJudge | undefined;
};

const identify = ({ policy, facts }: Transition): string => JSON.stringify([policy, ...facts]);

/** Runs policies over one run's forecast, and applies the settings and waivers to what they object to. */
export class Judge implements Run {
  readonly stack: StackName | undefined;
  readonly preview: boolean;
  unreadable: CannotJudge | undefined;
  unpreviewed: readonly string[] | undefined;
  hasObjections = false;
  #forecast: Forecast | undefined;
  #compares = false;
  readonly #configured = new Map<string, Configured & { faults: string[] }>();
  readonly #reported = new Set<string>();
  readonly #counts = new Map<string, number>();
  readonly #notices = new Set<string>();
  readonly #memory = new Map<object, unknown>();

  constructor(
    readonly circumstances: Circumstances,
    private readonly policyNames: readonly string[],
    private readonly onNotice: (text: string) => void,
  ) {
    this.stack = circumstances.stack;
    this.preview = circumstances.preview;
  }

  /** Enables a policy. An option with a fault is reported by that policy, and then left out. */
  configure(rule: Rule, { level, options }: Configured): void {
    const valid: Record<string, unknown> = {};
    const faults = Object.entries(options).flatMap(([key, value]) => {
      const shape = faultsIn({ [key]: value }, { type: "object", properties: { ...rule.options } }, rule.name);
      const found = shape.length
        ? shape
        : Object.values<string[]>(rule.faultsIn?.({ [key]: value }, this.policyNames) ?? {}).flat();
      if (!found.length && value !== undefined) valid[key] = value;
      return found;
    });
    this.#configured.set(rule.name, { level, options: valid, faults });
  }

  isEnabled(name: string): boolean {
    return this.#configured.has(name);
  }

  readonly #settings = once((): Settings => {
    const configured = this.#configured.get(SETTINGS_POLICY);
    if (!configured)
      this.notice(`${SETTINGS_POLICY} is disabled or is not listed first, so the default settings apply.`);
    const settings = { ...DEFAULT_SETTINGS, ...configured?.options };
    // A switch that was meant to be off must not be on because it is malformed.
    return configured?.faults.some((fault) => fault.includes("allowLocalOverrides"))
      ? { ...settings, allowLocalOverrides: false }
      : settings;
  });

  get settings(): Settings {
    return this.#settings();
  }

  /** Whether the settings leave this stack alone. */
  get ignoresStack(): boolean {
    const { stack } = this;
    return stack !== undefined && matchesAnyStack(this.settings.ignoreStacks, stack);
  }

  begin({ deployed, ...footing }: Footing): void {
    if (this.ignoresStack) this.notice("The settings leave this stack alone (ignoreStacks), so nothing is checked.");
    this.unreadable = deployed instanceof CannotJudge ? deployed : undefined;
    this.#compares = Array.isArray(deployed);
    this.#forecast = new Forecast({
      ...footing,
      deployed: Array.isArray(deployed) ? deployed : [],
      guard: this.settings,
      preview: this.preview,
    });
  }

  get forecast(): Forecast {
    if (!this.#forecast) throw new CannotJudge("a policy ran before the deployed state was read");
    return this.#forecast;
  }

  get world(): World {
    return this.forecast.world;
  }

  get malformedWaivers(): string[] {
    return this.#waivers().malformed();
  }

  optionsOf<Options>(rule: Rule<Options>): Partial<Options> {
    return (this.#configured.get(rule.name)?.options ?? {}) as Partial<Options>;
  }

  notice(text: string): void {
    if (this.#notices.has(text)) return;
    this.#notices.add(text);
    const most = 4 * MOST_SHOWN;
    if (this.#notices.size <= most + 1)
      this.onNotice(this.#notices.size <= most ? plain(text) : "More notices are left out.");
  }

  isFirst(rule: Rule, ...subject: string[]): boolean {
    const key = JSON.stringify([rule.name, subject]);
    return !this.#reported.has(key) && Boolean(this.#reported.add(key));
  }

  remember<Value>(owner: object, make: () => Value): Value {
    if (!this.#memory.has(owner)) this.#memory.set(owner, make());
    return this.#memory.get(owner) as Value;
  }

  atStart(rule: Rule): Finding[] {
    const faults = this.#configured.get(rule.name)?.faults ?? [];
    const misconfigured = {
      urn: "",
      summary: `The configuration of ${rule.name} is wrong:`,
      advice: faults.slice(0, MOST_SHOWN),
    };
    return [
      ...(faults.length ? this.#weigh(rule, misconfigured) : []),
      ...this.#apply(rule, () => rule.atStart?.(this, this.optionsOf(rule))),
    ];
  }

  onResource(rule: Rule, step: Step): Finding[] {
    return rule.onResource ? this.#apply(rule, () => rule.onResource?.(step, this, this.optionsOf(rule))) : [];
  }

  atEnd(rule: Rule, ending: Ending): Finding[] {
    return this.#apply(rule, () => rule.atEnd?.(ending, this, this.optionsOf(rule)));
  }

  /** After every policy's `atEnd`. */
  close(): void {
    if (this.#compares) for (const text of this.#waivers().unused()) this.notice(text);
  }

  /** A fault of Holdfast's own blocks. It can be waived, or a fault would leave no way through but to switch the pack off. */
  fault(rule: Rule, error: unknown): Finding[] {
    const remedy = error instanceof CannotJudge ? error.remedy : "Please report this fault.";
    const summary = `Holdfast cannot judge this run, so it blocks: ${describeError(error)}.`;
    const transition = {
      policy: "fault",
      verb: "unjudged",
      subject: "run",
      facts: [this.stack?.project ?? "", this.stack?.stack ?? "", summary],
    };
    return this.#weigh(rule, { urn: "", summary, advice: remedy ? [remedy] : [], transition });
  }

  #apply(rule: Rule, hook: () => Objection | readonly Objection[] | undefined): Finding[] {
    if (this.ignoresStack || (rule.compares && !this.#compares)) return [];
    try {
      return [hook() ?? []].flat().flatMap((objection) => this.#weigh(rule, objection));
    } catch (error) {
      return this.fault(rule, error);
    }
  }

  readonly #waivers = once(() => {
    const { stackConfig, env, now } = this.circumstances;
    return new Waivers(readLocalWaivers(isRecord(stackConfig) ? stackConfig : {}, env), this.settings, this.stack, now);
  });

  #weigh(rule: Rule, objection: Objection): Finding[] {
    const { transition, partOf = [], urn, causes = [urn], versions } = objection;
    const key = transition && waiverKey(transition);
    const identity = transition ? identify(transition) : `${rule.name} ${objection.summary}`;
    if (
      this.#reported.has(identity) ||
      partOf.some((whole) => whole.policy === rule.name && this.#reported.has(identify(whole)))
    )
      return [];
    this.hasObjections = true;
    const { grant, refusals } = transition
      ? this.#waivers().consult({ transitions: [transition, ...partOf], urns: causes, versions })
      : { grant: undefined, refusals: [] };
    if (grant?.direct !== false) this.#reported.add(identity);
    if (grant) {
      // Date and reason stand as in the waiver's value, so that the engine masks one that was set as a secret.
      this.notice(
        `Let through by the ${grant.name}, "${grant.expires} ${shortened(grant.reason)}". ${brief(objection)}`,
      );
      return [];
    }
    if (objection.certainty === "may" && this.settings.may === "warn") {
      this.notice(`Let through because the setting "may" is "warn". ${brief(objection)}`);
      return [];
    }

    const level = this.#configured.get(rule.name)?.level === "advisory" ? "advisory" : "mandatory";
    const count = (this.#counts.get(rule.name) ?? 0) + 1;
    this.#counts.set(rule.name, count);
    if (count > MOST_SHOWN) {
      const more = {
        urn,
        summary: `${rule.name} has more findings than the ${MOST_SHOWN} shown. The rest show once those are settled.`,
        advice: [],
      };
      return count === MOST_SHOWN + 1 ? [toFinding(rule, level, more, [])] : [];
    }
    if (key === undefined) return [toFinding(rule, level, objection, [])];
    if (!this.settings.allowLocalOverrides) {
      const central = `If you mean it, ask for a central waiver in the policy settings${urn ? `, for ${shortened(urn)}` : ""}`;
      return [toFinding(rule, level, objection, [...refusals, central])];
    }
    const { now, unselectedStack } = this.circumstances;
    return [
      toFinding(rule, level, objection, refusals, { key, command: waiverCommand(key, now, unselectedStack?.()) }),
    ];
  }
}
