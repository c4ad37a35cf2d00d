import type { KnownObject } from "../inventory/inventory";
import type { Worth } from "../kubernetes/kinds";
import type { Loss } from "../losses/loss";
import type { WaiverKey } from "../losses/waiver-keys";

/** A guarded object that a change deletes. */
export interface Casualty {
  readonly object: KnownObject;
  readonly worth: Worth;
  /** The casualty that takes it along: its Namespace, CRD, Release or cluster. */
  readonly within: KnownObject | undefined;
  /** No resource that the engine deletes shows this loss. */
  readonly revealed?: true | undefined;
  /** What deletes it, if not the engine or a container: the garbage collector, a retention policy, Flux or Argo CD. */
  readonly takenBy?: "owner" | "retention" | "gitops" | undefined;
  readonly ownedBy?: KnownObject | undefined;
  /** Whether the cluster gave all the contents of this container. */
  readonly listed?: boolean | undefined;
  /** It is not this stack's. */
  readonly foreign?: true;
  /** The stack declares it, but did not create it. */
  readonly adopted?: true;
  readonly managedBy?: string | undefined;
  /** What to call its cluster: `cluster "prod"`. */
  readonly cluster?: string | undefined;
  readonly size?: string | undefined;
  readonly disk?: "deleted" | "retained" | undefined;
}

/** What the cascade adds to a loss. */
export interface Damage {
  readonly casualties: readonly Casualty[];
  /** Earlier changes of this run that bring this one about, and that together already have all its casualties. */
  readonly follows: readonly WaiverKey[];
  /** Why it counts in a disposable stack: objects of others go, or may. */
  readonly despiteDisposable?: "others" | "unseen";
}

/** A loss with all that it takes along. */
export type WholeLoss<Kind extends Loss = Loss> = Kind & Damage;
