import { GITOPS_KINDS } from "../kubernetes/gitops";
import { SERVICE } from "../kubernetes/kinds";
import { objectKind, type ObjectKind } from "../kubernetes/objects";
import { OUTSIDE_KINDS } from "../kubernetes/operators";
import { ask, together, type Asking } from "../model/asking";
import {
  UNLISTED_KINDS,
  type ClusterAccess,
  type ClusterTopics,
  type LiveObject,
  type ServedKind,
} from "../model/cluster-questions";
import { memoised } from "../model/collections";

/** Past this many gets of one kind in one namespace, one list is cheaper. */
const MOST_GETS = 10;

type Where = Omit<ClusterTopics["objects"]["question"], "access">;

/** Whether it takes an object's `spec` to tell whether it is guarded. */
export function isToldBySpec(groupKind: string): boolean {
  return groupKind === SERVICE || GITOPS_KINDS.has(groupKind) || OUTSIDE_KINDS.get(groupKind)?.readsSpec === true;
}

/** The questions that are put to one cluster. Each gives nothing where there is no answer. */
export class LiveCluster {
  /** The namespaces that it does not have. */
  readonly lacks = new Set<string | undefined>();
  readonly #gets = new Map<string, number>();
  readonly #byName = memoised((objects: readonly LiveObject[]) => new Map(objects.map((each) => [each.name, each])));

  constructor(private readonly access: ClusterAccess | null) {}

  *ask<T extends keyof ClusterTopics>(
    topic: T,
    about: Omit<ClusterTopics[T]["question"], "access">,
  ): Asking<ClusterTopics[T]["answer"] | undefined> {
    if (!this.access) return undefined;
    return (yield* ask(topic, { ...about, access: this.access })).value;
  }

  list({ groupKind, namespace, whole = false }: Where): Asking<readonly LiveObject[] | undefined> {
    return this.ask("objects", { groupKind, namespace, whole });
  }

  /** One answer for each name: null where there is no such object. */
  *lookUp(where: Where, names: readonly string[]): Asking<(LiveObject | null | undefined)[]> {
    const { groupKind, namespace, whole = false } = where;
    const key = `${groupKind} ${namespace} ${whole}`;
    const gets = (this.#gets.get(key) ?? 0) + names.length;
    this.#gets.set(key, gets);
    const listed = gets > MOST_GETS ? yield* this.list(where) : undefined;
    if (listed) return names.map((name) => this.#byName(listed).get(name) ?? null);
    // Credentials that may not list may still get.
    const got = yield* together(
      names.slice(0, MOST_GETS).map((name) => this.ask("object", { groupKind, namespace, name, whole })),
    );
    return names.map((_, index) => got[index]);
  }

  *get(object: Where & { name: string }): Asking<LiveObject | null | undefined> {
    return (yield* this.lookUp(object, [object.name]))[0];
  }

  /**
   * The objects of some kinds, in one namespace or everywhere. `complete` is false if a kind could not be listed.
   */
  *survey(
    namespace: string | undefined,
    isWanted: (kind: ObjectKind & ServedKind) => boolean,
    alsoWhole?: string,
  ): Asking<{ objects: LiveObject[]; complete: boolean }> {
    const served = yield* this.ask("kinds", {});
    const kinds = (served ?? [])
      .map((kind) => ({ ...kind, ...objectKind(kind.group, kind.version, kind.kind) }))
      .filter(
        (kind) => (kind.namespaced || namespace === undefined) && (kind.kind === UNLISTED_KINDS || isWanted(kind)),
      );
    const lists = yield* together(
      kinds.map(({ groupKind }) =>
        this.list({
          groupKind,
          namespace,
          whole: groupKind === alsoWhole || isToldBySpec(groupKind),
        }),
      ),
    );
    return { objects: lists.flatMap((list) => list ?? []), complete: served !== undefined && lists.every(Boolean) };
  }
}
