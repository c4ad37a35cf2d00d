import type { KnownObject } from "../inventory/inventory";
import { RELEASE_TYPE } from "../kubernetes/helm";
import { managedCluster } from "../kubernetes/managed-clusters";
import { kindOf, patchedKind, type ObjectName } from "../kubernetes/objects";
import { quoted, shortened } from "../model/escape";
import type { Provider, Resource } from "../model/resources";
import { isDefaultProvider, isProviderType, packageOf } from "../model/urn";
import { list } from "../model/words";
import type { Certainty } from "../plan/plan";

export function thisDeletes(certainty: Certainty = "will"): string {
  return certainty === "may" ? "This may delete" : "This deletes";
}

export function providerLabel({ name, type }: Pick<Provider, "name" | "type">): string {
  return isDefaultProvider(name) ? `the default ${shortened(packageOf(type))} provider` : `provider ${quoted(name)}`;
}

/** A resource as its program knows it: `Deployment "web"`. */
export function resourceLabel(resource: Resource): string {
  if (isProviderType(resource.type)) return providerLabel(resource);
  const patched = patchedKind(resource);
  const kind =
    kindOf(resource)?.kind ??
    (patched && `${patched.kind}Patch`) ??
    managedCluster(resource.type)?.kind ??
    resource.type;
  return `${shortened(kind)} ${quoted(resource.name)}`;
}

/** An object as its cluster knows it: `Deployment shop/web`. */
export function objectLabel({ kind, namespace, name }: Pick<ObjectName, "kind" | "namespace" | "name">): string {
  return `${shortened(kind)} ${shortened(namespace === undefined ? name : `${namespace}/${name}`)}`;
}

/** Says that a volume stops retaining its disk, by its own resource or by a chart. */
export function stopsRetaining(cause: Resource, volumes: readonly KnownObject[]): string {
  return cause.type === RELEASE_TYPE
    ? `The upgrade of ${resourceLabel(cause)} takes ${list(volumes.map(knownObjectLabel))} from Retain to Delete`
    : `${resourceLabel(cause)} goes from Retain to Delete`;
}

/** Adds the program's name for it, where the object's name does not give that away. */
export function knownObjectLabel({ kind, name, ref, resource, installed }: KnownObject): string {
  const obvious = installed || name.startsWith(resource.name) || resource.name.endsWith(name);
  return objectLabel({ kind, name, namespace: ref?.namespace }) + (obvious ? "" : ` (${quoted(resource.name)})`);
}
