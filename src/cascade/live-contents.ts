// What the cluster, or a controller on it, deletes with an object, apart from the objects that it owns.
import { GITOPS_KINDS, type GitOpsKind } from "../kubernetes/gitops";
import { CLAIM, CRD, NAMESPACE, SERVICE } from "../kubernetes/kinds";
import type { ObjectKind, ObjectName } from "../kubernetes/objects";
import { claimNamed, claimsTakenByDeletion, STATEFUL_SET } from "../kubernetes/stateful-sets";
import type { Asking } from "../model/asking";
import type { LiveObject } from "../model/cluster-questions";
import type { Casualty } from "./casualties";
import { deployedBy, viewsOfRoot } from "../inventory/deployed-by";
import type { KnownObject } from "../inventory/inventory";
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
  const views = yield* viewsOfRoot(object, ref, live);
  if (!views.some(kind.prunes)) return { objects: [] };
  live.promoted.add(object);
  const objects = yield* deployedBy(object, views, { kind, spares: kind.spares }, live);
  return { objects: objects ?? [], complete: objects !== undefined, takenBy: "gitops" };
}
