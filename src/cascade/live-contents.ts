// What the cluster, or a controller on it, deletes with an object, apart from the objects that it owns.
import { GITOPS_KINDS, type GitOpsKind, type Root } from "../kubernetes/gitops";
import { CLAIM, CRD, NAMESPACE, SERVICE } from "../kubernetes/kinds";
import { kindOfManifest, textAt } from "../kubernetes/live-objects";
import type { ObjectKind, ObjectName } from "../kubernetes/objects";
import { claimNamed, claimsTakenByDeletion, STATEFUL_SET } from "../kubernetes/stateful-sets";
import { together, type Asking } from "../model/asking";
import type { LiveObject } from "../model/cluster-questions";
import { indexBy } from "../model/collections";
import type { Casualty } from "./casualties";
import { gitOpsRootOf, type KnownObject } from "../inventory/inventory";
import type { LiveObjects } from "../inventory/live-objects";

export interface Contents {
  readonly objects: readonly KnownObject[];
  /** Whether that is all. */
  readonly complete?: boolean;
  readonly takenBy?: Casualty["takenBy"];
}

type Finder = (object: KnownObject, ref: ObjectName, live: LiveObjects) => Asking<Contents>;

/** By `group/Kind`. */
export const CONTAINERS: ReadonlyMap<string | undefined, Finder> = new Map<string, Finder>([
  [NAMESPACE, inNamespace],
  [CRD, instances],
  [STATEFUL_SET, templateClaims],
  ...[...GITOPS_KINDS].map(([groupKind, kind]): [string, Finder] => [
    groupKind,
    (object, ref, live) => deployedByRoot(kind, object, ref, live),
  ]),
]);

/** The guarded objects and GitOps roots of a namespace, or of the whole cluster. */
export function* guardedIn(
  namespace: string | undefined,
  near: KnownObject,
  live: LiveObjects,
  alsoWhole?: string,
): Asking<{ objects: LiveObject[]; complete: boolean }> {
  const isWanted = (kind: ObjectKind): boolean => GITOPS_KINDS.has(kind.groupKind) || live.isGuardedKind(kind, near);
  const { objects, complete } = yield* live.clusterOf(near).survey(namespace, isWanted, alsoWhole);
  return {
    objects: objects.filter((each) => each.groupKind !== SERVICE || live.worthOf(live.object(each, near))),
    complete,
  };
}

function* inNamespace(namespace: KnownObject, { name }: ObjectName, live: LiveObjects): Asking<Contents> {
  const { objects, complete } = yield* guardedIn(name, namespace, live, CLAIM);
  return { objects: objects.map((object) => live.object(object, namespace)), complete };
}

function* instances(crd: KnownObject, definition: ObjectName, live: LiveObjects): Asking<Contents> {
  const cluster = live.clusterOf(crd);
  const kind = (yield* cluster.ask("kinds", {}))?.find(({ plural, group }) => `${plural}.${group}` === crd.name);
  if (!kind) return { objects: [], complete: (yield* cluster.get(definition)) === null };
  const listed = yield* cluster.list({ groupKind: `${kind.group}/${kind.kind}` });
  const objects = (listed ?? []).map((each) => live.object(each, crd));
  if (live.worthOf(crd)) for (const object of objects) live.promoted.add(object);
  return { objects, complete: listed !== undefined };
}

/** The controller makes the StatefulSet their owner, so only the state's word on them is needed here. */
function* templateClaims(set: KnownObject, { name, namespace }: ObjectName, live: LiveObjects): Asking<Contents> {
  const names = claimsTakenByDeletion(name, live.documentOf(set)?.spec).names;
  const found = yield* live.clusterOf(set).lookUp({ groupKind: CLAIM, namespace, whole: true }, names);
  const claims = names.flatMap((each, index) => {
    const claim = found[index];
    const isKeptByAnother = claim?.owners.some((owner) => owner.groupKind !== STATEFUL_SET && !owner.controller);
    return claim === null || isKeptByAnother ? [] : live.object(claim ?? claimNamed(each, namespace), set);
  });
  return { objects: claims, takenBy: "retention" };
}

function* deployedByRoot(kind: GitOpsKind, object: KnownObject, ref: ObjectName, live: LiveObjects): Asking<Contents> {
  const cluster = live.clusterOf(object);
  const listed = live.seen.get(object);
  const whole = listed?.spec === undefined ? yield* cluster.get({ ...ref, whole: true }) : listed;
  const roots = [whole, gitOpsRootOf(object, live.documentOf(object))].flatMap((each): Root | [] => each ?? []);
  const [root] = roots;
  if (!root || !roots.some(kind.prunes)) return { objects: [] };
  live.promoted.add(object);

  const inventory =
    roots.map((each) => kind.inventory(each)).find(Boolean) ?? (yield* recorded(kind, root, object, live));
  const objects = (inventory ?? []).map((each) => live.object(each, object, kind.isRemote(root)));
  for (const each of objects) live.deployedBy.set(each, object);
  const matter = objects.filter((each) => live.worthOf(each) ?? GITOPS_KINDS.has(each.ref?.groupKind ?? ""));
  const groups = indexBy(matter, (each) => [`${each.ref?.groupKind} ${each.ref?.namespace}`]);
  const spared = new Set((yield* together([...groups.values()].map((group) => optedOut(kind, group, live)))).flat());
  return { objects: objects.filter((each) => !spared.has(each)), complete: inventory !== undefined, takenBy: "gitops" };
}

function* recorded(
  kind: GitOpsKind,
  root: Root,
  object: KnownObject,
  live: LiveObjects,
): Asking<ObjectName[] | undefined> {
  const release = kind.release?.(root);
  if (!release?.name || !release.namespace || kind.isRemote(root)) return undefined;
  const cluster = live.clusterOf(object);
  const [record, served] = [yield* cluster.ask("releaseRecord", release), yield* cluster.ask("kinds", {})];
  const global = new Set(served?.flatMap(({ group, kind, namespaced }) => (namespaced ? [] : `${group}/${kind}`)));
  const target = textAt(root.spec, "targetNamespace") || object.ref?.namespace;
  return record?.objects.map((manifest) => {
    const each = kindOfManifest(manifest);
    const namespace = global.has(each.groupKind) ? undefined : textAt(manifest, "metadata", "namespace") || target;
    return { ...each, namespace, name: textAt(manifest, "metadata", "name") };
  });
}

/** Of things of one kind in one namespace, those that the controller leaves alone. */
function* optedOut(kind: GitOpsKind, objects: readonly KnownObject[], live: LiveObjects): Asking<KnownObject[]> {
  const [first] = objects;
  const names = objects.map(({ name }) => name);
  const found = first?.ref ? yield* live.clusterOf(first).lookUp(first.ref, names) : [];
  return objects.filter((_, index) => found[index] && kind.spares(found[index].marks));
}
