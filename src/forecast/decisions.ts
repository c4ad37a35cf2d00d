// What the engine does with a resource. Its own steps tell, where they are to be had. Otherwise the tables do.
import { masksUnknown } from "../kubernetes/normalise";
import { kindOf } from "../kubernetes/objects";
import { configReasons, type ConfigReason } from "../kubernetes/provider-config";
import { replacingPaths } from "../kubernetes/replace-rules";
import { ask, together, type Asking } from "../model/asking";
import { overlaps, parsePaths } from "../model/paths";
import type { PlannedStep } from "../model/questions";
import { redeclared, type Deployed, type Proposed, type Provider } from "../model/resources";
import { isProviderType } from "../model/urn";
import { holds, MASKED, UNKNOWN } from "../model/values";
import type { Reason } from "./changes";
import { inputReasons } from "./input-reasons";
import type { World } from "./world";

export const FORCED: Reason = { source: "forced", path: "", certain: true, target: "forced" };
const TAINTED: Reason = { ...FORCED, source: "taint" };

export const isNamespaceReason = ({ path }: Reason): boolean => path === "metadata.namespace" || path === "namespace";
export const isIdentityReason = (reason: Reason): boolean =>
  reason.path === "metadata.name" || isNamespaceReason(reason);

export interface Decision {
  /** Why the resource is replaced for its own sake. None, if it is not. */
  readonly reasons: readonly Reason[];
  /** Left out, the tables tell. */
  readonly deleteFirst?: boolean | undefined;
  /** Whether the engine's steps also tell what goes with it. */
  readonly planned?: boolean;
  /** `deletedWith` spares nothing that is deleted before its target is. */
  readonly deletedEarly?: boolean;
}

/** Nothing, where the engine's steps are not to be had. Null, where they hold none for this resource. */
export function* engineStep({ urn }: Deployed): Asking<PlannedStep | null | undefined> {
  return (yield* ask("step", { urn })).value;
}

export function* decideResource(old: Deployed, next: Proposed, world: World): Asking<Decision> {
  const step = yield* engineStep(old);
  const deletedEarly =
    world.outliving.has(old) && (step === undefined ? next.deleteBeforeReplace : step?.deleteFirst) === true;
  const isReplaced = step?.op === "replace";
  // An unconfigured provider is not asked for a Diff, so its steps tell only what the engine decides by itself.
  if (step !== undefined && !isReplaced && !holds(next.provider?.inputs, UNKNOWN)) return { reasons: [] };

  const forced = deletedEarly || world.start.forces?.(next.urn) || world.start.forces?.(old.urn);
  const forecast = old.tainted
    ? [TAINTED]
    : forced
      ? [FORCED]
      : (typeReasons(old, next) ?? inputReasons(old, next, world.clusters));
  const isExplained = forecast.length > 0 || !isReplaced || step.keys.includes("provider");
  const reasons = isExplained ? forecast : blamedReasons(old, next, step, world);
  // A preview takes an unknown name for a new one, and plans to create first. If it proves the same, the update deletes first.
  const planned = step !== undefined && !reasons.some((reason) => isIdentityReason(reason) && !reason.certain);
  return {
    reasons,
    planned,
    deletedEarly,
    deleteFirst: planned && isReplaced ? step.deleteFirst : next.deleteBeforeReplace,
  };
}

/** An alias keeps an object only for a resource of its own kind. One onto a component deletes it. */
function typeReasons(old: Deployed, next: Proposed): Reason[] | undefined {
  const isComponent = old.providerReference !== undefined && !next.provider;
  const isOtherKind =
    old.type !== next.type && kindOf(old) !== undefined && kindOf(old)?.groupKind !== kindOf(next)?.groupKind;
  return isComponent || isOtherKind
    ? [{ source: "type", path: next.type, certain: isComponent, target: next.type }]
    : undefined;
}

/** The engine's reasons for a replacement that the tables did not foresee. */
function blamedReasons(old: Deployed, next: Proposed, step: PlannedStep, world: World): Reason[] {
  const byOption = step.keys.some((key) => key === "replaceWith" || key === "deletedWith");
  // It is then as certain as the replacement that it follows, which accounts for it.
  if ((step.deleteFirst || byOption) && world.replaced.covers(old, "may")) return [];
  const certain = !holds(next.inputs, UNKNOWN) && !masksUnknown(next);
  const [kind, blamed] = [kindOf(next), parsePaths(step.keys)];
  // A masked secret hides the difference, but the engine names its field.
  const rules = kind ? replacingPaths(kind, next.inputs, next.provider, {}) : [];
  const paths = rules.filter((rule) => blamed.some((path) => overlaps(rule, path))).map((rule) => rule.join("."));
  if (paths.length)
    return paths.map((path) => ({ source: "input", path, certain, target: path === "stringData" ? "data" : path }));
  const keys = byOption ? [] : step.keys.filter((key) => key !== "id");
  return keys.length ? keys.map((path) => ({ source: "input", path, certain, target: FORCED.target })) : [FORCED];
}

/** Whether a dependent goes before a delete-first replacement. The engine asks with the inputs under `keys` made unknown. */
export function* decideDependent(
  dependent: Deployed,
  keys: readonly string[],
  planned: boolean,
  { stack, clusters }: World,
): Asking<boolean> {
  const step = planned ? yield* engineStep(dependent) : undefined;
  // An `apply` that a preview does not run hides a dependency, and the dependent is then planned as an update. The state still has it.
  if (step !== undefined && step?.op !== "update") return step?.deleteFirst === true;
  const unknowns = Object.fromEntries(keys.filter((key) => key in dependent.inputs).map((key) => [key, UNKNOWN]));
  const next = redeclared(dependent, stack.providerOf(dependent), { ...dependent.inputs, ...unknowns });
  return (
    (isProviderType(dependent.type)
      ? configReasons(dependent, next, clusters)
      : inputReasons(dependent, next, clusters)
    ).length > 0
  );
}

/** Whether a resource follows another's replacement, as its provider or its options say that it does. */
export function* decideFollower(follower: Deployed, planned: boolean): Asking<boolean> {
  const step = planned ? yield* engineStep(follower) : undefined;
  return step === undefined || step?.op === "replace";
}

export interface ProviderDecision {
  readonly reasons: readonly ConfigReason[];
  readonly replaced: readonly Deployed[];
  /** In a saved preview a masked secret may be an unknown one. */
  readonly masked: boolean;
}

/** Which of the `affected` resources are replaced when their provider goes from `from` to `to`, and why. */
export function* decideProvider(
  from: Deployed,
  to: Provider,
  affected: readonly Deployed[],
  { clusters }: World,
): Asking<ProviderDecision> {
  const step = yield* engineStep(from);
  const forecast = configReasons(from, to, clusters);
  if (step === undefined) return { reasons: forecast, replaced: affected, masked: false };

  const steps = yield* together(affected.map(engineStep));
  const replaced = affected.filter((_, index) => steps[index]?.keys.includes("provider"));
  const masked = [from, to].some(({ inputs }) => holds(inputs, MASKED));
  const keys = (from.urn === to.urn && step?.keys) || [];
  const blamed = keys.length
    ? keys.map((key) => ({ key, certain: true, text: `its ${key} changed` }))
    : [{ key: "", certain: true, text: "its configuration differs" }];
  return { reasons: !replaced.length ? [] : forecast.length && !masked ? forecast : blamed, replaced, masked };
}
