import semver from "semver";
import { CORE, distinct, providerKey } from "./names";
import type { DeployedVersion } from "./report";
import type { Stack } from "./stack";
import type { Copy, Sighting, Survey } from "./types";
import { admits } from "./versions";

/** The core SDK, and the dynamic providers that are part of it. */
const BUILT_IN = new Set([CORE, "pulumi-nodejs", "pulumi-python"]);

/** Everything known of one provider. */
export interface ProviderView {
  readonly name: string;
  readonly deployed: readonly DeployedVersion[];
  /** The deployed versions that are the user's to choose, lowest first. */
  readonly own: readonly string[];
  readonly declared: readonly Sighting[];
  readonly locked: readonly Sighting[];
  readonly installed: readonly Sighting[];
  readonly copies: readonly Copy[];
  readonly requested: readonly Sighting[];
  readonly plugins: readonly Sighting[];
  /** What a fresh install would give. */
  readonly fresh: readonly Sighting[];
  /** What the next preview on this machine uses. */
  readonly next: readonly Sighting[];
}

/** A package manager knows an extension SDK by its own version, which says nothing of the provider's. */
export function withExtensions(survey: Survey): Survey {
  const extensions = new Set(survey.installed.filter(({ isExtension }) => isExtension).map(({ sdk }) => sdk));
  const isPlain = ({ sdk }: Sighting): boolean => !extensions.has(sdk);
  return {
    ...survey,
    declared: survey.declared.filter(isPlain),
    locked: survey.locked.filter(isPlain),
    pin: (found, version) =>
      extensions.has(found.sdk)
        ? { advice: `Generate ${found.sdk} again from ${found.provider} ${version}, with \`pulumi package add\`.` }
        : survey.pin(found, version),
  };
}

export function compareProviders(
  survey: Survey,
  stack: Stack,
  requested: readonly Sighting[],
  plugins: readonly Sighting[],
): ProviderView[] {
  const seen = [requested, survey.installed, survey.declared, survey.locked].flat().map(({ provider }) => provider);
  // The engine's spelling of a name comes first.
  const names = distinct([...stack.providers.map(([name]) => name), ...seen], providerKey)
    .filter((name) => !BUILT_IN.has(name))
    .sort();
  return names.map((name) => {
    const isIt = (other: string): boolean => providerKey(other) === providerKey(name);
    const only = <T extends Sighting>(sightings: readonly T[]): T[] =>
      sightings.filter(({ provider }) => isIt(provider));
    const deployed = stack.providers.filter(([other]) => isIt(other)).map(([, entry]) => entry);
    const own = deployed.flatMap(({ version, broughtBy }) => (version && !broughtBy ? version : []));
    const declared = only(survey.declared);
    const locked = only(survey.locked);
    const installed = only(survey.installed);

    // An install keeps to the lock file only as far as the declaration allows.
    const held = locked.filter(
      ({ sdk, version }) => version && declared.every((wanted) => wanted.sdk !== sdk || admits(wanted, version)),
    );
    const exact = declared.filter(({ version }) => version);
    const fresh = firstOfEachSdk(held, exact, declared, locked);
    const tiers = survey.install ? [installed, fresh] : [fresh, installed];
    const fromFiles = survey.next ? only(survey.next) : firstOfEachSdk(...tiers);
    const next = fromFiles.some(({ version }) => version) || !only(requested).length ? fromFiles : only(requested);
    return {
      name,
      deployed,
      own: semver.sort([...new Set(own)]),
      declared,
      locked,
      installed,
      copies: only(survey.copies ?? []),
      requested: only(requested),
      plugins: only(plugins),
      fresh,
      next,
    };
  });
}

/** For each SDK, what the first of `tiers` that knows it says. */
function firstOfEachSdk(...tiers: readonly (readonly Sighting[])[]): Sighting[] {
  return tiers.reduce<Sighting[]>(
    (chosen, tier) => [...chosen, ...tier.filter(({ sdk }) => chosen.every((other) => other.sdk !== sdk))],
    [],
  );
}
