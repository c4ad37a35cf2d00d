import { together, type Asking } from "../model/asking";
import type { Deployed } from "../model/resources";
import { isProviderType } from "../model/urn";
import type { Certainty } from "./changes";
import { decideDependent, decideFollower, type Decision } from "./decisions";
import { inputsFrom } from "./stakes";
import type { World } from "./world";

/**
 * A replaced resource and all that the engine replaces with it. Before a delete-first replacement the engine makes
 * unknown every input that came from the resource, and deletes each dependent that this would replace.
 * Resources whose replacement is accounted for are neither listed nor followed.
 */
export function* replacementChain(
  cause: Deployed,
  { deleteFirst, planned = false }: Decision,
  certainty: Certainty,
  world: World,
): Asking<Set<Deployed>> {
  const { stack } = world;
  const chain = new Set([cause]);
  const urns = new Set([cause.urn]);
  const isNews = (other: Deployed): boolean =>
    other.custom && !other.external && !chain.has(other) && !world.replaced.covers(other, certainty);

  function* goes(other: Deployed, member: Deployed): Asking<boolean> {
    const isTied = other.replacedWith.includes(member.urn) || (deleteFirst && stack.providerOf(other) === member);
    if (isTied && (yield* decideFollower(other, planned))) return true;
    const keys = inputsFrom(other, urns);
    return deleteFirst === true && keys.length > 0 && (yield* decideDependent(other, keys, planned, world));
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
  return chain;
}
