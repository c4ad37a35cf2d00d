import type { KnownObject } from "../inventory/inventory";
import { patchedKind } from "../kubernetes/objects";
import type { Loss } from "../losses/loss";
import { accountsFor, type Certainty } from "../plan/plan";

/** The removals and pending deletions that only go with a larger one, as a claim goes with its removed Namespace. */
export function containedLosses(casualties: ReadonlyMap<Loss, readonly KnownObject[]>): Set<Loss> {
  const candidates = [...casualties].flatMap(([loss, objects]) =>
    loss.is === "removal" || loss.is === "pending-deletion" ? [{ loss, objects }] : [],
  );
  const isPatch = ({ loss }: (typeof candidates)[number]): number => Number(patchedKind(loss.cause) !== undefined);
  candidates.sort(
    (a, b) =>
      b.objects.length - a.objects.length || isPatch(a) - isPatch(b) || (a.loss.cause.urn < b.loss.cause.urn ? -1 : 1),
  );

  const lost = new Map<KnownObject, Certainty>();
  const contained = new Set<Loss>();
  for (const { loss, objects } of candidates) {
    if (objects.length && objects.every((object) => accountsFor(lost.get(object), loss.certainty))) contained.add(loss);
    // One that follows another change may go unreported, so it stands for nothing.
    if (loss.follows?.length) continue;
    for (const object of objects) if (lost.get(object) !== "will") lost.set(object, loss.certainty);
  }
  return contained;
}
