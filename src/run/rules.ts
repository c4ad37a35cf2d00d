import * as policies from "../../policies";
import type { Rule } from "../judge/rule";

/** Every policy, in the order of policies/index.ts. */
export const RULES: readonly Rule[] = Object.values(policies);
