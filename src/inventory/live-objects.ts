import { CLAIM, LOAD_BALANCER, RELEASE, type Worth } from "../kubernetes/kinds";
import { accessOf, managerOf, MARKS } from "../kubernetes/live-objects";
import { objectKey, objectKind, type ObjectKind, type ObjectName } from "../kubernetes/objects";
import { setNamesOfClaim, STATEFUL_SET, templatesOf } from "../kubernetes/stateful-sets";
import { together, type Asking } from "../model/asking";
import type { ClusterAccess, LiveObject } from "../model/cluster-questions";
import { indexBy, memoised } from "../model/collections";
import { asDeployed, type Deployed, type Proposed, type Provider } from "../model/resources";
import type { Properties } from "../model/values";
import { clusterName } from "./cluster-name";
import { installedObject, statedDocument, type KnownObject } from "./inventory";
import { LiveCluster } from "./live-cluster";
import { OtherManagers } from "./other-managers";
import type { RunContext } from "./run-context";

/** What clusters and Helm have told of objects so far: one KnownObject for each, where it is, and whose. */
export class LiveObjects {
  /** What the cluster last said of an object. */
  readonly seen = new Map<KnownObject, LiveObject>();
  /** The manifests of objects that Releases installed. */
  readonly manifests = new Map<KnownObject, Properties>();
  /** Guarded for a reason that its kind does not give: an instance of a CRD that goes, or a GitOps root that prunes. */
  readonly promoted = new Set<KnownObject>();
  /** The GitOps root that deployed an object. */
  readonly deployedBy = new Map<KnownObject, KnownObject>();
  readonly otherManagers: OtherManagers;
  readonly #objects = new Map<string, KnownObject>();
  /** For an object that a GitOps root deployed to another cluster, a name for that cluster. */
  readonly #elsewhere = new Map<KnownObject, string>();
  /** The provider of each resource that is not deployed yet. */
  readonly #providers = new Map<Deployed, Provider | undefined>();
  readonly #clusters = memoised((access: string) => new LiveCluster(JSON.parse(access) as ClusterAccess | null));

  /** `configurationOf` gives what a deployed provider is configured with by now. */
  constructor(
    private readonly run: RunContext,
    private readonly configurationOf: (provider: Deployed | undefined) => Provider | undefined,
  ) {
    this.otherManagers = new OtherManagers(run);
  }

  /** The object of this name on the cluster of `near`, or on the other one that `near` deploys to. */
  object(ref: ObjectName | LiveObject, near: KnownObject, remote = false): KnownObject {
    const elsewhere = remote ? `via ${this.keyOf(near)}` : this.#elsewhere.get(near);
    const key = `${elsewhere ?? this.#placeOf(near)} ${objectKey(ref)}`;
    const declared = elsewhere ? undefined : this.#declared(ref, near);
    const object = declared ?? this.#objects.get(key) ?? { ...installedObject(ref, near.resource), undeclared: true };
    this.#objects.set(key, object);
    if (elsewhere) this.#elsewhere.set(object, elsewhere);
    if ("uid" in ref && (ref.spec !== undefined || !this.seen.has(object))) this.seen.set(object, ref);
    return object;
  }

  /** A new resource, as the state will have it. */
  planned(proposed: Proposed): Deployed {
    const resource = asDeployed(proposed);
    this.#providers.set(resource, proposed.provider);
    return resource;
  }

  /** Tells an object, by default this one, from every other on any cluster. */
  keyOf(near: KnownObject, key = near.ref ? objectKey(near.ref) : near.resource.urn): string {
    return `${this.#placeOf(near)} ${key}`;
  }

  clusterAt(provider: Provider | undefined): LiveCluster {
    return this.#clusters(JSON.stringify(accessOf(provider) ?? null));
  }

  /** It is reached as the engine reaches it, since the deployed credentials may have expired. */
  clusterOf(object: KnownObject): LiveCluster {
    if (this.#elsewhere.has(object)) return this.clusterAt(undefined);
    const configured = this.configurationOf(this.run.stack.providerOf(object.resource));
    return this.clusterAt(accessOf(configured) ? configured : this.#providerOf(object));
  }

  /** Those of these objects that their clusters have. Many of one kind in one namespace take one list. */
  *lookUp(objects: readonly KnownObject[]): Asking<Map<KnownObject, LiveObject>> {
    const groups = indexBy(objects, (object) => [
      this.keyOf(object, `${object.ref?.groupKind} ${object.ref?.namespace}`),
    ]);
    return new Map((yield* together([...groups.values()].map((group) => this.#lookUpAlike(group)))).flat());
  }

  *#lookUpAlike(objects: readonly KnownObject[]): Asking<[KnownObject, LiveObject][]> {
    const [first] = objects;
    if (!first?.ref) return [];
    const cluster = this.clusterOf(first);
    if (cluster.lacks.has(first.ref.namespace)) return [];
    const found = yield* cluster.lookUp(
      first.ref,
      objects.map(({ name }) => name),
    );
    return objects.flatMap((object, index) => (found[index] ? [[object, found[index]]] : []));
  }

  /** What to call an object's cluster. Nothing for a cloud's resource, or for one that a GitOps root deployed elsewhere. */
  clusterNameOf(object: KnownObject): string | undefined {
    const provider = this.run.stack.providerOf(object.resource);
    if (!provider || !object.ref || this.#elsewhere.has(object)) return undefined;
    return clusterName(provider, this.configurationOf(provider) ?? provider, this.run);
  }

  /** The object as it was deployed, if that is known. */
  documentOf(object: KnownObject): Properties | undefined {
    return statedDocument(object) ?? this.manifests.get(object);
  }

  worthOf(object: KnownObject): Worth | undefined {
    const seen = object.undeclared && this.seen.get(object);
    const document = seen ? { spec: seen.spec, metadata: { annotations: { ...seen.marks } } } : this.documentOf(object);
    return this.run.inventory.worthOf(object, document, this.promoted.has(object) ? "other" : undefined);
  }

  isGuardedKind(kind: ObjectKind, { resource }: KnownObject): boolean {
    const sample = installedObject({ ...kind, namespace: undefined, name: "" }, resource);
    return this.run.inventory.worthOf(sample, LOAD_BALANCER) !== undefined;
  }

  /** Whether the stack declares it, or declares what made it. If not, what manages it, where that shows. */
  whose(object: KnownObject): { foreign?: true; managedBy?: string | undefined } {
    const line = new Set([object]);
    for (const each of line) {
      if (!each.undeclared) return {};
      const maker = this.#makerOf(each);
      if (maker) line.add(maker);
    }
    const managers = [...line].flatMap((each) => this.seen.get(each) ?? []).map(managerOf);
    return { foreign: true, managedBy: managers.find(Boolean) };
  }

  #makerOf(object: KnownObject): KnownObject | undefined {
    const { marks = {}, owners = [] } = this.seen.get(object) ?? {};
    const known = (groupKind: string, name: string, namespace = object.ref?.namespace): KnownObject | undefined => {
      const [group = "", kind = ""] = groupKind.split("/");
      const ref = { ...objectKind(group, "", kind), name, namespace };
      return this.#declared(ref, object) ?? this.#objects.get(this.keyOf(object, objectKey(ref)));
    };
    const release = marks[MARKS.helmRelease];
    if (release) return known(RELEASE, release, marks[MARKS.helmNamespace]) ?? this.deployedBy.get(object);
    const controller = owners.find((owner) => owner.controller);
    const readings = object.ref?.groupKind === CLAIM ? setNamesOfClaim(object.name) : [];
    const sets = readings.flatMap(({ set, template }) => {
      const found = known(STATEFUL_SET, set);
      return found && (found.installed || templatesOf(found.resource.inputs.spec).includes(template)) ? found : [];
    });
    return this.deployedBy.get(object) ?? (controller && known(controller.groupKind, controller.name)) ?? sets[0];
  }

  #declared(ref: ObjectName, near: KnownObject): KnownObject | undefined {
    const { inventory, clusters } = this.run;
    const isHere = (other: KnownObject): boolean =>
      clusters.compare(this.#providerOf(other), this.#providerOf(near)) !== "different";
    return inventory.named(ref, this.#providerOf(near)).find(isHere);
  }

  #providerOf({ resource }: KnownObject): Provider | undefined {
    return this.run.stack.providerOf(resource) ?? this.#providers.get(resource);
  }

  #placeOf(object: KnownObject): string {
    const provider = this.#providerOf(object);
    return this.#elsewhere.get(object) ?? (provider && this.run.clusters.server(provider)) ?? provider?.urn ?? "";
  }
}
