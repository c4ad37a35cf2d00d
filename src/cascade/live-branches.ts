// Grows deletion trees by what only the cluster shows: a container's live contents, and what the garbage collector takes.
import type { KnownObject } from "../inventory/inventory";
import { RELEASE } from "../kubernetes/kinds";
import { orphansDependents } from "../kubernetes/lifecycle";
import { isBuiltIn, objectKey } from "../kubernetes/objects";
import { STATEFUL_SET } from "../kubernetes/stateful-sets";
import { unlistedLosses } from "../losses/helm/uninstall";
import type { LossContext } from "../losses/loss";
import { together, type Asking } from "../model/asking";
import type { Branch, DeletionTree } from "./deletion-tree";
import { CONTAINERS, guardedIn, type Contents } from "./live-contents";
import { ownerGraph, type Dependent } from "./owner-graph";

export interface Growing {
  readonly tree: DeletionTree;
  /** Nothing is deleted in this run: the tree is what a later deletion would take. */
  readonly isSupposed: boolean;
  /** Whether an object stops being owned before its owner is deleted. */
  readonly letsGo: (dependent: KnownObject, owner: KnownObject) => boolean;
}

type Leaf = readonly [growing: Growing, object: KnownObject];

export class LiveBranches {
  /** What the run deletes so far. An object goes with the last of its owners, whichever change that is. */
  readonly #gone = new Set<string>();
  readonly #graphs = new Map<string, Map<string, Dependent[]>>();
  readonly #contents = new Map<KnownObject, Contents>();
  readonly #clusterScoped = new Set<KnownObject>();

  constructor(private readonly context: LossContext) {}

  /** The trees grow a level at a time, so that each level's questions are asked side by side. */
  *grow(trees: readonly Growing[]): Asking<void> {
    const { inventory, live } = this.context;
    let leaves = trees.flatMap((growing) => growing.tree.objects.map((object): Leaf => [growing, object]));
    while (leaves.length) {
      leaves = leaves.filter(([, { ref }]) => ref && !inventory.ignores(ref));
      const owners = leaves.filter(([{ isSupposed }, object]) => !isSupposed && this.#takesDependents(object));
      yield* together(owners.map(([, object]) => this.#learnScope(object)));
      for (const [, object] of owners) this.#gone.add(live.keyOf(object, this.#keyOf(object)));
      // An owner's dependents are in its own namespace, which is listed anyway if that goes.
      const searched = owners.filter(([{ tree }, object]) => !tree.goesWithNamespace(object));
      const scopes = new Map(searched.map(([, object]) => [this.#scopeOf(object), object]));
      const containers = new Set(
        leaves
          .map(([, object]) => object)
          .filter(({ ref }) => CONTAINERS.has(ref?.groupKind) || ref?.groupKind === RELEASE),
      );
      yield* together([
        ...[...scopes].map(([scope, object]) => this.#loadGraph(scope, object)),
        ...[...containers].map((object) => this.#loadContents(object)),
      ]);
      leaves = [
        ...leaves.flatMap((leaf) => this.#addContents(leaf)),
        ...searched.flatMap((leaf) => this.#addOwned(leaf)),
      ];
    }
  }

  #takesDependents({ installed, resource, ref }: KnownObject): boolean {
    const orphans = !installed && orphansDependents(resource, this.context.stack.providerOf(resource));
    return !orphans && ref?.groupKind !== RELEASE;
  }

  /** A Release lists a custom resource under its own namespace, even one of a kind that lives in none. */
  *#learnScope(object: KnownObject): Asking<void> {
    const { ref, installed, undeclared } = object;
    if (!ref?.namespace || !installed || undeclared || isBuiltIn(ref)) return;
    const served = yield* this.context.live.clusterOf(object).ask("kinds", {});
    if (served?.some(({ group, kind, namespaced }) => !namespaced && `${group}/${kind}` === ref.groupKind))
      this.#clusterScoped.add(object);
  }

  #namespaceOf(object: KnownObject): string | undefined {
    return this.#clusterScoped.has(object) ? undefined : object.ref?.namespace;
  }

  #keyOf(object: KnownObject): string {
    return object.ref ? objectKey({ ...object.ref, namespace: this.#namespaceOf(object) }) : "";
  }

  #scopeOf(object: KnownObject): string {
    return this.context.live.keyOf(object, this.#namespaceOf(object) ?? "");
  }

  *#loadGraph(scope: string, near: KnownObject): Asking<void> {
    const { live } = this.context;
    if (this.#graphs.has(scope)) return;
    const { objects } = yield* guardedIn(this.#namespaceOf(near), near, live);
    this.#graphs.set(scope, yield* ownerGraph(objects, live.clusterOf(near)));
  }

  *#loadContents(object: KnownObject): Asking<void> {
    const { ref } = object;
    if (ref?.groupKind === RELEASE && !this.#contents.has(object))
      this.#contents.set(object, { objects: yield* unlistedLosses(object, this.context) });
    const find = CONTAINERS.get(ref?.groupKind);
    const isOrphaning = ref?.groupKind === STATEFUL_SET && !this.#takesDependents(object);
    if (ref && find && !isOrphaning && !this.#contents.has(object))
      this.#contents.set(object, yield* find(object, ref, this.context.live));
  }

  #addContents([growing, holder]: Leaf): Leaf[] {
    const { objects = [], complete, takenBy } = this.#contents.get(holder) ?? {};
    if (complete !== undefined) growing.tree.setListed(holder, complete);
    return this.#add(growing, objects, { holder, takenBy });
  }

  #addOwned([growing, holder]: Leaf): Leaf[] {
    const { live } = this.context;
    const dependents = this.#graphs.get(this.#scopeOf(holder))?.get(this.#keyOf(holder)) ?? [];
    const collected = dependents
      .filter(({ owners }) => owners.every((owner) => this.#gone.has(live.keyOf(holder, owner))))
      .map(({ object }) => live.object(object, holder))
      .filter((object) => !growing.letsGo(object, holder));
    const takenBy = holder.ref?.groupKind === STATEFUL_SET ? "retention" : "owner";
    return this.#add(growing, collected, { holder, takenBy });
  }

  #add(growing: Growing, objects: readonly KnownObject[], branch: Branch): Leaf[] {
    const { start, live } = this.context;
    // What is on its way out already is no loss of this change. In an update, this change may be why.
    const standing = objects.filter((object) => !(start.preview && live.seen.get(object)?.deleting));
    return growing.tree.add(standing, { ...branch, revealed: true }).map((object) => [growing, object]);
  }
}
