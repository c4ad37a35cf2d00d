// A replacement that creates first, under the old object's name. An adopting provider takes the live object for the new
// one, and the delete that follows removes it: the update succeeds, and the state lists what is gone.
import type { KnownObject } from "../inventory/inventory";
import type { RunContext } from "../inventory/run-context";
import { RELEASE } from "../kubernetes/kinds";
import { adoptsExisting } from "../kubernetes/lifecycle";
import { declared, isAutoNamed } from "../kubernetes/objects";
import type { Deployed, Proposed } from "../model/resources";
import { isTrue, valueAt } from "../model/values";

/** The object that is lost that way, unless it is guarded and so counts anyway. */
export function lostOntoItself(
  old: Deployed,
  next: Proposed,
  { inventory, clusters, stack }: RunContext,
): KnownObject[] {
  const object = old.retainOnDelete || inventory.isGuarded(old) ? undefined : inventory.objectOf(old);
  const ref = object?.ref;
  // Helm refuses a name that is in use.
  if (!object || !ref || ref.groupKind === RELEASE || inventory.ignores(ref)) return [];
  const namespace = declared(next, ref, "namespace") ?? (next.provider && clusters.defaultNamespace(next.provider));
  const isSameObject =
    !isAutoNamed(next) &&
    declared(next, ref, "name") === ref.name &&
    (ref.namespace === undefined || ref.namespace === (namespace ?? ref.namespace)) &&
    clusters.compare(stack.providerOf(old), next.provider) !== "different";
  // The provider replaces such a Job by itself, and deletes it first.
  const isRetried =
    ref.groupKind === "batch/Job" &&
    isTrue(valueAt(next.inputs, "metadata", "annotations", "pulumi.com/replaceUnready"));
  return isSameObject && !isRetried && adoptsExisting(next.provider, clusters.host.env) ? [object] : [];
}
