import type { ObjectName } from "../kubernetes/objects";
import type { ConfigReason } from "../kubernetes/provider-config";
import type { Path } from "../model/paths";
import type { Deployed, Proposed, Provider } from "../model/resources";
import type { Change } from "./casualties";
import type { Thing } from "./inventory";
import type { Certainty, Reason, VersionMove } from "./reasons";

export type { Certainty, Change, Reason, VersionMove };
export type Loss =
  Replacement | ProviderReplacement | Removal | Drop | PendingDeletion | Collision | SideEffect | Takeover;

export interface Replacement extends Change {
  readonly is: "replacement";
  /** The resources that the engine deletes, guarded or not. */
  readonly deleted: readonly Deployed[];
  readonly reasons: readonly Reason[];
  readonly deleteFirst: boolean;
  /** The cause is not guarded, but is made anew under its own name and then deleted. */
  readonly ontoItself: boolean;
}

export interface ProviderReplacement extends Change {
  readonly is: "provider-replacement";
  readonly to: Provider;
  readonly reasons: readonly ConfigReason[];
  /** Set when only some of the provider's resources may be affected: the first one seen to be. */
  readonly first?: Deployed | undefined;
  readonly deleted?: readonly Deployed[];
  readonly identities?: Identities;
}

/** The UIDs of kube-system at a provider's deployed address and at its new one, where the cluster gave them. */
export interface Identities {
  readonly before?: string | undefined;
  readonly after?: string | undefined;
}

export interface Removal extends Change {
  readonly is: "removal";
  /** The cause and its removed descendants, guarded or not. */
  readonly deleted: readonly Deployed[];
}

/** What the upgrade of a Helm Release deletes. */
export interface Drop extends Change {
  readonly is: "drop";
  /** The objects that leave the manifest. One that is not guarded can own some that are. */
  readonly leaving: readonly Thing[];
  /** The volumes that stay, and that the new manifest sets to delete their disks. */
  readonly deletingDisks: readonly Thing[];
  /** Whether claims go because a StatefulSet is scaled down. */
  readonly scalesDown: boolean;
  /** The inputs that changed, of those that a chart is rendered from. */
  readonly changed: readonly Path[];
  readonly chartVersions: { readonly from: string; readonly to: string } | undefined;
  /** Whether a local chart's files are newer than the deployment. */
  readonly isEdited: boolean;
  /** Why it is a "may". */
  readonly doubts: readonly string[];
  /** Whether the cluster answered, and so would show an annotation added by hand. */
  readonly seesLiveObjects: boolean;
  /** Why it did not. */
  readonly unanswered: string | undefined;
}

/** A Helm upgrade that goes unjudged: an input is unknown, or the run has nobody to render it. */
export interface UnseenUpgrade {
  readonly release: Deployed;
  readonly why: "unknown" | "not-rendered";
  readonly held: readonly Thing[];
}

/** Left by a failed update. The next one carries it out, whatever the program says. */
export interface PendingDeletion extends Change {
  readonly is: "pending-deletion";
  readonly deleted: readonly Deployed[];
}

/** An update in place, on which a controller deletes data. */
export interface SideEffect extends Change {
  readonly is: "side-effect";
  readonly how: "scaled-down" | "reclaimed";
}

/** A new resource is created onto an object of others. Its casualties are what deleting it later would take. */
export interface Takeover extends Omit<Change, "cause"> {
  readonly is: "takeover";
  readonly object: ObjectName;
  readonly newcomer: Proposed;
}

/** One object under two URNs. */
export interface Collision extends Omit<Change, "cause"> {
  readonly is: "collision";
  readonly how: "declared-twice" | "renamed" | "handed-over" | "pending-deletion" | "installed" | "removed";
  readonly object: ObjectName;
  readonly holder: Deployed | Proposed;
  readonly newcomer: Proposed;
}

/** What registering one resource does. */
export interface Step {
  readonly kind: "create" | "same" | "update" | "replace";
  readonly proposed: Proposed;
  readonly deployed: Deployed | undefined;
  /** The object that it declares, if its name is fixed and known. */
  readonly object: ObjectName | undefined;
  /** Whether a Namespace, CRD or claim that it creates is on the cluster already, where the cluster told. */
  readonly exists?: boolean | undefined;
  /** It holds what others own. Unless the resource imports it, that is a loss, which a preview states at its end. */
  readonly holdsOthers?: boolean | undefined;
  /** It sets a volume from `Retain` to `Delete`, while its claim still stands. */
  readonly exposesDisk?: boolean | undefined;
  readonly losses: readonly Loss[];
  readonly versionMove?: VersionMove | undefined;
  /** Its provider's configuration changes, or it moves to another provider, and that replaces nothing. */
  readonly repointed?:
    { readonly from: Deployed; readonly to: Provider; readonly identities?: Identities | undefined } | undefined;
  /** An unknown value could replace it, but comes from nothing that is created or replaced. So the update decides. */
  readonly leftToUpdate?: boolean | undefined;
  /** What could not be asked of a provider, and why, if no loss says so. */
  readonly notAsked: readonly string[];
  readonly unseenUpgrades?: readonly UnseenUpgrade[] | undefined;
  /** Whether a deployed input differs at or below a path such as `spec.type`: `may` where a value is unknown. */
  readonly changed: (path: string) => Certainty | undefined;
}

/** What only shows once the whole program has run. */
export interface Ending {
  readonly steps: readonly Step[];
  readonly losses: readonly Loss[];
  /** Components that could not list their children in this preview. */
  readonly unrendered: readonly Unrendered[];
  readonly unseenUpgrades: readonly UnseenUpgrade[];
}

/** A component that lists no children in this preview. */
export interface Unrendered {
  readonly component: Deployed;
  /** Why a second preview did not show them, if one was wanted. */
  readonly unanswered: string | undefined;
}
