import type { Clusters } from "../kubernetes/clusters";
import { CRD, NAMESPACE, RELEASE } from "../kubernetes/kinds";
import { managedCluster } from "../kubernetes/managed-clusters";
import { KUBERNETES_PROVIDER } from "../kubernetes/objects";
import { Plurals } from "../kubernetes/plurals";
import { indexBy, once } from "../model/collections";
import type { DeployedStack } from "../model/deployed-stack";
import type { Deployed } from "../model/resources";
import { knownText, valueAt } from "../model/values";
import type { Inventory, KnownObject } from "./inventory";

const withoutScheme = (address: string): string => address.replace(/^https:\/\//, "");

/** What lies inside what, as far as the state tells. */
export class Containers {
  constructor(
    private readonly stack: DeployedStack,
    private readonly clusters: Clusters,
    private readonly inventory: Inventory,
  ) {}

  /** What a cluster, a Release, a Namespace or a CRD holds. That goes with it, whatever its own options say. */
  contentsOf(container: KnownObject): readonly KnownObject[] {
    const { ref, resource } = container;
    if (!ref) return this.inventory.isCluster(resource) ? this.#onCluster(resource) : [];
    if (ref.groupKind === RELEASE) return this.inventory.installedBy(resource);

    const provider = this.stack.providerOf(resource);
    const isInside = (other: KnownObject): boolean =>
      (resource.pendingDeletion || !other.resource.pendingDeletion) &&
      this.clusters.compare(provider, this.stack.providerOf(other.resource)) !== "different";
    if (ref.groupKind === NAMESPACE) return this.#byNamespace().get(ref.name, provider).filter(isInside);
    if (ref.groupKind !== CRD) return [];
    return this.#kindsDefinedBy(container)
      .flatMap((groupKind) => this.#byKind().get(groupKind, provider))
      .filter(isInside);
  }

  /** A Release lists only a CRD's name, so its kind is told from the plural in that. */
  #kindsDefinedBy({ name, resource, installed }: KnownObject): readonly string[] {
    const kind = [resource.inputs, resource.outputs]
      .map((each) => knownText(valueAt(each, "spec", "names", "kind")))
      .find(Boolean);
    return kind && !installed ? [`${name.slice(name.indexOf(".") + 1)}/${kind}`] : this.#plurals().kindsOf(name);
  }

  /** A provider is on a cluster if its configuration derives from the cluster, or holds its address. */
  #onCluster(cluster: Deployed): KnownObject[] {
    const addressed = (managedCluster(cluster.type)?.endpoints ?? []).flatMap(
      (key) => this.#byAddress().get(withoutScheme(knownText(cluster.outputs[key])?.toLowerCase() ?? "")) ?? [],
    );
    // A pending cluster shares its URN with its successor, which later providers depend on.
    const successorMade = cluster.pendingDeletion ? this.stack.get(cluster.urn)?.created : undefined;
    const derived = [
      ...(this.inventory.machines().get(cluster.urn) ?? []),
      ...this.stack.dependentsOf(cluster),
      ...(this.#pendingBySource().get(cluster.urn) ?? []),
    ].filter(
      ({ type, created }) => type === KUBERNETES_PROVIDER && !(successorMade && created && created > successorMade),
    );
    const providers = [...new Set([...derived, ...addressed])];
    const resources = providers.flatMap((provider) => this.stack.under(provider));
    const leftovers = cluster.pendingDeletion ? providers.flatMap((each) => this.#pendingUnder().get(each) ?? []) : [];
    return [...resources, ...leftovers].flatMap((each) => this.inventory.objectsOf(each));
  }

  readonly #byNamespace = once(() => this.inventory.index(({ namespace }) => namespace));
  readonly #byKind = once(() => this.inventory.index(({ groupKind }) => groupKind));
  readonly #plurals = once(() => {
    const definitions = this.#byKind().get(CRD);
    return new Plurals(
      [...this.inventory.samples().values()],
      definitions.map(({ name }) => name),
    );
  });
  readonly #byAddress = once(() =>
    indexBy(this.stack.providers, (provider) => {
      const server = provider.type === KUBERNETES_PROVIDER ? this.clusters.server(provider) : undefined;
      return server ? [withoutScheme(server)] : [];
    }),
  );
  readonly #pendingBySource = once(() => indexBy(this.stack.pending, ({ dependencies }) => dependencies));
  readonly #pendingUnder = once(() => indexBy(this.stack.pending, (entry) => [this.stack.providerOf(entry)]));
}
