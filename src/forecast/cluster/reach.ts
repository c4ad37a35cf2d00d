import { NAMESPACE, RELEASE } from "../../kubernetes/kinds";
import { orphansDependents } from "../../kubernetes/lifecycle";
import { isBuiltIn, objectKey } from "../../kubernetes/objects";
import { STATEFUL_SET } from "../../kubernetes/stateful-sets";
import { together, type Asking } from "../../model/asking";
import type { Casualty } from "../casualties";
import type { Thing } from "../inventory";
import type { World } from "../world";
import { CONTAINERS, guardedIn, type Contents } from "./contents";
import { ownerGraph, type Dependent } from "./owner-graph";
import type { Sightings } from "./sightings";

/** Why a thing goes, and whether all that goes with it is known. */
export interface Branch extends Pick<Casualty, "takenBy" | "listed"> {
  readonly holder: Thing | undefined;
}

/** All that one change deletes, guarded or not. */
export type Tree = Map<Thing, Branch>;
type Leaf = readonly [tree: Tree, thing: Thing];

/** Grows trees of deleted things by all that goes with them. */
export class Reach {
  /** What the run deletes so far. An object goes with the last of its owners, whichever change that is. */
  readonly #gone = new Set<string>();
  readonly #graphs = new Map<string, Map<string, Dependent[]>>();
  readonly #contents = new Map<Thing, Contents>();
  readonly #global = new Set<Thing>();

  /** For each tree, the objects that stop being owned before their owner is deleted. */
  readonly letGo = new WeakMap<Tree, (dependent: Thing, owner: Thing) => boolean>();

  constructor(
    private readonly world: World,
    private readonly seen: Sightings,
  ) {}

  /** With `isSupposed`, nothing is deleted in this run: the trees are what a later deletion would take. */
  *grow(trees: readonly Tree[], isSupposed = false): Asking<void> {
    let leaves = trees.flatMap((tree) => [...tree.keys()].map((thing): Leaf => [tree, thing]));
    while (leaves.length) {
      leaves = leaves.filter(([, { object }]) => object && !this.world.inventory.ignores(object));
      const owners = isSupposed ? [] : leaves.filter(([, thing]) => this.#takesDependents(thing));
      yield* together(owners.map(([, thing]) => this.#learnScope(thing)));
      for (const [, thing] of owners) this.#gone.add(this.seen.keyOf(thing, this.#keyOf(thing)));
      const searched = owners.filter((leaf) => !this.#goesWithNamespace(leaf));
      const scopes = new Map(searched.map(([, thing]) => [this.#scopeOf(thing), thing]));
      const containers = new Set(leaves.flatMap(([, thing]) => (CONTAINERS.has(thing.object?.groupKind) ? thing : [])));
      yield* together([
        ...[...scopes].map(([scope, thing]) => this.#loadGraph(scope, thing)),
        ...[...containers].map((thing) => this.#loadContents(thing)),
      ]);
      leaves = [
        ...leaves.flatMap((leaf) => this.#addContents(leaf)),
        ...searched.flatMap((leaf) => this.#addOwned(leaf)),
      ];
    }
  }

  #takesDependents(thing: Thing): boolean {
    const { installed, resource, object } = thing;
    const orphans = !installed && orphansDependents(resource, this.world.stack.providerOf(resource));
    return !orphans && object?.groupKind !== RELEASE;
  }

  /** An owner's dependents are in its own namespace, which is listed anyway if that goes. */
  #goesWithNamespace([tree, thing]: Leaf): boolean {
    for (let each: Thing | undefined = thing; each; each = tree.get(each)?.holder) {
      if (each.object?.groupKind === NAMESPACE && (each === thing || each.name === thing.object?.namespace))
        return true;
    }
    return false;
  }

  /** A Release lists a custom resource under its own namespace, even one of a kind that lives in none. */
  *#learnScope(thing: Thing): Asking<void> {
    const { object, installed, undeclared } = thing;
    if (!object?.namespace || !installed || undeclared || isBuiltIn(object)) return;
    const served = yield* this.seen.clusterOf(thing).ask("kinds", {});
    if (served?.some(({ group, kind, namespaced }) => !namespaced && `${group}/${kind}` === object.groupKind))
      this.#global.add(thing);
  }

  #namespaceOf(thing: Thing): string | undefined {
    return this.#global.has(thing) ? undefined : thing.object?.namespace;
  }

  #keyOf(thing: Thing): string {
    return thing.object ? objectKey({ ...thing.object, namespace: this.#namespaceOf(thing) }) : "";
  }

  #scopeOf(thing: Thing): string {
    return this.seen.keyOf(thing, this.#namespaceOf(thing) ?? "");
  }

  *#loadGraph(scope: string, near: Thing): Asking<void> {
    if (this.#graphs.has(scope)) return;
    const { objects } = yield* guardedIn(this.#namespaceOf(near), near, this.seen);
    this.#graphs.set(scope, yield* ownerGraph(objects, this.seen.clusterOf(near)));
  }

  *#loadContents(thing: Thing): Asking<void> {
    const { object } = thing;
    const find = CONTAINERS.get(object?.groupKind);
    const isOrphaning = object?.groupKind === STATEFUL_SET && !this.#takesDependents(thing);
    if (object && find && !isOrphaning && !this.#contents.has(thing))
      this.#contents.set(thing, yield* find(thing, object, this.seen));
  }

  #addContents([tree, holder]: Leaf): Leaf[] {
    const { things = [], complete, takenBy } = this.#contents.get(holder) ?? {};
    if (complete !== undefined) tree.set(holder, { holder: undefined, ...tree.get(holder), listed: complete });
    // The state knows of contents too, which is all there is to go by where the cluster gave no list.
    const declared = tree.get(holder)?.holder && complete === false ? this.world.inventory.contents(holder) : [];
    return [...things, ...declared].flatMap((thing) => this.#add(tree, thing, { holder, takenBy }));
  }

  #addOwned([tree, holder]: Leaf): Leaf[] {
    const dependents = this.#graphs.get(this.#scopeOf(holder))?.get(this.#keyOf(holder));
    const takenBy = holder.object?.groupKind === STATEFUL_SET ? "retention" : "owner";
    return (dependents ?? [])
      .filter(({ owners }) => owners.every((owner) => this.#gone.has(this.seen.keyOf(holder, owner))))
      .map(({ object }) => this.seen.thing(object, holder))
      .filter((thing) => !this.letGo.get(tree)?.(thing, holder))
      .flatMap((thing) => this.#add(tree, thing, { holder, takenBy }));
  }

  #add(tree: Tree, thing: Thing, branch: Branch): Leaf[] {
    // What is on its way out already is no loss of this change. In an update, this change may be why.
    if (tree.has(thing) || (this.world.start.preview && this.seen.live.get(thing)?.deleting)) return [];
    tree.set(thing, branch);
    return [[tree, thing]];
  }
}
