import type { Deployed, Provider } from "../model/resources";
import { parseUrn } from "../model/urn";
import { isAtLeast, versionOf } from "../model/versions";
import { appliesServerSide } from "./lifecycle";
import { isBuiltIn, objectAt, patchedKind, type ObjectKind, type ObjectName } from "./objects";

/** From this release the provider tells every Patch from its target. */
export const PATCHES_SAFE_SINCE = "4.16.0";
const MISTAKEN_SINCE = "3.29.1";

/** The Patches that some releases take for the objects themselves, and the release that fixed each. */
const MISTAKEN: readonly { fixed: string; applies: (patch: Deployed, kind: ObjectKind) => boolean }[] = [
  { fixed: "4.6.1", applies: ({ urn }) => Boolean(parseUrn(urn)?.parentTypes.length) },
  { fixed: PATCHES_SAFE_SINCE, applies: (_, kind) => !isBuiltIn(kind) },
];

/** The object that goes when `provider` deletes this Patch. Nothing, if it only gives up the Patch's fields. */
export function deletedTarget(
  patch: Deployed,
  provider: Provider | undefined,
  env: NodeJS.ProcessEnv,
): ObjectName | undefined {
  const kind = patchedKind(patch);
  if (!kind) return undefined;
  const version = provider && versionOf(provider);
  const isMistaken =
    isAtLeast(version, MISTAKEN_SINCE) &&
    MISTAKEN.some(({ fixed, applies }) => !isAtLeast(version, fixed) && applies(patch, kind));
  return isMistaken || !appliesServerSide(provider, env) ? objectAt(patch, kind) : undefined;
}
