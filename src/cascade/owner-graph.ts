import { CLAIM } from "../kubernetes/kinds";
import { objectKey } from "../kubernetes/objects";
import { together, type Asking } from "../model/asking";
import type { LiveObject, OwnerReference } from "../model/cluster-questions";
import { append, indexBy } from "../model/collections";
import type { LiveCluster } from "../inventory/live-cluster";

/** An object that the garbage collector deletes once all these owners are gone. They go by `objectKey`. */
export interface Dependent {
  readonly object: LiveObject;
  readonly owners: string[];
}

interface Link {
  readonly dependent: Dependent;
  readonly owner: OwnerReference & { readonly namespace: string | undefined };
}

/** Looks up from the `guarded` objects through every hop. Gives the dependents of each owner met, by its key. */
export function* ownerGraph(guarded: readonly LiveObject[], cluster: LiveCluster): Asking<Map<string, Dependent[]>> {
  const graph = new Map<string, Dependent[]>();
  const known = new Map<string, LiveObject | null | undefined>(guarded.map((object) => [objectKey(object), object]));
  const served = (yield* cluster.ask("kinds", {})) ?? [];
  const global = new Set(served.flatMap(({ group, kind, namespaced }) => (namespaced ? [] : `${group}/${kind}`)));
  const linksOf = (object: LiveObject): Link[] => {
    const dependent = { object, owners: [] };
    return object.owners.map((owner) => ({
      dependent,
      owner: { ...owner, namespace: global.has(owner.groupKind) ? undefined : object.namespace },
    }));
  };

  for (let links = guarded.filter((object) => !isEphemeral(object)).flatMap(linksOf); links.length;) {
    const unknown = new Map(links.map(({ owner }) => [objectKey(owner), owner]));
    const groups = indexBy(unknown.values(), (owner) =>
      known.has(objectKey(owner)) ? [] : [`${owner.groupKind} ${owner.namespace}`],
    );
    const found = yield* together([...groups.values()].map((owners) => lookUpAll(owners, cluster)));
    for (const [key, object] of found.flat()) known.set(key, object);
    for (const { dependent, owner } of links) {
      const live = known.get(objectKey(owner));
      // An owner that is gone already keeps nothing alive. One that cannot be read is taken to be there.
      if (live === null || (live && live.uid !== owner.uid)) continue;
      dependent.owners.push(objectKey(owner));
      append(graph, objectKey(owner), dependent);
    }
    links = found.flat().flatMap(([, object]) => (object ? linksOf(object) : []));
  }
  return graph;
}

/** Owners of one kind, in one namespace. */
function* lookUpAll(
  owners: readonly Link["owner"][],
  cluster: LiveCluster,
): Asking<(readonly [string, LiveObject | null | undefined])[]> {
  const names = owners.map(({ name }) => name);
  const objects = owners[0] ? yield* cluster.lookUp(owners[0], names) : [];
  return owners.map((owner, index) => [objectKey(owner), objects[index]] as const);
}

/** A pod's ephemeral volume is meant to go with it. */
function isEphemeral({ groupKind, name, owners: [owner] }: LiveObject): boolean {
  return groupKind === CLAIM && owner?.groupKind === "/Pod" && owner.controller && name.startsWith(`${owner.name}-`);
}
