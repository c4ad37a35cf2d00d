import type SemVer from "semver/classes/semver";
import parse from "semver/functions/parse";
import { memoised } from "./collections";
import type { Provider } from "./resources";
import { isDefaultProvider, versionInName } from "./urn";
import { knownText } from "./values";

/** Reads a version as tolerantly as the engine does: with a leading `v`, or with parts left off. */
export const parseVersion = memoised((text: string): SemVer | undefined => {
  const bare = text.trim().replace(/^v/, "");
  return parse(/^\d+(\.\d+)?$/.test(bare) ? `${bare}.0.0`.split(".", 3).join(".") : bare, { loose: true }) ?? undefined;
});

/** The plugin version that a provider asks for, without build metadata. Nothing if it names none. */
export function versionOf(provider: Provider): string | undefined {
  const text =
    knownText(provider.inputs.version) ?? (isDefaultProvider(provider.name) ? versionInName(provider.name) : undefined);
  return text === undefined ? undefined : parseVersion(text)?.version;
}

/** A prerelease has the behaviour of the release that it leads to, and a provider with no version that of the newest. */
export function isAtLeast(version: string | undefined, release: string): boolean {
  const parsed = version === undefined ? undefined : parseVersion(version);
  return !parsed || parsed.compareMain(release) >= 0;
}
