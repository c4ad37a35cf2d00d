// Every policy, in the order in which they run. The settings come first.
export { packSettings } from "./pack-settings";
export { deployedStateReadable } from "./deployed-state-readable";
export { noProviderDowngrade } from "./no-provider-downgrade";
export { noWithdrawnProvider } from "./no-withdrawn-provider";
export { providerVersionInRange } from "./provider-version-in-range";
export { noProviderReplacement } from "./no-provider-replacement";
export { noGuardedReplacement } from "./no-guarded-replacement";
export { oneResourcePerObject } from "./one-resource-per-object";
export { noGuardedRemoval } from "./no-guarded-removal";
export { noPendingDeletion } from "./no-pending-deletion";
export { requireProtect } from "./require-protect";
export { consistentProviderVersions } from "./consistent-provider-versions";
export { stableClusterIdentity } from "./stable-cluster-identity";
export { noWeakenedProtection } from "./no-weakened-protection";
export { knownNamespace } from "./known-namespace";
export { noSilentAdoption } from "./no-silent-adoption";
export { previewBeforeUpdate } from "./preview-before-update";
