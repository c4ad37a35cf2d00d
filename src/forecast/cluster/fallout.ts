import { RELEASE } from "../../kubernetes/kinds";
import { listOf, textAt } from "../../kubernetes/live-objects";
import { together, type Asking } from "../../model/asking";
import type { Deployed, Proposed, Resource, Settled } from "../../model/resources";
import { valueAt } from "../../model/values";
import { outermost, type Casualty } from "../casualties";
import type { Loss, Step } from "../changes";
import type { Thing } from "../inventory";
import type { Unknowns } from "../unknowns";
import type { World } from "../world";
import { Disks } from "./disks";
import { beyondOwn } from "./disposable";
import { identitiesOf, withIdentities } from "./identity";
import { Reach, type Tree } from "./reach";
import { SideEffects } from "./side-effects";
import { Sightings } from "./sightings";
import { holdsOthers, takeover, Takeovers } from "./takeover";

type Facts = Pick<Step, "proposed" | "deployed" | "object" | "repointed">;
type Weighed = Pick<Loss, "casualties" | "follows">;

/** Adds to each loss what the cluster deletes with it, and states the losses that only it causes. */
export class Fallout {
  readonly #seen: Sightings;
  readonly #reach: Reach;
  readonly #disks: Disks;
  readonly #sideEffects: SideEffects;
  readonly #takeovers: Takeovers;
  /** Many losses can share one list of casualties, as when each resource moves to another provider. */
  readonly #weighed = new WeakMap<readonly Casualty[], Weighed>();
  readonly #redeclared = new Map<Deployed | undefined, Proposed>();

  constructor(
    private readonly world: World,
    private readonly unknowns: Unknowns,
  ) {
    this.#seen = new Sightings(world);
    this.#reach = new Reach(world, this.#seen);
    this.#disks = new Disks(this.#seen);
    this.#sideEffects = new SideEffects(world, this.#seen, this.#disks);
    this.#takeovers = new Takeovers(world);
  }

  *ofStep(
    facts: Facts,
    losses: readonly (Loss | undefined)[],
  ): Asking<Pick<Step, "losses" | "exists" | "holdsOthers" | "exposesDisk" | "repointed" | "leftToUpdate">> {
    const { proposed, repointed } = facts;
    this.#redeclared.set(facts.deployed, proposed);
    const { effect, exposesDisk } = yield* this.#sideEffects.ofStep(proposed, facts.deployed);
    const leftToUpdate =
      effect?.certainty === "may" &&
      (this.unknowns.isWaiting(effect.cause) ||
        (yield* this.unknowns.defer({ proposed, deployed: effect.cause }, ["spec"], () => this.weigh([effect]))));
    const stated = yield* this.weigh([...losses, leftToUpdate ? undefined : effect]);
    const { exists, loss } = yield* takeover(facts, this.world, this.#seen);
    const [taken] = loss ? (yield* this.#complete([loss], true)).filter(holdsOthers) : [];
    const takeovers =
      loss && taken ? yield* this.#takeovers.observe({ ...loss, casualties: taken.casualties }, facts.deployed) : [];
    const identities = repointed && (yield* identitiesOf(repointed.from, repointed.to, this.world));
    return {
      losses: [...stated, ...takeovers],
      exists,
      exposesDisk,
      holdsOthers: taken !== undefined,
      ...(leftToUpdate && { leftToUpdate }),
      repointed: repointed && { ...repointed, identities },
    };
  }

  /** Weighs the losses that the end of the run shows, and adds those that only the cluster then causes. */
  *finish(given: readonly Loss[], removed: readonly Deployed[], settled: ReadonlyMap<string, Settled>): Asking<Loss[]> {
    const losses = yield* this.weigh(given);
    const effects = yield* this.weigh(yield* this.#sideEffects.finish(removed, losses));
    return [...this.#takeovers.finish(settled), ...losses, ...effects];
  }

  /** Completes each loss, and keeps those that do harm. */
  *weigh(given: readonly (Loss | undefined)[]): Asking<Loss[]> {
    const losses = given.filter((loss) => loss !== undefined);
    if (!losses.length) return [];
    const complete = yield* this.#complete(losses, false);
    // Two resources on one object are harmful whatever its kind.
    const harmful = yield* together(
      complete
        .filter((loss) => loss.casualties.length || loss.is === "collision")
        .map((loss) => withIdentities(loss, this.world)),
    );
    // A removal that the state shows is always kept, so that waivers do not depend on the cluster's answers.
    const outer = new Set<Loss>(outermost(harmful.filter((loss) => loss.is === "removal")));
    const kept = harmful.filter(
      (loss) => loss.is !== "removal" || outer.has(loss) || loss.casualties.some(({ revealed }) => !revealed),
    );
    return this.world.isDisposable ? kept.flatMap((loss) => beyondOwn(loss) ?? []) : kept;
  }

  *#complete(losses: readonly Loss[], isSupposed: boolean): Asking<Loss[]> {
    const fresh = losses.filter(({ casualties }) => !this.#weighed.has(casualties));
    for (const volume of fresh.flatMap((loss) => (loss.is === "drop" ? loss.deletingDisks : [])))
      this.#disks.flipped.add(this.#seen.keyOf(volume));
    const grown = fresh.map((loss) => [loss, this.#treeOf(loss)] as const);
    const trees = grown.map(([, tree]) => tree);
    yield* this.#reach.grow(trees, isSupposed);
    yield* this.#disks.load(
      new Set(trees.flatMap((tree) => [...tree.keys()].filter((each) => this.#seen.worthOf(each)))),
    );
    const weighed = new Map(grown.map(([loss, tree]) => [loss, this.#withTree(loss, tree)]));
    return losses.map((loss) => ({ ...loss, ...(weighed.get(loss) ?? this.#weighed.get(loss.casualties)) }));
  }

  /** The casualties that the state shows, and the unguarded objects that go, since those can own guarded ones. */
  #treeOf(loss: Loss): Tree {
    const { inventory } = this.world;
    const tree: Tree = new Map(loss.casualties.map(({ thing, within }) => [thing, { holder: within }]));
    const plant = (thing: Thing, holder?: Thing): void => {
      if (!tree.has(thing) && !inventory.worthOf(thing)) tree.set(thing, { holder });
    };
    for (const resource of "deleted" in loss ? (loss.deleted ?? []) : []) {
      const thing = resource.retainOnDelete ? undefined : inventory.deletedBy(resource);
      if (thing) plant(thing);
      if (thing?.object?.groupKind === RELEASE) for (const each of inventory.contents(thing)) plant(each, thing);
    }
    if (loss.is === "drop") for (const thing of loss.leaving) plant(thing);
    if (loss.is === "removal" || (loss.is === "replacement" && !loss.deleteFirst))
      this.#reach.letGo.set(tree, (dependent, owner) => this.#letsGo(dependent, owner, loss.is === "replacement"));
    return tree;
  }

  /** Whether the program itself takes the reference out, or points it at a successor. Its updates come before its deletes. */
  #letsGo({ resource, installed }: Thing, owner: Thing, hasSuccessor: boolean): boolean {
    const refers = ({ inputs }: Resource): boolean =>
      listOf(valueAt(inputs, "metadata", "ownerReferences")).some((each) => textAt(each, "name") === owner.name);
    if (installed || !refers(resource)) return false;
    const next = this.#redeclared.get(resource);
    if (next) return !refers(next);
    return hasSuccessor && (resource.propertyDependencies.metadata ?? []).includes(owner.resource.urn);
  }

  #withTree(loss: Loss, tree: Tree): Weighed {
    const seen = this.#seen;
    const stated = new Map(loss.casualties.map((casualty) => [casualty.thing, casualty]));
    const worthOf = (thing: Thing): Casualty["worth"] | undefined => stated.get(thing)?.worth ?? seen.worthOf(thing);
    const guardedAround = (thing: Thing): Thing | undefined => {
      let holder = tree.get(thing)?.holder;
      while (holder && !worthOf(holder)) holder = tree.get(holder)?.holder;
      return holder;
    };
    const casualties = [...tree].flatMap(([thing, { holder, listed, takenBy }]): Casualty[] => {
      const [worth, within] = [worthOf(thing), guardedAround(thing)];
      const ownedBy = takenBy === "owner" ? holder : undefined;
      const found = stated.get(thing) ?? (worth && { thing, worth, within, takenBy, ownedBy, revealed: true as const });
      return found ? [{ ...found, listed, ...seen.whose(thing), ...this.#disks.of(thing) }] : [];
    });
    const weighed = { casualties, follows: this.#follows(loss, casualties) };
    if (loss.casualties.length) this.#weighed.set(loss.casualties, weighed);
    return weighed;
  }

  /** Earlier changes explain a loss only if they have its new casualties too. */
  #follows(loss: Loss, casualties: readonly Casualty[]): Loss["follows"] {
    const revealed = casualties.filter((casualty) => casualty.revealed);
    if (!revealed.length || loss.is === "removal" || loss.is === "collision" || loss.is === "takeover")
      return loss.follows;
    const earlier = this.world.record(revealed, loss.certainty, loss.transition);
    const wasExplained = loss.follows.length > 0 || !loss.casualties.length;
    return earlier.length && wasExplained ? [...loss.follows, ...earlier] : [];
  }
}
