// What a controller deletes when an object's `spec` changes, whether a resource, a Patch or a chart changes it.
import { GITOPS_EDITS } from "../kubernetes/gitops-edits";
import { isLoadBalancer, SERVICE } from "../kubernetes/kinds";
import { patchedKind } from "../kubernetes/objects";
import type { Asking } from "../model/asking";
import { same } from "../model/difference";
import { isRecord, valueAt, type Value } from "../model/values";
import type { Edit, SpecEdit } from "./edit";
import { gitOpsEdit } from "./gitops-edit";
import { endedLoadBalancer } from "./load-balancer";
import type { LossContext, SideEffect } from "./loss";

export function* effectsOfSpecEdit(edit: SpecEdit, context: LossContext): Asking<SideEffect[]> {
  return [...endedLoadBalancer(edit, context), ...(yield* gitOpsEdit(edit, context))];
}

/** Whether an edit that sends this `spec` could have such an effect. */
export function mayHaveEffects(groupKind: string, spec: Value | undefined): boolean {
  return groupKind === SERVICE ? !isLoadBalancer(spec) : GITOPS_EDITS.has(groupKind);
}

/** The effects of an edit by the object's own resource, or by a Patch. */
export function* controllerEffects(edit: Edit, context: LossContext): Asking<SideEffect[]> {
  const { deployed, proposed, cause, object, ref } = edit;
  const sent = deployed?.inputs.spec;
  const sending = proposed?.inputs.spec;
  if (!edit.isSent || !mayHaveEffects(ref.groupKind, sending)) return [];
  const isService = ref.groupKind === SERVICE;
  if (isService && valueAt(sent, "type") === undefined && valueAt(sending, "type") === undefined) return [];
  if (!patchedKind(cause)) {
    // The outputs have a type that was set by hand, once a refresh has seen it.
    const before = isService && isLoadBalancer(cause.outputs.spec) ? cause.outputs.spec : sent;
    return yield* effectsOfSpecEdit({ cause, object, ref, before, after: sending }, context);
  }
  if (same(sent, sending)) return [];
  const seen = yield* context.live.clusterOf(object).get({ ...ref, whole: true });
  const before = seen === null ? undefined : (seen?.spec ?? applied(deployed?.outputs.spec, undefined, sent));
  return yield* effectsOfSpecEdit({ cause, object, ref, before, after: applied(before, sent, sending) }, context);
}

/** `current`, once `after` is applied in the place of `before`. A field that neither has stays as it is. */
export function applied(
  current: Value | undefined,
  before: Value | undefined,
  after: Value | undefined,
): Value | undefined {
  if (after === undefined && before === undefined) return current;
  if (!isRecord(current) || !isRecord(after ?? before)) return after;
  const keys = new Set([...Object.keys(current), ...Object.keys(isRecord(after) ? after : {})]);
  return Object.fromEntries(
    [...keys].map((key) => [key, applied(current[key], valueAt(before, key), valueAt(after, key))]),
  );
}
