// What goes because it has left the program.
import { patchedKind } from "../kubernetes/objects";
import { indexBy } from "../model/collections";
import type { Deployed } from "../model/resources";
import type { DeleteStep } from "../plan/plan";
import { objectsDeletedWith, type LossContext, type Removal } from "./loss";
import { releaseInPlaceOf } from "./moves";
import { replacementOf } from "./replacement";
import type { Risk } from "./risk";
import { keyFor, type WaiverKey } from "./waiver-keys";

/** The deletions that count now. What a chart hides is judged by the update, and a stateless object that an `apply` hides passes. */
export function countedDeletions(steps: readonly DeleteStep[], { inventory }: LossContext): DeleteStep[] {
  const canComeBack = (resource: Deployed): boolean => {
    const object = inventory.objectOf(resource);
    return !object || (inventory.worthOf(object) ?? "stateless") === "stateless";
  };
  return steps.filter(({ deployed, hidden, leftToUpdate }) => !leftToUpdate && !(hidden && canComeBack(deployed)));
}

/** The resources whose objects these steps have yet to delete. */
export function stillToDelete(steps: readonly DeleteStep[]): Deployed[] {
  return steps
    .flatMap(({ done, deletes }) => (done ? [] : deletes))
    .filter(({ retainOnDelete, external }) => !retainOnDelete && !external);
}

/** One removal for each outermost removed resource. `renames` holds the resources whose object another one takes over. */
export function removals(
  steps: readonly DeleteStep[],
  renames: ReadonlyMap<Deployed, WaiverKey>,
  context: LossContext,
): Removal[] {
  const topOf = context.stack.topmostAmong(new Set(steps.map(({ deployed }) => deployed)));
  const families = indexBy(steps, ({ deployed, deletes }) => (deletes.length ? [topOf(deployed)] : []));
  return [...families].map(([cause, members]): Removal => {
    const certainty = members.some((member) => member.certainty === "will") ? "will" : "may";
    const deleted = members.map(({ deployed }) => deployed);
    const harmful = deleted.filter((resource) => !resource.retainOnDelete && context.inventory.isGuarded(resource));
    const renamedBy = harmful.flatMap((resource) => renames.get(resource) ?? []);
    return {
      is: "removal",
      certainty,
      cause,
      deleted,
      objects: objectsDeletedWith(deleted, context),
      hidden: certainty === "may" ? members.find(({ hidden }) => hidden)?.hidden : undefined,
      heir: releaseInPlaceOf(cause, deleted, context),
      done: members.some(({ done }) => done),
      deletesPatched: objectsDeletedWith(deleted.filter(patchedKind), context).length > 0,
      key: keyFor("removal", "remove", cause, certainty),
      partOf: [],
      follows: renamedBy.length === harmful.length ? renamedBy : [],
    };
  });
}

/** An alias onto a component is stopped as a replacement, before its step. But nothing replaces the object, so it is a removal too. */
export function aliasesOntoComponents(context: LossContext): Removal[] {
  return context.steps.all.flatMap((step): Removal[] => {
    const { deployed: cause, reasons } = step;
    if (!cause || !reasons.some(({ source, certain }) => source === "type" && certain)) return [];
    const { deleted, objects, key: replacement } = replacementOf(step, cause, context);
    const key = keyFor("removal", "remove", cause, "will");
    return [{ is: "removal", certainty: "will", cause, deleted, objects, key, partOf: [], follows: [replacement] }];
  });
}

/** The components whose guarded children no preview has shown. */
export function hiddenChildren(steps: readonly DeleteStep[], { inventory }: LossContext): Risk[] {
  const unseen = steps.filter(
    ({ deployed, hidden, leftToUpdate }) => leftToUpdate && !hidden?.shown && inventory.isGuarded(deployed),
  );
  const components = new Set(unseen.flatMap(({ hidden }) => hidden?.component ?? []));
  return [...components].map((component) => ({ is: "hidden-children", component }));
}
