import type { Rule } from "../src/judge/rule";
import { consistentProviderVersions } from "./consistent-provider-versions";
import { deployedStateReadable } from "./deployed-state-readable";
import { knownNamespace } from "./known-namespace";
import { noGuardedRemoval } from "./no-guarded-removal";
import { noGuardedReplacement } from "./no-guarded-replacement";
import { noPendingDeletion } from "./no-pending-deletion";
import { noProviderDowngrade } from "./no-provider-downgrade";
import { noProviderReplacement } from "./no-provider-replacement";
import { noSilentAdoption } from "./no-silent-adoption";
import { noWeakenedProtection } from "./no-weakened-protection";
import { noWithdrawnProvider } from "./no-withdrawn-provider";
import { oneResourcePerObject } from "./one-resource-per-object";
import { packSettings } from "./pack-settings";
import { previewBeforeUpdate } from "./preview-before-update";
import { providerVersionInRange } from "./provider-version-in-range";
import { requireProtect } from "./require-protect";
import { stableClusterIdentity } from "./stable-cluster-identity";

/** In the order in which they run. The settings come first, and `preview-before-update` last, since it needs the options of all the others. */
export const RULES: readonly Rule[] = [
  packSettings,
  deployedStateReadable,
  noProviderDowngrade,
  noWithdrawnProvider,
  providerVersionInRange,
  noProviderReplacement,
  noGuardedReplacement,
  oneResourcePerObject,
  noGuardedRemoval,
  noPendingDeletion,
  requireProtect,
  consistentProviderVersions,
  stableClusterIdentity,
  noWeakenedProtection,
  knownNamespace,
  noSilentAdoption,
  previewBeforeUpdate,
];
