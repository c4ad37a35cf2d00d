// A Service that stops being a LoadBalancer. The cloud deletes the load balancer, and its address goes to someone else.
import { isLoadBalancer, LOAD_BALANCER, SERVICE } from "../kubernetes/kinds";
import { objectKey } from "../kubernetes/objects";
import { MASKED, UNKNOWN, valueAt } from "../model/values";
import type { SpecEdit } from "./edit";
import type { LossContext, SideEffect } from "./loss";
import { keyFor } from "./waiver-keys";

export function endedLoadBalancer(
  { cause, object, ref, before, after }: SpecEdit,
  { inventory }: LossContext,
): SideEffect[] {
  if (ref.groupKind !== SERVICE || !isLoadBalancer(before) || isLoadBalancer(after)) return [];
  const type = valueAt(after, "type");
  if (type === MASKED || !inventory.worthOf(object, LOAD_BALANCER)) return [];
  return [
    {
      is: "side-effect",
      how: "lost-address",
      certainty: type === UNKNOWN ? "may" : "will",
      cause,
      edited: { object, fields: ["spec.type"], isUnknown: type === UNKNOWN },
      deleted: [],
      objects: [object],
      countAnyway: [object],
      key: keyFor("removal", "release-address", cause, cause.modified ?? "", objectKey(ref)),
      partOf: [],
      follows: [],
    },
  ];
}
