import type {
  PolicyConfigSchema,
  ReportViolation,
  ResourceValidationPolicy,
  StackValidationPolicy,
} from "@pulumi/policy";
import type { Rule } from "../judge/rule";
import { once } from "../model/collections";
import { onConfiguration } from "../pulumi/engine-requests";
import type { Finding } from "../report/finding";
import { Session } from "./session";

export type HoldfastPolicy = ResourceValidationPolicy & StackValidationPolicy;

/** The policies share what they learn about the run, in whichever pack they stand. */
export const session = once(() => new Session(process.env));
onConfiguration((sent) => session().configured(sent));

/** A rule as CrossGuard takes it. */
export function toPolicy(rule: Rule): HoldfastPolicy {
  const deliver = (
    findings: readonly Finding[],
    report: ReportViolation,
    args: { notApplicable(reason: string): never },
    urnOf: (finding: Finding) => string | undefined,
  ): void => {
    for (const finding of findings) report(finding.message, urnOf(finding));
    if (rule.compares && !session().stack && !findings.length)
      args.notApplicable("There is no deployed state to compare with.");
  };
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
    validateResource: async (args, report) =>
      deliver(await session().onResource(rule, args), report, args, () => undefined),
    validateStack: async (args, report) =>
      deliver(await session().onStack(rule, args), report, args, ({ urn }) => urn || undefined),
  };
}

/**
 * The same policy for a pack that calls all of them in order. The SDK deserialises a resource, or the whole stack, anew for each
 * callback, so this one has none while it has nothing to report. An SDK that looked only once would find both, and just be slower.
 */
export function toLeanPolicy(rule: Rule): ResourceValidationPolicy & Partial<StackValidationPolicy> {
  const policy = toPolicy(rule);
  return {
    ...policy,
    get validateResource() {
      return session().isIdle(rule) ? [] : policy.validateResource;
    },
    get validateStack() {
      return session().isIdle(rule) ? undefined : policy.validateStack;
    },
  };
}
