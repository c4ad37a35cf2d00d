// What examples/cluster-lock.yaml refuses. The two must agree, and a test on the real API server holds them to that.
import type { LiveObject } from "../model/cluster-questions";
import { valueAt } from "../model/values";
import { CLAIM, CRD, NAMESPACE, VOLUME } from "./kinds";
import { listOf, MARKS } from "./live-objects";
import type { ObjectName } from "./objects";

/** The name of both its objects. */
export const LOCK_NAME = "holdfast-lock";
export const LOCK_POLICY = "admissionregistration.k8s.io/ValidatingAdmissionPolicy";
export const LOCK_BINDING = "admissionregistration.k8s.io/ValidatingAdmissionPolicyBinding";

/** The kinds that can be locked, as kubectl calls them. */
export const LOCKABLE: ReadonlyMap<string, string> = new Map([
  [NAMESPACE, "namespace"],
  [CLAIM, "pvc"],
  [VOLUME, "pv"],
  [CRD, "crd"],
]);

/** Whose label locks an object, if any does. `namespace` is the one that it is in. */
export function lockedBy(
  object: LiveObject,
  namespace: LiveObject | null | undefined,
): "own" | "namespace" | undefined {
  const own = object.marks[MARKS.lock];
  if (isEphemeralClaim(object) || own === "false") return undefined;
  if (own === "true") return "own";
  return object.groupKind === CLAIM && namespace?.marks[MARKS.lock] === "true" ? "namespace" : undefined;
}

function isEphemeralClaim({ groupKind, name, owners }: LiveObject): boolean {
  return groupKind === CLAIM && owners.some((owner) => owner.groupKind === "/Pod" && name.startsWith(`${owner.name}-`));
}

/** A binding can be set only to warn, or only to audit. */
export function denies(binding: LiveObject): boolean {
  return listOf(valueAt(binding.spec, "validationActions")).includes("Deny");
}

/** The names of these kinds hold nothing that a shell would read. */
export function unlockCommand({ groupKind, namespace, name }: ObjectName): string {
  const place = groupKind === CLAIM ? ` --namespace ${namespace}` : "";
  return `kubectl label ${LOCKABLE.get(groupKind)} ${name}${place} ${MARKS.lock}=false --overwrite`;
}
