// Who decides what becomes of a resource. The engine's word comes first, where it has been asked. Then the provider's,
// where the tables do not know it and the answer matters. Then the tables.
import { configReasons, notKnown, type ConfigReason } from "../kubernetes/provider-config";
import type { Asking } from "../model/asking";
import { same } from "../model/difference";
import { parsePaths } from "../model/paths";
import type { Deployed, Proposed, Provider, ReplaceOptions } from "../model/resources";
import { isProviderType } from "../model/urn";
import { holds, MASKED, UNKNOWN } from "../model/values";
import type { Decision, DeclaredStep, ProviderChange } from "./plan";
import type { Planning } from "./planning";
import { askConfigDiff, askDiff, mayDiffer } from "./predict/provider-diff";
import {
  deciderOf,
  isBeyondTables,
  isCloud,
  isWorthAsking,
  tablesReplace,
  withUnknownInputs,
} from "./predict/worth-asking";

const UNTOUCHED: Decision = { op: "same", deleteFirst: false, blamed: [] };

/**
 * The engine's decision on a deployed resource. Its preview took every unknown value for the worst, so in an update,
 * which has the real values, only what it told of options and identities counts.
 */
export function engineDecision(resource: Deployed, { engine, start }: Planning): Decision | undefined {
  if (!engine || !start.preview) return undefined;
  const step = engine.of(resource);
  return step && isFirstTriggerUnknown(step) ? undefined : (step ?? UNTOUCHED);
}

/** A preview replaces for any unknown trigger, but the update never does for a resource's first one. */
function isFirstTriggerUnknown({ deployed, proposed }: DeclaredStep): boolean {
  return deployed?.replacementTrigger === null && holds(proposed.replaceOptions?.replacementTrigger, UNKNOWN);
}

/** A policy is not shown these options, so without the engine they are taken to be as deployed. */
export function optionsOf(resource: Deployed, { engine }: Planning): ReplaceOptions {
  return engine?.of(resource)?.proposed.replaceOptions ?? resource;
}

/** The deployed resource that a declared one continues. Only the engine knows of a state migration. */
export function predecessorOf(proposed: Proposed, { stack, engine }: Planning): Deployed | undefined {
  return stack.match(proposed) ?? engine?.ofUrn(proposed.urn)?.deployed;
}

/** Whether the engine imports a resource. Nothing, where it has not been asked. */
export function engineImports({ urn }: Proposed, { engine }: Planning): boolean | undefined {
  return engine && Boolean(engine.ofUrn(urn)?.imports);
}

/** The fields whose change made the engine plan a replacement, for a cloud's resource whose provider gives no answer. */
export function engineBlames(resource: Deployed, { engine }: Planning): readonly string[] {
  return engine?.of(resource)?.blamed ?? [];
}

/** The engine's word on a resource, or else its provider's. Nothing, where the tables must decide. */
export function* decideResource(old: Deployed, next: Proposed, planning: Planning): Asking<Decision | undefined> {
  const decision = engineDecision(old, planning);
  // An unconfigured provider is not asked for a Diff, so the steps tell only what the engine decides by itself.
  if (decision) return decision.op === "replace" || !holds(next.provider?.inputs, UNKNOWN) ? decision : undefined;
  if (!isBeyondTables(next.provider) || !isWorthAsking(old, planning) || !mayDiffer(old, next, planning))
    return undefined;
  return yield* askDiff(old, next, optionsOf(old, planning), planning);
}

/** Whether a resource is sure to be left as it is, or updated in place. Of a cloud's, only its provider or the engine can say so. */
export function* decideInPlace(
  old: Deployed,
  next: Proposed,
  planning: Planning,
): Asking<"same" | "update" | undefined> {
  const from = planning.stack.providerOf(old);
  const to = next.provider;
  const isUnconfigured = holds(to?.inputs, UNKNOWN);
  if (!isCloud(next)) return isUnconfigured || !same(old.inputs, next.inputs) ? "update" : "same";
  if (!from || !to || isUnconfigured) return undefined;

  let decision = engineDecision(old, planning);
  if (!decision) {
    if (!mayDiffer(old, next, planning)) return "same";
    const ofProvider = yield* askConfigDiff(from, to);
    if (!ofProvider || ofProvider.op === "replace") return undefined;
    decision = yield* askDiff(old, next, optionsOf(old, planning), planning);
  }
  return decision?.op === "same" || decision?.op === "update" ? decision.op : undefined;
}

/**
 * Whether a dependent goes before a delete-first replacement. The engine asks with the inputs under `keys` made unknown.
 * `isPlanned` is false where the update may order the cause's replacement otherwise than the engine's preview did.
 */
export function* decideDependent(
  dependent: Deployed,
  keys: readonly string[],
  isPlanned: boolean,
  planning: Planning,
): Asking<boolean> {
  const decision = isPlanned ? engineDecision(dependent, planning) : undefined;
  // An `apply` that a preview does not run hides a dependency, and the dependent is then planned as an update. The state still has it.
  if (decision && decision.op !== "update") return decision.deleteFirst;

  const next = withUnknownInputs(dependent, keys, planning.stack);
  if (isBeyondTables(deciderOf(dependent, planning.stack)) && isWorthAsking(dependent, planning)) {
    const answer = isProviderType(dependent.type)
      ? yield* askConfigDiff(dependent, next)
      : yield* askDiff(dependent, next, dependent, planning);
    if (answer) return answer.op === "replace";
  }
  return tablesReplace(dependent, next, planning.clusters);
}

/** Whether a resource follows another's replacement, as its provider or its options say that it does. */
export function decideFollower(follower: Deployed, isPlanned: boolean, planning: Planning): boolean {
  const decision = isPlanned ? engineDecision(follower, planning) : undefined;
  return decision === undefined || decision.op === "replace";
}

/** Which of the `affected` resources are replaced when their provider goes from `from` to `to`, and why. */
export function* decideProvider(
  from: Deployed,
  to: Provider,
  affected: readonly Deployed[],
  planning: Planning,
): Asking<ProviderChange> {
  const tabled = configReasons(from, to, planning.clusters);
  const decision = engineDecision(from, planning);
  if (decision) {
    const blamedOnProvider = affected.filter((each) => engineDecision(each, planning)?.blamed.includes("provider"));
    // A provider that stays is not the cause where a resource leaves it. That resource's own step tells of the move.
    const stays = from.urn === to.urn && decision.op !== "replace";
    const replaces = stays
      ? blamedOnProvider.filter((each) => !leavesProvider(each, from, planning))
      : blamedOnProvider;
    if (!replaces.length) return { from, to, reasons: [], replaces };
    const masked = holds(from.inputs, MASKED) || holds(to.inputs, MASKED);
    const blamed = blamedInputs(from, to, from.urn === to.urn ? decision.blamed : []);
    return { from, to, reasons: tabled.length && !masked ? tabled : blamed, replaces, masked };
  }

  const matters = isBeyondTables(to) && affected.some((resource) => isWorthAsking(resource, planning));
  const answer = matters ? yield* askConfigDiff(from, to) : undefined;
  const isReplaced = answer ? answer.op === "replace" : tabled.length > 0;
  if (!isReplaced) return { from, to, reasons: [], replaces: [] };
  const reasons = tabled.length ? tabled : blamedInputs(from, to, answer?.blamed ?? []);
  return { from, to, reasons, replaces: affected };
}

function leavesProvider(resource: Deployed, from: Deployed, { engine }: Planning): boolean {
  const next = engine?.of(resource)?.proposed.provider;
  return next !== undefined && next.urn !== from.urn;
}

/** A plugin's words can quote a secret, so only the provider's own inputs are named. */
function blamedInputs(from: Deployed, to: Provider, blamed: readonly string[]): ConfigReason[] {
  const keys = new Set(parsePaths(blamed).map(([key]) => `${key}`));
  const named = [...keys].filter((key) => Object.hasOwn(from.inputs, key) || Object.hasOwn(to.inputs, key));
  if (!named.length) return [{ key: "", certain: true, text: "its configuration differs" }];
  return named.map((key) =>
    holds(to.inputs[key], UNKNOWN) ? notKnown(key) : { key, certain: true, text: `its ${key} changed` },
  );
}
