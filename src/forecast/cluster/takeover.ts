import { CLAIM, CRD, NAMESPACE } from "../../kubernetes/kinds";
import { adoptsExisting } from "../../kubernetes/lifecycle";
import { objectKey } from "../../kubernetes/objects";
import type { Asking } from "../../model/asking";
import type { Loss, Step, Takeover } from "../changes";
import type { World } from "../world";
import type { Sightings } from "./sightings";

const WATCHED = [NAMESPACE, CRD, CLAIM];
/** The API server refuses to delete these. */
const LASTING_NAMESPACES = ["default", "kube-system", "kube-public"];

/** Whether a resource is created onto a Namespace, CRD or claim that exists. Its contents are still to be added. */
export function* takeover(
  { proposed, deployed, object }: Pick<Step, "proposed" | "deployed" | "object">,
  { inventory, clusters, stack, live }: World,
  seen: Sightings,
): Asking<{ exists?: boolean; loss?: Takeover }> {
  if (!object || !WATCHED.includes(object.groupKind) || inventory.ignores(object)) return {};
  const before = deployed && inventory.thingOf(deployed)?.object;
  if (before && objectKey(before) === objectKey(object)) return {};
  const isHeld = inventory
    .named(object, proposed.provider)
    .some(({ resource }) => clusters.compare(stack.providerOf(resource), proposed.provider) !== "different");
  if (isHeld || deployed?.pendingReplacement || !adoptsExisting(proposed.provider, clusters.host.env)) return {};
  const cluster = live.of(proposed.provider);
  const found = cluster.lacks.has(object.namespace) ? null : yield* cluster.get(object);
  if (found === null && object.groupKind === NAMESPACE) cluster.lacks.add(object.name);
  if (!found) return found === null ? { exists: false } : {};
  const thing = seen.declaredBy(proposed, found);
  const worth = seen.worthOf(thing);
  if (!worth || (object.groupKind === NAMESPACE && LASTING_NAMESPACES.includes(object.name))) return { exists: true };
  return {
    exists: true,
    loss: {
      is: "takeover",
      certainty: "will",
      newcomer: proposed,
      object,
      casualties: [{ thing, worth, within: undefined }],
      transition: { is: "collision", verb: "adopt", subject: proposed.name, facts: [proposed.urn, objectKey(object)] },
      partOf: [],
      follows: [],
    },
  };
}

/** A Namespace or a CRD counts by what it holds, and a claim by itself. */
export function holdsOthers({ casualties }: Loss): boolean {
  return casualties.some(({ foreign, within, worth }) => foreign && (within !== undefined || worth === "data"));
}
