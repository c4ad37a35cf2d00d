// What the cluster, or a controller on it, deletes with an object, apart from the objects that it owns.
import { GITOPS_KINDS, type GitOpsKind, type Root } from "../../kubernetes/gitops";
import { CLAIM, CRD, NAMESPACE, SERVICE } from "../../kubernetes/kinds";
import { kindOfManifest, textAt } from "../../kubernetes/live-objects";
import type { ObjectKind, ObjectName } from "../../kubernetes/objects";
import { claimNamed, claimsTakenByDeletion, STATEFUL_SET } from "../../kubernetes/stateful-sets";
import { together, type Asking } from "../../model/asking";
import type { LiveObject } from "../../model/cluster-questions";
import { indexBy } from "../../model/collections";
import type { Casualty } from "../casualties";
import type { Thing } from "../inventory";
import type { Sightings } from "./sightings";

export interface Contents {
  readonly things: readonly Thing[];
  /** Whether that is all. */
  readonly complete?: boolean;
  readonly takenBy?: Casualty["takenBy"];
}

type Finder = (thing: Thing, object: ObjectName, seen: Sightings) => Asking<Contents>;

/** By `group/Kind`. */
export const CONTAINERS: ReadonlyMap<string | undefined, Finder> = new Map<string, Finder>([
  [NAMESPACE, inNamespace],
  [CRD, instances],
  [STATEFUL_SET, templateClaims],
  ...[...GITOPS_KINDS].map(([groupKind, kind]): [string, Finder] => [
    groupKind,
    (thing, object, seen) => deployedByRoot(kind, thing, object, seen),
  ]),
]);

/** The guarded objects and GitOps roots of a namespace, or of the whole cluster. */
export function* guardedIn(
  namespace: string | undefined,
  near: Thing,
  seen: Sightings,
  alsoWhole?: string,
): Asking<{ objects: LiveObject[]; complete: boolean }> {
  const isWanted = (kind: ObjectKind): boolean => GITOPS_KINDS.has(kind.groupKind) || seen.isGuardedKind(kind, near);
  const { objects, complete } = yield* seen.clusterOf(near).survey(namespace, isWanted, alsoWhole);
  return {
    objects: objects.filter((each) => each.groupKind !== SERVICE || seen.worthOf(seen.thing(each, near))),
    complete,
  };
}

function* inNamespace(namespace: Thing, { name }: ObjectName, seen: Sightings): Asking<Contents> {
  const { objects, complete } = yield* guardedIn(name, namespace, seen, CLAIM);
  return { things: objects.map((object) => seen.thing(object, namespace)), complete };
}

function* instances(crd: Thing, definition: ObjectName, seen: Sightings): Asking<Contents> {
  const cluster = seen.clusterOf(crd);
  const kind = (yield* cluster.ask("kinds", {}))?.find(({ plural, group }) => `${plural}.${group}` === crd.name);
  if (!kind) return { things: [], complete: (yield* cluster.get(definition)) === null };
  const objects = yield* cluster.list({ groupKind: `${kind.group}/${kind.kind}` });
  const things = (objects ?? []).map((object) => seen.thing(object, crd));
  if (seen.worthOf(crd)) for (const thing of things) seen.promoted.add(thing);
  return { things, complete: objects !== undefined };
}

/** The controller makes the StatefulSet their owner, so only the state's word on them is needed here. */
function* templateClaims(set: Thing, { name, namespace }: ObjectName, seen: Sightings): Asking<Contents> {
  const names = claimsTakenByDeletion(name, seen.world.inventory.documentOf(set)?.spec).names;
  const live = yield* seen.clusterOf(set).lookUp({ groupKind: CLAIM, namespace, whole: true }, names);
  const claims = names.flatMap((each, index) => {
    const claim = live[index];
    const isKeptByAnother = claim?.owners.some((owner) => owner.groupKind !== STATEFUL_SET && !owner.controller);
    return claim === null || isKeptByAnother ? [] : seen.thing(claim ?? claimNamed(each, namespace), set);
  });
  return { things: claims, takenBy: "retention" };
}

function* deployedByRoot(kind: GitOpsKind, thing: Thing, object: ObjectName, seen: Sightings): Asking<Contents> {
  const cluster = seen.clusterOf(thing);
  const listed = seen.live.get(thing);
  const live = listed?.spec === undefined ? yield* cluster.get({ ...object, whole: true }) : listed;
  const roots = [live, seen.world.inventory.rootOf(thing)].flatMap((each): Root | [] => each ?? []);
  const [root] = roots;
  if (!root || !roots.some(kind.prunes)) return { things: [] };
  seen.promoted.add(thing);

  const inventory =
    roots.map((each) => kind.inventory(each)).find(Boolean) ?? (yield* recorded(kind, root, thing, seen));
  const things = (inventory ?? []).map((each) => seen.thing(each, thing, kind.isRemote(root)));
  for (const each of things) seen.deployedBy.set(each, thing);
  const matter = things.filter((each) => seen.worthOf(each) ?? GITOPS_KINDS.has(each.object?.groupKind ?? ""));
  const groups = indexBy(matter, (each) => [`${each.object?.groupKind} ${each.object?.namespace}`]);
  const spared = new Set((yield* together([...groups.values()].map((group) => optedOut(kind, group, seen)))).flat());
  return { things: things.filter((each) => !spared.has(each)), complete: inventory !== undefined, takenBy: "gitops" };
}

function* recorded(kind: GitOpsKind, root: Root, thing: Thing, seen: Sightings): Asking<ObjectName[] | undefined> {
  const release = kind.release?.(root);
  if (!release?.name || !release.namespace || kind.isRemote(root)) return undefined;
  const cluster = seen.clusterOf(thing);
  const [record, served] = [yield* cluster.ask("releaseRecord", release), yield* cluster.ask("kinds", {})];
  const global = new Set(served?.flatMap(({ group, kind, namespaced }) => (namespaced ? [] : `${group}/${kind}`)));
  const target = textAt(root.spec, "targetNamespace") || thing.object?.namespace;
  return record?.objects.map((manifest) => {
    const each = kindOfManifest(manifest);
    const namespace = global.has(each.groupKind) ? undefined : textAt(manifest, "metadata", "namespace") || target;
    return { ...each, namespace, name: textAt(manifest, "metadata", "name") };
  });
}

/** Of things of one kind in one namespace, those that the controller leaves alone. */
function* optedOut(kind: GitOpsKind, things: readonly Thing[], seen: Sightings): Asking<Thing[]> {
  const [first] = things;
  const names = things.map(({ name }) => name);
  const live = first?.object ? yield* seen.clusterOf(first).lookUp(first.object, names) : [];
  return things.filter((_, index) => live[index] && kind.spares(live[index].marks));
}
