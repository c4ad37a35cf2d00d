import { isRendering, type Clusters } from "../kubernetes/clusters";
import { CLUSTER_SCOPED, CRD, GUARDED_KINDS, NAMESPACE, RELEASE, type Worth } from "../kubernetes/kinds";
import { managedCluster } from "../kubernetes/managed-clusters";
import {
  deployedObject,
  installedObjects,
  KUBERNETES_PROVIDER,
  objectKey,
  type ObjectName,
} from "../kubernetes/objects";
import { indexBy, memoised, once } from "../model/collections";
import type { DeployedStack } from "../model/deployed-stack";
import { matchesAny } from "../model/glob";
import type { Deployed } from "../model/resources";
import { knownText, valueAt } from "../model/values";

/** Something that exists and can be lost: an object in a cluster, a managed cluster, or a resource that the settings guard. */
export interface Thing {
  readonly kind: string;
  readonly name: string;
  readonly object: ObjectName | undefined;
  /** The resource that declares it, or the Helm Release that installed it. */
  readonly resource: Deployed;
  readonly installed: boolean;
}

/** What the settings add to the guarded kinds, and take away. */
export interface Guard {
  readonly guardTypes: readonly string[];
  readonly unguardTypes: readonly string[];
  readonly ignoreNamespaces: readonly string[];
}

/** What the deployed resources stand for, which of that is guarded, and what lies inside what. */
export class Inventory {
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
      (matchesAny(this.guard.guardTypes, resource.type) ? resource.type : undefined);
    return kind === undefined ? undefined : { kind, name: resource.name, object, resource, installed: false };
  });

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

  /** Nothing, if it is not guarded. */
  worthOf({ object, resource, installed, kind }: Thing): Worth | undefined {
    const names = object ? [kind, `kubernetes:${object.group || "core"}/${object.version}:${kind}`] : [resource.type];
    if (names.some((name) => matchesAny(this.guard.unguardTypes, name))) return undefined;
    if (!object) return "other";
    if (this.ignores(object)) return undefined;
    const special =
      (object.groupKind === "/Service" && !installed && valueAt(resource.inputs, "spec", "type") === "LoadBalancer") ||
      (object.groupKind === "/ConfigMap" && object.namespace === "kube-system" && object.name === "aws-auth");
    return (
      GUARDED_KINDS.get(object.groupKind) ??
      (special || names.some((name) => matchesAny(this.guard.guardTypes, name)) ? "other" : undefined)
    );
  }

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
    if (!object) return managedCluster(resource.type) ? this.#onCluster(resource) : [];
    if (object.groupKind === RELEASE) return this.installedBy(resource);
    const inside =
      object.groupKind === NAMESPACE
        ? this.#byNamespace().get(object.name)
        : object.groupKind === CRD
          ? this.#instancesOf(thing)
          : [];
    const provider = this.stack.providerOf(resource);
    return (inside ?? []).filter(
      (other) =>
        (resource.pendingDeletion || !other.resource.pendingDeletion) &&
        this.clusters.compare(provider, this.stack.providerOf(other.resource)) !== "different",
    );
  }

  /** Everything deployed under this name, on any cluster. */
  named(object: ObjectName): readonly Thing[] {
    return this.#byName().get(objectKey(object)) ?? [];
  }

  isClusterScoped(groupKind: string): boolean {
    return (
      CLUSTER_SCOPED.has(groupKind) ||
      (this.#byKind().get(groupKind)?.[0]?.object?.namespace ?? this.#byKind().has(groupKind)) === true
    );
  }

  readonly #things = once(() =>
    this.stack.all.flatMap((resource) => [this.thingOf(resource) ?? [], this.installedBy(resource)].flat()),
  );
  readonly #byName = once(() => indexBy(this.#things(), ({ object }) => (object ? [objectKey(object)] : [])));
  readonly #byNamespace = once(() => indexBy(this.#things(), ({ object }) => [object?.namespace]));
  readonly #byKind = once(() => indexBy(this.#things(), ({ object }) => [object?.groupKind]));
  readonly #byGroup = once(() => indexBy(this.#things(), ({ object }) => [object?.group]));

  #instancesOf({ name, resource, installed }: Thing): readonly Thing[] {
    const [plural = "", ...group] = name.split(".");
    const kind = installed ? undefined : knownText(valueAt(resource.inputs, "spec", "names", "kind"));
    if (kind) return this.#byKind().get(`${group.join(".")}/${kind}`) ?? [];
    // A Release lists only a CRD's name, so the kind is told from the plural.
    const pluralOf = (other: Thing): string => other.kind.toLowerCase().replace(/[ys]$/, "");
    return group.length
      ? (this.#byGroup().get(group.join(".")) ?? []).filter(
          (other) => plural.replace(/(ies|ses|es|s)$/, "") === pluralOf(other).replace(/e$/, ""),
        )
      : [];
  }

  /** A provider is on a cluster if its configuration derives from the cluster, or holds its address. */
  #onCluster(cluster: Deployed): Thing[] {
    const endpoints = (managedCluster(cluster.type)?.endpoints ?? []).flatMap(
      (key) =>
        knownText(cluster.outputs[key])
          ?.toLowerCase()
          .replace(/^https:\/\//, "") ?? [],
    );
    // A pending cluster shares its URN with its successor, which later providers depend on.
    const successorMade = cluster.pendingDeletion ? this.stack.get(cluster.urn)?.created : undefined;
    const derived = new Set(this.stack.dependentsOf(cluster));
    const providers = this.stack.providers.filter((provider) => {
      if (provider.type !== KUBERNETES_PROVIDER) return false;
      const server = this.clusters.server(provider)?.replace(/^https:\/\//, "");
      if (server && endpoints.includes(server)) return true;
      const isDerived = derived.has(provider) || provider.dependencies.includes(cluster.urn);
      return isDerived && !(successorMade && provider.created && provider.created > successorMade);
    });
    const resources = providers.flatMap((provider) => this.stack.under(provider));
    const leftovers = cluster.pendingDeletion
      ? this.stack.pending.filter((entry) => providers.some((provider) => provider === this.stack.providerOf(entry)))
      : [];
    return [...resources, ...leftovers].flatMap((resource) => this.thingOf(resource) ?? []);
  }
}
