// Connects the policies' CrossGuard callbacks to the run's one session.
import type { ResourceValidationPolicy, StackValidationPolicy } from "@pulumi/policy";
import { servePoliciesWith, type HoldfastPolicy } from "../judge/policy";
import type { Rule } from "../judge/rule";
import { once } from "../model/collections";
import { beforeEngineStarts, onConfiguration } from "../pulumi/engine-requests";
import type { Finding } from "../report/finding";
import { RULES } from "../run/rules";
import { Session } from "./session";

/** The policies share what they learn about the run, in whichever pack they stand. */
export const session = once(() => new Session(process.env));
onConfiguration((sent) => session().configured(sent));
beforeEngineStarts(() => session().refusalOfRefresh());

const ruleNamed = (name: string): Rule => RULES.find((rule) => rule.name === name) as Rule;

function noteIfIdle(rule: Rule, findings: readonly Finding[], args: { notApplicable(reason: string): never }): void {
  if (rule.compares && !session().stack && !findings.length)
    args.notApplicable("There is no deployed state to compare with.");
}

servePoliciesWith({
  async onResource(name, args, report) {
    const findings = await session().onResource(ruleNamed(name), args);
    for (const { message } of findings) report(message);
    noteIfIdle(ruleNamed(name), findings, args);
  },
  async onStack(name, args, report) {
    const findings = await session().onStack(ruleNamed(name), args);
    for (const { message, urn } of findings) report(message, urn || undefined);
    noteIfIdle(ruleNamed(name), findings, args);
  },
});

/**
 * The same policy for a pack that calls all of them in order. The SDK deserialises a resource, or the whole stack, anew for each
 * callback, so this one has none while it has nothing to report. An SDK that looked only once would find both, and just be slower.
 */
export function toLeanPolicy(policy: Rule & HoldfastPolicy): ResourceValidationPolicy & Partial<StackValidationPolicy> {
  return {
    ...policy,
    get validateResource() {
      return session().isIdle(policy) ? [] : policy.validateResource;
    },
    get validateStack() {
      return session().isIdle(policy) ? undefined : policy.validateStack;
    },
  };
}
