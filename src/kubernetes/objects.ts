import { memoised } from "../model/collections";
import type { Deployed, Resource } from "../model/resources";
import { parseUrn, splitReference } from "../model/urn";
import { isRecord, knownText, valueAt, type Value } from "../model/values";
import { CLUSTER_SCOPED, MOVED_KINDS, RELEASE, RENDERING_COMPONENTS } from "./kinds";

export const KUBERNETES = "kubernetes";
export const KUBERNETES_PROVIDER = "pulumi:providers:kubernetes";

export interface ObjectKind {
  /** Empty for the core group. */
  readonly group: string;
  readonly version: string;
  readonly kind: string;
  /** `group/Kind`, which is the same for every version. */
  readonly groupKind: string;
}

/** A thing in a cluster. */
export interface ObjectName extends ObjectKind {
  readonly namespace: string | undefined;
  readonly name: string;
}

const BUILT_IN_GROUPS: ReadonlySet<string> = new Set(
  [
    "admissionregistration",
    "apiextensions",
    "apiregistration",
    "certificates",
    "coordination",
    "discovery",
    "events",
    "flowcontrol.apiserver",
    "lifecycle",
    "networking",
    "node",
    "rbac.authorization",
    "resource",
    "scheduling",
    "storage",
    "storagemigration",
  ].map((name) => `${name}.k8s.io`),
);
const PATCH = "Patch";
const TYPE = /^[^:]+:(?:([^/:]*)\/)?([^/:]+):([^:]+)$/;
const API_VERSION = /^(?:([^/]+)\/)?([^/]+)$/;

export function objectKind(spelledGroup: string, version: string, kind: string): ObjectKind {
  const group = spelledGroup === "core" ? "" : (MOVED_KINDS.get(`${spelledGroup}/${kind}`) ?? spelledGroup);
  return { group, version, kind, groupKind: `${group}/${kind}` };
}

const kindOfType = memoised((type: string): ObjectKind | undefined => {
  const [match, group = "", version = "", kind = ""] = TYPE.exec(type) ?? [];
  return match && !RENDERING_COMPONENTS.has(type) ? objectKind(group, version, kind) : undefined;
});

/** What a resource's token or inputs say that it is, with `Patch` at the end for a Patch. */
function spelledKind(resource: Resource): ObjectKind | undefined {
  if ("custom" in resource && !resource.custom) return undefined;
  const { type } = resource;
  if (type.startsWith(`${KUBERNETES}:`)) return kindOfType(type);
  // An extension package has a name of its own, and an ordinary Kubernetes provider.
  if (providerTypeOf(resource) !== KUBERNETES_PROVIDER) return undefined;
  const [match, group = "", version = ""] = API_VERSION.exec(knownText(resource.inputs.apiVersion) ?? "") ?? [];
  const kind = knownText(resource.inputs.kind);
  if (!match || kind === undefined) return kindOfType(type);
  return objectKind(group, version, type.endsWith(`:${kind}${PATCH}`) ? kind + PATCH : kind);
}

const typeOfReference = memoised((reference: string) => parseUrn(splitReference(reference).urn)?.type);

function providerTypeOf(resource: Resource): string | undefined {
  return "custom" in resource ? typeOfReference(resource.providerReference ?? "") : resource.provider?.type;
}

/** A custom kind may itself end in "Patch", and then its inputs say so. */
function isPatch(resource: Resource, { kind }: ObjectKind): boolean {
  return kind.endsWith(PATCH) && resource.inputs.kind !== kind;
}

/** The kind of object that a resource owns. A component owns none, and a Patch only borrows one. */
export function kindOf(resource: Resource): ObjectKind | undefined {
  const kind = spelledKind(resource);
  return kind && !isPatch(resource, kind) ? kind : undefined;
}

/** The kind of object that a Patch borrows. */
export function patchedKind(resource: Resource): ObjectKind | undefined {
  const kind = spelledKind(resource);
  return kind && isPatch(resource, kind)
    ? objectKind(kind.group, kind.version, kind.kind.slice(0, -PATCH.length))
    : undefined;
}

/** What settings can call a kind: by its name, or by its token in the Kubernetes package. */
export function namesOf({ group, version, kind }: ObjectKind): string[] {
  return [kind, `${KUBERNETES}:${group || "core"}/${version}:${kind}`];
}

/** A custom resource's group must have a dot in it. */
export function isBuiltIn({ group }: ObjectKind): boolean {
  return !group.includes(".") || BUILT_IN_GROUPS.has(group);
}

/** Where a resource's inputs keep the object's name and namespace. */
export function identityPath(kind: ObjectKind, field: "name" | "namespace"): string[] {
  return kind.groupKind === RELEASE ? [field] : ["metadata", field];
}

export function declared(resource: Resource, kind: ObjectKind, field: "name" | "namespace"): Value | undefined {
  const value = valueAt(resource.inputs, ...identityPath(kind, field));
  return value === "" ? undefined : value;
}

export function deployedObject(resource: Deployed): ObjectName | undefined {
  const kind = kindOf(resource);
  return kind && objectAt(resource, kind);
}

/** The provider writes an object's ID as `namespace/name` or `name`. */
export function objectAt(resource: Deployed, kind: ObjectKind): ObjectName {
  const id = knownText(resource.id);
  if (id !== undefined) return { ...kind, ...splitName(id) };
  const name = knownText(declared(resource, kind, "name"));
  const namespace = CLUSTER_SCOPED.has(kind.groupKind) ? undefined : knownText(declared(resource, kind, "namespace"));
  return { ...kind, namespace, name: name ?? resource.name };
}

function splitName(text: string): { namespace: string | undefined; name: string } {
  const slash = text.indexOf("/");
  return { namespace: slash > 0 ? text.slice(0, slash) : undefined, name: text.slice(slash + 1) };
}

export function objectKey({
  groupKind,
  namespace,
  name,
}: Pick<ObjectName, "groupKind" | "namespace" | "name">): string {
  return `${groupKind} ${namespace ?? ""}/${name}`;
}

export function isAutoNamed(resource: Resource): boolean {
  return valueAt(resource.inputs, "metadata", "annotations", "pulumi.com/autonamed") === "true";
}

/** What a Helm Release installed, from its `resourceNames` output: names by `Kind[.group]/apiVersion`. */
export function installedObjects(resourceNames: Value | undefined, releaseNamespace: string | undefined): ObjectName[] {
  if (!isRecord(resourceNames)) return [];
  return Object.entries(resourceNames).flatMap(([key, names]) => {
    const [qualified = "", ...apiVersion] = key.split("/");
    const [kindName = "", ...group] = qualified.split(".");
    const kind = objectKind(group.join("."), apiVersion.at(-1) ?? "", kindName);
    return (Array.isArray(names) ? names : []).flatMap((text) => {
      if (typeof text !== "string") return [];
      const { namespace = releaseNamespace, name } = splitName(text);
      return [{ ...kind, name, namespace: CLUSTER_SCOPED.has(kind.groupKind) ? undefined : namespace }];
    });
  });
}
