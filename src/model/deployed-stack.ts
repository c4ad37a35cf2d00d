import { indexBy, memoised, once } from "./collections";
import type { Deployed, Proposed } from "./resources";
import { isDefaultProvider, isProviderType, nameOf, packageOf, parseUrn, ROOT_TYPE, splitReference } from "./urn";
import { knownText, valueAt } from "./values";

/** Packages of components that run in a plugin, with provider versions of their own built in. */
const COMPONENT_PACKAGES: ReadonlySet<string> = new Set([
  "aws-apigateway",
  "awsx",
  "eks",
  "kubernetes-cert-manager",
  "kubernetes-coredns",
  "kubernetes-ingress-nginx",
  "synced-folder",
]);

/** In JSON: a UID anywhere, or a string that is only a `resourceVersion`. */
const OBJECT_STAMP = /[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?<=")\d+(?=")/g;

export function dependenciesOf({ dependencies, propertyDependencies, replacedWith }: Deployed): Set<string> {
  return new Set([...dependencies, ...Object.values(propertyDependencies).flat(), ...replacedWith]);
}

/** The last state, indexed. Each index is built once, when it is first needed. */
export class DeployedStack {
  /** Everything but the entries that are pending deletion. */
  readonly live: readonly Deployed[];
  readonly pending: readonly Deployed[];
  readonly providers: readonly Deployed[];
  readonly #byUrn = new Map<string, Deployed>();
  readonly #byReference: Map<string, Deployed>;

  constructor(readonly all: readonly Deployed[]) {
    this.live = all.filter((resource) => !resource.pendingDeletion);
    this.pending = all.filter((resource) => resource.pendingDeletion);
    this.providers = all.filter((resource) => isProviderType(resource.type));
    for (const resource of this.live) this.#byUrn.set(resource.urn, resource);
    this.#byReference = new Map(this.providers.map((provider) => [`${provider.urn}::${provider.id}`, provider]));
  }

  get(urn: string | undefined): Deployed | undefined {
    return urn === undefined ? undefined : this.#byUrn.get(urn);
  }

  /** The engine matches by URN first, then by each alias in turn. */
  match({ urn, aliases }: Pick<Proposed, "urn" | "aliases">): Deployed | undefined {
    return this.get(urn) ?? this.get(aliases.find((alias) => this.#byUrn.has(alias)));
  }

  providerOf({ providerReference }: Deployed): Deployed | undefined {
    if (providerReference === undefined) return undefined;
    return this.#byReference.get(providerReference) ?? this.get(splitReference(providerReference).urn);
  }

  readonly #byProvider = once(() => indexBy(this.live, (resource) => [this.providerOf(resource)]));
  under(provider: Deployed): readonly Deployed[] {
    return this.#byProvider().get(provider) ?? [];
  }

  readonly #byParent = once(() => indexBy(this.live, (resource) => [resource.parent]));
  childrenOf(parent: Deployed): readonly Deployed[] {
    return this.#byParent().get(parent.urn) ?? [];
  }

  /** A resource, and all below it. */
  familyOf(ancestor: Deployed): Deployed[] {
    const family = new Set([ancestor]);
    for (const member of family) for (const child of this.childrenOf(member)) family.add(child);
    return [...family];
  }

  /** Its parent first. */
  ancestorsOf(resource: Deployed): Deployed[] {
    const ancestors = new Set<Deployed>();
    for (let next = this.get(resource.parent); next && !ancestors.has(next); next = this.get(next.parent))
      ancestors.add(next);
    return [...ancestors];
  }

  /** For each member of a set, its outermost ancestor that is in the set too, with none between them that is not. */
  topmostAmong(members: ReadonlySet<Deployed>): (resource: Deployed) => Deployed {
    const tops = new Map<Deployed, Deployed>();
    return (resource) => {
      const line = new Set<Deployed>();
      let top = resource;
      let next: Deployed | undefined = resource;
      while (next && members.has(next) && next.type !== ROOT_TYPE && !line.has(next)) {
        top = tops.get(next) ?? next;
        line.add(next);
        next = this.get(top.parent);
      }
      for (const member of line) tops.set(member, top);
      return top;
    };
  }

  /** These resources, and all that they depend on or stand below. */
  requirementsOf(resources: readonly Deployed[]): Set<Deployed> {
    const required = new Set(resources);
    for (const resource of required) {
      for (const urn of [...dependenciesOf(resource), resource.parent]) {
        const other = this.get(urn);
        if (other) required.add(other);
      }
    }
    return required;
  }

  readonly #byDependency = once(() => indexBy(this.live, dependenciesOf));
  dependentsOf(resource: Deployed): readonly Deployed[] {
    return this.#byDependency().get(resource.urn) ?? [];
  }

  readonly #byTrigger = once(() =>
    indexBy(
      this.live,
      ({ replacementTrigger: trigger }) => new Set(trigger === null ? [] : JSON.stringify(trigger).match(OBJECT_STAMP)),
    ),
  );
  /** The resources whose `replacementTrigger` holds this object's UID or `resourceVersion`. */
  triggeredBy(resource: Deployed): readonly Deployed[] {
    const index = this.#byTrigger();
    if (!index.size) return [];
    const stamps = ["uid", "resourceVersion"].map((key) => knownText(valueAt(resource.outputs, "metadata", key)));
    return [...new Set(stamps.flatMap((stamp) => index.get(stamp ?? "") ?? []))];
  }

  readonly #providerPackages = once(() => new Set(this.providers.map((provider) => packageOf(provider.type))));

  /**
   * The packaged component, such as an `eks:index:Cluster`, that made this resource and chose its provider's version.
   * A component of the program's own has no plugin, and so no provider in the stack.
   */
  broughtBy(resource: Pick<Proposed, "urn" | "type" | "parent">): string | undefined {
    if (!resource.urn.includes("$")) return undefined;
    const own = packageOf(resource.type);
    const type = parseUrn(resource.urn)?.parentTypes.find((ancestor) => {
      const name = packageOf(ancestor);
      return (
        name !== own &&
        (COMPONENT_PACKAGES.has(name) ||
          (this.#providerPackages().has(name) && this.#componentTypes().has(ancestor) && name !== "kubernetes"))
      );
    });
    if (type === undefined) return undefined;
    const owner = this.#nearest(type)(resource.parent);
    return owner === undefined ? type : `${type} "${nameOf(owner)}"`;
  }

  /** The packaged component that chose a provider's version. A default provider is one's if all its resources are. */
  componentBehind(provider: Deployed): string | undefined {
    if (!isDefaultProvider(provider.name)) return this.broughtBy(provider);
    const [first, ...rest] = this.under(provider);
    return first && rest.every((resource) => this.broughtBy(resource)) ? this.broughtBy(first) : undefined;
  }

  readonly #componentTypes = once(
    () => new Set(this.live.filter((resource) => !resource.custom).map((resource) => resource.type)),
  );

  readonly #nearest = memoised((type: string) =>
    memoised((start: string | undefined): string | undefined => {
      const seen = new Set<string>();
      for (let urn = start; urn !== undefined && !seen.has(urn); urn = this.get(urn)?.parent) {
        if (parseUrn(urn)?.type === type) return urn;
        seen.add(urn);
      }
      return undefined;
    }),
  );
}
