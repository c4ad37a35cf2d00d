import { toPolicy, type HoldfastPolicy } from "./pack/crossguard";
import { RULES } from "./run/rules";

export type { CasualtyReport, Finding, Verdict } from "./report/finding";
export type { Configuration } from "./settings/configuration";
export type { CentralWaiver, Settings } from "./settings/schema";
export type { HoldfastPolicy };

/** Every policy, in the order in which they must run. Keep `packSettings` first in a pack of your own. */
export const policies: readonly HoldfastPolicy[] = RULES.map(toPolicy);

const named = (name: string): HoldfastPolicy => policies.find((policy) => policy.name === name) as HoldfastPolicy;

export const packSettings = named("pack-settings");
export const deployedStateReadable = named("deployed-state-readable");
export const noProviderDowngrade = named("no-provider-downgrade");
export const noWithdrawnProvider = named("no-withdrawn-provider");
export const providerVersionInRange = named("provider-version-in-range");
export const noProviderReplacement = named("no-provider-replacement");
export const noGuardedReplacement = named("no-guarded-replacement");
export const oneResourcePerObject = named("one-resource-per-object");
export const noGuardedRemoval = named("no-guarded-removal");
export const noPendingDeletion = named("no-pending-deletion");
export const requireProtect = named("require-protect");
export const consistentProviderVersions = named("consistent-provider-versions");
export const stableClusterIdentity = named("stable-cluster-identity");
export const noWeakenedProtection = named("no-weakened-protection");
export const knownNamespace = named("known-namespace");
export const noSilentAdoption = named("no-silent-adoption");
export const previewBeforeUpdate = named("preview-before-update");
