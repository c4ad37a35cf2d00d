// Pulumi deletes an object that another stack, or a tool, manages too.
import type { KnownObject } from "../inventory/inventory";
import { compareRelease } from "../inventory/cluster-samples";
import { RELEASE } from "../kubernetes/kinds";
import { MARKS } from "../kubernetes/live-objects";
import { isAutoNamed, objectKey } from "../kubernetes/objects";
import { together, type Asking } from "../model/asking";
import type { Deployed } from "../model/resources";
import type { DeclaredStep } from "../plan/plan";
import { objectsDeletedWith, type LossContext } from "./loss";
import type { SharedDeletion } from "./risk";
import { identityOf } from "./waiver-keys";

const ANOTHER_INSTALL = "another Helm release of that name";

/** One for all these resources, so that a stack which has been copied whole takes one waiver. */
export function* sharedDeletions(deleted: readonly Deployed[], context: LossContext): Asking<SharedDeletion[]> {
  const { inventory, live } = context;
  // Nobody else declares a name that Pulumi has drawn.
  const named = deleted.filter((resource) => !isAutoNamed(resource));
  const objects = objectsDeletedWith(named, context)
    .flatMap((object) => [object, ...inventory.installedBy(object.resource)])
    .filter(({ ref }) => ref && !inventory.ignores(ref));
  const releases = objects.filter(({ ref }) => ref?.groupKind === RELEASE);
  const found = yield* live.lookUp(objects.filter(({ ref }) => ref?.groupKind !== RELEASE));

  const managers = new Map<KnownObject, string>();
  const areOthers = yield* together(releases.map((release) => isAnotherRelease(release, context)));
  for (const [index, release] of releases.entries()) if (areOthers[index]) managers.set(release, ANOTHER_INSTALL);
  for (const [object, seen] of found) {
    const isKept = object.installed && seen.marks[MARKS.helmPolicy] !== undefined;
    const manager = isKept ? undefined : live.otherManagers.besides(object, seen, live.documentOf(object));
    if (manager) managers.set(object, manager);
  }

  const causes = [...new Set([...managers.keys()].map(({ resource }) => resource))];
  const [first, second] = causes;
  if (!first) return [];
  const shared = [...managers].map(([object, managedBy]) => ({
    object,
    managedBy,
    worth: live.worthOf(object) ?? "other",
    cluster: live.clusterNameOf(object),
  }));
  const subject = second ? `${causes.length}-resources` : first.name;
  const facts = ["shared", ...causes.map((cause) => identityOf(cause).join(" ")).sort()];
  return [{ is: "shared-deletion", causes, shared, key: { is: "removal", verb: "delete-shared", subject, facts } }];
}

/** The old object of a replacement, unless a new one takes its name. */
export function leftByReplacement(
  { deployed, deletes, ref, certainty }: DeclaredStep,
  context: LossContext,
): Deployed[] {
  const before = deployed && context.inventory.objectOf(deployed)?.ref;
  if (!before || certainty === "may" || !deletes.includes(deployed)) return [];
  return ref && objectKey(ref) === objectKey(before) ? [] : [deployed];
}

/** Whether Helm's release of this name is not the one that the state describes. */
export function* isAnotherRelease(release: KnownObject, { live }: LossContext): Asking<boolean> {
  const { ref } = release;
  return ref !== undefined && (yield* compareRelease({ ...release, ref }, live.clusterOf(release))).found === "foreign";
}
