// What a resource's own replacement deletes.
import type { RunContext } from "../inventory/run-context";
import { NAMESPACE } from "../kubernetes/kinds";
import { orphansItsPods } from "../kubernetes/lifecycle";
import { declared, isAutoNamed, objectKind } from "../kubernetes/objects";
import type { Deployed, Proposed } from "../model/resources";
import {
  certaintyOf,
  changeAt,
  isIdentityReason,
  isNamespaceReason,
  type DeclaredStep,
  type Reason,
} from "../plan/plan";
import { objectsDeletedWith, type Loss, type LossContext, type Replacement } from "./loss";
import { lostOntoItself } from "./onto-itself";
import { defaultNamespaceMove } from "./provider-replacement";
import { replacing, type WaiverKey } from "./waiver-keys";

export function replacementLosses(step: DeclaredStep, context: LossContext): Loss[] {
  const { deployed, reasons } = step;
  if (!deployed || !reasons.length) return [];
  const own = replacementOf(step, deployed, context);
  const isIndependent = reasons.some((reason) => isOwnEdit(reason, deployed, context));

  const isHarmful = own.objects.some((object) => context.inventory.worthOf(object));
  const moved = isHarmful ? reasons.find(isNamespaceReason) : undefined;
  const byDefault = moved && defaultNamespaceMove(step.proposed, own, moved, context);
  const byProvider = byDefault?.loss ? [byDefault.loss] : [];
  if (byProvider.length && reasons.length === 1) return byProvider;
  if (isIndependent) return [...byProvider, { ...own, partOf: [], follows: [] }];
  return [...byProvider, { ...own, partOf: byDefault ? [byDefault.key, ...own.partOf] : own.partOf }];
}

export function replacementOf(step: DeclaredStep, cause: Deployed, context: LossContext): Replacement {
  const { proposed, reasons, deleteFirst } = step;
  const certainty = certaintyOf(reasons);
  const deleted = step.deletes.filter((resource) => !leavesPodsRunning(resource, context));
  const createsOntoOld =
    !deleteFirst && certainty === "will" && deleted.includes(cause) && choosesItsOrder(step, cause, context);
  const ontoItself = createsOntoOld ? lostOntoItself(cause, proposed, context) : [];
  return {
    is: "replacement",
    certainty,
    cause,
    reasons,
    deleteFirst,
    ontoItself: ontoItself.length > 0,
    deleted,
    objects: objectsDeletedWith(deleted, context),
    countAnyway: ontoItself,
    key: replacing(cause, certainty),
    partOf: namespaceRenames(cause, proposed, context),
  };
}

/** Deleted first and made anew under its own name, such a workload finds its pods still running. */
export function leavesPodsRunning(resource: Deployed, { steps, stack }: LossContext): boolean {
  return (
    steps.replacersOf(resource).some(({ deleteFirst, reasons }) => deleteFirst && !reasons.some(isIdentityReason)) &&
    orphansItsPods(resource, stack.providerOf(resource)) &&
    !isAutoNamed(resource)
  );
}

/** False where its provider's replacement, or a resource that was deleted first, has already dealt with the old object. */
function choosesItsOrder(step: DeclaredStep, cause: Deployed, { steps }: LossContext): boolean {
  if (step.reasons.some(({ source }) => source === "replaceOnChanges" || source === "replaceWith")) return true;
  return !steps.replacedByProvider(cause) && !steps.replacersOf(cause).some(({ deleteFirst }) => deleteFirst);
}

/** Whether an edit to the resource itself is the reason, rather than a value that it takes from a replaced one. */
function isOwnEdit(reason: Reason, cause: Deployed, { steps, start }: LossContext): boolean {
  if (!reason.certain || isNamespaceReason(reason)) return false;
  if (reason.source === "type") return true;
  if (reason.source !== "input" && reason.source !== "drift") return false;
  // All that a preview knows of a replacement is its name.
  const givesNewValues = (source: DeclaredStep): boolean =>
    source.op === "replace" && (!start.preview || changeAt(source, "metadata") !== undefined);
  return !steps.sourcesOf(cause, reason).some(givesNewValues);
}

/** A resource that names its namespace as plain text can be registered before the Namespace whose rename it follows. */
export function namespaceRenames(old: Deployed, next: Proposed, { inventory, stack }: RunContext): WaiverKey[] {
  const ref = inventory.objectOf(old)?.ref;
  if (ref?.namespace === undefined || declared(next, ref, "namespace") === ref.namespace) return [];
  const namespace = { ...objectKind("", "v1", NAMESPACE.slice(1)), namespace: undefined, name: ref.namespace };
  return inventory.named(namespace, stack.providerOf(old)).map(({ resource }) => replacing(resource, "will"));
}
