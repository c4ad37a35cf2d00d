import type { Casualty } from "../forecast/casualties";
import type { Certainty, Ending, Step } from "../forecast/changes";
import type { Forecast } from "../forecast/forecast";
import type { Transition } from "../forecast/transitions";
import type { World } from "../forecast/world";
import type { CannotJudge } from "../model/errors";
import type { StackName } from "../model/stack-name";
import type { Schema } from "../settings/json-schema";
import type { Settings } from "../settings/schema";
import type { Waivable } from "../settings/waivers";

/** A finding as a policy states it, before waivers. */
export interface Objection {
  /** The cause. */
  readonly urn: string;
  /** What changes, and why. */
  readonly summary: string;
  readonly certainty?: Certainty;
  readonly casualties?: readonly Casualty[];
  /** Introduces the casualties. By default it says that they are deleted. */
  readonly lead?: string | undefined;
  /** The safe way to do it, a line each. */
  readonly advice: readonly string[];
  /** Without one, it cannot be waived. */
  readonly transition?: Transition;
  readonly partOf?: readonly Transition[];
  /** Every cause, where it has several. */
  readonly causes?: readonly string[];
  readonly versions?: Waivable["versions"];
}

/** What a policy can ask of the run that it judges. */
export interface Run {
  readonly stack: StackName | undefined;
  readonly preview: boolean;
  readonly settings: Settings;
  readonly forecast: Forecast;
  readonly world: World;
  /** Why the deployed state could not be read. */
  readonly unreadable: CannotJudge | undefined;
  /** Why this update may not go ahead without a preview. */
  readonly unpreviewed: readonly string[] | undefined;
  readonly malformedWaivers: readonly string[];
  /** Whether any policy has objected yet, waived or not. */
  readonly hasObjections: boolean;
  optionsOf<Options>(rule: Rule<Options>): Partial<Options>;
  /** Says what was let through. Each text is said once. */
  notice(text: string): void;
  /** True once in a run for each policy and subject. */
  isFirst(rule: Rule, ...subject: string[]): boolean;
  /** A value that lasts for this run. */
  remember<Value>(owner: object, make: () => Value): Value;
}

type Objections = Objection | readonly Objection[] | undefined;

export interface Rule<Options = object> {
  readonly name: string;
  readonly title: string;
  readonly description: string;
  readonly level: "mandatory" | "advisory";
  readonly severity: "low" | "medium" | "high" | "critical";
  readonly remediation: string;
  /** Background in Pulumi's documentation, which Pulumi Cloud shows beside the policy. */
  readonly link: string;
  /** Whether it needs the deployed state. */
  readonly compares: boolean;
  readonly options?: { readonly [Key in keyof Options]-?: Schema };
  /** Faults in the options that their schema cannot express. */
  faultsIn?(options: Partial<Options>, policies: readonly string[]): Partial<Record<keyof Options, string[]>>;
  atStart?(run: Run, options: Partial<Options>): Objections;
  onResource?(step: Step, run: Run, options: Partial<Options>): Objections;
  atEnd?(ending: Ending, run: Run, options: Partial<Options>): Objections;
}
