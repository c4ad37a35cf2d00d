import { ClusterIndex } from "../kubernetes/cluster-index";
import { isRendering, type Sameness } from "../kubernetes/clusters";
import { declared, isAutoNamed, kindOf, objectKey, type ObjectName } from "../kubernetes/objects";
import { memoised } from "../model/collections";
import type { Deployed, Proposed, Provider } from "../model/resources";
import { ROOT_TYPE } from "../model/urn";
import { knownText } from "../model/values";
import { casualtiesOf, spread } from "./casualties";
import type { Collision, Step } from "./changes";
import type { Thing } from "./inventory";
import type { ProviderChanges } from "./provider-changes";
import { transition, type Transition } from "./transitions";
import type { World } from "./world";

type Declaration = Pick<Step, "proposed" | "deployed"> & { readonly object: ObjectName };

/** Finds objects that two URNs lay claim to. */
export class Collisions {
  readonly #declarations: ClusterIndex<Declaration>;
  /** The deployed resources that the program has declared so far. */
  readonly #redeclared = new Set<Deployed>();
  readonly #seen = new Map<string | undefined, Pick<Step, "proposed" | "deployed">>();

  /** The objects that another resource takes over, each with that change. */
  readonly takenOver = new Map<Thing | undefined, Transition>();

  constructor(
    private readonly world: World,
    private readonly providers: ProviderChanges,
  ) {
    this.#declarations = new ClusterIndex(world.clusters);
  }

  /** Nothing where the name is generated or unknown, or the object is only rendered to a file. */
  objectOf(proposed: Proposed): ObjectName | undefined {
    const kind = kindOf(proposed);
    const name =
      kind && !isAutoNamed(proposed) && !isRendering(proposed.provider)
        ? knownText(declared(proposed, kind, "name"))
        : undefined;
    if (!kind || name === undefined) return undefined;
    if (this.world.inventory.isClusterScoped(kind.groupKind)) return { ...kind, namespace: undefined, name };
    const spelled = declared(proposed, kind, "namespace");
    if (spelled === undefined)
      return { ...kind, namespace: proposed.provider && this.world.clusters.defaultNamespace(proposed.provider), name };
    const namespace = knownText(spelled);
    return namespace === undefined ? undefined : { ...kind, namespace, name };
  }

  observe({ proposed, deployed, object }: Pick<Step, "proposed" | "deployed" | "object">): Collision | undefined {
    if (deployed) this.#redeclared.add(deployed);
    this.#seen.set(proposed.urn, { proposed, deployed });
    if (!object || this.world.inventory.ignores(object)) return undefined;
    const declaration = { proposed, deployed, object };
    const rivals = this.#declarations.likely(objectKey(object), proposed.provider);
    const arriving = this.#arrives(declaration);
    const twin = rivals.find(
      (rival) =>
        (arriving || this.#arrives(rival)) && this.#compare(rival.proposed.provider, proposed.provider) === "same",
    );
    this.#declarations.add(objectKey(object), proposed.provider, declaration);
    if (twin) return arriving ? this.#declaredTwice(twin, declaration) : this.#declaredTwice(declaration, twin);
    if (!arriving) return undefined;

    const holder = this.world.inventory
      .namedOn(
        object,
        proposed.provider,
        proposed.provider && (this.providers.continues(proposed.provider) ?? proposed.provider),
      )
      .find((thing) => thing.resource !== deployed && this.#deletes(thing) && this.#meets(thing, proposed) === "same");
    if (!holder) return undefined;
    const { resource, installed } = holder;
    const how = resource.pendingDeletion
      ? "pending-deletion"
      : installed
        ? "installed"
        : this.#redeclared.has(resource)
          ? "handed-over"
          : "renamed";
    // The holder may yet turn up in this run, and then this is a second declaration.
    return this.#takeover(how, holder, proposed, how === "renamed" ? [sharing(resource, proposed)] : []);
  }

  /** Removed resources whose object the program still declares. Here a cluster that is only perhaps the same one counts. */
  ofRemoved(removed: readonly Deployed[]): Collision[] {
    return removed.flatMap((resource) => {
      const thing = resource.retainOnDelete ? undefined : this.world.inventory.thingOf(resource);
      const provider = this.world.stack.providerOf(resource);
      const providers = [provider, this.world.inventory.reconfigured.get(provider) ?? provider];
      const rivals = thing?.object ? this.#declarations.get(objectKey(thing.object), ...providers) : [];
      const heir =
        thing &&
        rivals.find((rival) => {
          const sameness = this.#meets(thing, rival.proposed);
          return sameness === "same" || (sameness === "perhaps" && this.#arrives(rival));
        });
      return thing && heir
        ? [this.#takeover(this.#arrives(heir) ? "renamed" : "removed", thing, heir.proposed, [])]
        : [];
    });
  }

  /** Whether the resource is new to this object. Two that already share one in the state are left in peace. */
  #arrives({ deployed, object }: Declaration): boolean {
    const before = deployed && this.world.inventory.thingOf(deployed)?.object;
    return (
      !deployed ||
      (before !== undefined &&
        (before.name !== object.name || (object.namespace !== undefined && before.namespace !== object.namespace)))
    );
  }

  #deletes({ resource, installed }: Thing): boolean {
    return !resource.retainOnDelete && !(installed && resource.pendingDeletion);
  }

  #meets(thing: Thing, proposed: Proposed): Sameness {
    const provider = this.world.stack.providerOf(thing.resource);
    const continued =
      provider &&
      proposed.provider &&
      this.providers.continues(proposed.provider) === provider &&
      !this.world.replaced.covers(provider, "may");
    return continued ? "same" : this.#compare(provider, proposed.provider, false);
  }

  #compare(one: Provider | undefined, other: Provider | undefined, bothProposed = true): Sameness {
    return bothProposed && one?.urn === other?.urn ? "same" : this.world.clusters.compare(one, other);
  }

  #declaredTwice(first: Declaration, second: Declaration): Collision {
    const holder = first.deployed && !this.#arrives(first) ? first.deployed : undefined;
    const urns = [first.proposed.urn, second.proposed.urn].sort();
    const own: Transition = holder
      ? sharing(holder, second.proposed)
      : { is: "collision", verb: "share", subject: first.object.kind, facts: urns };
    const partOf = holder ? [takingOver(holder, second.proposed)] : [];
    return {
      is: "collision",
      follows: [],
      how: "declared-twice",
      certainty: "will",
      object: first.object,
      holder: holder ?? first.proposed,
      newcomer: second.proposed,
      casualties: [],
      transition: own,
      partOf,
    };
  }

  #takeover(how: Collision["how"], thing: Thing, newcomer: Proposed, partOf: Transition[]): Collision {
    const collision = this.#collision(how, thing, newcomer, partOf);
    // Only this object is accounted for: what lies in it may have been dropped from the program as well.
    this.takenOver.set(thing, collision.transition);
    return collision;
  }

  #collision(how: Collision["how"], thing: Thing, newcomer: Proposed, partOf: Transition[]): Collision {
    const casualties = spread([thing], this.world.inventory);
    const object = thing.object as ObjectName;
    const collision = {
      is: "collision",
      follows: [],
      how,
      certainty: "will",
      object,
      holder: thing.resource,
      newcomer,
      casualties,
      transition: takingOver(thing.resource, newcomer),
      partOf,
    } as const;
    const parents = this.#renamedParents(thing.resource, newcomer);
    if (!parents) return collision;
    const ofParents = takingOver(parents.holder, parents.newcomer);
    // After an update that failed midway both parents are deployed, and an alias between them is too late.
    if (how !== "renamed" || this.#seen.get(parents.newcomer.urn)?.deployed)
      return { ...collision, partOf: [...partOf, ofParents] };
    return { ...collision, ...parents, casualties: this.#below(parents.holder), transition: ofParents };
  }

  /** The outermost ancestors whose alias this resource would inherit. A child's name follows its parent's, if it begins with it. */
  #renamedParents(holder: Deployed, newcomer: Proposed): { holder: Deployed; newcomer: Proposed } | undefined {
    const [old, next] = [this.world.stack.get(holder.parent), this.#seen.get(newcomer.parent)?.proposed];
    if (
      !old ||
      !next ||
      old.type === ROOT_TYPE ||
      next.type === ROOT_TYPE ||
      this.#redeclared.has(old) ||
      holder.type !== newcomer.type
    )
      return undefined;
    const inherited = newcomer.name.startsWith(next.name)
      ? old.name + newcomer.name.slice(next.name.length)
      : newcomer.name;
    return inherited === holder.name ? (this.#renamedParents(old, next) ?? { holder: old, newcomer: next }) : undefined;
  }

  readonly #below = memoised((ancestor: Deployed) => {
    const family = new Set([ancestor]);
    for (const member of family) for (const child of this.world.stack.childrenOf(member)) family.add(child);
    return casualtiesOf(family, this.world.inventory);
  });
}

function takingOver(holder: Deployed, newcomer: Proposed): Transition {
  return transition("collision", "rename", holder, newcomer.urn);
}

function sharing(holder: Deployed, newcomer: Proposed): Transition {
  return transition("collision", "share", holder, "shared", newcomer.urn);
}
