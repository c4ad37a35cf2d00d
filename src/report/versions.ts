import { spread } from "../forecast/casualties";
import type { VersionMove } from "../forecast/changes";
import type { World } from "../forecast/world";
import type { Deployed } from "../model/resources";
import { isDefaultProvider } from "../model/urn";
import { capitalised, count } from "../model/words";
import type { Violation } from "./finding";
import { providerLabel } from "./words";

export function withComponent(label: string, component: string | undefined): string {
  return component ? `${label} of ${component}` : label;
}

export function versionMoveSubject({ from, to, inPlace, package: name }: VersionMove, world: World): string {
  const old = withComponent(providerLabel(from), world.stack.componentBehind(from));
  const named = isDefaultProvider(from.name) ? old : `${old} (${name})`;
  return inPlace || providerLabel(from) === providerLabel(to)
    ? capitalised(named)
    : `What moves from ${named} to ${providerLabel(to)}`;
}

/** The guarded objects under a provider, which a change of version puts at risk. */
export function underProvider(
  provider: Deployed,
  { stack, inventory }: World,
  risk: string,
): Pick<Violation, "casualties" | "lead"> {
  const casualties = spread(
    stack.under(provider).flatMap((resource) => inventory.thingOf(resource) ?? []),
    inventory,
  );
  return { casualties, lead: `${risk} what runs under it, including ${count(casualties.length, "guarded object")}:` };
}
