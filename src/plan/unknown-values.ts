// A replacement that hangs on an unknown value is left to the update, if that value comes only from resources that are
// updated in place. The update knows the value, and is judged before the resource's step.
import type { Asking } from "../model/asking";
import type { Proposed } from "../model/resources";
import { holds, MASKED, UNKNOWN } from "../model/values";
import { decideInPlace } from "./decisions";
import type { DeclaredStep } from "./plan";
import type { Planning } from "./planning";
import type { StepIndex } from "./step-index";

/** What earlier traces of one plan have found, so that no part of the graph is walked twice. */
interface Traced {
  /** The steps that owe their unknown values to updates in place. */
  readonly cleared: Set<DeclaredStep>;
  /** Whether a URN led to updates in place, or to something worse. */
  readonly urns: Map<string, boolean>;
  readonly operations: Map<DeclaredStep, "same" | "update" | undefined>;
}

const tracedIn = new WeakMap<StepIndex, Traced>();

export function isUnconfigured({ provider }: Proposed): boolean {
  return holds(provider?.inputs, UNKNOWN);
}

/** Whether the resource's outputs can be unknown in a preview. */
export function hidesOutputs({ op, proposed }: DeclaredStep): boolean {
  return op !== "same" || isUnconfigured(proposed);
}

function unknownKeys({ inputs }: Proposed): string[] {
  return Object.keys(inputs).filter((key) => holds(inputs[key], UNKNOWN));
}

/** The unknown inputs behind these fields. Nothing, if one of them is in doubt for another cause. */
export function inputsBehind(paths: readonly string[], proposed: Proposed): string[] | undefined {
  const unknown = unknownKeys(proposed);
  const keys = new Set<string>();
  for (const path of paths) {
    const [key = ""] = path.split(/[.[]/, 1);
    const own = unknown.filter((each) => key === "" || each === key || (key === "data" && each === "stringData"));
    const isDefault = /^(metadata\.)?namespace$/.test(path) && proposed.provider?.inputs.namespace === UNKNOWN;
    if (!own.length && !isDefault) return undefined;
    for (const each of own) keys.add(each);
  }
  return [...keys];
}

/** Whether the unknown inputs under `keys` can wait. That takes the program's own dependencies, and so its end. */
export function* canWaitForUpdate(
  step: DeclaredStep,
  keys: readonly string[] | undefined,
  planning: Planning,
): Asking<boolean> {
  const { preview, sealed } = planning.start;
  if (!preview || !keys || !step.settled) return false;
  // The update will have nothing to compare the value with.
  if (sealed && keys.some((key) => holds(step.deployed?.inputs[key === "stringData" ? "data" : key], MASKED)))
    return false;

  const traced = tracedIn.get(planning.earlier) ?? { cleared: new Set(), urns: new Map(), operations: new Map() };
  tracedIn.set(planning.earlier, traced);
  return yield* trace(step, keys, traced, planning);
}

/** Walks back from unknown inputs. Each resource on the way must owe its unknown values to one that changes in place. */
function* trace(start: DeclaredStep, keys: readonly string[], traced: Traced, planning: Planning): Asking<boolean> {
  const reached = new Map([[start, keys]]);
  const updated = new Set<string>();

  /** False, if something behind the URN is created or replaced, or cannot be found. */
  function* follow(urn: string): Asking<boolean> {
    const known = traced.urns.get(urn);
    if (known !== undefined) return known;
    for (const source of stepsBehind(urn, planning)) {
      const op = source && (yield* operationInPlace(source, traced, planning));
      if (source && !op) traced.urns.set(urn, false);
      if (!source || !op) return false;
      if (op === "same") continue;
      updated.add(urn);
      if (!traced.cleared.has(source) && !reached.has(source)) reached.set(source, unknownKeys(source.proposed));
    }
    return true;
  }

  for (const [{ proposed, settled }, unknown] of reached) {
    if (proposed.provider && isUnconfigured(proposed) && !(yield* follow(proposed.provider.urn))) return false;
    for (const key of unknown) {
      const urns = settled?.propertyDependencies?.[key] ?? [];
      for (const urn of urns) if (!(yield* follow(urn))) return false;
      if (!urns.some((urn) => updated.has(urn) || traced.urns.has(urn))) return false;
    }
  }
  for (const step of reached.keys()) if (step !== start) traced.cleared.add(step);
  for (const urn of updated) traced.urns.set(urn, true);
  return true;
}

/** The resources behind a URN, with components opened. `undefined` stands for one that cannot be found. */
function stepsBehind(urn: string, { earlier, stack }: Planning): (DeclaredStep | undefined)[] {
  const opened = (step: DeclaredStep): DeclaredStep[] =>
    step.deployed?.custom === false ? earlier.childrenOf(step).flatMap(opened) : [step];
  const step = earlier.ofUrn(urn);
  if (step) return opened(step);
  return stack.get(urn)?.external ? [] : [undefined];
}

function* operationInPlace(
  step: DeclaredStep,
  { operations }: Traced,
  planning: Planning,
): Asking<"same" | "update" | undefined> {
  const { deployed, proposed } = step;
  if (!deployed || deployed.pendingReplacement || planning.earlier.isReplaced(deployed, "may")) return undefined;
  if (step.leftToUpdate) return "update";
  if (!operations.has(step)) operations.set(step, yield* decideInPlace(deployed, proposed, planning));
  return operations.get(step);
}
