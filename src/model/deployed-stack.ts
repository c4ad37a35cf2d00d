import { indexBy, memoised, once } from "./collections";
import type { Deployed, Proposed } from "./resources";
import { isDefaultProvider, isProviderType, nameOf, packageOf, parseUrn, splitReference } from "./urn";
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

const UID = /[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}/g;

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

  readonly #byDependency = once(() =>
    indexBy(
      this.live,
      (resource) =>
        new Set([
          ...resource.dependencies,
          ...Object.values(resource.propertyDependencies).flat(),
          ...resource.replacedWith,
        ]),
    ),
  );
  dependentsOf(resource: Deployed): readonly Deployed[] {
    return this.#byDependency().get(resource.urn) ?? [];
  }

  readonly #byTrigger = once(() =>
    indexBy(
      this.live,
      ({ replacementTrigger: trigger }) => new Set(trigger === null ? [] : JSON.stringify(trigger).match(UID)),
    ),
  );
  /** The resources whose `replacementTrigger` holds this object's UID. */
  triggeredBy(resource: Deployed): readonly Deployed[] {
    return this.#byTrigger().size
      ? (this.#byTrigger().get(knownText(valueAt(resource.outputs, "metadata", "uid")) ?? "") ?? [])
      : [];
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
