import { configReasons } from "../kubernetes/provider-config";
import { indexBy } from "../model/collections";
import { redeclared, type Deployed } from "../model/resources";
import { isProviderType } from "../model/urn";
import { objectsDeletedWith, type LossContext, type PendingDeletion } from "./loss";
import { namespaceRenames } from "./replacement";
import { keyFor, movingDefaultNamespace, replacing, replacingProvider, type WaiverKey } from "./waiver-keys";

/** The deletions that a failed update left behind, and that the next one carries out whatever the program says. */
export function pendingDeletions(context: LossContext): PendingDeletion[] {
  const { stack } = context;
  const causeOf = (entry: Deployed): Deployed => {
    const provider = stack.providerOf(entry);
    return provider?.pendingDeletion ? provider : entry;
  };
  const pendingByUrn = new Map(stack.pending.map((entry) => [entry.urn, entry]));
  return [...indexBy(stack.pending, (entry) => [causeOf(entry)])].map(([cause, deleted]) => {
    const followed = cause.replacedWith.flatMap((urn) => pendingByUrn.get(urn) ?? []);
    return {
      is: "pending-deletion",
      certainty: "will",
      cause,
      deleted,
      objects: objectsDeletedWith(deleted, context),
      key: keyFor("pending-deletion", "finish-deleting", cause),
      partOf: [cause, ...followed].flatMap((entry) => origins(entry, context)),
      follows: [],
    };
  });
}

/** The changes that can have left this entry behind, told from how its successor differs from it. */
function origins(entry: Deployed, context: LossContext): WaiverKey[] {
  const { stack, clusters, inventory } = context;
  const successor = stack.get(entry.urn);
  if (!successor) return [];
  const from = isProviderType(entry.type) ? entry : stack.providerOf(entry);
  const to = isProviderType(entry.type) ? successor : stack.providerOf(successor);
  if (from && to && from !== to && configReasons(from, to, clusters).length)
    return [replacingProvider(from, to, "will")];

  const namespace = inventory.objectOf(entry)?.ref?.namespace;
  const newNamespace = inventory.objectOf(successor)?.ref?.namespace;
  const hasMoved = from && namespace && namespace !== newNamespace;
  return [
    replacing(entry, "will"),
    ...namespaceRenames(entry, redeclared(successor, to), context),
    ...(hasMoved ? [movingDefaultNamespace(from, namespace, newNamespace)] : []),
  ];
}
