import { Clusters, type Host } from "../kubernetes/clusters";
import type { Deployed } from "../model/resources";
import { Ledger, type Casualty } from "./casualties";
import type { Certainty, PlannedStep } from "./changes";
import { DeployedStack } from "./deployed-stack";
import { Inventory, type Guard, type Thing } from "./inventory";

/** What is known about a run before its first resource. */
export interface Setting {
  readonly deployed: readonly Deployed[];
  readonly host: Host;
  readonly guard: Guard;
  readonly preview: boolean;
  /** The engine's decisions, by deployed URN. They take the place of the forecast. */
  readonly plan?: ReadonlyMap<string, PlannedStep> | undefined;
  /** Whether the command line asks to replace this URN. */
  readonly forces?: ((urn: string) => boolean) | undefined;
  /** Whether the engine refreshes first, and so may compare with another state than the one read. */
  readonly refreshes?: boolean | undefined;
}

/** What the parts of one forecast share. */
export class World {
  readonly stack: DeployedStack;
  readonly clusters: Clusters;
  readonly inventory: Inventory;
  readonly plan: Setting["plan"];
  /** Resources whose replacement is accounted for. */
  readonly replaced = new Ledger<Deployed>();
  /** Workloads that are replaced while their pods run on. */
  readonly orphaning = new Set<Deployed>();
  /** Resources that `deletedWith` spares, since its target is deleted at the end of the run. */
  readonly outliving = new Set<Deployed>();
  readonly #lost = new Ledger<Thing>();

  constructor(readonly setting: Setting) {
    this.stack = new DeployedStack(setting.deployed);
    this.clusters = new Clusters(setting.host);
    this.inventory = new Inventory(this.stack, this.clusters, setting.guard);
    this.plan = setting.plan;
  }

  /** Records a change's casualties, and tells whether any of them is news. */
  claim(casualties: readonly Casualty[], certainty: Certainty): boolean {
    const things = casualties.map(({ thing }) => thing);
    const news = things.some((thing) => !this.#lost.covers(thing, certainty));
    this.#lost.record(things, certainty);
    return news;
  }

  /** Whether an earlier change accounts for the loss of this resource's object, and so of all in it. */
  isLost(resource: Deployed, certainty: Certainty): boolean {
    const thing = this.inventory.thingOf(resource);
    return thing !== undefined && this.#lost.covers(thing, certainty);
  }
}
