import { ClusterIndex } from "../kubernetes/cluster-index";
import { isRendering, type Clusters } from "../kubernetes/clusters";
import { GITOPS_KINDS, rootOf, type Root } from "../kubernetes/gitops";
import { chartName, chartOrigin, RELEASE_TYPE } from "../kubernetes/helm";
import { CLUSTER_SCOPED, GUARDED_KINDS, NAMESPACE, RELEASE, SERVICE, type Worth } from "../kubernetes/kinds";
import { clusterHosts } from "../kubernetes/machines";
import { managedCluster } from "../kubernetes/managed-clusters";
import {
  declared,
  deployedObject,
  installedObjects,
  isAutoNamed,
  kindOf,
  KUBERNETES,
  namesOf,
  objectKey,
  type ObjectName,
} from "../kubernetes/objects";
import { deletesOutside } from "../kubernetes/operators";
import { deletedTarget } from "../kubernetes/patches";
import { indexBy, memoised, once } from "../model/collections";
import type { DeployedStack } from "../model/deployed-stack";
import { matchesAny } from "../model/glob";
import type { Deployed, Proposed, Provider } from "../model/resources";
import { knownText, valueAt, type Properties } from "../model/values";

/** Something that exists and can be lost: an object in a cluster, a managed cluster, or a resource that the settings guard. */
export interface KnownObject {
  readonly kind: string;
  readonly name: string;
  /** How its cluster knows it. Nothing, for a cloud's resource. */
  readonly ref: ObjectName | undefined;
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

export function declaredObject(ref: ObjectName, resource: Deployed): KnownObject {
  return { kind: ref.kind, name: ref.name, ref, resource, installed: false };
}

export function installedObject(ref: ObjectName, release: Deployed): KnownObject {
  return { kind: ref.kind, name: ref.name, ref, resource: release, installed: true };
}

/** The object as the state has it. Of what a Release installed, the state has only the name. */
export function statedDocument({ installed, resource }: KnownObject): Properties | undefined {
  return installed ? undefined : resource.inputs;
}

/** The objects that the deployed resources stand for, and which of them are guarded. */
export class Inventory {
  constructor(
    private readonly stack: DeployedStack,
    private readonly clusters: Clusters,
    private readonly guard: Guard,
  ) {}

  /** Nothing for a component, a Patch, a `.get`, a rendered file, or what is already deleted. */
  readonly objectOf = memoised((resource: Deployed): KnownObject | undefined => {
    if (!resource.custom || resource.external || resource.pendingReplacement) return undefined;
    const ref = deployedObject(resource);
    if (ref) {
      const isRendered = ref.groupKind !== RELEASE && isRendering(this.stack.providerOf(resource));
      return isRendered ? undefined : declaredObject(ref, resource);
    }
    const isListed = this.isCluster(resource) || matchesAny(this.guard.guardTypes, resource.type);
    const kind = managedCluster(resource.type)?.kind ?? (isListed ? resource.type : undefined);
    return kind === undefined ? undefined : { kind, name: resource.name, ref, resource, installed: false };
  });

  readonly installedBy = memoised((release: Deployed): KnownObject[] => {
    const ref = this.objectOf(release)?.ref;
    if (ref?.groupKind !== RELEASE) return [];
    return installedObjects(release.outputs.resourceNames, ref.namespace).map((each) => installedObject(each, release));
  });

  /** A resource's own object, and those that it installed. */
  objectsOf(resource: Deployed): KnownObject[] {
    const own = this.objectOf(resource);
    return own ? [own, ...this.installedBy(resource)] : [];
  }

  readonly all = once(() => this.stack.all.flatMap((resource) => this.objectsOf(resource)));

  /** All that the deployed stack has to lose. */
  readonly guarded = once(() => this.all().filter((object) => this.worthOf(object) !== undefined));

  /** What goes when `provider` deletes a resource: its own object, or the target of a Patch that the provider mistakes. */
  deletedBy(resource: Deployed, provider: Provider | undefined): KnownObject | undefined {
    const own = this.objectOf(resource);
    if (own || resource.external || resource.pendingReplacement || isRendering(provider)) return own;
    const target = deletedTarget(resource, provider, this.clusters.host.env);
    if (!target) return undefined;
    const deployed = this.stack.providerOf(resource);
    const isHere = (other: KnownObject): boolean =>
      this.clusters.compare(deployed, this.stack.providerOf(other.resource)) === "same";
    return this.namedOn(target, deployed).find(isHere) ?? declaredObject(target, resource);
  }

  /** The object that a resource declares. Nothing where the name is generated or unknown, or it is only rendered to a file. */
  refOf(proposed: Proposed): ObjectName | undefined {
    const kind = kindOf(proposed);
    if (!kind || isAutoNamed(proposed) || isRendering(proposed.provider)) return undefined;
    const name = knownText(declared(proposed, kind, "name"));
    if (name === undefined) return undefined;
    if (this.#isClusterScoped(kind.groupKind)) return { ...kind, namespace: undefined, name };
    const spelled = declared(proposed, kind, "namespace");
    if (spelled === undefined)
      return { ...kind, namespace: proposed.provider && this.clusters.defaultNamespace(proposed.provider), name };
    const namespace = knownText(spelled);
    return namespace === undefined ? undefined : { ...kind, namespace, name };
  }

  /** The Releases of a chart of this name, by where it comes from. */
  readonly originsOf = memoised((chart: string) => [
    ...indexBy(this.#byChart().get(chart) ?? [], ({ inputs }) => [chartOrigin(inputs)]),
  ]);

  /** Nothing, if it is not guarded. `otherwise` is for an object of a kind that the settings and tables do not name. */
  worthOf(object: KnownObject, document = statedDocument(object), otherwise?: Worth): Worth | undefined {
    const { ref } = object;
    if (!this.isGuardable(object)) return undefined;
    if (!ref) return "other";
    if (deletesOutside(ref.groupKind, document)) return "data";
    const isSpecial =
      prunes(object, document) ||
      (ref.groupKind === SERVICE && valueAt(document, "spec", "type") === "LoadBalancer") ||
      (ref.groupKind === "/ConfigMap" && ref.namespace === "kube-system" && ref.name === "aws-auth");
    const isListed = isSpecial || namesInSettings(object).some((name) => matchesAny(this.guard.guardTypes, name));
    return GUARDED_KINDS.get(ref.groupKind) ?? (isListed ? "other" : otherwise);
  }

  /** False, if the settings take its kind or its namespace out. */
  isGuardable(object: KnownObject): boolean {
    const isUnguarded = namesInSettings(object).some((name) => matchesAny(this.guard.unguardTypes, name));
    return !isUnguarded && !(object.ref && this.ignores(object.ref));
  }

  isGuarded(resource: Deployed): boolean {
    const object = this.objectOf(resource);
    return object !== undefined && this.worthOf(object) !== undefined;
  }

  /** Whether the settings leave the object's namespace alone. */
  ignores(ref: ObjectName): boolean {
    const namespace = ref.groupKind === NAMESPACE ? ref.name : ref.namespace;
    return namespace !== undefined && matchesAny(this.guard.ignoreNamespaces, namespace);
  }

  /** A managed cluster, or a machine that a kubeconfig derives from. */
  isCluster({ type, urn }: Deployed): boolean {
    return managedCluster(type) !== undefined || this.machines().has(urn);
  }

  /** By a machine's URN, the providers whose kubeconfig derives from it. */
  readonly machines = once(() => clusterHosts(this.stack));

  /** Everything deployed under this name that can be on the cluster of one of these providers, or with none on any. */
  named(ref: ObjectName, ...providers: (Provider | undefined)[]): readonly KnownObject[] {
    return this.#byName().get(objectKey(ref), ...providers);
  }

  /** Fewer of those: all that are surely on such a cluster, and seldom another. */
  namedOn(ref: ObjectName, ...providers: (Provider | undefined)[]): readonly KnownObject[] {
    return this.#byName().likely(objectKey(ref), ...providers);
  }

  /** The objects in clusters, filed under a name that `nameOf` gives. */
  index(nameOf: (ref: ObjectName) => string | undefined): ClusterIndex<KnownObject> {
    const index = new ClusterIndex<KnownObject>(this.clusters);
    for (const object of this.all()) {
      const name = object.ref && nameOf(object.ref);
      if (name !== undefined) index.add(name, this.stack.providerOf(object.resource), object);
    }
    return index;
  }

  /** The first object of each kind. */
  readonly samples = once(() => {
    const samples = new Map<string, ObjectName>();
    for (const { ref } of this.all()) if (ref && !samples.has(ref.groupKind)) samples.set(ref.groupKind, ref);
    return samples;
  });

  #isClusterScoped(groupKind: string): boolean {
    const sample = this.samples().get(groupKind);
    return CLUSTER_SCOPED.has(groupKind) || (sample !== undefined && sample.namespace === undefined);
  }

  readonly #byName = once(() => this.index(objectKey));
  readonly #byChart = once(() =>
    indexBy(this.stack.live, ({ type, inputs }) => (type === RELEASE_TYPE ? [chartName(inputs)] : [])),
  );
}

function namesInSettings({ ref, resource, installed }: KnownObject): string[] {
  return [
    ...(ref ? namesOf(ref) : []),
    ...(installed || resource.type.startsWith(`${KUBERNETES}:`) ? [] : [resource.type]),
  ];
}

/** What the state, or a Release's manifest, tells of a GitOps root. */
export function gitOpsRootOf(object: KnownObject, document: Properties | undefined): Root | undefined {
  return document && rootOf(object.installed ? { inputs: document, outputs: {} } : object.resource);
}

function prunes(object: KnownObject, document: Properties | undefined): boolean {
  const kind = GITOPS_KINDS.get(object.ref?.groupKind ?? "");
  const root = kind && gitOpsRootOf(object, document);
  return root ? kind.prunes(root) : false;
}
