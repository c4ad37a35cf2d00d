// What goes when a provider is replaced, a resource moves to another, or a provider's default namespace changes.
import type { KnownObject } from "../inventory/inventory";
import { redeclared, type Deployed, type Proposed } from "../model/resources";
import { valueAt } from "../model/values";
import { certaintyOf, type DeclaredStep, type Reason } from "../plan/plan";
import { objectsDeletedWith, type LossContext, type ProviderReplacement, type Replacement } from "./loss";
import { lostOntoItself } from "./onto-itself";
import { movingDefaultNamespace, replacingProvider, type WaiverKey } from "./waiver-keys";

export function providerReplacement(step: DeclaredStep, context: LossContext): ProviderReplacement[] {
  const { providerChange: change, deployed } = step;
  if (!change?.reasons.length) return [];
  const { from, to, reasons, replaces } = change;
  const certainty = certaintyOf(reasons);
  const objects = objectsDeletedWith(replaces, context);
  const countsUnguarded = certainty === "will" && !objects.some((object) => context.inventory.worthOf(object));
  const ontoItself = (resource: Deployed): KnownObject[] => lostOntoItself(resource, redeclared(resource, to), context);
  const isMove = from !== deployed;
  return [
    {
      is: "provider-replacement",
      certainty,
      cause: from,
      to,
      reasons,
      deleted: replaces,
      objects,
      countAnyway: countsUnguarded ? replaces.flatMap(ontoItself) : [],
      first: isMove && from.urn !== to.urn ? deployed : undefined,
      alongside: isMove ? () => objectsDeletedWith(context.stack.under(from), context) : undefined,
      key: replacingProvider(from, to, certainty),
      partOf: change.masked ? [replacingProvider(from, to, "may")] : [],
    },
  ];
}

/**
 * A resource that follows its provider's default namespace. Once the provider's step is saved, the old default is gone
 * from the state and the move looks like the resource's own: `key` lets a waiver hold for it still.
 */
export function defaultNamespaceMove(
  next: Proposed,
  own: Replacement,
  { certain }: Reason,
  context: LossContext,
): { key: WaiverKey; loss?: ProviderReplacement } | undefined {
  const { stack, clusters, inventory } = context;
  const namespaceOf = (resource: Deployed): string | undefined => inventory.objectOf(resource)?.ref?.namespace;
  const from = stack.providerOf(own.cause);
  const to = next.provider;
  const namespace = namespaceOf(own.cause);
  if (!from || !to || namespace === undefined) return undefined;
  const newDefault = clusters.defaultNamespace(to);
  const spelled = next.inputs.namespace ?? valueAt(next.inputs, "metadata", "namespace");
  if (spelled !== undefined && spelled !== newDefault) return undefined;

  const key = movingDefaultNamespace(from, namespace, newDefault);
  if (clusters.defaultNamespace(from) !== namespace) return { key };
  const text = `its default namespace ${certain ? "changed" : "is not known until the update"}`;
  const reasons = [{ key: "namespace", certain, text }];
  const inNamespace = (): Deployed[] => stack.under(from).filter((resource) => namespaceOf(resource) === namespace);
  return {
    key,
    loss: {
      is: "provider-replacement",
      certainty: certaintyOf(reasons),
      cause: from,
      to,
      reasons,
      deleted: own.deleted,
      objects: own.objects,
      first: own.cause,
      alongside: () => objectsDeletedWith(inNamespace(), context),
      key,
      partOf: [],
    },
  };
}
