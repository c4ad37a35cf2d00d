// Why a deployed resource is replaced for its own sake, and in which order.
import { RELEASE } from "../kubernetes/kinds";
import { masksUnknown } from "../kubernetes/normalise";
import { declared, isAutoNamed, kindOf } from "../kubernetes/objects";
import { replacingPaths } from "../kubernetes/replace-rules";
import type { Asking } from "../model/asking";
import { same } from "../model/difference";
import { overlaps, parsePaths } from "../model/paths";
import type { Deployed, Proposed } from "../model/resources";
import { holds, MASKED, UNKNOWN } from "../model/values";
import { decideResource, engineBlames, engineDecision, optionsOf } from "./decisions";
import { isIdentityReason, type Decision, type Reason } from "./plan";
import type { Planning } from "./planning";
import { blamedFields } from "./predict/blamed-fields";
import { inputReasons, optionReasons } from "./predict/input-reasons";
import { isCloud } from "./predict/worth-asking";

const FORCED: Reason = { source: "forced", path: "", certain: true };
const FOLLOWS: Reason = { source: "replaceWith", path: "", certain: true };

export interface Replacing {
  /** None, if it is not replaced for its own sake. */
  readonly reasons: readonly Reason[];
  /** Nothing, where only the tables tell. */
  readonly deleteFirst?: boolean | undefined;
  /** Whether the engine's steps also tell what goes with it. */
  readonly isPlanned?: boolean;
}

/** `isTaken` says that it is replaced anyway, with its provider or with another resource. */
export function* whyReplaced(old: Deployed, next: Proposed, isTaken: boolean, planning: Planning): Asking<Replacing> {
  const byEngine = engineDecision(old, planning) !== undefined;
  const regardless = reasonsBeyondInputs(old, next, planning);
  const follows = followerReasons(old, next, planning);
  // No provider is asked about a replacement that the engine makes by itself.
  const needsDiff = byEngine || !regardless.length;
  const decision = needsDiff ? yield* decideResource(old, next, planning) : undefined;
  if (decision && decision.op !== "replace")
    return { reasons: byEngine ? [] : follows, deleteFirst: next.deleteBeforeReplace };

  const byInputs = regardless.some(({ certain }) => certain) ? [] : editReasons(old, next, decision, isTaken, planning);
  const own = [...regardless, ...byInputs];
  const reasons = own.some(({ certain }) => certain) ? own : [...follows, ...own];
  // A preview takes an unknown name for a new one, and plans to create first. If it proves the same, the update deletes first.
  const isOrderSure = !reasons.some((reason) => isIdentityReason(reason) && !reason.certain);
  return {
    reasons,
    isPlanned: byEngine && isOrderSure,
    deleteFirst: next.deleteBeforeReplace ?? (isOrderSure ? decision?.deleteFirst : undefined),
  };
}

/** The provider deletes first when the new object would take the old one's name. */
export function providerDeletesFirst(next: Proposed, reasons: readonly Reason[]): boolean {
  const kind = kindOf(next);
  if (!kind || kind.groupKind === RELEASE || isAutoNamed(next) || declared(next, kind, "name") === undefined)
    return false;
  const byProvider = reasons.filter(({ source }) => source === "input" || source === "drift");
  return (
    byProvider.some((reason) => !isIdentityReason(reason)) &&
    !byProvider.some((reason) => isIdentityReason(reason) && reason.certain)
  );
}

function reasonsBeyondInputs(old: Deployed, next: Proposed, planning: Planning): Reason[] {
  const { forces } = planning.start;
  if (old.tainted) return [{ ...FORCED, source: "taint" }];
  // The engine does not follow an alias here, so the old URN of a renamed resource replaces nothing.
  if (forces?.(next.urn)) return [FORCED];

  // An alias keeps an object only for a resource of its own kind. One onto a component deletes it.
  const isComponent = old.providerReference !== undefined && !next.provider;
  const isOtherKind =
    old.type !== next.type && kindOf(old) !== undefined && kindOf(old)?.groupKind !== kindOf(next)?.groupKind;
  if (isComponent || isOtherKind) return [{ source: "type", path: next.type, certain: isComponent }];

  const before = old.replacementTrigger;
  const after = optionsOf(old, planning).replacementTrigger;
  if (before === null || after === null || holds(after, MASKED) || same(before, after)) return [];
  return [{ source: "replacementTrigger", path: "", certain: !holds(after, UNKNOWN) }];
}

/** A resource that `replaceWith` or `deletedWith` ties to a replaced one has a step of its own, in an order of its own. */
function followerReasons(old: Deployed, next: Proposed, planning: Planning): Reason[] {
  const { earlier, stack } = planning;
  const takers = earlier.replacersOf(old).filter(({ deleteFirst }) => !deleteFirst);
  if (takers.length) {
    // `deletedWith` spares nothing that is deleted before its target is.
    const isSpared = takers.some(({ deletes }) => !deletes.includes(old));
    const deletesFirst = engineDecision(old, planning)?.deleteFirst ?? next.deleteBeforeReplace;
    const isFollower = old.deletedWith === undefined && earlier.isReplaced(old, "will");
    return isFollower || (isSpared && deletesFirst) ? [FOLLOWS] : [];
  }
  if (earlier.isReplaced(old, "may")) return [];

  // No earlier step has taken it along, since the state does not have the tie.
  const newTies = optionsOf(old, planning).replacedWith.filter((urn) => !old.replacedWith.includes(urn));
  const targets = newTies.flatMap((urn) => earlier.ofUrn(urn)?.deployed ?? stack.get(urn) ?? []);
  if (targets.some((target) => earlier.isReplaced(target, "will"))) return [FOLLOWS];
  const mayFollow = targets.some((target) => earlier.isReplaced(target, "may") || earlier.of(target)?.leftToUpdate);
  return mayFollow ? [{ ...FOLLOWS, certain: false }] : [];
}

/** The edits that replace a resource. `decision` is the engine's or the provider's, if either has said that it is replaced. */
function editReasons(
  old: Deployed,
  next: Proposed,
  decision: Decision | undefined,
  isTaken: boolean,
  planning: Planning,
): Reason[] {
  const tabled = inputReasons(old, next, planning.clusters, optionsOf(old, planning).replaceOnChanges);
  if (!decision) {
    if (tabled.length || !isCloud(next)) return tabled;
    return optionReasons(old, next, engineBlames(old, planning)).map((reason) => ({ ...reason, source: "input" }));
  }
  if (decision.blamed.includes("provider") || (tabled.length && !isCloud(next))) return tabled;
  if (tabled.length) return blamedFields(old, next, decision.blamed, tabled);

  const isTied = decision.blamed.some((key) => key === "replaceWith" || key === "deletedWith");
  // It is then as certain as the replacement that it follows, which accounts for it.
  if (isTied || (isTaken && decision.deleteFirst)) return [];
  const fields = decision.blamed.filter((key) => key !== "id");
  if (!fields.length) return holds(optionsOf(old, planning).replacementTrigger, UNKNOWN) ? [] : [FORCED];
  return isCloud(next) ? blamedFields(old, next, fields, []) : untabledReasons(next, fields);
}

/** The reasons for a Kubernetes object's replacement that the tables did not foresee. */
function untabledReasons(next: Proposed, fields: readonly string[]): Reason[] {
  const certain = !holds(next.inputs, UNKNOWN) && !masksUnknown(next);
  const kind = kindOf(next);
  const blamed = parsePaths(fields);
  // A masked secret hides the difference, but the engine names its field.
  const rules = kind ? replacingPaths(kind, next.inputs, next.provider, {}) : [];
  const tabled = rules.filter((rule) => blamed.some((path) => overlaps(rule, path))).map((rule) => rule.join("."));
  return (tabled.length ? tabled : fields).map((path) => ({ source: "input", path, certain }));
}
