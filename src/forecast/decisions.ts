// What the engine does with a resource. Its own steps tell, where they are to be had. Otherwise the provider
// does, where the tables do not know it and something is at stake. Otherwise the tables do.
import { masksUnknown } from "../kubernetes/normalise";
import { kindOf, KUBERNETES_PROVIDER } from "../kubernetes/objects";
import { configReasons, notKnown, type ConfigReason } from "../kubernetes/provider-config";
import { replacingPaths } from "../kubernetes/replace-rules";
import { ask, together, type Asking } from "../model/asking";
import { same } from "../model/difference";
import { overlaps, parsePaths } from "../model/paths";
import type { PlannedStep } from "../model/questions";
import type { Deployed, Proposed, Provider } from "../model/resources";
import { isProviderType } from "../model/urn";
import { holds, MASKED, UNKNOWN } from "../model/values";
import { blame, type Blame } from "./blame";
import type { Reason } from "./changes";
import { inputReasons } from "./input-reasons";
import { lostOntoItself } from "./onto-itself";
import { configStep, mayDiffer, providerStep } from "./provider-steps";
import { deciderOf, isBeyondTables, tablesReplace, withUnknownInputs } from "./stakes";
import type { World } from "./world";

export const FORCED: Reason = { source: "forced", path: "", certain: true, target: "forced" };
const TAINTED: Reason = { ...FORCED, source: "taint" };

export const isNamespaceReason = ({ path }: Reason): boolean => path === "metadata.namespace" || path === "namespace";
export const isIdentityReason = (reason: Reason): boolean =>
  reason.path === "metadata.name" || isNamespaceReason(reason);

export interface Decision extends Blame {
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

  const follows = world.following.has(old) && !next.deleteBeforeReplace && lostOntoItself(old, next, world).length > 0;
  const forced = follows || deletedEarly || world.start.forces?.(next.urn) || world.start.forces?.(old.urn);
  const told = old.tainted ? [TAINTED] : forced ? [FORCED] : typeReasons(old, next);
  const isWorthAsking =
    step === undefined &&
    !told &&
    isBeyondTables(next.provider) &&
    world.stakes.isAtStake(old) &&
    mayDiffer(old, next, world);
  const answer = isWorthAsking ? yield* providerStep(old, next, world) : undefined;
  if (answer && answer.op !== "replace") return { reasons: [] };

  const forecast = told ?? inputReasons(old, next, world.clusters);
  const replacing = isReplaced ? step : answer;
  const blamed =
    told || !replacing || (isReplaced && step.keys.includes("provider"))
      ? { reasons: forecast }
      : explain(old, next, replacing, forecast, world);
  // A preview takes an unknown name for a new one, and plans to create first. If it proves the same, the update deletes first.
  const isSettled = !blamed.reasons.some((reason) => isIdentityReason(reason) && !reason.certain);
  return {
    ...blamed,
    planned: isSettled && step !== undefined,
    deletedEarly,
    deleteFirst: next.deleteBeforeReplace ?? (isSettled ? replacing?.deleteFirst : undefined),
  };
}

const isCloud = ({ provider }: Proposed): boolean => provider !== undefined && provider.type !== KUBERNETES_PROVIDER;

/** The reasons for a replacement that the engine or the provider has decided on. */
function explain(old: Deployed, next: Proposed, step: PlannedStep, forecast: readonly Reason[], world: World): Blame {
  if (forecast.length && !isCloud(next)) return { reasons: forecast };
  const unforeseen = forecast.length ? undefined : blamedReasons(old, next, step, world);
  if (unforeseen && !(isCloud(next) && unforeseen.some(({ source }) => source === "input")))
    return { reasons: unforeseen };
  return { ...blame(old, next, step.keys, forecast), formerly: unforeseen };
}

/** Whether a resource is sure to be left as it is, or updated in place. Of a cloud's, only its provider or the engine can say so. */
export function* decideInPlace(old: Deployed, next: Proposed, world: World): Asking<"same" | "update" | undefined> {
  const [from, to] = [world.stack.providerOf(old), next.provider];
  const isUnconfigured = holds(to?.inputs, UNKNOWN);
  if (!isCloud(next)) return isUnconfigured || !same(old.inputs, next.inputs) ? "update" : "same";
  if (!from || !to || isUnconfigured) return undefined;
  let step = yield* engineStep(old);
  if (step === undefined) {
    if (!mayDiffer(old, next, world)) return "same";
    const config = yield* configStep(from, to, world);
    step = config && config.op !== "replace" ? yield* providerStep(old, next, world) : undefined;
  }
  return step?.op === "same" || step?.op === "update" ? step.op : undefined;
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
  world: World,
): Asking<boolean> {
  const step = planned ? yield* engineStep(dependent) : undefined;
  // An `apply` that a preview does not run hides a dependency, and the dependent is then planned as an update. The state still has it.
  if (step !== undefined && step?.op !== "update") return step?.deleteFirst === true;
  const next = withUnknownInputs(dependent, keys, world.stack);
  const answer =
    isBeyondTables(deciderOf(dependent, world.stack)) && world.stakes.isAtStake(dependent)
      ? yield* (isProviderType(dependent.type) ? configStep : providerStep)(dependent, next, world)
      : undefined;
  return answer ? answer.op === "replace" : tablesReplace(dependent, next, world.clusters);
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
  world: World,
): Asking<ProviderDecision> {
  const step = yield* engineStep(from);
  const forecast = configReasons(from, to, world.clusters);
  if (step === undefined) {
    const isWorthAsking = isBeyondTables(to) && affected.some((resource) => world.stakes.isAtStake(resource));
    const answer = isWorthAsking ? yield* configStep(from, to, world) : undefined;
    const blamed = answer?.op !== "replace" ? [] : forecast.length ? forecast : blamedKeys(from, to, answer.keys);
    return { reasons: answer ? blamed : forecast, replaced: affected, masked: false };
  }

  const steps = yield* together(affected.map(engineStep));
  const replaced = affected.filter((_, index) => steps[index]?.keys.includes("provider"));
  const masked = [from, to].some(({ inputs }) => holds(inputs, MASKED));
  const blamed = blamedKeys(from, to, (from.urn === to.urn && step?.keys) || []);
  return { reasons: !replaced.length ? [] : forecast.length && !masked ? forecast : blamed, replaced, masked };
}

/** A plugin's words can quote a secret, so only the provider's own inputs are named. */
function blamedKeys(from: Deployed, to: Provider, keys: readonly string[]): ConfigReason[] {
  const own = new Set(parsePaths(keys).map(([key]) => `${key}`));
  const named = [...own].filter((key) => Object.hasOwn(from.inputs, key) || Object.hasOwn(to.inputs, key));
  return named.length
    ? named.map((key) =>
        holds(to.inputs[key], UNKNOWN) ? notKnown(key) : { key, certain: true, text: `its ${key} changed` },
      )
    : [{ key: "", certain: true, text: "its configuration differs" }];
}
