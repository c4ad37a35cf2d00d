import { CLAIM, LOAD_BALANCER, RELEASE, type Worth } from "../../kubernetes/kinds";
import { managerOf, MARKS } from "../../kubernetes/live-objects";
import {
  objectAt,
  objectKey,
  objectKind,
  patchedKind,
  type ObjectKind,
  type ObjectName,
} from "../../kubernetes/objects";
import { setNamesOfClaim, STATEFUL_SET, templatesOf } from "../../kubernetes/stateful-sets";
import type { LiveObject } from "../../model/cluster-questions";
import { asDeployed, type Deployed, type Proposed, type Provider } from "../../model/resources";
import type { Thing } from "../inventory";
import type { World } from "../world";
import type { LiveCluster } from "./live-cluster";

/** The objects that a run meets beyond its state: one Thing for each, where it is, and whose. */
export class Sightings {
  /** What the cluster last said of a thing. */
  readonly live = new Map<Thing, LiveObject>();
  /** Guarded for a reason that its kind does not give: an instance of a CRD that goes, or a GitOps root that prunes. */
  readonly promoted = new Set<Thing>();
  /** The GitOps root that deployed a thing. */
  readonly deployedBy = new Map<Thing, Thing>();
  readonly #things = new Map<string, Thing>();
  /** For a thing that a GitOps root deployed to another cluster, a name for that cluster. */
  readonly #elsewhere = new Map<Thing, string>();
  /** The provider of each resource that is not deployed yet. */
  readonly #providers = new Map<Deployed, Provider | undefined>();

  constructor(readonly world: World) {}

  /** The thing for an object on the cluster of `near`, or on the other one that `near` deploys to. */
  thing(object: ObjectName | LiveObject, near: Thing, remote = false): Thing {
    const elsewhere = remote ? `via ${this.keyOf(near)}` : this.#elsewhere.get(near);
    const key = `${elsewhere ?? this.#placeOf(near)} ${objectKey(object)}`;
    const { kind, name } = object;
    const thing = (elsewhere ? undefined : this.#declared(object, near)) ??
      this.#things.get(key) ?? { kind, name, object, resource: near.resource, installed: true, undeclared: true };
    this.#things.set(key, thing);
    if (elsewhere) this.#elsewhere.set(thing, elsewhere);
    if ("uid" in object && (object.spec !== undefined || !this.live.has(thing))) this.live.set(thing, object);
    return thing;
  }

  /** A new resource, as the state will have it. */
  planned(proposed: Proposed): Deployed {
    const resource = asDeployed(proposed);
    this.#providers.set(resource, proposed.provider);
    return resource;
  }

  /** The thing that a new resource would stand for. */
  declaredBy(proposed: Proposed, object: LiveObject): Thing {
    const resource = this.planned(proposed);
    return this.thing(object, { kind: object.kind, name: object.name, object, resource, installed: false });
  }

  /** The object that a Patch edits. */
  patchedBy(resource: Deployed): Thing | undefined {
    const kind = patchedKind(resource);
    const object = kind && objectAt(resource, kind);
    return object && { kind: object.kind, name: object.name, object, resource, installed: true, undeclared: true };
  }

  /** Tells an object, by default the thing's own, from every other on any cluster. */
  keyOf(near: Thing, key = near.object ? objectKey(near.object) : near.resource.urn): string {
    return `${this.#placeOf(near)} ${key}`;
  }

  clusterOf(thing: Thing): LiveCluster {
    const { live, inventory } = this.world;
    return live.of(this.#elsewhere.has(thing) ? undefined : inventory.reachedBy(this.#providerOf(thing)));
  }

  worthOf(thing: Thing): Worth | undefined {
    const live = thing.undeclared && this.live.get(thing);
    return this.world.inventory.worthOf(
      thing,
      live ? { spec: live.spec } : undefined,
      this.promoted.has(thing) ? "other" : undefined,
    );
  }

  isGuardedKind(kind: ObjectKind, { resource }: Thing): boolean {
    const object = { ...kind, namespace: undefined, name: "" };
    const thing = { kind: kind.kind, name: "", object, resource, installed: true };
    return this.world.inventory.worthOf(thing, LOAD_BALANCER) !== undefined;
  }

  /** Whether the stack declares it, or declares what made it. If not, what manages it, where that shows. */
  whose(thing: Thing): { foreign?: true; managedBy?: string | undefined } {
    const line = new Set([thing]);
    for (const each of line) {
      if (!each.undeclared) return {};
      const maker = this.#makerOf(each);
      if (maker) line.add(maker);
    }
    const managers = [...line].flatMap((each) => this.live.get(each) ?? []).map(managerOf);
    return { foreign: true, managedBy: managers.find(Boolean) };
  }

  #makerOf(thing: Thing): Thing | undefined {
    const { marks = {}, owners = [] } = this.live.get(thing) ?? {};
    const known = (groupKind: string, name: string, namespace = thing.object?.namespace): Thing | undefined => {
      const [group = "", kind = ""] = groupKind.split("/");
      const object = { ...objectKind(group, "", kind), name, namespace };
      return this.#declared(object, thing) ?? this.#things.get(this.keyOf(thing, objectKey(object)));
    };
    const release = marks[MARKS.helmRelease];
    if (release) return known(RELEASE, release, marks[MARKS.helmNamespace]) ?? this.deployedBy.get(thing);
    const controller = owners.find((owner) => owner.controller);
    const sets = (thing.object?.groupKind === CLAIM ? setNamesOfClaim(thing.name) : []).flatMap(({ set, template }) => {
      const found = known(STATEFUL_SET, set);
      return found && (found.installed || templatesOf(found.resource.inputs.spec).includes(template)) ? found : [];
    });
    return this.deployedBy.get(thing) ?? (controller && known(controller.groupKind, controller.name)) ?? sets[0];
  }

  #declared(object: ObjectName, near: Thing): Thing | undefined {
    const { inventory, clusters } = this.world;
    const isHere = (other: Thing): boolean =>
      clusters.compare(this.#providerOf(other), this.#providerOf(near)) !== "different";
    return inventory.named(object, this.#providerOf(near)).find(isHere);
  }

  #providerOf({ resource }: Thing): Provider | undefined {
    const deployed = this.world.stack.providerOf(resource);
    return deployed ?? this.#providers.get(resource);
  }

  #placeOf(thing: Thing): string {
    const provider = this.#providerOf(thing);
    return this.#elsewhere.get(thing) ?? (provider && this.world.clusters.server(provider)) ?? provider?.urn ?? "";
  }
}
