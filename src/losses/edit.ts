import { installedObject, type KnownObject } from "../inventory/inventory";
import { objectAt, patchedKind, type ObjectName } from "../kubernetes/objects";
import { same } from "../model/difference";
import type { Deployed, Proposed } from "../model/resources";
import type { Value } from "../model/values";
import type { Step } from "../plan/plan";
import type { LossContext } from "./loss";
import { leavesPodsRunning } from "./replacement";

/** An object that is edited in place, by its own resource or by a Patch. A Patch can also be new, or removed. */
export interface Edit {
  readonly deployed: Deployed | undefined;
  readonly proposed: Proposed | undefined;
  readonly cause: Deployed;
  readonly object: KnownObject;
  readonly ref: ObjectName;
  /** Whether the object may be applied anew, so that what was set by hand is overwritten. */
  readonly isSent: boolean;
}

/** An object's `spec` before and after an edit, whoever makes it. */
export interface SpecEdit extends Pick<Edit, "cause" | "object" | "ref"> {
  readonly before: Value | undefined;
  readonly after: Value | undefined;
}

/** Nothing, where the step leaves no deployed object standing to be edited. */
export function editOf({ op, deployed, proposed }: Step, context: LossContext): Edit | undefined {
  const { inventory, live } = context;
  if (op === "replace" && deployed && !leavesPodsRunning(deployed, context)) return undefined;
  if (op === "delete" && deployed?.retainOnDelete) return undefined;
  const cause = deployed ?? (proposed && patchedKind(proposed) && live.planned(proposed));
  if (!cause) return undefined;
  const own = op !== "delete" && deployed ? inventory.objectOf(deployed) : undefined;
  const object = own ?? patchedBy(cause);
  if (!object?.ref || inventory.ignores(object.ref)) return undefined;
  // A refresh finds what was set by hand, and the update then undoes it, though the program is as it was.
  const isSent = op !== "same" || !same(deployed?.inputs, proposed?.inputs) || context.start.refreshes === true;
  return { deployed, proposed, cause, object, ref: object.ref, isSent };
}

function patchedBy(patch: Deployed): KnownObject | undefined {
  const kind = patchedKind(patch);
  return kind && { ...installedObject(objectAt(patch, kind), patch), undeclared: true };
}
