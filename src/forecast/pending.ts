import { configReasons } from "../kubernetes/provider-config";
import { indexBy } from "../model/collections";
import type { Deployed } from "../model/resources";
import { casualtiesOf } from "./casualties";
import { redeclared } from "./chain";
import type { Loss } from "./changes";
import { inputReasons } from "./input-reasons";
import { FORCED, namespaceRenames } from "./replacements";
import { movingDefaultNamespace, replacing, replacingProvider, transition, type Transition } from "./transitions";
import type { World } from "./world";

/** The deletions that a failed update left behind, and that the next one carries out whatever the program says. */
export function pendingDeletions(world: World): Loss[] {
  const { stack, inventory } = world;
  const causeOf = (entry: Deployed): Deployed => {
    const provider = stack.providerOf(entry);
    return provider?.pendingDeletion ? provider : entry;
  };
  const groups = indexBy(stack.pending, (entry) => [causeOf(entry)]);
  const pendingByUrn = new Map(stack.pending.map((entry) => [entry.urn, entry]));

  return [...groups]
    .map(([cause, entries]) => ({ cause, casualties: casualtiesOf(entries, inventory) }))
    .sort((a, b) => b.casualties.length - a.casualties.length)
    .filter(({ casualties }) => world.claim(casualties, "will"))
    .map(({ cause, casualties }) => ({
      certainty: "will",
      cause,
      casualties,
      transition: transition("no-pending-deletion", "finish-deleting", cause),
      partOf: [cause, ...cause.replacedWith.flatMap((urn) => pendingByUrn.get(urn) ?? [])].flatMap((entry) =>
        origins(entry, world),
      ),
    }));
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
