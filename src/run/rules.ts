import * as policies from "../../policies";
import type { HoldfastPolicy } from "../judge/policy";
import type { Rule } from "../judge/rule";

/** Every policy, in the order of policies/index.ts. */
export const RULES: readonly (Rule & HoldfastPolicy)[] = Object.values(policies);
