import type { Start } from "../inventory/run-context";
import { indexBy, once } from "../model/collections";
import { quoted, shortened } from "../model/escape";
import { globIndex, matchesGlob } from "../model/glob";
import { matchesStack, type StackName } from "../model/stack-name";
import { parseVersion } from "../model/versions";
import { excessOver, type Deletion, type Excess } from "./consent";
import { ALLOW_VARIABLE, type LocalWaiver } from "./local-waivers";
import type { CentralWaiver, Settings } from "./schema";
import { dayOf, dropCommand, hashIn, spells, waiverKey, type Waivable } from "./waiver-key";

/** What a waiver is matched against. */
export interface Request {
  /** The finding's own first. */
  readonly keys: readonly Waivable[];
  readonly urns: readonly string[];
  readonly deletion?: Deletion | undefined;
  readonly versions?:
    { readonly package: string; readonly from: string | undefined; readonly to: string | undefined } | undefined;
}

export interface Grant {
  readonly name: string;
  /** Its date and reason, and any record of what it deletes. */
  readonly value: string;
  /** A central waiver can cover many unrelated findings. */
  readonly isCentral?: true;
}

/** The waiver that lets a finding through, or else why those that match it do not count. */
export interface Answer {
  readonly grant?: Grant;
  readonly refusals: readonly string[];
  /** Those that the finding has outgrown. */
  readonly outgrown: readonly { readonly name: string; readonly excess: Excess }[];
}

export interface Spent {
  readonly key: string;
  readonly isExpired: boolean;
}

export class Waivers {
  readonly #byHash: Map<string, LocalWaiver[]>;
  readonly #matched = new Set<LocalWaiver>();
  readonly #today: string;

  constructor(
    private readonly local: readonly LocalWaiver[],
    private readonly settings: Settings,
    private readonly stack: StackName | undefined,
    now: Date,
  ) {
    this.#byHash = indexBy(local, ({ key }) => [hashIn(key)]);
    this.#today = dayOf(now);
  }

  consult(finding: Request): Answer {
    const refusals: string[] = [];
    const outgrown: Answer["outgrown"][number][] = [];
    for (const key of finding.keys) {
      for (const waiver of this.#storedFor(key)) {
        this.#matched.add(waiver);
        const name = nameOf(waiver);
        const refusal = this.settings.allowLocalOverrides
          ? (waiver.error ?? this.#expiry(waiver))
          : "the policy settings turn such waivers off (allowLocalOverrides)";
        if (refusal !== undefined || waiver.error !== undefined) {
          refusals.push(`The ${name} does not count: ${refusal}.`);
          continue;
        }
        const excess = finding.deletion && excessOver(waiver.consent, key, finding.deletion);
        if (!excess) return { grant: { name, value: waiver.value }, refusals, outgrown };
        outgrown.push({ name, excess });
      }
    }
    for (const { index, waiver } of this.#centralFor()(finding.urns[0] ?? "")) {
      if (!this.#covers(waiver, finding)) continue;
      const name = `central waiver waivers[${index}]`;
      const refusal = this.#expiry(waiver);
      const value = `${waiver.expires} ${shortened(waiver.reason)}`;
      if (refusal === undefined) return { grant: { name, value, isCentral: true }, refusals, outgrown };
      refusals.push(`The ${name} does not count: ${refusal}.`);
    }
    return { refusals, outgrown };
  }

  #storedFor(key: Waivable): LocalWaiver[] {
    if (!this.local.length) return [];
    return (this.#byHash.get(hashIn(waiverKey(key))) ?? []).filter((waiver) => spells(waiver.key, key));
  }

  /**
   * A stored waiver for the replacement of a resource of this name, whose key is another. Keys once named the replacing
   * fields, and those cannot be worked out again, so the waiver is offered anew and does not count by itself.
   */
  formerlyFor(key: Waivable): { value: string; remark: string } | undefined {
    if (key.verb !== "replace") return undefined;
    const namesakes = this.#byStem().get(stemOf(waiverKey(key))) ?? [];
    for (const waiver of namesakes) {
      if (waiver.error !== undefined || this.#matched.has(waiver) || this.#expiry(waiver)) continue;
      return {
        value: `${waiver.expires} ${waiver.reason}`,
        remark: `The ${nameOf(waiver)} no longer matches: it is from an earlier Holdfast, or for another change. The command below keeps its date and reason.`,
      };
    }
    return undefined;
  }

  readonly #byStem = once(() => indexBy(this.local, ({ key }) => [stemOf(key)]));

  /** The keys in the stack's configuration that have expired, or that no finding matched. */
  spent(): Spent[] {
    return this.local.flatMap((waiver) => {
      if (waiver.source === ALLOW_VARIABLE || !waiver.key.startsWith("allow-")) return [];
      const isExpired = waiver.error === undefined && this.#expiry(waiver) !== undefined;
      return isExpired || !this.#matched.has(waiver) ? [{ key: waiver.key, isExpired }] : [];
    });
  }

  malformed(): string[] {
    if (!this.settings.allowLocalOverrides) return [];
    return this.local.flatMap((waiver) =>
      waiver.error === undefined ? [] : [`The ${nameOf(waiver)} is malformed: ${waiver.error}.`],
    );
  }

  /** Notices for the waivers that no finding matched. */
  unused({ configPlace, thorough }: Pick<Start, "configPlace" | "thorough">): string[] {
    return this.local
      .filter((waiver) => !this.#matched.has(waiver) && waiver.error === undefined)
      .map((waiver) => {
        const expiry = waiver.error === undefined ? this.#expiry(waiver) : undefined;
        // An audit sees no program, so the waiver may be for a change that is still to come.
        const when = thorough && !expiry ? " once its change is deployed" : "";
        const removal =
          waiver.source === ALLOW_VARIABLE ? "" : ` To drop it${when}: ${dropCommand(waiver.key, configPlace)}`;
        return `The ${nameOf(waiver)} matches nothing in this run${expiry ? `, and ${expiry}` : ""}.${removal}`;
      });
  }

  /** Notices for this stack's central waivers that have run out. */
  expired(): string[] {
    return this.#ownCentral().flatMap(({ waiver, index }) => {
      const expiry = this.#expiry(waiver);
      return expiry
        ? `The central waiver waivers[${index}] no longer counts: ${expiry}. Take it out of the settings.`
        : [];
    });
  }

  #expiry({ expires }: { readonly expires: string }): string | undefined {
    return expires < this.#today ? `it expired on ${expires}` : undefined;
  }

  /** This stack's central waivers, each with its place in the settings. */
  readonly #ownCentral = once(() =>
    this.settings.waivers
      .map((waiver, index) => ({ waiver, index }))
      .filter(({ waiver: { stack } }) => stack === undefined || (this.stack && matchesStack(stack, this.stack))),
  );

  /** Those of them that can match a URN. */
  readonly #centralFor = once(() => {
    const own = this.#ownCentral();
    const placesFor = globIndex(own.map(({ waiver }) => waiver.urn ?? "*"));
    return (urn: string) => placesFor(urn).flatMap((place) => own[place] ?? []);
  });

  #covers(waiver: CentralWaiver, { keys, urns, versions }: Request): boolean {
    const { urn, policy, from = "", to = "" } = waiver;
    // Leave for a stack's resources was given with its own cluster in mind.
    if (policy === undefined && keys[0]?.is === "wrong-cluster") return false;
    if (policy !== undefined && !keys.some((key) => key.policy === policy)) return false;
    if (urn !== undefined && !urns.every((candidate) => matchesGlob(urn, candidate))) return false;
    if (waiver.package === undefined) return true;
    return (
      versions?.package === waiver.package &&
      versions.from === parseVersion(from)?.version &&
      versions.to === parseVersion(to)?.version
    );
  }
}

/** A key without its hash. */
const stemOf = (key: string): string => key.replace(/-[0-9a-f]{6}$/, "");

function nameOf({ key, source }: LocalWaiver): string {
  return `waiver ${/^[\w[\]-]+$/.test(key) ? shortened(key) : quoted(key)} in ${source}`;
}

/** What the schema cannot say about a central waiver. */
export function centralWaiverErrors(waiver: CentralWaiver, place: string, policies: readonly string[]): string[] {
  const byVersion = [waiver.package, waiver.from, waiver.to].map((part) => part !== undefined);
  if (waiver.policy !== undefined && !policies.includes(waiver.policy))
    return [`${place}.policy names no policy of Holdfast's: ${quoted(waiver.policy)}.`];
  const whole = byVersion.some(Boolean)
    ? byVersion.every(Boolean)
    : waiver.stack !== undefined && waiver.urn !== undefined;
  return whole ? [] : [`${place} needs "stack" and "urn", or "package", "from" and "to".`];
}
