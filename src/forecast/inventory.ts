import { ClusterIndex } from "../kubernetes/cluster-index";
import { isRendering, type Clusters, type Sameness } from "../kubernetes/clusters";
import { GITOPS_KINDS, rootOf, type Root } from "../kubernetes/gitops";
import { chartName, chartOrigin, RELEASE_TYPE, survivesUninstall } from "../kubernetes/helm";
import { CLUSTER_SCOPED, CRD, GUARDED_KINDS, NAMESPACE, RELEASE, SERVICE, type Worth } from "../kubernetes/kinds";
import { accessOf } from "../kubernetes/live-objects";
import { clusterHosts } from "../kubernetes/machines";
import { managedCluster } from "../kubernetes/managed-clusters";
import {
  deployedObject,
  installedObjects,
  KUBERNETES,
  KUBERNETES_PROVIDER,
  namesOf,
  objectKey,
  type ObjectName,
} from "../kubernetes/objects";
import { deletedTarget } from "../kubernetes/patches";
import { Plurals } from "../kubernetes/plurals";
import { indexBy, memoised, once } from "../model/collections";
import type { DeployedStack } from "../model/deployed-stack";
import { matchesAny } from "../model/glob";
import type { Deployed, Provider } from "../model/resources";
import { knownText, valueAt, type Properties } from "../model/values";

/** Something that exists and can be lost: an object in a cluster, a managed cluster, or a resource that the settings guard. */
export interface Thing {
  readonly kind: string;
  readonly name: string;
  readonly object: ObjectName | undefined;
  /** The resource that declares it, or the Helm Release that installed it. */
  readonly resource: Deployed;
  readonly installed: boolean;
  /** It is in no state. `resource` is then the one that takes it along, and counts as having installed it. */
  readonly undeclared?: true;
}

/** What the settings add to the guarded kinds, and take away. */
export interface Guard {
  readonly guardTypes: readonly string[];
  readonly unguardTypes: readonly string[];
  readonly ignoreNamespaces: readonly string[];
  readonly disposableStacks: readonly string[];
}

/** What the deployed resources stand for, which of that is guarded, and what lies inside what. */
export class Inventory {
  /** The manifests of objects that Releases installed, as far as they have been asked for. */
  readonly installedAs = new Map<Thing, Properties>();

  constructor(
    private readonly stack: DeployedStack,
    private readonly clusters: Clusters,
    private readonly guard: Guard,
  ) {}

  /** Nothing for a component, a Patch, a `.get`, a rendered file, or what is already deleted. */
  readonly thingOf = memoised((resource: Deployed): Thing | undefined => {
    if (!resource.custom || resource.external || resource.pendingReplacement) return undefined;
    const object = deployedObject(resource);
    if (object) {
      const rendered = object.groupKind !== RELEASE && isRendering(this.stack.providerOf(resource));
      return rendered ? undefined : { kind: object.kind, name: object.name, object, resource, installed: false };
    }
    const kind =
      managedCluster(resource.type)?.kind ??
      (this.isCluster(resource) || matchesAny(this.guard.guardTypes, resource.type) ? resource.type : undefined);
    return kind === undefined ? undefined : { kind, name: resource.name, object, resource, installed: false };
  });

  /** The providers that this run updates in place. Its deletes come after that. */
  readonly reconfigured = new Map<Deployed | undefined, Provider>();

  /** The configuration with which the engine reaches a provider's cluster. The deployed credentials may have expired. */
  reachedBy(provider: Provider | undefined): Provider | undefined {
    const next = provider && this.reconfigured.get(provider as Deployed);
    return accessOf(next) ? next : provider;
  }

  /** What goes when the engine deletes a resource: its own thing, or the target of a Patch that its provider mistakes. */
  deletedBy(resource: Deployed): Thing | undefined {
    const own = this.thingOf(resource);
    if (own || resource.external || resource.pendingReplacement) return own;
    const deployed = this.stack.providerOf(resource);
    const provider = this.reconfigured.get(deployed) ?? deployed;
    const object = isRendering(provider) ? undefined : deletedTarget(resource, provider, this.clusters.host.env);
    if (!object) return undefined;
    const declared = this.namedOn(object, deployed).find((thing) => this.#compare(resource, thing) === "same");
    return declared ?? { kind: object.kind, name: object.name, object, resource, installed: false };
  }

  readonly installedBy = memoised((release: Deployed): Thing[] => {
    const holder = this.thingOf(release)?.object;
    if (holder?.groupKind !== RELEASE) return [];
    const objects = installedObjects(release.outputs.resourceNames, holder.namespace);
    return objects.map((object) => ({
      kind: object.kind,
      name: object.name,
      object,
      resource: release,
      installed: true,
    }));
  });

  /** The object as it was deployed, if that is known. */
  documentOf(thing: Thing): Properties | undefined {
    return thing.installed ? this.installedAs.get(thing) : thing.resource.inputs;
  }

  /** The Releases of a chart of this name, by where it comes from. */
  readonly originsOf = memoised((chart: string) => [
    ...indexBy(this.#byChart().get(chart) ?? [], ({ inputs }) => [chartOrigin(inputs)]),
  ]);

  /** Nothing, if it is not guarded. `otherwise` is for an object of a kind that the settings and tables do not name. */
  worthOf(thing: Thing, document = this.documentOf(thing), otherwise?: Worth): Worth | undefined {
    const { object, resource, installed } = thing;
    const names = [
      ...(object ? namesOf(object) : []),
      ...(installed || resource.type.startsWith(`${KUBERNETES}:`) ? [] : [resource.type]),
    ];
    if (names.some((name) => matchesAny(this.guard.unguardTypes, name))) return undefined;
    if (!object) return "other";
    if (this.ignores(object)) return undefined;
    const special =
      this.#prunes(thing) ||
      (object.groupKind === SERVICE && valueAt(document, "spec", "type") === "LoadBalancer") ||
      (object.groupKind === "/ConfigMap" && object.namespace === "kube-system" && object.name === "aws-auth");
    return (
      GUARDED_KINDS.get(object.groupKind) ??
      (special || names.some((name) => matchesAny(this.guard.guardTypes, name)) ? "other" : otherwise)
    );
  }

  /** What the state, or a Release's manifest, tells of a GitOps root. */
  rootOf(thing: Thing): Root | undefined {
    const inputs = this.documentOf(thing);
    return inputs && rootOf(thing.installed ? { inputs, outputs: {} } : thing.resource);
  }

  #prunes(thing: Thing): boolean {
    const kind = GITOPS_KINDS.get(thing.object?.groupKind ?? "");
    const root = kind && this.rootOf(thing);
    return root ? kind.prunes(root) : false;
  }

  /** A managed cluster, or a machine that a kubeconfig derives from. */
  isCluster({ type, urn }: Deployed): boolean {
    return managedCluster(type) !== undefined || this.#hosts().has(urn);
  }

  readonly #hosts = once(() => clusterHosts(this.stack));

  isGuarded(resource: Deployed): boolean {
    const thing = this.thingOf(resource);
    return thing !== undefined && this.worthOf(thing) !== undefined;
  }

  /** Whether the settings leave the object's namespace alone. */
  ignores(object: ObjectName): boolean {
    const namespace = object.groupKind === NAMESPACE ? object.name : object.namespace;
    return namespace !== undefined && matchesAny(this.guard.ignoreNamespaces, namespace);
  }

  /** What goes when this goes, whatever its own options say. */
  contents(thing: Thing): readonly Thing[] {
    const { object, resource } = thing;
    if (!object) return this.isCluster(resource) ? this.#onCluster(resource) : [];
    if (object.groupKind === RELEASE)
      return this.installedBy(resource).filter((each) => !survivesUninstall(this.documentOf(each)));
    const provider = this.stack.providerOf(resource);
    const inside =
      object.groupKind === NAMESPACE
        ? this.#byNamespace().get(object.name, provider)
        : object.groupKind === CRD
          ? this.#kindsDefinedBy(thing).flatMap((groupKind) => this.#byKind().get(groupKind, provider))
          : [];
    return inside.filter(
      (other) =>
        (resource.pendingDeletion || !other.resource.pendingDeletion) && this.#compare(resource, other) !== "different",
    );
  }

  /** Everything deployed under this name that can be on the cluster of one of these providers, or with none on any. */
  named(object: ObjectName, ...providers: (Provider | undefined)[]): readonly Thing[] {
    return this.#byName().get(objectKey(object), ...providers);
  }

  /** Fewer of those: all that are surely on such a cluster, and seldom another. */
  namedOn(object: ObjectName, ...providers: (Provider | undefined)[]): readonly Thing[] {
    return this.#byName().likely(objectKey(object), ...providers);
  }

  isClusterScoped(groupKind: string): boolean {
    const sample = this.#samples().get(groupKind);
    return CLUSTER_SCOPED.has(groupKind) || (sample !== undefined && sample.namespace === undefined);
  }

  #compare(resource: Deployed, other: Thing): Sameness {
    return this.clusters.compare(this.stack.providerOf(resource), this.stack.providerOf(other.resource));
  }

  readonly #things = once(() =>
    this.stack.all.flatMap((resource) => [this.thingOf(resource) ?? [], this.installedBy(resource)].flat()),
  );
  readonly #byChart = once(() =>
    indexBy(this.stack.live, ({ type, inputs }) => (type === RELEASE_TYPE ? [chartName(inputs)] : [])),
  );
  readonly #byName = once(() => this.#index(objectKey));
  readonly #byNamespace = once(() => this.#index(({ namespace }) => namespace));
  readonly #byKind = once(() => this.#index(({ groupKind }) => groupKind));

  #index(nameOf: (object: ObjectName) => string | undefined): ClusterIndex<Thing> {
    const index = new ClusterIndex<Thing>(this.clusters);
    for (const thing of this.#things()) {
      const name = thing.object && nameOf(thing.object);
      if (name !== undefined) index.add(name, this.stack.providerOf(thing.resource), thing);
    }
    return index;
  }

  /** The first object of each kind. */
  readonly #samples = once(
    () =>
      new Map(
        this.#things()
          .flatMap(({ object }) => (object ? [[object.groupKind, object] as const] : []))
          .reverse(),
      ),
  );

  /** A Release lists only a CRD's name, so its kind is told from the plural in that. */
  #kindsDefinedBy({ name, resource, installed }: Thing): readonly string[] {
    const kind = [resource.inputs, resource.outputs]
      .map((each) => knownText(valueAt(each, "spec", "names", "kind")))
      .find(Boolean);
    return kind && !installed ? [`${name.slice(name.indexOf(".") + 1)}/${kind}`] : this.#plurals().kindsOf(name);
  }

  readonly #plurals = once(
    () =>
      new Plurals(
        [...this.#samples().values()],
        this.#byKind()
          .get(CRD)
          .map(({ name }) => name),
      ),
  );

  /** A provider is on a cluster if its configuration derives from the cluster, or holds its address. */
  #onCluster(cluster: Deployed): Thing[] {
    const addressed = (managedCluster(cluster.type)?.endpoints ?? []).flatMap(
      (key) => this.#byAddress().get(withoutScheme(knownText(cluster.outputs[key])?.toLowerCase() ?? "")) ?? [],
    );
    // A pending cluster shares its URN with its successor, which later providers depend on.
    const successorMade = cluster.pendingDeletion ? this.stack.get(cluster.urn)?.created : undefined;
    const derived = [
      ...(this.#hosts().get(cluster.urn) ?? []),
      ...this.stack.dependentsOf(cluster),
      ...(this.#pendingBySource().get(cluster.urn) ?? []),
    ].filter(
      ({ type, created }) => type === KUBERNETES_PROVIDER && !(successorMade && created && created > successorMade),
    );
    const providers = [...new Set([...derived, ...addressed])];
    const resources = providers.flatMap((provider) => this.stack.under(provider));
    const leftovers = cluster.pendingDeletion ? providers.flatMap((each) => this.#pendingUnder().get(each) ?? []) : [];
    return [...resources, ...leftovers].flatMap((each) => [this.thingOf(each) ?? [], this.installedBy(each)].flat());
  }

  readonly #byAddress = once(() =>
    indexBy(this.stack.providers, (provider) => {
      const server = provider.type === KUBERNETES_PROVIDER ? this.clusters.server(provider) : undefined;
      return server ? [withoutScheme(server)] : [];
    }),
  );
  readonly #pendingBySource = once(() => indexBy(this.stack.pending, ({ dependencies }) => dependencies));
  readonly #pendingUnder = once(() => indexBy(this.stack.pending, (entry) => [this.stack.providerOf(entry)]));
}

const withoutScheme = (address: string): string => address.replace(/^https:\/\//, "");
