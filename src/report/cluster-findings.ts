// The words for what only the cluster shows.
import type { Casualty, Damage, WholeLoss } from "../cascade/casualties";
import type { Identities, SideEffect, Takeover } from "../losses/loss";
import { GITOPS_KINDS } from "../kubernetes/gitops";
import { NAMESPACE } from "../kubernetes/kinds";
import { patchedKind } from "../kubernetes/objects";
import { OUTSIDE_KINDS } from "../kubernetes/operators";
import { shortened } from "../model/escape";
import { count } from "../model/words";
import { editViolation } from "./edits";
import type { Violation } from "./finding";
import { SAFE_WAYS } from "./safe-ways";
import { objectLabel, resourceLabel, stopsRetaining } from "./words";

export function sideEffectViolation(loss: WholeLoss<SideEffect>): Violation {
  if (loss.edited) return editViolation(loss, loss.edited);
  const subject = resourceLabel(loss.cause);
  const may = loss.certainty === "may";
  const scaling = patchedKind(loss.cause)
    ? `${may ? "may scale" : "scales"} its StatefulSet down`
    : `${may ? "may be" : "is"} scaled down`;
  const words =
    loss.how === "scaled-down"
      ? {
          summary: `${subject} ${scaling}, and its whenScaled policy deletes the claims of the pods that go.`,
          advice: [SAFE_WAYS.retainScaled()],
        }
      : {
          summary: `${stopsRetaining(loss.cause, loss.objects)}, and its claim is gone or goes in this change.`,
          advice: [SAFE_WAYS.undo()],
        };
  return { ...loss, urn: loss.cause.urn, ...words };
}

export function takeoverViolation(loss: WholeLoss<Takeover>): Violation {
  const { newcomer, ref, casualties, managedBy } = loss;
  const others = casualties.filter(({ foreign, within }) => foreign && within).length;
  return {
    ...loss,
    urn: newcomer.urn,
    summary: `${resourceLabel(newcomer)} would take over ${objectLabel(ref)}, which ${managedBy ? `is managed by ${shortened(managedBy)}` : "already exists"}.`,
    lead:
      others === 0
        ? "Removing it later, or destroying this stack, then deletes it:"
        : `Removing it later, or destroying this stack, then deletes it with ${count(others, "object")} of others:`,
    onlyAtRisk: true,
    advice: [SAFE_WAYS.shareOrImport()],
  };
}

/** Which cluster a provider's new address is, in a sentence. Nothing, if one of the two did not answer. */
export function whichCluster({ before, after }: Identities = {}): string | undefined {
  if (!before || !after) return undefined;
  return before === after
    ? "It is the same cluster: kube-system has the same UID at both addresses."
    : `It is another cluster: the UID of kube-system is ${after} there, and ${before} at the deployed address.`;
}

const IN_DISPOSABLE: Record<NonNullable<Damage["despiteDisposable"]>, string> = {
  others: "This stack is disposable, but not all of that is its own.",
  unseen: "This stack is disposable, but without the cluster Holdfast cannot tell whether others have objects there.",
};

/** How to keep what the cluster would delete along with the cause. */
export function clusterAdvice({ casualties = [], despiteDisposable, versions, isEdit }: Violation): string[] {
  if (versions) return [];
  const namespaces = new Set(
    casualties.flatMap(({ object }) => (object.ref?.groupKind === NAMESPACE ? object.name : [])),
  );
  const isTaken = (by: Casualty["takenBy"]): boolean =>
    casualties.some(({ takenBy, object }) => takenBy === by && !namespaces.has(object.ref?.namespace ?? ""));
  const roots = casualties.flatMap(({ object, within }) => (within ? [] : [object.ref?.groupKind ?? ""]));
  return [
    ...(despiteDisposable ? [IN_DISPOSABLE[despiteDisposable]] : []),
    ...(isTaken("owner") ? [SAFE_WAYS.dropOwner()] : []),
    ...(isTaken("retention") ? [SAFE_WAYS.retainDeleted()] : []),
    ...[...new Set(roots)].flatMap((groupKind) => {
      const toKeep = OUTSIDE_KINDS.get(groupKind)?.toKeep;
      if (toKeep && !isEdit) return SAFE_WAYS.keepOutside(groupKind.replace(/.*\//, ""), toKeep);
      const toOrphan = isEdit ? undefined : GITOPS_KINDS.get(groupKind)?.toOrphan;
      return toOrphan ? SAFE_WAYS.orphanDeployed(groupKind.replace(/.*\//, ""), toOrphan) : [];
    }),
  ];
}
