// A resource is created onto a Namespace, a CRD or a claim that exists, and that the provider then takes for its own.
import { declaredObject } from "../inventory/inventory";
import { CLAIM, CRD, NAMESPACE } from "../kubernetes/kinds";
import { adoptsExisting } from "../kubernetes/lifecycle";
import { objectKey } from "../kubernetes/objects";
import { ask, type Asking } from "../model/asking";
import type { DeclaredStep } from "../plan/plan";
import type { LossContext, Takeover } from "./loss";

const WATCHED = [NAMESPACE, CRD, CLAIM];
/** The API server refuses to delete these. */
const LASTING_NAMESPACES = ["default", "kube-system", "kube-public"];

/** `exists` is left out where the cluster was not asked, or gave no answer. The cascade tells whether the loss matters. */
export function* takeover(step: DeclaredStep, context: LossContext): Asking<{ exists?: boolean; loss?: Takeover }> {
  const { proposed, deployed, ref } = step;
  const { inventory, clusters, stack, live } = context;
  if (!ref || !WATCHED.includes(ref.groupKind) || inventory.ignores(ref) || step.imports) return {};
  const before = deployed && inventory.objectOf(deployed)?.ref;
  if (before && objectKey(before) === objectKey(ref)) return {};
  const isHeld = inventory
    .named(ref, proposed.provider)
    .some(({ resource }) => clusters.compare(stack.providerOf(resource), proposed.provider) !== "different");
  if (isHeld || deployed?.pendingReplacement || !adoptsExisting(proposed.provider, clusters.host.env)) return {};

  const cluster = live.clusterAt(proposed.provider);
  const found = cluster.lacks.has(ref.namespace) ? null : yield* cluster.get(ref);
  if (found === null && ref.groupKind === NAMESPACE) cluster.lacks.add(ref.name);
  if (!found) return found === null ? { exists: false } : {};
  const object = live.object(found, declaredObject(found, live.planned(proposed)));
  const isLasting = ref.groupKind === NAMESPACE && LASTING_NAMESPACES.includes(ref.name);
  if (!live.worthOf(object) || isLasting) return { exists: true };
  return {
    exists: true,
    loss: {
      is: "takeover",
      certainty: "will",
      newcomer: proposed,
      ref,
      objects: [object],
      key: { is: "shared-object", verb: "adopt", subject: proposed.name, facts: [proposed.urn, objectKey(ref)] },
      partOf: [],
      follows: [],
    },
  };
}

/** A policy is not shown the `import` option. But an update saves an import before it shows the resource to a policy. */
export function* wasImported({ proposed, deployed }: DeclaredStep, { start }: LossContext): Asking<boolean> {
  if (start.preview) return false;
  const saved = (yield* ask("savedIds", { after: proposed.urn })).value?.[proposed.urn];
  return saved !== undefined && (deployed?.external === true || saved !== deployed?.id);
}
