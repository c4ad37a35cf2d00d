import { NAMESPACE, RELEASE } from "../kubernetes/kinds";
import { orphansItsPods } from "../kubernetes/lifecycle";
import { declared, isAutoNamed, kindOf, objectKind } from "../kubernetes/objects";
import type { Asking } from "../model/asking";
import type { Deployed, Proposed } from "../model/resources";
import { casualtiesOf, outlives } from "./casualties";
import { replacementChain } from "./chain";
import type { Reason, Replacement } from "./changes";
import { isIdentityReason, type Decision } from "./decisions";
import { targetOf } from "./field-reasons";
import { learnManifests } from "./manifests";
import { lostOntoItself } from "./onto-itself";
import { certaintyOf, replacing, type Transition } from "./transitions";
import type { World } from "./world";

/** The provider deletes first when the new object would take the old one's name. */
function deletesFirst(next: Proposed, reasons: readonly Reason[]): boolean {
  const kind = kindOf(next);
  if (!kind || kind.groupKind === RELEASE || isAutoNamed(next) || declared(next, kind, "name") === undefined)
    return false;
  const byProvider = reasons.filter(({ source }) => source === "input" || source === "drift");
  return (
    byProvider.some((reason) => !isIdentityReason(reason)) &&
    !byProvider.some((reason) => isIdentityReason(reason) && reason.certain)
  );
}

/** Whether a replacement in doubt would take other guarded things along. */
export function* takesOthers(old: Deployed, next: Proposed, decision: Decision, world: World): Asking<boolean> {
  const { reasons, deleteFirst = deletesFirst(next, reasons) } = decision;
  const chain = yield* replacementChain(old, { ...decision, deleteFirst }, "may", world);
  return [...chain].some((resource) => resource !== old && casualtiesOf([resource], world.inventory).length > 0);
}

/** A resource's replacement, with all that it takes along. */
export function* replacement(old: Deployed, next: Proposed, decision: Decision, world: World): Asking<Replacement> {
  const { reasons, deleteFirst = deletesFirst(next, reasons) } = decision;
  const certainty = certaintyOf(reasons);
  const chain = yield* replacementChain(old, { ...decision, deleteFirst }, certainty, world);
  const isOwn =
    !world.replaced.covers(old, "may") ||
    world.following.has(old) ||
    reasons.some(({ source }) => source === "replaceOnChanges");
  const ontoItself = !deleteFirst && certainty === "will" && isOwn ? lostOntoItself(old, next, world) : [];
  world.replaced.record(chain, certainty);
  for (const resource of deleteFirst || certainty === "may" ? [] : chain) {
    if (resource !== old && resource.deletedWith === undefined) world.following.add(resource);
  }
  // Deleted first and made anew under its own name, such a workload finds its pods still running.
  for (const resource of deleteFirst && !reasons.some(isIdentityReason) ? chain : []) {
    if (orphansItsPods(resource, world.stack.providerOf(resource)) && !isAutoNamed(resource))
      world.orphaning.add(resource);
  }
  const outliving = new Set(
    [...chain].filter((resource) => outlives(resource, (other) => chain.has(other), world.stack)),
  );
  for (const resource of deleteFirst ? [] : outliving) world.outliving.add(resource);
  const isSpared = (resource: Deployed): boolean =>
    world.orphaning.has(resource) || outliving.has(resource) || (!deleteFirst && world.outliving.has(resource));
  const deleted = [...chain].filter((resource) => !isSpared(resource));
  yield* learnManifests(deleted, world);
  const casualties = [...(isSpared(old) ? [] : ontoItself), ...casualtiesOf(deleted, world.inventory)];
  const transition = replacing(old, decision.keyedOn ?? reasons);
  const [follows, partOf] = [world.record(casualties, certainty, transition), namespaceRenames(old, next, world)];
  return {
    is: "replacement",
    certainty,
    cause: old,
    reasons,
    deleteFirst,
    ontoItself: ontoItself.length > 0,
    deleted,
    casualties,
    transition,
    partOf,
    follows,
  };
}

/** A resource that names its namespace as plain text can be registered before the Namespace whose rename it follows. */
export function namespaceRenames(old: Deployed, next: Proposed, { inventory, stack }: World): Transition[] {
  const object = inventory.thingOf(old)?.object;
  const destination = object && declared(next, object, "namespace");
  if (object?.namespace === undefined || destination === object.namespace) return [];
  const namespaces = inventory.named(
    {
      ...objectKind("", "v1", NAMESPACE.slice(1)),
      namespace: undefined,
      name: object.namespace,
    },
    stack.providerOf(old),
  );
  return namespaces.map(({ resource }) =>
    replacing(resource, [{ certain: true, target: targetOf(["metadata", "name"], destination) }]),
  );
}
