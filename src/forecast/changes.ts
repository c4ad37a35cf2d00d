import type { ObjectName } from "../kubernetes/objects";
import type { ConfigReason } from "../kubernetes/provider-config";
import type { Deployed, Proposed, Provider } from "../model/resources";
import type { Casualty } from "./casualties";
import type { Thing } from "./inventory";
import type { Transition } from "./transitions";

export type Certainty = "will" | "may";

/** Why a resource is replaced. */
export interface Reason {
  readonly source: "input" | "drift" | "replaceOnChanges" | "taint" | "forced";
  /** The replacing field, as its table spells it. */
  readonly path: string;
  readonly certain: boolean;
  /** The values, where they are plain text that is no secret. */
  readonly from?: string | undefined;
  readonly to?: string | undefined;
  /** What a waiver is tied to. Holds no secret. */
  readonly target: string;
}

/** A change with guarded casualties. */
export interface Loss {
  readonly certainty: Certainty;
  readonly cause: Deployed;
  readonly casualties: readonly Casualty[];
  readonly transition: Transition;
  /** Other changes that this one is a part of, or another view of. Leave for any of them is leave for this. */
  readonly partOf: readonly Transition[];
}

export interface Replacement extends Loss {
  readonly is: "replacement";
  readonly reasons: readonly Reason[];
  readonly deleteFirst: boolean;
}

export interface ProviderReplacement extends Loss {
  readonly is: "provider-replacement";
  readonly to: Provider;
  readonly reasons: readonly ConfigReason[];
  /** Set when only some of the provider's resources may be affected: the first one seen to be. */
  readonly first?: Deployed | undefined;
}

export interface Removal extends Loss {
  /** The removed resources that it stands for, when many are folded into one. */
  readonly causes: readonly Deployed[];
}

/** One object under two URNs. */
export interface Collision extends Omit<Loss, "cause"> {
  readonly how: "declared-twice" | "renamed" | "handed-over" | "pending-deletion" | "installed" | "removed";
  readonly object: ObjectName;
  readonly holder: Deployed | Proposed;
  readonly newcomer: Proposed;
}

export interface VersionMove {
  readonly from: Deployed;
  readonly to: Provider;
  readonly package: string;
  readonly fromVersion: string | undefined;
  readonly toVersion: string | undefined;
  /** Whether the provider itself changes version, rather than a resource changing provider. */
  readonly inPlace: boolean;
}

/** What registering one resource does. */
export interface Step {
  readonly proposed: Proposed;
  readonly deployed: Deployed | undefined;
  /** The object that it declares, if its name is fixed and known. */
  readonly object: ObjectName | undefined;
  readonly versionMove?: VersionMove | undefined;
  /** Its provider's configuration changes, or it moves to another provider, and that replaces nothing. */
  readonly repointed?: { readonly from: Deployed; readonly to: Provider } | undefined;
  readonly loss?: Replacement | ProviderReplacement | undefined;
  readonly collision?: Collision | undefined;
  /** Unknown values were taken to be unchanged, because only an unconfigured provider hides them. */
  readonly presumedUnchanged?: boolean | undefined;
}

/** What only shows once the whole program has run. */
export interface Ending {
  readonly steps: readonly Step[];
  readonly replacements: readonly Replacement[];
  readonly collisions: readonly Collision[];
  readonly removals: readonly Removal[];
  /** Removed stateless workloads that no other removal accounts for. */
  readonly statelessRemovals: Removal | undefined;
  /** Components that could not list their children in this preview. */
  readonly unrendered: readonly Deployed[];
  /** What a Helm upgrade dropped. Known only after an update. */
  readonly dropped: readonly Thing[];
}

/** The engine's own decision about a deployed resource, where a saved preview tells it. */
export interface PlannedStep {
  readonly op: "same" | "update" | "replace";
  readonly deleteFirst: boolean;
  /** The property paths that the engine blames for a replacement. */
  readonly keys: readonly string[];
}
