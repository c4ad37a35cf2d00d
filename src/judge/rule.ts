import type { WholeLoss } from "../cascade/casualties";
import type { RunContext } from "../inventory/run-context";
import type { Removal } from "../losses/loss";
import type { Risk } from "../losses/risk";
import type { DeclaredStep, Plan } from "../plan/plan";
import type { Violation } from "../report/finding";
import type { Notices } from "../report/notices";
import type { Inferred, Schema } from "../settings/json-schema";
import type { Settings } from "../settings/schema";

import { asPolicy, type Description, type HoldfastPolicy } from "./policy";

/** All that a policy can know of the run that it judges. */
export interface Context<Options = object> {
  readonly options: Options;
  readonly settings: Settings;
  readonly run: RunContext;
  readonly notices: Notices;
  readonly malformedWaivers: readonly string[];
  /** The options of a policy, by its name. */
  readonly optionsOf: (name: string) => object;
  /** How this project gets a version of a provider's SDK, where a downgrade has had that looked up. */
  readonly installFixFor: (name: string, version: string) => readonly string[] | undefined;
  /** Whether the findings so far leave nothing for this policy to say of a loss. */
  readonly isAccountedFor: (loss: WholeLoss) => boolean;
  /** True once in a plan for each subject. */
  readonly isFirst: (...subject: string[]) => boolean;
  /** The policy's one value that lasts for the plan. */
  readonly remember: <Value>(make: () => Value) => Value;
}

export type Violations = Violation | readonly Violation[] | undefined;
type Schemas = Readonly<Record<string, Schema>>;

export interface Rule<Declared extends Schemas = Schemas, Options = Inferred<Declared>> extends Description {
  readonly options?: Declared;
  /** Errors in the options that their schema cannot express. */
  errorsIn?(options: Options, policies: readonly string[]): string[];
  atStart?(context: Context<Options>): Violations;
  onStep?(step: DeclaredStep, context: Context<Options>): Violations;
  onLoss?(loss: WholeLoss, context: Context<Options>): Violations;
  onRisk?(risk: Risk, context: Context<Options>): Violations;
  /** Called once for each plan, with all its removals. */
  onRemovals?(removals: readonly WholeLoss<Removal>[], plan: Plan, context: Context<Options>): Violations;
  /** Called when the program has run. */
  atEnd?(plan: Plan, context: Context<Options>): Violations;
}

/** Declares a policy, for Holdfast's judge and for CrossGuard. The types of its options follow from their schemas. */
export function defineRule<const Declared extends Schemas>(rule: Rule<Declared>): Rule & HoldfastPolicy {
  return { ...rule, ...asPolicy(rule) };
}
