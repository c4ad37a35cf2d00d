import { listOf, liveObject, textAt } from "../../kubernetes/live-objects";
import { objectKind } from "../../kubernetes/objects";
import { UNLISTED_KINDS, type LiveObject, type ServedKind } from "../../model/cluster-questions";
import { CannotJudge } from "../../model/errors";
import { LIMITS } from "../../model/limits";
import type { Properties, Value } from "../../model/values";
import { NOT_KUBERNETES, type Get } from "./connection";
import { rootOf } from "./discovery";

const PAGE_SIZE = 500;
const HOLD_DATA = ["/Secret", "/ConfigMap"];

interface Where {
  readonly groupKind: string;
  readonly namespace?: string | undefined;
  readonly whole?: boolean;
}

/** Gets and lists the objects of one cluster. */
export class Reader {
  constructor(
    private readonly get: Get,
    readonly kinds: ReadonlyMap<string, ServedKind>,
  ) {}

  async object(where: Where & { name: string }, signal: AbortSignal): Promise<LiveObject | null> {
    const manifest = await this.manifest(withoutData(where), signal);
    return manifest && this.#summary(manifest, withoutData(where));
  }

  async objects(where: Where, signal: AbortSignal): Promise<LiveObject[]> {
    const objects: LiveObject[] = [];
    for await (const page of this.pages(withoutData(where), signal))
      objects.push(...page.map((manifest) => this.#summary(manifest, withoutData(where))));
    return objects;
  }

  async manifest(where: Where & { name: string }, signal: AbortSignal): Promise<Properties | null> {
    const kind = this.#served(where);
    if (!kind || (kind.namespaced && !where.namespace)) return null;
    return this.get({
      path: `${pathOf(kind, where)}/${encodeURIComponent(where.name)}`,
      accept: where.whole ? undefined : metadataOnly("PartialObjectMetadata"),
      purpose: `get ${kind.plural}`,
      name: where.name,
      signal,
    });
  }

  async *pages(where: Where & { labelSelector?: string }, signal: AbortSignal): AsyncGenerator<Value[]> {
    const kind = this.#served(where);
    if (!kind) return;
    const query = new URLSearchParams({ limit: `${PAGE_SIZE}` });
    if (where.labelSelector) query.set("labelSelector", where.labelSelector);
    for (let listed = 0; listed <= LIMITS.clusterObjects;) {
      const page = await this.get({
        path: `${pathOf(kind, where)}?${query.toString()}`,
        accept: where.whole ? undefined : metadataOnly("PartialObjectMetadataList"),
        purpose: `list ${kind.plural}${kind.namespaced && !where.namespace ? " in every namespace" : ""}`,
        signal,
      });
      if (!page || (page.items !== null && !Array.isArray(page.items))) throw new CannotJudge(NOT_KUBERNETES);
      if ((listed += Math.max(listOf(page.items).length, PAGE_SIZE)) > LIMITS.clusterObjects) break;
      yield listOf(page.items);
      query.set("continue", textAt(page, "metadata", "continue"));
      if (!query.get("continue")) return;
    }
    throw new CannotJudge(`it has more than ${LIMITS.clusterObjects} ${kind.plural}`);
  }

  /** Nothing, only if the cluster has listed all the kinds of that group. */
  #served({ groupKind }: Where): ServedKind | undefined {
    const [group = ""] = groupKind.split("/");
    const kind = this.kinds.get(groupKind) ?? this.kinds.get(`${group}/${UNLISTED_KINDS}`);
    if (kind?.kind !== UNLISTED_KINDS) return kind;
    throw new CannotJudge(`it failed to list the kinds of ${/^[a-z\d.-]{1,253}$/.test(group) ? group : "a group"}`);
  }

  #summary(manifest: Value, { groupKind, whole = false }: Where): LiveObject {
    const kind = this.kinds.get(groupKind);
    const object = kind && liveObject(manifest, objectKind(kind.group, kind.version, kind.kind), whole);
    if (!object) throw new CannotJudge(NOT_KUBERNETES);
    return object;
  }
}

function withoutData<Place extends Where>(where: Place): Place {
  return HOLD_DATA.includes(where.groupKind) ? { ...where, whole: false } : where;
}

function metadataOnly(as: string): string {
  return `application/json;as=${as};g=meta.k8s.io;v=v1`;
}

function pathOf(kind: ServedKind, { namespace }: Where): string {
  const within = kind.namespaced && namespace ? `/namespaces/${encodeURIComponent(namespace)}` : "";
  return `${rootOf(kind)}${within}/${encodeURIComponent(kind.plural)}`;
}
