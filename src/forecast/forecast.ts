import type { Asking } from "../model/asking";
import { once } from "../model/collections";
import type { Deployed, Proposed, Settled } from "../model/resources";
import { isProviderType, ROOT_TYPE } from "../model/urn";
import type { Ending, Loss, Step } from "./changes";
import { Fallout } from "./cluster/fallout";
import { Collisions } from "./collisions";
import { Migrations } from "./migrations";
import { OwnChanges } from "./own-changes";
import { pendingDeletions } from "./pending";
import { ProviderChanges } from "./provider-changes";
import { abandoned, removals, sortMissing } from "./removals";
import { SealedSecrets } from "./sealed-secrets";
import { toStep } from "./step";
import { unforeseenReplacements } from "./unforeseen";
import { Unknowns } from "./unknowns";
import { Upgrades } from "./upgrades";
import type { World } from "./world";

/** Turns proposed resources, one at a time and in the engine's order, into the changes that they make. It does no I/O and knows no policy. */
export class Forecast {
  readonly #providers: ProviderChanges;
  readonly #own: OwnChanges;
  readonly #collisions: Collisions;
  readonly #unknowns: Unknowns;
  readonly #upgrades: Upgrades;
  readonly #fallout: Fallout;
  readonly #secrets: SealedSecrets;
  readonly #migrations: Migrations;
  readonly #steps = new Map<string, Step>();
  readonly #stepOf = new Map<Deployed, Step>();

  constructor(private readonly world: World) {
    this.#unknowns = new Unknowns(world, this.#steps, this.#stepOf);
    this.#providers = new ProviderChanges(world, this.#unknowns);
    this.#own = new OwnChanges(world, this.#stepOf, this.#providers, this.#unknowns);
    this.#migrations = new Migrations(world, this.#steps);
    this.#collisions = new Collisions(world, this.#providers);
    this.#upgrades = new Upgrades(world);
    this.#secrets = new SealedSecrets(world, this.#providers);
    this.#fallout = new Fallout(world, this.#unknowns);
  }

  /** What the next update deletes, whatever the program says. */
  begin(): Asking<Loss[]> {
    return this.#fallout.weigh(pendingDeletions(this.world));
  }

  *observe(proposed: Proposed): Asking<Step> {
    const deployed = this.world.stack.match(proposed) ?? (yield* this.#migrations.predecessorOf(proposed));
    this.#secrets.presume(proposed, deployed);
    const { loss, ...effect } = yield* isProviderType(proposed.type)
      ? this.#providers.ofProvider(proposed, deployed)
      : this.#providers.ofResource(proposed, deployed);
    const isLive = deployed?.custom && !deployed.external && !deployed.pendingReplacement;
    const own = isLive ? yield* this.#own.observe(proposed, deployed) : { losses: [] };
    const bySecrets = yield* this.#secrets.ofStep();
    const { drops, unseenUpgrades } = yield* this.#upgrades.observe(proposed, deployed);
    const object = this.#collisions.objectOf(proposed);
    const collision = this.#migrations.withhold(proposed, this.#collisions.observe({ proposed, deployed, object }));
    const losses = [loss, ...own.losses, ...bySecrets, ...drops, collision];
    const found = yield* this.#fallout.ofStep({ proposed, deployed, object, ...effect }, losses);
    const step = toStep(
      { proposed, deployed, object, ...effect, ...own, unseenUpgrades, ...found, ...this.#withNotAsked(found.losses) },
      this.#own.isReplaced(deployed),
    );
    this.#steps.set(proposed.urn, step);
    if (deployed) this.#stepOf.set(deployed, step);
    return step;
  }

  /** What could not be asked goes with the first loss, if there is one. */
  #withNotAsked([first, ...rest]: readonly Loss[]): Pick<Step, "losses" | "notAsked"> {
    const notAsked = [...this.world.notAsked];
    this.world.notAsked.clear();
    return first ? { losses: [{ ...first, notAsked }, ...rest], notAsked: [] } : { losses: [], notAsked };
  }

  /** `settled` holds, by URN, every resource that is left. */
  *finish(settled: ReadonlyMap<string, Settled>): Asking<Ending> {
    const { world } = this;
    const steps = [...this.#steps.values()];
    const bySecrets = yield* this.#secrets.ofPreview(this.#stepOf, settled);
    const replacements = yield* unforeseenReplacements(steps, settled, world);
    const overdue = this.#withNotAsked(yield* this.#unknowns.overdue(settled)).losses;
    const { migrated, renames } = yield* this.#migrations.finish(settled);
    const missing = world.stack.live.filter(
      (resource) =>
        resource.type !== ROOT_TYPE &&
        !this.#stepOf.has(resource) &&
        !settled.has(resource.urn) &&
        !migrated.has(resource),
    );
    const parents = once(() => new Set(steps.map(({ proposed }) => proposed.parent)));
    const providerOf = (child: Deployed): Proposed | undefined =>
      this.#stepOf.get(world.stack.providerOf(child) as Deployed)?.proposed;
    const sourcesOf = (urn = ""): Step[] =>
      (settled.get(urn)?.dependencies ?? []).flatMap((each) => this.#steps.get(each) ?? []);
    const sorted = yield* sortMissing(
      missing,
      {
        stepOf: (resource) => this.#stepOf.get(resource),
        hasChildren: ({ proposed }) => parents().has(proposed.urn),
        mayHaveUnknownInputs: ({ proposed }, child) =>
          this.#own.isUnconfigured(providerOf(child)) || sourcesOf(proposed.urn).some(this.#own.isChanging),
        sourcesOfUnknown: ({ proposed }, child) =>
          [
            ...(this.#own.isUnconfigured(providerOf(child)) ? sourcesOf(providerOf(child)?.urn) : []),
            ...sourcesOf(proposed.urn).filter(
              (source) =>
                source.kind !== "same" ||
                (!this.#own.isUnconfigured(providerOf(child)) && this.#own.isChanging(source)),
            ),
          ].map((source) => source.proposed.urn),
      },
      world,
    );
    const collisions = this.#collisions.ofRemoved(sorted.removed);
    const removed = [...(yield* removals(sorted, this.#collisions.takenOver, world)), ...abandoned(steps)];
    const isChanging = (urn: string): boolean =>
      this.#steps.has(urn) && this.#own.isChanging(this.#steps.get(urn) as Step);
    const { drops, unseenUpgrades } = yield* this.#upgrades.finish(settled, isChanging);
    const stated = [...bySecrets, ...replacements, ...overdue, ...drops, ...renames, ...collisions, ...removed];
    const losses = yield* this.#fallout.finish(stated, sorted.removed, settled);
    return { steps, losses, unrendered: sorted.unrendered, unseenUpgrades };
  }
}
