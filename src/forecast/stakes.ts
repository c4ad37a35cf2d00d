import type { Clusters } from "../kubernetes/clusters";
import { KUBERNETES_PROVIDER } from "../kubernetes/objects";
import { configReasons } from "../kubernetes/provider-config";
import { TABLES_READ_FOR } from "../kubernetes/replace-rules";
import type { DeployedStack } from "../model/deployed-stack";
import { redeclared, type Deployed, type Proposed, type Provider } from "../model/resources";
import { isProviderType, packageOf } from "../model/urn";
import { UNKNOWN } from "../model/values";
import { isAtLeast, versionOf } from "../model/versions";
import { inputReasons } from "./input-reasons";
import type { Inventory } from "./inventory";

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

/** Tells which resources are worth a question. */
export class Stakes {
  readonly #known = new Map<Deployed, boolean>();

  constructor(
    private readonly stack: DeployedStack,
    private readonly clusters: Clusters,
    private readonly inventory: Inventory,
  ) {}

  /** Whether its replacement could cost anything guarded, were every provider to answer for the worst. */
  isAtStake(resource: Deployed): boolean {
    const reachedFrom = new Map<Deployed, Deployed | undefined>([[resource, undefined]]);
    for (const member of reachedFrom.keys()) {
      if (this.#known.get(member) === false) continue;
      if (this.#known.get(member) ?? this.inventory.isGuarded(member)) {
        for (let link: Deployed | undefined = member; link; link = reachedFrom.get(link)) this.#known.set(link, true);
        return true;
      }
      for (const follower of this.#followers(member)) if (!reachedFrom.has(follower)) reachedFrom.set(follower, member);
    }
    for (const member of reachedFrom.keys()) this.#known.set(member, false);
    return false;
  }

  #followers(source: Deployed): Deployed[] {
    const { stack, clusters } = this;
    const mayFollow = (dependent: Deployed): boolean => {
      if (!dependent.custom || dependent.external) return false;
      if (dependent.replacedWith.includes(source.urn)) return true;
      const keys = inputsFrom(dependent, new Set([source.urn]));
      return (
        keys.length > 0 &&
        (isBeyondTables(deciderOf(dependent, stack)) ||
          tablesReplace(dependent, withUnknownInputs(dependent, keys, stack), clusters))
      );
    };
    return [...stack.under(source), ...stack.triggeredBy(source), ...stack.dependentsOf(source).filter(mayFollow)];
  }
}
