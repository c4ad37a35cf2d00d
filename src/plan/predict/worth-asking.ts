// Which resources are worth a question to their provider.
import type { Inventory } from "../../inventory/inventory";
import type { RunContext } from "../../inventory/run-context";
import type { Clusters } from "../../kubernetes/clusters";
import { KUBERNETES_PROVIDER } from "../../kubernetes/objects";
import { configReasons } from "../../kubernetes/provider-config";
import { TABLES_READ_FOR } from "../../kubernetes/replace-rules";
import type { DeployedStack } from "../../model/deployed-stack";
import { redeclared, type Deployed, type Proposed, type Provider } from "../../model/resources";
import { isProviderType, packageOf } from "../../model/urn";
import { UNKNOWN } from "../../model/values";
import { isAtLeast, versionOf } from "../../model/versions";
import { inputReasons } from "./input-reasons";

/** The answers of `isWorthAsking` for each deployed stack, so that its graph is walked once. */
const answersFor = new WeakMap<Inventory, Map<Deployed, boolean>>();

export function isCloud({ provider }: Proposed): boolean {
  return provider !== undefined && provider.type !== KUBERNETES_PROVIDER;
}

/** Whether only this provider can tell what it replaces. The engine's built-in one has no plugin to ask. */
export function isBeyondTables(provider: Provider | undefined): provider is Provider {
  if (provider?.type !== KUBERNETES_PROVIDER) return provider !== undefined && packageOf(provider.type) !== "pulumi";
  return !isAtLeast(TABLES_READ_FOR, versionOf(provider) ?? TABLES_READ_FOR);
}

/** The provider that decides on a resource. A provider decides on itself. */
export function deciderOf(resource: Deployed, stack: DeployedStack): Deployed | undefined {
  return isProviderType(resource.type) ? resource : stack.providerOf(resource);
}

/** The inputs that a resource took from any of `urns`. */
export function inputsFrom({ propertyDependencies }: Deployed, urns: ReadonlySet<string>): string[] {
  return Object.keys(propertyDependencies).filter((key) => propertyDependencies[key]?.some((urn) => urns.has(urn)));
}

/** A dependent as the engine puts it to its provider before a delete-first replacement. */
export function withUnknownInputs(dependent: Deployed, keys: readonly string[], stack: DeployedStack): Proposed {
  const unknowns = Object.fromEntries(keys.filter((key) => key in dependent.inputs).map((key) => [key, UNKNOWN]));
  return {
    ...redeclared(dependent, stack.providerOf(dependent), { ...dependent.inputs, ...unknowns }),
    rawInputs: { ...dependent.rawInputs, ...unknowns },
  };
}

export function tablesReplace(old: Deployed, next: Proposed, clusters: Clusters): boolean {
  return (isProviderType(old.type) ? configReasons(old, next, clusters) : inputReasons(old, next, clusters)).length > 0;
}

/** Whether a resource's replacement could cost anything guarded, were every provider to answer for the worst. */
export function isWorthAsking(resource: Deployed, run: RunContext): boolean {
  const answers = answersFor.get(run.inventory) ?? new Map<Deployed, boolean>();
  answersFor.set(run.inventory, answers);

  const reachedFrom = new Map<Deployed, Deployed | undefined>([[resource, undefined]]);
  for (const member of reachedFrom.keys()) {
    if (answers.get(member) === false) continue;
    if (answers.get(member) ?? run.inventory.isGuarded(member)) {
      for (let link: Deployed | undefined = member; link; link = reachedFrom.get(link)) answers.set(link, true);
      return true;
    }
    for (const follower of followersOf(member, run)) if (!reachedFrom.has(follower)) reachedFrom.set(follower, member);
  }
  for (const member of reachedFrom.keys()) answers.set(member, false);
  return false;
}

function followersOf(source: Deployed, { stack, clusters }: RunContext): Deployed[] {
  const mayFollow = (dependent: Deployed): boolean => {
    if (!dependent.custom || dependent.external) return false;
    if (dependent.replacedWith.includes(source.urn)) return true;
    const keys = inputsFrom(dependent, new Set([source.urn]));
    if (!keys.length) return false;
    return (
      isBeyondTables(deciderOf(dependent, stack)) ||
      tablesReplace(dependent, withUnknownInputs(dependent, keys, stack), clusters)
    );
  };
  return [...stack.under(source), ...stack.triggeredBy(source), ...stack.dependentsOf(source).filter(mayFollow)];
}
