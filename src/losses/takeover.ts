// A resource is created onto an object that exists, and that the provider then takes for its own.
import { declaredObject } from "../inventory/inventory";
import { CLAIM, CRD, NAMESPACE, RELEASE } from "../kubernetes/kinds";
import { adoptsExisting } from "../kubernetes/lifecycle";
import { textAt } from "../kubernetes/live-objects";
import { isAutoNamed, kindOf, objectKey, type ObjectName } from "../kubernetes/objects";
import { ask, type Asking } from "../model/asking";
import type { DeclaredStep } from "../plan/plan";
import type { LossContext, Takeover } from "./loss";

/** These count even where nothing manages them. */
const HOLDERS = [NAMESPACE, CRD, CLAIM];
/** The API server refuses to delete these. */
const LASTING_NAMESPACES = ["default", "kube-system", "kube-public"];

/** `exists` is left out where the cluster was not asked, or gave no answer. The cascade tells whether the loss matters. */
export function* takeover(step: DeclaredStep, context: LossContext): Asking<{ exists?: boolean; loss?: Takeover }> {
  const { proposed, ref } = step;
  const { live, steps } = context;
  noteDrawnNamespace(step, context);
  if (!ref || !createsOnto(step, ref, context)) return {};

  const cluster = live.clusterAt(proposed.provider);
  const found = cluster.lacks.has(ref.namespace) ? null : yield* cluster.get(ref);
  if (found === null && ref.groupKind === NAMESPACE) cluster.lacks.add(ref.name);
  if (!found) return found === null ? { exists: false } : {};
  const object = live.object(found, declaredObject(found, live.planned(proposed)));
  // An update may have made it a moment ago, for another resource that declares it.
  const isTwin = steps.declaringOn(ref, proposed.provider).some((other) => other !== step);
  const managedBy = isTwin ? undefined : live.otherManagers.of(found, proposed.provider);
  const mayHoldData = HOLDERS.includes(ref.groupKind) && live.worthOf(object) !== undefined;
  const isLasting = ref.groupKind === NAMESPACE && LASTING_NAMESPACES.includes(ref.name);
  if (isLasting || !(managedBy || mayHoldData)) return { exists: true };
  return {
    exists: true,
    loss: {
      is: "takeover",
      certainty: "will",
      newcomer: proposed,
      ref,
      managedBy,
      objects: [object],
      countAnyway: [object],
      key: { is: "shared-object", verb: "adopt", subject: proposed.name, facts: [proposed.urn, objectKey(ref)] },
      partOf: [],
      follows: [],
    },
  };
}

/** Whether the step would take an object of this name, if there is one that the stack does not have. Helm refuses to. */
function createsOnto({ proposed, deployed, imports }: DeclaredStep, ref: ObjectName, context: LossContext): boolean {
  const { inventory, clusters, stack } = context;
  if (ref.groupKind === RELEASE || inventory.ignores(ref) || imports || deployed?.pendingReplacement) return false;
  const before = deployed && inventory.objectOf(deployed)?.ref;
  if (before?.name === ref.name && (ref.namespace === undefined || before.namespace === ref.namespace)) return false;
  const isHeld = inventory
    .named(ref, proposed.provider)
    .some(({ resource }) => clusters.compare(stack.providerOf(resource), proposed.provider) !== "different");
  return !isHeld && adoptsExisting(proposed.provider, clusters.host.env);
}

/** A Namespace whose name Pulumi has just drawn is empty, so nothing in it is asked for. */
function noteDrawnNamespace({ op, proposed }: DeclaredStep, { live }: LossContext): void {
  if (op !== "create" || kindOf(proposed)?.groupKind !== NAMESPACE || !isAutoNamed(proposed)) return;
  live.clusterAt(proposed.provider).lacks.add(textAt(proposed.inputs, "metadata", "name"));
}

/** A preview tells an import by the `status` that it reads. Many kinds have none, so for those the engine is asked. */
export function needsEngineForImport({ ref }: DeclaredStep, { start }: LossContext): boolean {
  return start.preview && !HOLDERS.includes(ref?.groupKind ?? "");
}

/** A policy is not shown the `import` option. But an update saves an import before it shows the resource to a policy. */
export function* wasImported({ proposed, deployed }: DeclaredStep, { start }: LossContext): Asking<boolean> {
  if (start.preview) return false;
  const saved = (yield* ask("savedIds", { after: proposed.urn })).value?.[proposed.urn];
  return saved !== undefined && (deployed?.external === true || saved !== deployed?.id);
}
