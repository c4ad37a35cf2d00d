import type { Worth } from "../kubernetes/kinds";
import { isBuiltIn, kindOf, patchedKind } from "../kubernetes/objects";
import type { DeployedStack } from "../model/deployed-stack";
import type { Deployed } from "../model/resources";
import { valueAt } from "../model/values";
import type { Inventory, Thing } from "./inventory";
import type { Certainty } from "./reasons";
import type { Transition } from "./transitions";

/** A guarded thing that a change deletes. */
export interface Casualty {
  readonly thing: Thing;
  readonly worth: Worth;
  /** The casualty that takes it along: its Namespace, CRD, Release or cluster. */
  readonly within: Thing | undefined;
  /** No resource that the engine deletes shows this loss. */
  readonly revealed?: true;
  /** What deletes it, if not the engine or a container: the garbage collector, a retention policy, Flux or Argo CD. */
  readonly takenBy?: "owner" | "retention" | "gitops" | undefined;
  readonly ownedBy?: Thing | undefined;
  /** Whether the cluster gave all the contents of this container. */
  readonly listed?: boolean | undefined;
  /** It is not this stack's. */
  readonly foreign?: true;
  /** The stack declares it, but did not create it. */
  readonly adopted?: true;
  readonly managedBy?: string | undefined;
  readonly size?: string | undefined;
  readonly disk?: "deleted" | "retained" | undefined;
}

/** A change that deletes something. */
export interface Change {
  readonly certainty: Certainty;
  readonly cause: Deployed;
  readonly casualties: readonly Casualty[];
  readonly transition: Transition;
  /** What could not be asked of a provider, and why. */
  readonly notAsked?: readonly string[];
  /** Other changes that this one is a part of, or another view of. A waiver for any of them holds for this. */
  readonly partOf: readonly Transition[];
  /** Earlier changes of this run that bring this one about, and that together already have all its casualties. */
  readonly follows: readonly Transition[];
  /** Why it counts in a disposable stack: objects of others go, or may. */
  readonly despiteDisposable?: "others" | "unseen";
}

/** What is lost when the engine deletes these resources. `retainOnDelete` spares a resource, but not from its container. */
export function casualtiesOf(deleted: Iterable<Deployed>, inventory: Inventory): Casualty[] {
  const roots = [...deleted].flatMap((resource) =>
    resource.retainOnDelete ? [] : (inventory.deletedBy(resource) ?? []),
  );
  return spread(roots, inventory);
}

/**
 * The engine does not delete a resource whose `deletedWith` goes too. A built-in object takes along only what it contains or owns.
 * Of anything else Holdfast believes what the option says.
 */
export function outlives(resource: Deployed, goes: (other: Deployed) => boolean, stack: DeployedStack): boolean {
  const other = stack.get(resource.deletedWith);
  const kind = other && goes(other) ? kindOf(other) : undefined;
  return (
    kind !== undefined &&
    isBuiltIn(kind) &&
    kindOf(resource) !== undefined &&
    valueAt(resource.outputs, "metadata", "ownerReferences") === undefined
  );
}

export function spread(roots: readonly Thing[], inventory: Inventory): Casualty[] {
  const containers = new Map<Thing, Thing | undefined>(roots.map((thing) => [thing, undefined]));
  const encloses = (outer: Thing, inner: Thing | undefined): boolean =>
    inner !== undefined && (inner === outer || encloses(outer, containers.get(inner)));
  // A Map visits what is added during the walk, so this runs until nothing more is found.
  for (const thing of containers.keys()) {
    for (const content of inventory.contents(thing)) {
      const holder = containers.get(content);
      const closer =
        holder === undefined || encloses(holder, thing) || (content.installed && content.resource === thing.resource);
      // A chart can install the very Namespace that its Release lives in.
      if (closer && !encloses(content, thing)) containers.set(content, thing);
    }
  }
  const guardedAround = (thing: Thing): Thing | undefined => {
    const container = containers.get(thing);
    return container && !inventory.worthOf(container) ? guardedAround(container) : container;
  };
  return [...containers.keys()].flatMap((thing) => {
    const worth = inventory.worthOf(thing);
    return worth ? [{ thing, worth, within: guardedAround(thing) }] : [];
  });
}

/** Leaves out each change whose casualties all go with a larger one, as a claim goes with its removed Namespace. */
export function outermost<Each extends Change>(changes: readonly Each[]): Each[] {
  const lost = new Ledger<Thing>();
  const isPatch = ({ cause }: Each): number => Number(patchedKind(cause) !== undefined);
  const bySize = changes.toSorted(
    (a, b) =>
      b.casualties.length - a.casualties.length || isPatch(a) - isPatch(b) || (a.cause.urn < b.cause.urn ? -1 : 1),
  );
  return bySize.filter(({ casualties, certainty, follows }) => {
    const things = casualties.map(({ thing }) => thing);
    const isWithin = things.length > 0 && things.every((thing) => lost.covers(thing, certainty));
    if (!follows.length) lost.record(things, certainty);
    return !isWithin;
  });
}

/** What earlier changes of this run already account for. */
export class Ledger<Item> {
  readonly #entries = new Map<Item, Certainty>();

  record(items: Iterable<Item>, certainty: Certainty): void {
    for (const item of items) if (this.#entries.get(item) !== "will") this.#entries.set(item, certainty);
  }

  /** A "may" does not account for a "will". */
  covers(item: Item, certainty: Certainty): boolean {
    const recorded = this.#entries.get(item);
    return recorded === "will" || recorded === certainty;
  }
}
