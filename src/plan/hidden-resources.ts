// A preview does not run an `apply` on an unknown value, and a chart with one lists no children. What they would declare
// then looks removed. A second preview, in which the changing resources stay as they are deployed, tells the two apart.
import { RENDERING_COMPONENTS } from "../kubernetes/kinds";
import type { Asking } from "../model/asking";
import { memoised, once } from "../model/collections";
import type { Deployed, Proposed } from "../model/resources";
import { isProviderType, ROOT_TYPE } from "../model/urn";
import { holds, UNKNOWN } from "../model/values";
import { askEngine } from "./engine/engine-plan";
import type { DeclaredStep, DeleteStep } from "./plan";
import type { Planning } from "./planning";
import { hidesOutputs } from "./unknown-values";

/** What the second preview does with the missing resources. */
interface SecondLook {
  readonly shown: ReadonlySet<Deployed | undefined>;
  readonly deleted: ReadonlySet<Deployed>;
  /** The URNs that have children. */
  readonly parents: ReadonlySet<string | undefined>;
  /** Whether the update will be unable to ask the engine, too. */
  readonly needsPassphrase: boolean;
}

/** Marks the deletions of a preview that the update may not make. `at` is given by an update that asks again. */
export function* findHidden(
  deletions: readonly DeleteStep[],
  planning: Planning,
  at: string | undefined,
): Asking<DeleteStep[]> {
  const { inventory, earlier, stack } = planning;
  if (!deletions.length) return [];
  const sources = earlier.all.filter(isSource).map(({ proposed }) => proposed);
  const isWorthIt = sources.length > 0 && deletions.some(({ deployed }) => inventory.isGuarded(deployed));
  const second = isWorthIt ? yield* lookAgain(sources, planning, at) : undefined;
  const topOf = stack.topmostAmong(new Set(deletions.map(({ deployed }) => deployed)));
  const showsUnknown = memoised(({ proposed }: DeclaredStep) => holds(proposed.inputs, UNKNOWN));

  return deletions.map((step): DeleteStep => {
    const shown = second?.shown.has(step.deployed) ?? false;
    const owner = earlier.of(stack.get(topOf(step.deployed).parent));
    const component = owner?.deployed?.custom === false && owner.deployed.type !== ROOT_TYPE ? owner : undefined;
    const isChildless = component !== undefined && !earlier.childrenOf(component).length;
    const hasUnknownInputs =
      component !== undefined && (showsUnknown(component) || (isChildless && mayGetUnknown(component, step, planning)));

    if (
      hasUnknownInputs &&
      (RENDERING_COMPONENTS.has(component.proposed.type) || (isChildless && showsUnknown(component)))
    ) {
      if (second?.deleted.has(step.deployed) && second.parents.has(component.proposed.urn)) return step;
      const hidden = { component: component.deployed, sources, shown };
      return { ...step, certainty: "may", hidden, leftToUpdate: !second?.needsPassphrase };
    }
    if (shown) return { ...step, certainty: "may", hidden: { component: undefined, sources, shown } };
    // A component of the program's own has made other children, and may yet make this one.
    return hasUnknownInputs ? { ...step, certainty: "may" } : step;
  });
}

/** A deployed resource whose outputs this preview may not know. */
function isSource(step: DeclaredStep): boolean {
  return step.deployed?.custom === true && !isProviderType(step.proposed.type) && hidesOutputs(step);
}

/** Whether an unknown value can have reached a component that does not show its inputs. */
function mayGetUnknown(component: DeclaredStep, child: DeleteStep, { earlier, stack }: Planning): boolean {
  const provider = earlier.of(stack.providerOf(child.deployed))?.proposed;
  if (holds(provider?.inputs, UNKNOWN)) return true;
  const sources = (component.settled?.dependencies ?? []).flatMap((urn) => earlier.ofUrn(urn) ?? []);
  return sources.some(hidesOutputs);
}

/** An excluded resource keeps its deployed outputs, so what is made from them is known. */
function* lookAgain(sources: readonly Proposed[], planning: Planning, at: string | undefined): Asking<SecondLook> {
  const { stack, earlier } = planning;
  const { plan, noPlan } = yield* askEngine(stack, { exclude: sources.map(({ urn }) => urn).sort(), at });
  // The engine keeps all that an excluded resource depends on, whether or not the program declares it.
  const pinned = once(() => stack.requirementsOf(sources.flatMap(({ urn }) => earlier.ofUrn(urn)?.deployed ?? [])));
  const declared = (plan?.declared ?? []).filter(({ isInferred }) => !isInferred);
  return {
    shown: new Set(declared.map(({ deployed }) => deployed).filter((each) => each && !pinned().has(each))),
    deleted: new Set(plan?.deleted.map(({ deployed }) => deployed)),
    parents: new Set(declared.map(({ proposed }) => proposed.parent)),
    needsPassphrase: noPlan?.needsPassphrase ?? false,
  };
}
