// What a resource's previewed outputs show. An update in place keeps an object's `status` and a cloud resource's ID,
// and a create has neither.
import { RELEASE } from "../../kubernetes/kinds";
import { appliesServerSide } from "../../kubernetes/lifecycle";
import { kindOf } from "../../kubernetes/objects";
import { same } from "../../model/difference";
import type { Deployed, Proposed } from "../../model/resources";
import { isRecord, knownText, valueAt, type Properties } from "../../model/values";
import type { DeclaredStep, Reason } from "../plan";
import type { Planning } from "../planning";

/** Whether these outputs are those of the deployed object or resource, and of no new one. */
export function showsItStands(old: Deployed, outputs: Properties | undefined): boolean {
  if (!kindOf(old)) return old.id !== "" && outputs?.id === old.id;
  // A status that the program itself writes is in a create too.
  return isRecord(outputs?.status) && old.inputs.status === undefined;
}

/** An import reads the object with its `status`. */
export function showsImport({ deployed, settled, ref }: DeclaredStep, { inventory, start }: Planning): boolean {
  if (!start.preview || !ref || !isRecord(settled?.outputs?.status)) return false;
  const before = deployed && inventory.objectOf(deployed)?.ref;
  return before?.name !== ref.name || before.namespace !== ref.namespace;
}

/** A replacement that no input shows. This only stands where the engine cannot be asked. */
export function dryRunReasons(step: DeclaredStep, old: Deployed, planning: Planning): Reason[] {
  const outputs = step.settled?.outputs;
  if (!planning.start.preview || planning.engine || !step.settled || isRecord(outputs?.status)) return [];
  // An unknown value takes `status` away too. A policy is never shown the new trigger, so the update cannot settle it.
  if (step.hasUnknownOutputs)
    return old.replacementTrigger === null ? [] : [{ source: "replacementTrigger", path: "", certain: false }];
  const isCreated =
    outputs && planning.inventory.objectOf(old)?.ref && showsCreate(old, step.proposed, outputs, planning);
  return isCreated ? [{ source: "forced", path: "", certain: true }] : [];
}

/** Whether a deployed object's outputs in a preview are those of a create. Its inputs must all be known. */
export function showsCreate(old: Deployed, next: Proposed, outputs: Properties, { start }: Planning): boolean {
  if (isRecord(outputs.status)) return false;
  const hadStatus = isRecord(old.outputs.status);
  if (kindOf(old)?.groupKind === RELEASE) {
    // A Release loses its status in an update too. But only a create draws it a new auto-name.
    const { name } = outputs;
    const isRenamed = knownText(name) !== undefined && name !== next.inputs.name && name !== old.outputs.name;
    return hadStatus && !start.refreshes && name !== undefined && (isRenamed || same(old.inputs, next.inputs));
  }
  const oldUid = knownText(valueAt(old.outputs, "metadata", "uid"));
  const uid = knownText(valueAt(outputs, "metadata", "uid"));
  if (outputs.metadata === undefined || oldUid === undefined) return false;
  // The dry run of a create onto a live object returns its UID.
  if (uid === oldUid) return hadStatus;
  // A refresh may have found the object gone, and then its create replaces nothing.
  if (start.refreshes) return false;
  if (uid !== undefined) return hadStatus;
  // With no UID there was no dry run. That is so for an update too, where the API server forbids it, as to a read-only user.
  return same(old.inputs, next.inputs) || (hadStatus && !appliesServerSide(next.provider, start.host.env));
}
