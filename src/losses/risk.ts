// What a plan leaves open or makes less safe, though it deletes nothing for certain.
import type { Comparison } from "../inventory/cluster-samples";
import type { KnownObject } from "../inventory/inventory";
import type { Worth } from "../kubernetes/kinds";
import type { ObjectName } from "../kubernetes/objects";
import type { Deployed, Proposed, Provider } from "../model/resources";
import type { NoPlan } from "../plan/engine/engine-plan";
import type { Identities } from "./loss";
import type { WaiverKey } from "./waiver-keys";

export type Risk =
  | Adoption
  | Mismatch
  | ExposedDisk
  | Repointing
  | UnseenUpgrade
  /** An unknown value could cost something, and the update judges the real one. */
  | { readonly is: "left-to-update"; readonly resource: Proposed }
  /** A component lists no children while a value is unknown. */
  | { readonly is: "hidden-children"; readonly component: Deployed }
  /** A workload is replaced while its pods run on. */
  | { readonly is: "orphaned-pods"; readonly workload: Deployed }
  /** The engine was asked for its plan, and gave none. It `isLastChance` if nothing will ask again before the steps. */
  | (NoPlan & { readonly is: "no-plan"; readonly isLastChance: boolean });

/** A Namespace or a CRD is created under a fixed name, and holds nothing of others'. */
export interface Adoption {
  readonly is: "adoption";
  readonly proposed: Proposed;
  readonly ref: ObjectName;
  /** Whether the cluster said that it exists. If not, it gave no answer. */
  readonly exists: boolean;
}

/** A volume goes from `Retain` to `Delete`, while its claim still stands. */
export interface ExposedDisk {
  readonly is: "exposed-disk";
  readonly cause: Deployed;
  readonly volume: KnownObject;
}

/** A Kubernetes provider's configuration changes, or a resource moves to another, and that replaces nothing. */
export interface Repointing {
  readonly is: "repointing";
  readonly from: Deployed;
  readonly to: Provider;
  readonly identities: Identities | undefined;
}

/** A Helm upgrade that goes unjudged: an input is unknown, or the run has nobody to render it. */
export interface UnseenUpgrade {
  readonly is: "unseen-upgrade";
  readonly release: Deployed;
  readonly why: "unknown" | "not-rendered" | "install";
  readonly held: readonly KnownObject[];
}

/** A name leads to something that is not this stack's alone. It counts whatever is guarded, and in a disposable stack too. */
export type Mismatch = WrongCluster | SharedDeletion | ForeignRelease | ReleaseTakeover;

interface Waivable {
  readonly key: WaiverKey;
  /** The wrong cluster, where that explains it. */
  readonly follows?: readonly WaiverKey[];
}

/** A provider leads to a cluster that does not have the state's objects. */
export interface WrongCluster extends Waivable {
  readonly is: "wrong-cluster";
  /** If not, the state has too little to tell by. */
  readonly isCertain: boolean;
  readonly deployed: Deployed;
  readonly configured: Provider;
  readonly differing: readonly Comparison[];
}

/** An object that someone else manages. */
export interface Shared {
  readonly object: KnownObject;
  readonly managedBy: string;
  readonly worth: Worth;
  readonly cluster?: string | undefined;
}

export interface SharedDeletion extends Waivable {
  readonly is: "shared-deletion";
  readonly causes: readonly Deployed[];
  readonly shared: readonly Shared[];
}

/** Helm would upgrade a release that is not the one in the state. */
export interface ForeignRelease extends Waivable {
  readonly is: "foreign-release";
  readonly release: KnownObject;
  readonly cluster: string | undefined;
}

/** A Release has `takeOwnership`. */
export interface ReleaseTakeover extends Waivable {
  readonly is: "release-takeover";
  readonly newcomer: Proposed;
  /** Nothing, if its chart could not be rendered. */
  readonly shared?: readonly Shared[];
}
