// A replacement that creates first, under the old object's name. An adopting provider takes the live object for the new
// one, and the delete that follows removes it: the update succeeds, and the state lists what is gone.
import { RELEASE } from "../kubernetes/kinds";
import { adoptsExisting } from "../kubernetes/lifecycle";
import { declared, isAutoNamed } from "../kubernetes/objects";
import type { Deployed, Proposed } from "../model/resources";
import { isTrue, valueAt } from "../model/values";
import type { Casualty } from "./casualties";
import type { World } from "./world";

/** The object that is lost that way, unless it is guarded and so a casualty anyway. */
export function lostOntoItself(old: Deployed, next: Proposed, { inventory, clusters, stack }: World): Casualty[] {
  const thing = old.retainOnDelete || inventory.isGuarded(old) ? undefined : inventory.thingOf(old);
  const object = thing?.object;
  // Helm refuses a name that is in use.
  if (!thing || !object || object.groupKind === RELEASE || inventory.ignores(object)) return [];
  const namespace = declared(next, object, "namespace") ?? (next.provider && clusters.defaultNamespace(next.provider));
  const isSameObject =
    !isAutoNamed(next) &&
    declared(next, object, "name") === object.name &&
    (object.namespace === undefined || object.namespace === (namespace ?? object.namespace)) &&
    clusters.compare(stack.providerOf(old), next.provider) !== "different";
  // The provider replaces such a Job by itself, and deletes it first.
  const isRetried =
    object.groupKind === "batch/Job" &&
    isTrue(valueAt(next.inputs, "metadata", "annotations", "pulumi.com/replaceUnready"));
  return isSameObject && !isRetried && adoptsExisting(next.provider, clusters.host.env)
    ? [{ thing, worth: "other", within: undefined }]
    : [];
}
