// Plans one declared resource, from the steps before it. A whole plan and an update both come through here.
import { GITOPS_KINDS } from "../kubernetes/gitops";
import { SERVICE } from "../kubernetes/kinds";
import { isUpgraded, RELEASE_TYPE } from "../kubernetes/helm";
import { withUnknownNamespace } from "../kubernetes/normalise";
import { kindOf, patchedKind } from "../kubernetes/objects";
import { STATEFUL_SET } from "../kubernetes/stateful-sets";
import { notingUnanswered, type Asking } from "../model/asking";
import { same } from "../model/difference";
import type { Unanswered } from "../model/questions";
import type { Deployed, Proposed, Provider } from "../model/resources";
import { packageOf } from "../model/urn";
import { holds, UNKNOWN, valueAt } from "../model/values";
import { engineDecision, engineImports, optionsOf } from "./decisions";
import { certaintyOf, HARMLESS, type Certainty, type DeclaredStep, type Reason, type Step } from "./plan";
import type { Planning } from "./planning";
import { dryRunReasons, showsImport } from "./predict/dry-run";
import { isUnchecked } from "./predict/input-reasons";
import { compareSealedInputs } from "./predict/typed-passphrase";
import { isWorthAsking } from "./predict/worth-asking";
import { planProviderChange } from "./provider-change";
import { providerDeletesFirst, whyReplaced, type Replacing } from "./reasons";
import { replacementChain } from "./replacement-chain";
import { canWaitForUpdate, hidesOutputs, inputsBehind, isUnconfigured } from "./unknown-values";

export type Resource = Pick<DeclaredStep, "deployed" | "proposed" | "settled">;

export function* planStep(resource: Resource, planning: Planning): Asking<DeclaredStep> {
  const { result, unanswered } = yield* notingUnanswered(plan(resource, planning));
  return { ...result, notAsked: [...new Set(unanswered.flatMap(providerLine))] };
}

function providerLine({ question, why }: Unanswered): string[] {
  if (question.topic !== "diff" && question.topic !== "diffConfig") return [];
  return [`Holdfast could not ask the ${packageOf(question.about.provider.type)} provider: ${why}.`];
}

function* plan({ deployed, proposed, settled }: Resource, planning: Planning): Asking<DeclaredStep> {
  const ref = planning.inventory.refOf(proposed);
  let step: DeclaredStep = { ...HARMLESS, op: "create", deployed, proposed, settled, ref };
  step = { ...step, imports: engineImports(proposed, planning) ?? showsImport(step, planning) };
  step = { ...step, ...(yield* planProviderChange(step, planning)) };
  step = { ...step, hasUnknownOutputs: hasUnknownOutputs(step, planning) };
  if (deployed?.custom && !deployed.external && !deployed.pendingReplacement)
    step = { ...step, ...(yield* planReplacement(step, deployed, planning)) };
  if (editsByUnknown(proposed)) step = { ...step, editCanWait: yield* canWaitForUpdate(step, ["spec"], planning) };
  return { ...step, ...operationOf(step, planning) };
}

function operationOf(step: DeclaredStep, planning: Planning): Pick<Step, "op" | "certainty"> {
  const { deployed, proposed, reasons } = step;
  if (!deployed) return { op: "create", certainty: "will" };
  const certainties = [takenWith(step, deployed, planning), reasons.length ? certaintyOf(reasons) : undefined];
  if (certainties.includes("will")) return { op: "replace", certainty: "will" };
  if (certainties.includes("may")) return { op: "replace", certainty: "may" };

  const told = engineDecision(deployed, planning)?.op;
  const isChanged = told ? told !== "same" : isUpdated(deployed, proposed);
  return { op: isChanged ? "update" : "same", certainty: "will" };
}

function isUpdated(old: Deployed, next: Proposed): boolean {
  return old.type === RELEASE_TYPE ? isUpgraded(old, next.inputs) : !same(old.inputs, next.inputs);
}

/** How surely it is replaced with its provider or with an earlier resource, whatever its own inputs say. */
function takenWith({ providerChange }: DeclaredStep, old: Deployed, { earlier }: Planning): Certainty | undefined {
  const byProvider = providerChange?.reasons.length ? certaintyOf(providerChange.reasons) : undefined;
  if (byProvider === "will" || earlier.isReplaced(old, "will")) return "will";
  return earlier.isReplaced(old, "may") ? "may" : byProvider;
}

function hasUnknownOutputs({ deployed, proposed }: DeclaredStep, { earlier, stack }: Planning): boolean {
  if (isUnchecked(proposed)) return true;
  const sources = deployed ? [...Object.values(deployed.propertyDependencies).flat(), ...deployed.replacedWith] : [];
  return sources.some((urn) => earlier.of(stack.get(urn))?.hasUnknownOutputs);
}

/** Whether an unknown value could make a controller delete something. */
function editsByUnknown(proposed: Proposed): boolean {
  const kind = kindOf(proposed) ?? patchedKind(proposed);
  if (kind?.groupKind === SERVICE) return valueAt(proposed.inputs.spec, "type") === UNKNOWN;
  const isWatched = kind?.groupKind === STATEFUL_SET || GITOPS_KINDS.has(kind?.groupKind ?? "");
  return isWatched && holds(proposed.inputs.spec, UNKNOWN);
}

function* planReplacement(step: DeclaredStep, old: Deployed, planning: Planning): Asking<Partial<DeclaredStep>> {
  const isTaken = takenWith(step, old, planning) !== undefined;
  const sealed = compareSealedInputs(step, old, planning);
  const shownSecrets = [...(step.shownSecrets ?? []), ...sealed.shownSecrets];

  let next = step.proposed;
  let replacing = yield* whyReplaced(old, next, isTaken, planning);
  if (replacing.reasons.some((reason) => mayHideUnknownNamespace(reason, old, next, planning))) {
    next = withUnknownNamespace(next);
    replacing = yield* whyReplaced(old, next, isTaken, planning);
  }
  const waiting = { shownSecrets, leftToUpdate: true, hasUnknownOutputs: true };
  let reasons = replacing.reasons.filter((reason) => reason.certain || !isHiddenByProvider(reason, old, planning));
  if (replacing.reasons.length && !reasons.length) return waiting;
  if (!reasons.length && !isTaken)
    reasons = sealed.reasons.length ? sealed.reasons : dryRunReasons(step, old, planning);
  if (!reasons.length) return { shownSecrets };

  const deleteFirst =
    replacing.deleteFirst ?? next.deleteBeforeReplace ?? deletesFirstByTables(step, old, reasons, planning);
  const decided: Replacing = { ...replacing, reasons, deleteFirst };
  const chain = yield* replacementChain(old, decided, planning);
  const takesGuarded = chain.replaces.some(
    (other) => other !== old && !other.retainOnDelete && planning.inventory.isGuarded(other),
  );
  const couldWait = !isTaken && !takesGuarded && isWorthAsking(old, planning) && updateCanTell(reasons, old, planning);
  const paths = reasons.map(({ path }) => path);
  if (couldWait && (yield* canWaitForUpdate(step, inputsBehind(paths, next), planning))) return waiting;
  return { shownSecrets, reasons, deleteFirst, ...chain };
}

/** The engine skips the Diff of a resource that its provider replaces, and so creates first. */
function deletesFirstByTables(
  { proposed, providerChange }: DeclaredStep,
  old: Deployed,
  reasons: readonly Reason[],
  { earlier }: Planning,
): boolean {
  const isMoved = providerChange?.reasons.some(({ certain }) => certain) === true;
  return !isMoved && earlier.replacedByProvider(old) !== "will" && providerDeletesFirst(proposed, reasons);
}

/** An update sees a resource's real inputs, but not an option that the state lacks. */
function updateCanTell(reasons: readonly Reason[], old: Deployed, planning: Planning): boolean {
  const hasNewOption = optionsOf(old, planning).replaceOnChanges.some((path) => !old.replaceOnChanges.includes(path));
  return !hasNewOption && reasons.every((reason) => !reason.certain && !isBeyondUpdate(reason));
}

/** Whether an update that has not asked the engine cannot see this reason. */
export function isBeyondUpdate({ source }: Reason): boolean {
  return source === "replacementTrigger" || source === "replaceWith" || source === "forced";
}

/** An unconfigured provider gives its resources no outputs, so that all taken from them is unknown though nothing changes. */
function isHiddenByProvider(reason: Reason, old: Deployed, { earlier }: Planning): boolean {
  const sources = earlier.sourcesOf(old, reason);
  return sources.some(({ proposed }) => isUnconfigured(proposed)) && !sources.some(({ op }) => op === "replace");
}

/** Check overwrites an unknown namespace with the default one, so a move to it is in doubt while one of its sources changes. */
function mayHideUnknownNamespace(reason: Reason, old: Deployed, next: Proposed, planning: Planning): boolean {
  const { clusters, stack, start, earlier } = planning;
  if (!start.preview || reason.path !== "metadata.namespace") return false;
  // The engine's steps mask a secret kubeconfig, and with it the default.
  const isDefaultOf = (provider: Provider | undefined): boolean =>
    provider !== undefined && (clusters.defaultNamespace(provider) ?? "default") === reason.to;
  return (
    isDefaultOf(next.provider) &&
    isDefaultOf(stack.providerOf(old)) &&
    earlier.sourcesOf(old, reason).some(hidesOutputs)
  );
}
