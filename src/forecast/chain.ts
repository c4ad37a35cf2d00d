import type { Clusters } from "../kubernetes/clusters";
import { configReasons } from "../kubernetes/provider-config";
import type { Deployed, Proposed, Provider } from "../model/resources";
import { isProviderType } from "../model/urn";
import { UNKNOWN } from "../model/values";
import type { PlannedStep } from "./changes";
import type { DeployedStack } from "./deployed-stack";
import { inputReasons } from "./input-reasons";

export interface ChainContext {
  readonly stack: DeployedStack;
  readonly clusters: Clusters;
  readonly plan?: ReadonlyMap<string, PlannedStep> | undefined;
}

/**
 * A replaced resource and all that the engine replaces with it. Before a delete-first replacement the engine makes
 * unknown every input that came from the resource, and deletes each dependent that this would replace.
 * Resources for which `accountedFor` holds are neither listed nor followed.
 */
export function replacementChain(
  cause: Deployed,
  deleteFirst: boolean,
  context: ChainContext,
  accountedFor: (resource: Deployed) => boolean,
): Set<Deployed> {
  const { stack, plan } = context;
  const chain = new Set([cause]);
  const urns = new Set([cause.urn]);
  for (const member of chain) {
    const under = deleteFirst && isProviderType(member.type) ? stack.under(member) : [];
    const isNews = (other: Deployed): boolean =>
      other.custom && !other.external && !chain.has(other) && !accountedFor(other);
    const isPlanned = (other: Deployed): boolean => !plan || plan.get(other.urn)?.op === "replace";
    const goes = (dependent: Deployed): boolean =>
      (dependent.replacedWith.includes(member.urn) && isPlanned(dependent)) ||
      (deleteFirst && replacedByUnknowns(dependent, urns, context));
    // No plan shows these: a preview's dry run keeps the old UID.
    const triggered = deleteFirst && !member.retainOnDelete ? stack.triggeredBy(member) : [];
    for (const next of [
      ...[...triggered, ...under.filter(isPlanned)].filter(isNews),
      ...stack.dependentsOf(member).filter((dependent) => isNews(dependent) && goes(dependent)),
    ]) {
      chain.add(next);
      urns.add(next.urn);
    }
  }
  return chain;
}

function replacedByUnknowns(
  dependent: Deployed,
  replaced: ReadonlySet<string>,
  { stack, clusters, plan }: ChainContext,
): boolean {
  const keys = Object.entries(dependent.propertyDependencies).flatMap(([key, urns]) =>
    urns.some((urn) => replaced.has(urn)) ? [key] : [],
  );
  if (!keys.length) return false;
  // An `apply` that a preview does not run hides a dependency, and the dependent is then planned as an update. The state still has it.
  if (plan && plan.get(dependent.urn)?.op !== "update") return plan.get(dependent.urn)?.deleteFirst === true;
  const inputs = {
    ...dependent.inputs,
    ...Object.fromEntries(keys.filter((key) => key in dependent.inputs).map((key) => [key, UNKNOWN])),
  };
  const next = redeclared(dependent, stack.providerOf(dependent), inputs);
  return (
    (isProviderType(dependent.type)
      ? configReasons(dependent, next, clusters)
      : inputReasons(dependent, next, clusters)
    ).length > 0
  );
}

/** A deployed resource, as a program would declare it. */
export function redeclared(resource: Deployed, provider: Provider | undefined, inputs = resource.inputs): Proposed {
  const { urn, type, name, parent, protect, ignoreChanges } = resource;
  return { urn, type, name, parent, protect, ignoreChanges, inputs, aliases: [], provider };
}
