import { isBuiltIn, kindOf } from "../kubernetes/objects";
import { together, type Asking } from "../model/asking";
import type { DeployedStack } from "../model/deployed-stack";
import type { Deployed } from "../model/resources";
import { isProviderType } from "../model/urn";
import { valueAt } from "../model/values";
import { decideDependent, decideFollower, optionsOf } from "./decisions";
import { certaintyOf, type Step } from "./plan";
import type { Planning } from "./planning";
import { inputsFrom } from "./predict/worth-asking";
import type { Replacing } from "./reasons";

/**
 * A replaced resource and all that the engine replaces with it. Before a delete-first replacement the engine makes
 * unknown every input that came from the resource, and deletes each dependent that this would replace.
 * Resources that an earlier step replaces are neither listed nor followed.
 */
export function* replacementChain(
  cause: Deployed,
  { reasons, deleteFirst = false, isPlanned = false }: Replacing,
  planning: Planning,
): Asking<Pick<Step, "replaces" | "deletes">> {
  const { stack, earlier } = planning;
  const chain = new Set([cause]);
  const urns = new Set([cause.urn]);
  const isNews = (other: Deployed): boolean =>
    other.custom && !other.external && !chain.has(other) && !earlier.isReplaced(other, certaintyOf(reasons));

  function* goes(other: Deployed, member: Deployed): Asking<boolean> {
    // What is deleted first goes before it is registered, and so by its deployed options.
    const { replacedWith } = deleteFirst ? other : optionsOf(other, planning);
    const isTied = replacedWith.includes(member.urn) || (deleteFirst && stack.providerOf(other) === member);
    if (isTied && decideFollower(other, isPlanned, planning)) return true;
    const keys = inputsFrom(other, urns);
    return deleteFirst && keys.length > 0 && (yield* decideDependent(other, keys, isPlanned, planning));
  }

  for (const member of chain) {
    const under = deleteFirst && isProviderType(member.type) ? stack.under(member) : [];
    const candidates = [...under, ...stack.dependentsOf(member)].filter(isNews);
    const going = yield* together(candidates.map((other) => goes(other, member)));
    // No step shows these: a preview's dry run keeps the old UID.
    const triggered = deleteFirst && !member.retainOnDelete ? stack.triggeredBy(member).filter(isNews) : [];
    for (const next of [...triggered, ...candidates.filter((_, index) => going[index])]) {
      chain.add(next);
      urns.add(next.urn);
    }
  }

  const wasSpared = (resource: Deployed): boolean =>
    resource.deletedWith !== undefined &&
    earlier.replacersOf(resource).some((step) => !step.deleteFirst && !step.deletes.includes(resource));
  const isSpared = (resource: Deployed): boolean =>
    outlivesDeletedWith(resource, (other) => chain.has(other), stack) || (!deleteFirst && wasSpared(resource));
  const replaces = [...chain];
  return { replaces, deletes: replaces.filter((resource) => !isSpared(resource)) };
}

/**
 * The engine does not delete a resource whose `deletedWith` goes too. A built-in object takes along only what it contains or owns.
 * Of anything else Holdfast believes what the option says.
 */
export function outlivesDeletedWith(
  resource: Deployed,
  goes: (other: Deployed) => boolean,
  stack: DeployedStack,
): boolean {
  const target = stack.get(resource.deletedWith);
  const kind = target && goes(target) ? kindOf(target) : undefined;
  return (
    kind !== undefined &&
    isBuiltIn(kind) &&
    kindOf(resource) !== undefined &&
    valueAt(resource.outputs, "metadata", "ownerReferences") === undefined
  );
}
