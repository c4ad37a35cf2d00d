// Two resources manage the same object. Pulumi creates the newer onto it, and deleting the older then deletes it.
import type { KnownObject } from "../inventory/inventory";
import type { Sameness } from "../kubernetes/clusters";
import type { ObjectName } from "../kubernetes/objects";
import type { Deployed, Proposed } from "../model/resources";
import { ROOT_TYPE } from "../model/urn";
import type { DeclaredStep } from "../plan/plan";
import { objectsDeletedWith, type LossContext, type SharedObject } from "./loss";
import { moveOf } from "./moves";
import { keyFor, type WaiverKey } from "./waiver-keys";

/** The object of a step that another resource declares too, or still holds. */
export function sharedObject(step: DeclaredStep, context: LossContext): SharedObject[] {
  const { proposed, deployed, ref } = step;
  const { inventory, steps, clusters } = context;
  if (!ref || inventory.ignores(ref)) return [];

  const arriving = arrives(step, context);
  const isOnSameCluster = ({ provider }: Proposed): boolean =>
    provider?.urn === proposed.provider?.urn || clusters.compare(provider, proposed.provider) === "same";
  const twin = steps
    .declaringOn(ref, proposed.provider)
    .find((rival) => rival !== step && (arriving || arrives(rival, context)) && isOnSameCluster(rival.proposed));
  if (twin) return [arriving ? declaredTwice(ref, twin, step, context) : declaredTwice(ref, step, twin, context)];
  if (!arriving) return [];

  const formerProvider = proposed.provider && (steps.predecessorOf(proposed.provider) ?? proposed.provider);
  const held = inventory
    .namedOn(ref, proposed.provider, formerProvider)
    .find(
      (object) => object.resource !== deployed && canBeDeleted(object) && meets(object, proposed, context) === "same",
    );
  if (!held) return [];
  const how = howHeld(held, context);
  // The holder may yet turn up in this run, and then this is a second declaration.
  const partOf = how === "renamed" ? [sharing(held.resource, proposed)] : [];
  return [takenOver(how, held, proposed, partOf, context)];
}

/** A removed resource whose object the program still declares. Here a cluster that is only perhaps the same one counts. */
export function stillDeclared(removed: Deployed, context: LossContext): SharedObject | undefined {
  const { inventory, stack, steps } = context;
  const object = removed.retainOnDelete ? undefined : inventory.objectOf(removed);
  if (!object?.ref) return undefined;
  const provider = stack.providerOf(removed);
  const heir = steps.declaring(object.ref, provider, steps.configurationOf(provider)).find((rival) => {
    const sameness = meets(object, rival.proposed, context);
    return sameness === "same" || (sameness === "perhaps" && arrives(rival, context));
  });
  return heir && takenOver(arrives(heir, context) ? "renamed" : "removed", object, heir.proposed, [], context);
}

/** Whether the resource is new to its object. Two that already share one in the state are left in peace. */
function arrives({ deployed, ref }: DeclaredStep, { inventory }: LossContext): boolean {
  if (!deployed) return true;
  const before = inventory.objectOf(deployed)?.ref;
  if (!before || !ref) return false;
  return before.name !== ref.name || (ref.namespace !== undefined && before.namespace !== ref.namespace);
}

function canBeDeleted({ resource, installed }: KnownObject): boolean {
  return !resource.retainOnDelete && !(installed && resource.pendingDeletion);
}

function howHeld({ resource, installed }: KnownObject, { steps }: LossContext): SharedObject["how"] {
  if (resource.pendingDeletion) return "pending-deletion";
  if (installed) return "installed";
  return steps.of(resource) ? "handed-over" : "renamed";
}

/** Whether a resource is declared on the cluster where a deployed object is. */
function meets(object: KnownObject, { provider }: Proposed, { stack, steps, clusters }: LossContext): Sameness {
  const deployed = stack.providerOf(object.resource);
  const isContinued =
    deployed && provider && steps.predecessorOf(provider) === deployed && !steps.isReplaced(deployed, "may");
  return isContinued ? "same" : clusters.compare(deployed, provider);
}

function declaredTwice(ref: ObjectName, first: DeclaredStep, second: DeclaredStep, context: LossContext): SharedObject {
  const holder = arrives(first, context) ? undefined : first.deployed;
  const urns = [first.proposed.urn, second.proposed.urn].sort();
  return {
    is: "shared-object",
    how: "declared-twice",
    certainty: "will",
    ref,
    holder: holder ?? first.proposed,
    newcomer: second.proposed,
    objects: [],
    key: holder
      ? sharing(holder, second.proposed)
      : { is: "shared-object", verb: "share", subject: ref.kind, facts: urns },
    partOf: holder ? [takingOver(holder, second.proposed)] : [],
    follows: [],
  };
}

function takenOver(
  how: SharedObject["how"],
  object: KnownObject,
  newcomer: Proposed,
  partOf: WaiverKey[],
  context: LossContext,
): SharedObject {
  const loss: SharedObject = {
    is: "shared-object",
    how,
    certainty: "will",
    ref: object.ref as ObjectName,
    holder: object.resource,
    newcomer,
    objects: [object],
    key: takingOver(object.resource, newcomer),
    partOf,
    follows: [],
  };
  const parents = renamedParents(object.resource, newcomer, context);
  if (!parents) return withMove(loss, object.resource, context);
  const key = takingOver(parents.holder, parents.newcomer);
  // After an update that failed midway both parents are deployed, and an alias between them is too late.
  if (how !== "renamed" || context.steps.ofUrn(parents.newcomer.urn)?.deployed)
    return { ...loss, partOf: [...partOf, key] };
  const alongside = (): KnownObject[] => objectsDeletedWith(context.stack.familyOf(parents.holder), context);
  return withMove({ ...loss, ...parents, key, alongside }, parents.holder, context);
}

function withMove(loss: SharedObject, holder: Deployed, context: LossContext): SharedObject {
  const move = loss.how === "renamed" ? moveOf(holder, loss.newcomer, context) : undefined;
  return move ? { ...loss, move, partOf: [...loss.partOf, move] } : loss;
}

/** The outermost ancestors whose alias this resource would inherit. A child's name follows its parent's, if it begins with it. */
function renamedParents(
  holder: Deployed,
  newcomer: Proposed,
  context: LossContext,
): { holder: Deployed; newcomer: Proposed } | undefined {
  const old = context.stack.get(holder.parent);
  const next = context.steps.ofUrn(newcomer.parent)?.proposed;
  if (!old || !next || old.type === ROOT_TYPE || next.type === ROOT_TYPE) return undefined;
  if (context.steps.of(old) || holder.type !== newcomer.type) return undefined;
  const inherited = newcomer.name.startsWith(next.name)
    ? old.name + newcomer.name.slice(next.name.length)
    : newcomer.name;
  if (inherited !== holder.name) return undefined;
  return renamedParents(old, next, context) ?? { holder: old, newcomer: next };
}

function takingOver(holder: Deployed, newcomer: Proposed): WaiverKey {
  return keyFor("shared-object", "delete", holder, newcomer.urn);
}

function sharing(holder: Deployed, newcomer: Proposed): WaiverKey {
  return keyFor("shared-object", "share", holder, "shared", newcomer.urn);
}
