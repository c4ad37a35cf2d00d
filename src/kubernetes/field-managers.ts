// Each Pulumi resource applies its object under a field manager of its own, so the managers tell which resources an object has.
import type { FieldManager } from "../model/cluster-questions";
import { isRecord, knownText, valueAt, type Properties, type Value } from "../model/values";

/** Server-side apply adds a suffix to it for each resource. Client-side apply uses it bare, in every stack. */
const PULUMI_MANAGER = "pulumi-kubernetes";
/** A resource that names its own manager does so with an annotation, which that manager then owns. */
const OWN_NAME_FIELD = ["f:metadata", "f:annotations", "f:pulumi.com/patchFieldManager"];

/** The fields that every whole declaration of a kind has, and that a Patch has no reason to repeat. */
const REQUIRED_FIELDS: ReadonlyMap<string, readonly string[]> = new Map([
  ["apps/Deployment", ["spec selector"]],
  ["apps/StatefulSet", ["spec selector"]],
  ["apps/DaemonSet", ["spec selector"]],
  ["batch/CronJob", ["spec schedule", "spec jobTemplate"]],
  ["/PersistentVolumeClaim", ["spec accessModes"]],
  ["/PersistentVolume", ["spec accessModes"]],
  ["apiextensions.k8s.io/CustomResourceDefinition", ["spec names"]],
  ["rbac.authorization.k8s.io/RoleBinding", ["roleRef"]],
  ["rbac.authorization.k8s.io/ClusterRoleBinding", ["roleRef"]],
]);
const NOT_CONTENT = ["apiVersion", "kind", "metadata", "status"];

/** Pulumi's managers among an object's `managedFields`, which hold the names of fields and none of their values. */
export function pulumiManagers(managedFields: Value | undefined): FieldManager[] {
  if (!Array.isArray(managedFields)) return [];
  return managedFields.flatMap((entry) => {
    const name = knownText(valueAt(entry, "manager"));
    const fields = valueAt(entry, "fieldsV1");
    const isNamed = valueAt(entry, "operation") === "Apply" && valueAt(fields, ...OWN_NAME_FIELD) !== undefined;
    return name && (isNamed || name.startsWith(PULUMI_MANAGER)) ? { name, fields: ownedFields(fields) } : [];
  });
}

export function isClientSide({ name }: FieldManager): boolean {
  return name === PULUMI_MANAGER || name === `${PULUMI_MANAGER}.exe`;
}

/** Two levels deep: `spec`, `spec selector`. */
function ownedFields(tree: Value | undefined): string[] {
  const namesIn = (level: Value | undefined): string[] =>
    keysOf(level).flatMap((key) => (key.startsWith("f:") ? key.slice(2) : []));
  return namesIn(tree).flatMap((top) => [top, ...namesIn(valueAt(tree, `f:${top}`)).map((key) => `${top} ${key}`)]);
}

/** Whether a manager lacks a field that every whole declaration of this kind has. */
export function isSurelyPatch({ fields }: FieldManager, groupKind: string): boolean {
  return REQUIRED_FIELDS.get(groupKind)?.some((field) => !fields.includes(field)) ?? false;
}

/**
 * Whether a manager declares the whole object, and is no Patch. The cluster does not record which it is. So where the
 * kind requires no field, it must have most of the fields of `document`, which is this stack's own declaration.
 */
export function declaresWhole(manager: FieldManager, groupKind: string, document: Properties | undefined): boolean {
  if (REQUIRED_FIELDS.has(groupKind)) return !isSurelyPatch(manager, groupKind);
  const owned = new Set(manager.fields);
  const declared = contentFields(document ?? {});
  return declared.filter((field) => owned.has(field)).length > declared.length / 2;
}

function contentFields(document: Properties): string[] {
  return Object.entries(document).flatMap(([key, value]) => {
    if (NOT_CONTENT.includes(key) || value === undefined) return [];
    const inner = keysOf(value);
    return inner.length ? inner.map((each) => `${key} ${each}`) : [key];
  });
}

function keysOf(value: Value | undefined): string[] {
  return isRecord(value) ? Object.keys(value) : [];
}
