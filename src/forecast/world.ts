import { Clusters, type Host } from "../kubernetes/clusters";
import { DeployedStack } from "../model/deployed-stack";
import type { CannotJudge } from "../model/errors";
import type { Deployed } from "../model/resources";
import { matchesAnyStack, type ConfigPlace, type StackName } from "../model/stack-name";
import { Ledger, type Casualty } from "./casualties";
import type { Certainty, Change } from "./changes";
import { LiveClusters } from "./cluster/live-cluster";
import { Inventory, type Guard, type Thing } from "./inventory";
import type { Fate } from "./reasons";
import { Stakes } from "./stakes";
import type { Transition } from "./transitions";

/** What is known about a run before its first resource. */
export interface Start {
  readonly stack: StackName | undefined;
  readonly preview: boolean;
  readonly now: Date;
  readonly stackConfig: Readonly<Record<string, unknown>>;
  readonly env: NodeJS.ProcessEnv;
  readonly host: Host;
  /** The last state, or why it cannot be read. Nothing, where there is none to compare with. */
  readonly deployed: readonly Deployed[] | CannotJudge | undefined;
  /** Whether the command line asks to replace this URN. */
  readonly forces?: ((urn: string) => boolean) | undefined;
  /** Whether the engine refreshes first, and so may compare with another state than the one read. */
  readonly refreshes?: boolean | undefined;
  /** Set where the state's secrets could not be decrypted. It carries what a preview showed of them to its update. */
  readonly sealed?:
    | { remember(urn: string, facts: string, fate: Fate): void; recall(urn: string, facts: string): Fate | undefined }
    | undefined;
  /** Whether this is an audit, which reports what is merely still so, and advises on changes that nobody has made. */
  readonly thorough?: boolean | undefined;
  /** Whether this is a `pulumi destroy`, which runs no program. */
  readonly destroys?: boolean | undefined;
  /** Where a printed command is to put a waiver. */
  readonly configPlace?: ConfigPlace | undefined;
}

/** What is deployed, and what the run has done to it so far. */
export class World {
  readonly stack: DeployedStack;
  readonly clusters: Clusters;
  readonly inventory: Inventory;
  readonly stakes: Stakes;
  /** What could not be asked of a provider since the last step, and why: a line each. */
  readonly notAsked = new Set<string>();
  readonly live: LiveClusters;
  /** Whether the stack's own objects may go. */
  readonly isDisposable: boolean;
  /** Resources whose replacement is accounted for. */
  readonly replaced = new Ledger<Deployed>();
  /** Workloads that are replaced while their pods run on. */
  readonly orphaning = new Set<Deployed>();
  /** Resources that `deletedWith` spares, since its target is deleted at the end of the run. */
  readonly outliving = new Set<Deployed>();
  /** Resources that `replaceWith` replaces after their target, and so in the order that they choose. */
  readonly following = new Set<Deployed>();
  readonly #lostTo = new Map<Thing, Pick<Change, "certainty" | "transition">>();

  constructor(
    readonly start: Start,
    guard: Guard,
    /** A world of the same state and settings, whose indexes this one shares. */
    twin?: World,
  ) {
    this.stack = twin?.stack ?? new DeployedStack(Array.isArray(start.deployed) ? start.deployed : []);
    this.clusters = twin?.clusters ?? new Clusters(start.host);
    this.inventory = twin?.inventory ?? new Inventory(this.stack, this.clusters, guard);
    this.stakes = twin?.stakes ?? new Stakes(this.stack, this.clusters, this.inventory);
    this.live = twin?.live ?? new LiveClusters();
    this.isDisposable = start.stack !== undefined && matchesAnyStack(guard.disposableStacks, start.stack);
  }

  /** Records a change's casualties. If none of them is news, it returns the earlier changes that have them. */
  record(casualties: readonly Casualty[], certainty: Certainty, transition: Transition): Transition[] {
    const earlier = new Set<Transition>();
    for (const { thing } of casualties) {
      if (!this.isLost(thing, certainty)) this.#lostTo.set(thing, { certainty, transition });
      earlier.add(this.#lostTo.get(thing)?.transition ?? transition);
    }
    return earlier.has(transition) ? [] : [...earlier];
  }

  /** A "may" does not account for a "will". */
  isLost(thing: Thing | undefined, certainty: Certainty): boolean {
    const recorded = thing && this.#lostTo.get(thing)?.certainty;
    return recorded === "will" || recorded === certainty;
  }
}
