import type { HoldfastPolicy } from "./judge/policy";
import "./pack/crossguard";
import { RULES } from "./run/rules";

export type { CasualtyReport, Finding, Verdict } from "./report/finding";
export type { Configuration } from "./settings/configuration";
export type { CentralWaiver, Settings } from "./settings/schema";
export type { HoldfastPolicy };

/** Every policy, in the order in which they must run. Keep `packSettings` first in a pack of your own. */
export const policies: readonly HoldfastPolicy[] = RULES;

export * from "../policies";
