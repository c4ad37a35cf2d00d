import { casualtiesInState } from "../cascade/cascade";
import type { VersionMove } from "../plan/version-move";
import type { RunContext } from "../inventory/run-context";
import type { Deployed } from "../model/resources";
import { isDefaultProvider } from "../model/urn";
import { capitalised, count } from "../model/words";
import type { Violation } from "./finding";
import { providerLabel } from "./words";

export function withComponent(label: string, component: string | undefined): string {
  return component ? `${label} of ${component}` : label;
}

export function versionMoveSubject({ from, to, inPlace, package: name }: VersionMove, run: RunContext): string {
  const old = withComponent(providerLabel(from), run.stack.componentBehind(from));
  const named = isDefaultProvider(from.name) ? old : `${old} (${name})`;
  return inPlace || providerLabel(from) === providerLabel(to)
    ? capitalised(named)
    : `What moves from ${named} to ${providerLabel(to)}`;
}

/** The guarded objects under a provider, which a change of version puts at risk. */
export function underProvider(
  provider: Deployed,
  run: RunContext,
  risk: string,
): Pick<Violation, "casualties" | "lead" | "onlyAtRisk"> {
  const objects = run.stack.under(provider).flatMap((resource) => run.inventory.objectOf(resource) ?? []);
  const casualties = casualtiesInState(objects, run);
  const lead = `${risk} what runs under it, including ${count(casualties.length, "guarded object")}:`;
  return { casualties, lead, onlyAtRisk: true };
}
