import { listOf, textAt } from "../../kubernetes/live-objects";
import type { ServedKind } from "../../model/cluster-questions";
import { CannotJudge } from "../../model/errors";
import { valueAt, type Value } from "../../model/values";
import { NOT_KUBERNETES, type Get } from "./connection";

const AGGREGATED = ["v2", "v2beta1"]
  .map((version) => `application/json;g=apidiscovery.k8s.io;v=${version};as=APIGroupDiscoveryList,`)
  .join("");
const PURPOSE = "read which kinds it serves";

/** The kinds that a cluster can list, by `group/Kind`, each in the version that it prefers. */
export async function discover(get: Get, signal: AbortSignal): Promise<Map<string, ServedKind>> {
  const accept = `${AGGREGATED}application/json`;
  const [core, others] = await Promise.all(
    ["/api", "/apis"].map((path) => get({ path, accept, purpose: PURPOSE, signal })),
  );
  const kinds = Array.isArray(core?.items)
    ? [...core.items, ...listOf(others?.items)].flatMap(kindsOfGroup)
    : await oneByOne(listOf(others?.groups), get, signal);
  // Without this, any server that answers "{}" would be a cluster with nothing in it.
  if (!kinds.some(({ kind }) => kind === "Namespace")) throw new CannotJudge(NOT_KUBERNETES);
  return new Map(kinds.reverse().map((kind) => [`${kind.group}/${kind.kind}`, kind]));
}

function kindsOfGroup(group: Value): ServedKind[] {
  return listOf(valueAt(group, "versions")).flatMap((version) =>
    listable(version).map((resource) => ({
      group: textAt(group, "metadata", "name"),
      version: textAt(version, "version"),
      kind: textAt(resource, "responseKind", "kind"),
      plural: textAt(resource, "resource"),
      namespaced: textAt(resource, "scope") === "Namespaced",
    })),
  );
}

/** Before Kubernetes 1.27, each group's version has a page of its own. */
async function oneByOne(groups: readonly Value[], get: Get, signal: AbortSignal): Promise<ServedKind[]> {
  const versions = groups.flatMap((group) =>
    listOf(valueAt(group, "versions")).map((each) => ({
      group: textAt(group, "name"),
      version: textAt(each, "version"),
    })),
  );
  const pages = [{ group: "", version: "v1" }, ...versions].map(async ({ group, version }) => {
    // An extension's server that is down must not hide the other groups.
    const page = await get({ path: rootOf({ group, version }), purpose: PURPOSE, signal }).catch(() => null);
    return listable(page).map((resource) => ({
      group,
      version,
      kind: textAt(resource, "kind"),
      plural: textAt(resource, "name"),
      namespaced: valueAt(resource, "namespaced") === true,
    }));
  });
  return (await Promise.all(pages)).flat();
}

function listable(page: Value): Value[] {
  return listOf(valueAt(page, "resources")).filter((resource) => listOf(valueAt(resource, "verbs")).includes("list"));
}

export function rootOf({ group, version }: { group: string; version: string }): string {
  return `${group ? `/apis/${encodeURIComponent(group)}` : "/api"}/${encodeURIComponent(version)}`;
}
