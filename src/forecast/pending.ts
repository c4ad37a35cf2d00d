import { configReasons } from "../kubernetes/provider-config";
import { indexBy } from "../model/collections";
import type { Deployed } from "../model/resources";
import { redeclared } from "../model/resources";
import { casualtiesOf, outermost } from "./casualties";
import type { PendingDeletion } from "./changes";
import { FORCED } from "./decisions";
import { inputReasons } from "./input-reasons";
import { namespaceRenames } from "./replacements";
import { movingDefaultNamespace, replacing, replacingProvider, transition, type Transition } from "./transitions";
import type { World } from "./world";

/** The deletions that a failed update left behind, and that the next one carries out whatever the program says. */
export function pendingDeletions(world: World): PendingDeletion[] {
  const { stack, inventory } = world;
  const causeOf = (entry: Deployed): Deployed => {
    const provider = stack.providerOf(entry);
    return provider?.pendingDeletion ? provider : entry;
  };
  const groups = indexBy(stack.pending, (entry) => [causeOf(entry)]);
  const pendingByUrn = new Map(stack.pending.map((entry) => [entry.urn, entry]));

  const losses = outermost(
    [...groups].map(([cause, entries]): PendingDeletion => ({
      is: "pending-deletion",
      certainty: "will",
      cause,
      deleted: entries,
      casualties: casualtiesOf(entries, inventory),
      transition: transition("pending-deletion", "finish-deleting", cause),
      partOf: [cause, ...cause.replacedWith.flatMap((urn) => pendingByUrn.get(urn) ?? [])].flatMap((entry) =>
        origins(entry, world),
      ),
      follows: [],
    })),
  );
  for (const loss of losses) world.record(loss.casualties, "will", loss.transition);
  return losses;
}

/** The changes that can have left this entry behind, told from how its successor differs from it. */
function origins(entry: Deployed, world: World): Transition[] {
  const { stack, clusters, inventory } = world;
  const successor = stack.get(entry.urn);
  if (!successor) return [];
  const next = redeclared(successor, stack.providerOf(successor));
  const [from, to] = stack.providers.includes(entry)
    ? [entry, successor]
    : [stack.providerOf(entry), stack.providerOf(successor)];
  const byProvider = from && to && from !== to ? configReasons(from, to, clusters) : [];
  if (from && to && byProvider.length) return [replacingProvider(from, to, byProvider)];

  const reasons = inputReasons(entry, next, clusters);
  const [namespace, newNamespace] = [entry, successor].map(
    (resource) => inventory.thingOf(resource)?.object?.namespace,
  );
  const followedDefault =
    from && namespace && namespace !== newNamespace ? [movingDefaultNamespace(from, namespace, newNamespace)] : [];
  return [
    replacing(entry, reasons.length && !entry.tainted ? reasons : [FORCED]),
    ...namespaceRenames(entry, next, world),
    ...followedDefault,
  ];
}
