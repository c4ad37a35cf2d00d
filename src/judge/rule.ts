import type { Ending, Loss, Step } from "../forecast/changes";
import type { World } from "../forecast/world";
import type { Violation } from "../report/finding";
import type { Notices } from "../report/notices";
import type { Inferred, Schema } from "../settings/json-schema";
import type { Settings } from "../settings/schema";

/** All that a policy can know of the run that it judges. */
export interface Context<Options = object> {
  readonly options: Options;
  readonly settings: Settings;
  readonly world: World;
  readonly notices: Notices;
  readonly malformedWaivers: readonly string[];
  /** Why this update may not go ahead without a preview. */
  readonly unpreviewed: readonly string[] | undefined;
  /** The options of a policy, by its name. */
  readonly optionsOf: (name: string) => object;
  /** Whether the findings so far leave nothing for this policy to say of a loss. */
  readonly isAccountedFor: (loss: Loss) => boolean;
  /** True once in a run for each subject. */
  readonly isFirst: (...subject: string[]) => boolean;
  /** The policy's one value that lasts for the run. */
  readonly remember: <Value>(make: () => Value) => Value;
}

export type Violations = Violation | readonly Violation[] | undefined;
type Schemas = Readonly<Record<string, Schema>>;

export interface Rule<Declared extends Schemas = Schemas, Options = Inferred<Declared>> {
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
  readonly options?: Declared;
  /** Errors in the options that their schema cannot express. */
  errorsIn?(options: Options, policies: readonly string[]): string[];
  atStart?(context: Context<Options>): Violations;
  onStep?(step: Step, context: Context<Options>): Violations;
  /** Called for each loss, as soon as the forecast knows of it. */
  onLoss?(loss: Loss, context: Context<Options>): Violations;
  atEnd?(ending: Ending, context: Context<Options>): Violations;
}

/** Declares a policy. The types of its options follow from their schemas. */
export function defineRule<const Declared extends Schemas>(rule: Rule<Declared>): Rule {
  return rule;
}
