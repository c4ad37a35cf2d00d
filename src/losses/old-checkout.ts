// A program that lacks the last deployment's commit removes whatever was added since it branched.
import type { KnownObject } from "../inventory/inventory";
import type { RunContext } from "../inventory/run-context";
import { ask, type Asking } from "../model/asking";
import type { MissingCommit } from "../model/questions";
import type { Deployed } from "../model/resources";
import { isProviderType } from "../model/urn";
import type { DeleteStep } from "../plan/plan";
import type { LossContext, Removal } from "./loss";
import { identityOf } from "./waiver-keys";

/** Nothing, if the checkout has that commit, or git cannot tell. No program decides a destroy or an audit's edit. */
export function* missingCommit({
  start,
  isDisposable,
}: Pick<RunContext, "start" | "isDisposable">): Asking<MissingCommit | undefined> {
  if (start.destroys || start.thorough || isDisposable) return undefined;
  return (yield* ask("checkout", {})).value ?? undefined;
}

/** Whether the checkout is behind, and the stack has anything that this could remove. */
export function* mayRollBack(context: RunContext): Asking<boolean> {
  return context.stack.live.some(isReallyDeleted) && (yield* missingCommit(context)) !== undefined;
}

/** What surely goes for these steps, of any kind, guarded or not. */
export function removedObjects(
  steps: readonly DeleteStep[],
  { inventory }: Pick<LossContext, "inventory">,
): KnownObject[] {
  return steps
    .filter(({ certainty, deletes, deployed, hidden, leftToUpdate }) => {
      return certainty === "will" && deletes.length > 0 && !hidden && !leftToUpdate && isReallyDeleted(deployed);
    })
    .map(({ deployed }) => inventory.objectOf(deployed) ?? standIn(deployed))
    .filter(({ ref }) => !ref || !inventory.ignores(ref));
}

/** The same removals, or from an old checkout one that stands for all the certain ones, and counts every kind. */
export function* withOldCheckout(
  removals: readonly Removal[],
  steps: readonly DeleteStep[],
  context: LossContext,
): Asking<readonly Removal[]> {
  const removed = removedObjects(steps, context);
  const [first] = removed;
  const behind = first && (yield* missingCommit(context));
  if (!first || !behind) return removals;

  const certain = removals.filter(({ certainty }) => certainty === "will");
  const stated = certain.flatMap(({ objects }) => objects);
  const resources = new Set(stated.map(({ resource }) => resource));
  const facts = [behind.commit, ...removed.map(({ resource }) => identityOf(resource).join(" ")).sort()];
  const objects = [...stated, ...removed.filter(({ resource }) => !resources.has(resource))];
  const rollback: Removal = {
    is: "removal",
    certainty: "will",
    cause: first.resource,
    deleted: certain.flatMap(({ deleted }) => deleted),
    objects,
    countAnyway: objects,
    behind,
    done: certain.some(({ done }) => done),
    key: { is: "removal", verb: "roll-back", subject: behind.commit.slice(0, 7), facts },
    partOf: [],
    follows: [],
  };
  return [rollback, ...removals.filter(({ certainty }) => certainty === "may")];
}

function isReallyDeleted({ custom, external, retainOnDelete, pendingReplacement, type }: Deployed): boolean {
  return custom && !external && !retainOnDelete && !pendingReplacement && !isProviderType(type);
}

/** For a resource that the inventory has no object for, such as a cloud's database. */
function standIn(resource: Deployed): KnownObject {
  return { kind: resource.type, name: resource.name, ref: undefined, resource, installed: false };
}
