// What a plan leaves open or makes less safe, though it deletes nothing for certain.
import type { KnownObject } from "../inventory/inventory";
import type { ObjectName } from "../kubernetes/objects";
import type { Deployed, Proposed, Provider } from "../model/resources";
import type { NoPlan } from "../plan/engine/engine-plan";
import type { Identities } from "./loss";

export type Risk =
  | Adoption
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
  readonly why: "unknown" | "not-rendered";
  readonly held: readonly KnownObject[];
}
