// The words for an edit on which a controller deletes something. No value is quoted: a new one may be secret.
import type { WholeLoss } from "../cascade/casualties";
import { RELEASE_TYPE } from "../kubernetes/helm";
import { GITOPS_EDITS } from "../kubernetes/gitops-edits";
import { patchedKind } from "../kubernetes/objects";
import type { SideEffect } from "../losses/loss";
import { capitalised, list } from "../model/words";
import type { Violation } from "./finding";
import { SAFE_WAYS } from "./safe-ways";
import { knownObjectLabel, resourceLabel, thisDeletes } from "./words";

type Edited = NonNullable<SideEffect["edited"]>;

export function editViolation(loss: WholeLoss<SideEffect>, edited: Edited): Violation {
  const { cause, certainty, how, countAnyway = [] } = loss;
  const { object, isUnknown } = edited;
  const change = whatChanges(loss, edited);
  const common = { ...loss, urn: cause.urn, isEdit: true };
  const known = isUnknown ? [SAFE_WAYS.knownValue()] : [];
  if (how === "lost-address") {
    return {
      ...common,
      deletes: true,
      summary: `${thisDeletes(certainty)} the load balancer of ${knownObjectLabel(object)}. ${change}.`,
      lead: "The Service stays, but the cloud releases the address of:",
      advice: isUnknown ? known : [SAFE_WAYS.secondService()],
    };
  }
  const { controller = "", toKeep } = GITOPS_EDITS.get(object.ref?.groupKind ?? "") ?? {};
  const why = `${change}, so ${controller} ${certainty} delete what it deployed before.`;
  const isUnlisted = countAnyway.length > 0;
  return {
    ...common,
    deletes: isUnlisted,
    summary: isUnlisted
      ? `${thisDeletes(certainty)} what was deployed by ${list(countAnyway.map(knownObjectLabel), 3)}. ${why}`
      : why,
    lead: isUnlisted ? "Holdfast could not list all of that. At stake:" : undefined,
    advice: [...known, toKeep ? SAFE_WAYS.stopPruning(toKeep) : SAFE_WAYS.buildBeside(object.kind)],
  };
}

function whatChanges({ cause }: SideEffect, { object, fields, isUnknown }: Edited): string {
  const changes = `${isUnknown ? "may change" : "changes"} ${list(fields)}`;
  const label = resourceLabel(cause);
  if (cause.type === RELEASE_TYPE) return `The upgrade of ${label} ${changes} of ${knownObjectLabel(object)}`;
  return `${capitalised(label)} ${changes}${patchedKind(cause) ? ` of ${knownObjectLabel(object)}` : ""}`;
}
