// Which objects the cluster's lock would refuse to delete.
import type { KnownObject } from "../inventory/inventory";
import type { LiveCluster } from "../inventory/live-cluster";
import type { LiveObjects } from "../inventory/live-objects";
import { denies, LOCK_BINDING, LOCK_NAME, LOCK_POLICY, LOCKABLE, lockedBy } from "../kubernetes/cluster-lock";
import { CLAIM, NAMESPACE } from "../kubernetes/kinds";
import type { ObjectName } from "../kubernetes/objects";
import { together, type Asking } from "../model/asking";
import { indexBy } from "../model/collections";
import type { Casualty } from "./casualties";

export interface Lock {
  readonly object: KnownObject;
  readonly ref: ObjectName;
  /** Whose label it is. */
  readonly by: "own" | "namespace";
  /** Whether the cluster has the lock that reads the label. Nothing, if it would not say. */
  readonly isEnforced: boolean | undefined;
}

/** Those of the objects that a label locks. It goes by the cluster alone: unlocking leaves the state as it was. */
export function* locksOn(objects: readonly KnownObject[], live: LiveObjects): Asking<Lock[]> {
  const lockable = objects.flatMap((object) => {
    const { ref } = object;
    return ref && LOCKABLE.has(ref.groupKind) ? [{ object, ref }] : [];
  });
  const places = indexBy(lockable, ({ object, ref }) => [live.keyOf(object, `${ref.groupKind} ${ref.namespace}`)]);
  return (yield* together([...places.values()].map((alike) => locksInOnePlace(alike, live)))).flat();
}

/** They are all of one kind, in one namespace of one cluster. */
function* locksInOnePlace(alike: readonly Pick<Lock, "object" | "ref">[], live: LiveObjects): Asking<Lock[]> {
  const [first] = alike;
  if (!first) return [];
  const cluster = live.clusterOf(first.object);
  const { groupKind, namespace } = first.ref;
  const names = alike.map(({ ref }) => ref.name);
  const found = yield* cluster.lookUp({ groupKind, namespace }, names);
  const around =
    groupKind === CLAIM && namespace ? yield* cluster.get({ groupKind: NAMESPACE, name: namespace }) : undefined;
  const labelled = alike.flatMap((each, index) => {
    const object = found[index];
    const by = object && lockedBy(object, around);
    return by ? [{ ...each, by }] : [];
  });
  const isEnforced = labelled.length ? yield* hasLock(cluster) : undefined;
  return labelled.map((each) => ({ ...each, isEnforced }));
}

function* hasLock(cluster: LiveCluster): Asking<boolean | undefined> {
  const [binding, policy] = yield* together(
    [LOCK_BINDING, LOCK_POLICY].map((groupKind) => cluster.get({ groupKind, name: LOCK_NAME, whole: true })),
  );
  if (binding === null || policy === null) return false;
  return binding && denies(binding);
}

/** The locks that stand in the way of a deletion. Unlocking a Namespace unlocks the claims that only its label locks. */
export function* locksAgainst(casualties: readonly Casualty[], live: LiveObjects): Asking<Lock[]> {
  const containerOf = new Map(casualties.map(({ object, within }) => [object, within]));
  const goesWithCluster = (object: KnownObject | undefined): boolean =>
    object !== undefined && (!object.ref || goesWithCluster(containerOf.get(object)));
  // A cloud deletes a cluster without asking its API server, but the engine first deletes what it has put there.
  const isRequested = (object: KnownObject): boolean =>
    !goesWithCluster(object) || !(object.undeclared || object.resource.retainOnDelete || object.resource.deletedWith);

  const all = yield* locksOn([...containerOf.keys()].filter(isRequested), live);
  const locks = all.filter(({ isEnforced }) => isEnforced !== false);
  const namespaces = new Set(
    locks.flatMap(({ object, ref }) => (ref.groupKind === NAMESPACE ? live.keyOf(object, ref.name) : [])),
  );
  return locks.filter(({ object, ref, by }) => by === "own" || !namespaces.has(live.keyOf(object, `${ref.namespace}`)));
}
