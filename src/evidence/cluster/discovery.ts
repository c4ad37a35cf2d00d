import { listOf, textAt } from "../../kubernetes/live-objects";
import { UNLISTED_KINDS, type ServedKind } from "../../model/cluster-questions";
import { CannotJudge } from "../../model/errors";
import { valueAt, type Properties, type Value } from "../../model/values";
import { NOT_KUBERNETES, type Get } from "./connection";

const AGGREGATED = ["v2", "v2beta1"]
  .map((version) => `application/json;g=apidiscovery.k8s.io;v=${version};as=APIGroupDiscoveryList,`)
  .join("");
const PURPOSE = "read which kinds it serves";
/** These compute their objects when asked, so they have nothing to lose. Their servers are often down. */
const METRICS = /(?:^|\.)metrics\.k8s\.io$/;

interface GroupVersion {
  readonly group: string;
  readonly version: string;
}

/** The kinds that a cluster can list, by `group/Kind`, each in the version that it prefers. */
export async function discover(get: Get, signal: AbortSignal): Promise<Map<string, ServedKind>> {
  const accept = `${AGGREGATED}application/json`;
  const roots = ["/api", "/apis"].map(async (path) => {
    const root = await get({ path, accept, purpose: PURPOSE, signal });
    if (Array.isArray(root?.items)) return root.items.flatMap(kindsOfGroup);
    return (await Promise.all(versionsIn(root).map((each) => kindsOnPage(each, get, signal)))).flat();
  });
  const [core = [], others = []] = await Promise.all(roots);
  // Without this, any server that answers with empty lists would be a cluster with nothing in it.
  if (!core.some(({ kind }) => kind === "Namespace") || !others.length) throw new CannotJudge(NOT_KUBERNETES);
  return new Map([...core, ...others].reverse().map((kind) => [`${kind.group}/${kind.kind}`, kind]));
}

function kindsOfGroup(entry: Value): ServedKind[] {
  const group = textAt(entry, "metadata", "name");
  const pages = valueAt(entry, "versions");
  if (!Array.isArray(pages)) throw new CannotJudge(NOT_KUBERNETES);
  return pages.flatMap((page) => {
    const version = textAt(page, "version");
    const kinds = listable(page).map((resource) => ({
      group,
      version,
      kind: textAt(resource, "responseKind", "kind"),
      plural: textAt(resource, "resource"),
      namespaced: textAt(resource, "scope") === "Namespaced",
    }));
    return textAt(page, "freshness") === "Stale" ? [...kinds, ...unlisted({ group, version })] : kinds;
  });
}

/** Before Kubernetes 1.27, and behind some gateways, each group's version has a page of its own. */
function versionsIn(root: Properties | null): GroupVersion[] {
  if (listOf(root?.versions).includes("v1")) return [{ group: "", version: "v1" }];
  return listOf(root?.groups).flatMap((group) =>
    listOf(valueAt(group, "versions")).map((each) => ({
      group: textAt(group, "name"),
      version: textAt(each, "version"),
    })),
  );
}

async function kindsOnPage(place: GroupVersion, get: Get, signal: AbortSignal): Promise<ServedKind[]> {
  const page = await get({ path: rootOf(place), purpose: PURPOSE, signal }).catch((error: unknown) => {
    // An extension's server that is down must not hide the other groups.
    if (place.group) return null;
    throw error;
  });
  if (!page || !Array.isArray(page.resources)) return unlisted(place);
  return listable(page).map((resource) => ({
    ...place,
    kind: textAt(resource, "kind"),
    plural: textAt(resource, "name"),
    namespaced: valueAt(resource, "namespaced") === true,
  }));
}

function unlisted(place: GroupVersion): ServedKind[] {
  return METRICS.test(place.group) ? [] : [{ ...place, kind: UNLISTED_KINDS, plural: "", namespaced: true }];
}

function listable(page: Value): Value[] {
  return listOf(valueAt(page, "resources")).filter((resource) => listOf(valueAt(resource, "verbs")).includes("list"));
}

export function rootOf({ group, version }: GroupVersion): string {
  return `${group ? `/apis/${encodeURIComponent(group)}` : "/api"}/${encodeURIComponent(version)}`;
}
