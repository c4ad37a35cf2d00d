// What a plan deletes, directly or by an edit. The cascade adds what goes with it.
import type { KnownObject } from "../inventory/inventory";
import type { LiveObjects } from "../inventory/live-objects";
import type { RunContext } from "../inventory/run-context";
import type { ObjectName } from "../kubernetes/objects";
import type { ConfigReason } from "../kubernetes/provider-config";
import type { Path } from "../model/paths";
import type { MissingCommit } from "../model/questions";
import type { Deployed, Proposed, Provider } from "../model/resources";
import type { Certainty, Hidden, Reason } from "../plan/plan";
import type { StepIndex } from "../plan/step-index";
import type { WaiverKey } from "./waiver-keys";

/** All that losses are found from. */
export interface LossContext extends RunContext {
  /** The plan up to and with the step at hand. */
  readonly steps: StepIndex;
  readonly live: LiveObjects;
}

export type Loss =
  Replacement | ProviderReplacement | Removal | Drop | PendingDeletion | SharedObject | SideEffect | Takeover;

interface Common {
  readonly certainty: Certainty;
  /** The objects that go in the first place, guarded or not. */
  readonly objects: readonly KnownObject[];
  /** Those of them that count though they are not guarded. */
  readonly countAnyway?: readonly KnownObject[];
  /** Where it is one of many with the same key: the objects of them all, which its finding lists. */
  readonly alongside?: (() => readonly KnownObject[]) | undefined;
  readonly key: WaiverKey;
  /** Other changes that this one is a part of, or another view of. A waiver for any of them holds for this. */
  readonly partOf: readonly WaiverKey[];
  /** The changes that bring this one about. Left out, they are the earlier ones that together have all its casualties. */
  readonly follows?: readonly WaiverKey[] | undefined;
  /** What could not be asked of a provider, and why. */
  readonly notAsked?: readonly string[] | undefined;
}

interface Caused extends Common {
  readonly cause: Deployed;
  /** The resources that the engine deletes for it. */
  readonly deleted: readonly Deployed[];
}

export interface Replacement extends Caused {
  readonly is: "replacement";
  readonly reasons: readonly Reason[];
  readonly deleteFirst: boolean;
  /** The cause is not guarded, but is made anew under its own name and then deleted. */
  readonly ontoItself: boolean;
}

export interface ProviderReplacement extends Caused {
  readonly is: "provider-replacement";
  readonly to: Provider;
  readonly reasons: readonly ConfigReason[];
  /** Set when only some of the provider's resources may be affected: the first one seen to be. */
  readonly first?: Deployed | undefined;
  readonly identities?: Identities | undefined;
}

/** The UIDs of kube-system at a provider's deployed address and at its new one, where the cluster gave them. */
export interface Identities {
  readonly before?: string | undefined;
  readonly after?: string | undefined;
}

export interface Removal extends Caused {
  readonly is: "removal";
  /** Why the update may declare it after all, where that is known. */
  readonly hidden?: Hidden | undefined;
  /** The update has carried it out already. */
  readonly done?: boolean | undefined;
  /** Where the cause is a Chart: the new Release that takes its place. */
  readonly heir?: Proposed | undefined;
  /** A Patch among the deleted takes the object that it patches along. */
  readonly deletesPatched?: boolean;
  /** It stands for all that the program removes, since its checkout lacks this commit. */
  readonly behind?: MissingCommit | undefined;
}

/** What the upgrade or install of a Helm Release deletes. */
export interface Drop extends Caused {
  readonly is: "drop";
  /** The objects that leave the manifest. One that is not guarded can own some that are. */
  readonly leaving: readonly KnownObject[];
  /** Whether claims go because a StatefulSet is scaled down. */
  readonly scalesDown: boolean;
  /** Where the objects are hooks, which Helm deletes and makes anew: what it runs them for. */
  readonly hooksOf: "install" | "upgrade" | "rollback" | undefined;
  /** The inputs that changed, of those that a chart is rendered from. */
  readonly changed: readonly Path[];
  readonly chartVersions: { readonly from: string; readonly to: string } | undefined;
  /** Whether a local chart's files are newer than the deployment. */
  readonly isEdited: boolean;
  /** Why it is a "may". */
  readonly doubts: readonly string[];
  /** Whether the cluster answered, and so would show an annotation added by hand. */
  readonly seesLiveObjects: boolean;
  readonly behind?: MissingCommit | undefined;
}

/** Left by a failed update. The next one carries it out, whatever the program says. */
export interface PendingDeletion extends Caused {
  readonly is: "pending-deletion";
}

/** An update in place, on which a controller deletes data. */
export interface SideEffect extends Caused {
  readonly is: "side-effect";
  readonly how: "scaled-down" | "reclaimed" | "pruned" | "lost-address";
  /** For the last two: the object that is edited, the fields that do it, and whether it rests on an unknown value. */
  readonly edited?: { readonly object: KnownObject; readonly fields: readonly string[]; readonly isUnknown: boolean };
}

/** A new resource is created onto an object of others. Its casualties are what deleting it later would take. */
export interface Takeover extends Common {
  readonly is: "takeover";
  readonly ref: ObjectName;
  readonly newcomer: Proposed;
  /** Who manages the object itself, if anyone does. */
  readonly managedBy: string | undefined;
}

/** Two resources manage the same object. */
export interface SharedObject extends Common {
  readonly is: "shared-object";
  readonly how: "declared-twice" | "renamed" | "handed-over" | "pending-deletion" | "installed" | "removed";
  readonly ref: ObjectName;
  readonly holder: Deployed | Proposed;
  readonly newcomer: Proposed;
  /** Where it has gone to a new parent: the key of all that go there with it. */
  readonly move?: WaiverKey | undefined;
  /** Where it stands for several such losses: their resources. */
  readonly moved?: readonly Renaming[];
}

export type Renaming = Pick<SharedObject, "holder" | "newcomer">;

/** The objects that go when the engine deletes these resources. `retainOnDelete` spares a resource, but not from its container. */
export function objectsDeletedWith(resources: Iterable<Deployed>, context: LossContext): KnownObject[] {
  const { inventory, stack, steps } = context;
  const objects: KnownObject[] = [];
  for (const resource of resources) {
    if (resource.retainOnDelete) continue;
    const object = inventory.deletedBy(resource, steps.configurationOf(stack.providerOf(resource)));
    if (object) objects.push(object);
  }
  return objects;
}
