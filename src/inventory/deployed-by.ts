// What a GitOps root has deployed, by its status or by Helm's record.
import { GITOPS_KINDS, type GitOpsKind, type Root } from "../kubernetes/gitops";
import { isToldBySpec } from "./live-cluster";
import { kindOfManifest, textAt } from "../kubernetes/live-objects";
import type { ObjectName } from "../kubernetes/objects";
import { together, type Asking } from "../model/asking";
import { indexBy } from "../model/collections";
import { gitOpsRootOf, type KnownObject } from "./inventory";
import type { LiveObjects } from "./live-objects";

/** A root as the cluster has it, and then as the state does. */
export function* viewsOfRoot(object: KnownObject, ref: ObjectName, live: LiveObjects): Asking<Root[]> {
  const listed = live.seen.get(object);
  const whole = listed?.spec === undefined ? yield* live.clusterOf(object).get({ ...ref, whole: true }) : listed;
  return [whole, gitOpsRootOf(object, live.documentOf(object))].flatMap((each): Root | [] => each ?? []);
}

/** Less what `spares` lets off. Nothing, if no view and no record tells. */
export function* deployedBy(
  object: KnownObject,
  views: readonly Root[],
  { kind, spares }: { kind: GitOpsKind; spares: GitOpsKind["spares"] },
  live: LiveObjects,
): Asking<KnownObject[] | undefined> {
  const [root] = views;
  if (!root) return undefined;
  const inventory =
    views.map((each) => kind.inventory(each)).find(Boolean) ?? (yield* recorded(kind, root, object, live));
  if (!inventory) return undefined;
  const objects = inventory.map((each) => live.object(each, object, kind.isRemote(root)));
  for (const each of objects) live.deployedBy.set(each, object);
  const matter = objects.filter((each) => live.worthOf(each) ?? needsItsSpec(each, live));
  const groups = indexBy(matter, (each) => [`${each.ref?.groupKind} ${each.ref?.namespace}`]);
  const spared = new Set((yield* together([...groups.values()].map((group) => optedOut(spares, group, live)))).flat());
  return objects.filter((each) => !spared.has(each));
}

function needsItsSpec(object: KnownObject, live: LiveObjects): boolean {
  return object.ref !== undefined && (GITOPS_KINDS.has(object.ref.groupKind) || live.isGuardedKind(object.ref, object));
}

function* recorded(
  kind: GitOpsKind,
  root: Root,
  object: KnownObject,
  live: LiveObjects,
): Asking<ObjectName[] | undefined> {
  const release = object.ref && kind.release?.(root, object.ref);
  if (!release?.name || !release.namespace || kind.isRemote(root)) return undefined;
  const cluster = live.clusterOf(object);
  const record = yield* cluster.ask("releaseRecord", release);
  const served = yield* cluster.ask("kinds", {});
  const global = new Set(served?.flatMap(({ group, kind, namespaced }) => (namespaced ? [] : `${group}/${kind}`)));
  const target = textAt(root.spec, "targetNamespace") || object.ref?.namespace;
  return record?.objects.map((manifest) => {
    const each = kindOfManifest(manifest);
    const namespace = global.has(each.groupKind) ? undefined : textAt(manifest, "metadata", "namespace") || target;
    return { ...each, namespace, name: textAt(manifest, "metadata", "name") };
  });
}

/** Of objects of one kind in one namespace, those that the controller leaves alone. */
function* optedOut(
  spares: GitOpsKind["spares"],
  objects: readonly KnownObject[],
  live: LiveObjects,
): Asking<KnownObject[]> {
  const [first] = objects;
  if (!first?.ref) return [];
  const { groupKind, namespace } = first.ref;
  const names = objects.map(({ name }) => name);
  const found = yield* live.clusterOf(first).lookUp({ groupKind, namespace, whole: isToldBySpec(groupKind) }, names);
  for (const each of found) if (each) live.object(each, first);
  return objects.filter((_, index) => found[index] && spares(found[index].marks));
}
