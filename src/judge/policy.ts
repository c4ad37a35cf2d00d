import type { PolicyConfigSchema, ResourceValidationPolicy, StackValidationPolicy } from "@pulumi/policy";

export type HoldfastPolicy = ResourceValidationPolicy & StackValidationPolicy;

/** What a policy says of itself. */
export interface Description {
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
  readonly options?: object;
}

type ResourceCallback = Extract<HoldfastPolicy["validateResource"], (...args: never[]) => unknown>;

/** CrossGuard's two callbacks, for the policy of a name. */
export interface Callbacks {
  onResource(name: string, ...args: Parameters<ResourceCallback>): Promise<void>;
  onStack(name: string, ...args: Parameters<HoldfastPolicy["validateStack"]>): Promise<void>;
}

let callbacks: Callbacks;

/** The pack calls this as it loads. The other entry points judge without CrossGuard, and so need not load its SDK. */
export function servePoliciesWith(given: Callbacks): void {
  callbacks = given;
}

export function asPolicy(rule: Description): HoldfastPolicy {
  return {
    name: rule.name,
    displayName: rule.title,
    description: rule.description,
    enforcementLevel: rule.level,
    severity: rule.severity,
    remediationSteps: rule.remediation,
    tags: ["kubernetes", "data-loss"],
    url: rule.link,
    ...(rule.options && { configSchema: { properties: rule.options } as PolicyConfigSchema }),
    validateResource: (args, report) => callbacks.onResource(rule.name, args, report),
    validateStack: (args, report) => callbacks.onStack(rule.name, args, report),
  };
}
