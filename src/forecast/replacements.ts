import { NAMESPACE, RELEASE } from "../kubernetes/kinds";
import { orphansItsPods } from "../kubernetes/lifecycle";
import { masksUnknown } from "../kubernetes/normalise";
import { declared, isAutoNamed, kindOf, objectKind } from "../kubernetes/objects";
import { replacingPaths } from "../kubernetes/replace-rules";
import { overlaps, parsePaths } from "../model/paths";
import type { Deployed, Proposed } from "../model/resources";
import { isProviderType } from "../model/urn";
import { holds, UNKNOWN } from "../model/values";
import { casualtiesOf, outlives } from "./casualties";
import { replacementChain } from "./chain";
import type { PlannedStep, Reason, Replacement } from "./changes";
import { inputReasons, targetOf } from "./input-reasons";
import { certaintyOf, replacing, type Transition } from "./transitions";
import type { World } from "./world";

export const FORCED: Reason = { source: "forced", path: "", certain: true, target: "forced" };
export const PERHAPS_TRIGGERED: Reason = { ...FORCED, certain: false };
const TAINTED: Reason = { ...FORCED, source: "taint" };

export const isNamespaceReason = ({ path }: Reason): boolean => path === "metadata.namespace" || path === "namespace";
const isIdentityReason = (reason: Reason): boolean => reason.path === "metadata.name" || isNamespaceReason(reason);

/** Why a resource is replaced for its own sake: by the engine's word where there is one, or else by forecast. */
export function ownReasons(old: Deployed, next: Proposed, world: World): Reason[] {
  const planned = world.plan?.get(old.urn);
  if (planned?.op === "replace" && !planned.keys.includes("provider")) return plannedReasons(old, next, planned, world);
  // An unconfigured provider is not asked for a Diff, so its steps tell only what the engine decides by itself.
  if (world.plan && !holds(next.provider?.inputs, UNKNOWN)) return [];
  if (old.tainted) return [TAINTED];
  if (world.setting.forces?.(next.urn) || world.setting.forces?.(old.urn) || isDeletedEarly(old, next, world))
    return [FORCED];
  return inputReasons(old, next, world.clusters);
}

/** `deletedWith` spares nothing that is deleted before its target is. */
function isDeletedEarly(old: Deployed, next: Proposed, world: World): boolean {
  return (
    world.outliving.has(old) && (world.plan ? world.plan.get(old.urn)?.deleteFirst : next.deleteBeforeReplace) === true
  );
}

function plannedReasons(old: Deployed, next: Proposed, planned: PlannedStep, world: World): Reason[] {
  if (old.tainted) return [TAINTED];
  const forecast = isProviderType(old.type) ? [] : inputReasons(old, next, world.clusters);
  if (forecast.length) return forecast;
  // It is then as certain as the replacement that it follows, which accounts for it.
  if (planned.deleteFirst && world.replaced.covers(old, "may") && !isDeletedEarly(old, next, world)) return [];
  if (planned.keys.some((key) => key === "replaceWith" || key === "deletedWith"))
    return world.replaced.covers(old, "may") && !isDeletedEarly(old, next, world) ? [] : [FORCED];
  const certain = !holds(next.inputs, UNKNOWN) && !masksUnknown(next);
  const kind = kindOf(next);
  const blamed = parsePaths(planned.keys);
  // A masked secret hides the difference, but the engine names its field.
  const rules = kind
    ? replacingPaths(kind, next.inputs, next.provider, {}).filter((rule) => blamed.some((path) => overlaps(rule, path)))
    : [];
  if (rules.length)
    return rules
      .map((rule) => rule.join("."))
      .map((path) => ({ source: "input", path, certain, target: path === "stringData" ? "data" : path }));
  const keys = planned.keys.filter((key) => key !== "id");
  return keys.length ? keys.map((path) => ({ source: "input", path, certain, target: FORCED.target })) : [FORCED];
}

/** The provider deletes first when the new object would take the old one's name. The resource option overrides it either way. */
function deletesFirst(old: Deployed, next: Proposed, reasons: readonly Reason[], plan: World["plan"]): boolean {
  const planned = plan?.get(old.urn);
  if (planned?.op === "replace") return planned.deleteFirst;
  if (next.deleteBeforeReplace !== undefined) return next.deleteBeforeReplace;
  const kind = kindOf(next);
  if (!kind || kind.groupKind === RELEASE || isAutoNamed(next) || declared(next, kind, "name") === undefined)
    return false;
  const byProvider = reasons.filter(({ source }) => source === "input" || source === "drift");
  return (
    byProvider.some((reason) => !isIdentityReason(reason)) &&
    !byProvider.some((reason) => isIdentityReason(reason) && reason.certain)
  );
}

/** Nothing, if no guarded object is lost that an earlier change does not account for. */
export function replacement(
  old: Deployed,
  next: Proposed,
  reasons: readonly Reason[],
  world: World,
  partOf: readonly Transition[] = [],
): Replacement | undefined {
  const certainty = certaintyOf(reasons);
  if (!reasons.length || (world.replaced.covers(old, certainty) && !isDeletedEarly(old, next, world))) return undefined;
  // A preview takes an unknown name for a new one, and plans to create first. If it proves the same, the update deletes first.
  const plan = reasons.some((reason) => isIdentityReason(reason) && !reason.certain) ? undefined : world.plan;
  const deleteFirst = deletesFirst(old, next, reasons, plan);
  const chain = replacementChain(old, deleteFirst, { stack: world.stack, clusters: world.clusters, plan }, (resource) =>
    world.replaced.covers(resource, certainty),
  );
  world.replaced.record(chain, certainty);
  // Deleted first and made anew under its own name, such a workload finds its pods still running.
  for (const resource of deleteFirst && !reasons.some(isIdentityReason) ? chain : []) {
    if (orphansItsPods(resource, world.stack.providerOf(resource)) && !isAutoNamed(resource))
      world.orphaning.add(resource);
  }
  const outliving = new Set(
    [...chain].filter((resource) => outlives(resource, (other) => chain.has(other), world.stack)),
  );
  for (const resource of deleteFirst ? [] : outliving) world.outliving.add(resource);
  const isSpared = (resource: Deployed): boolean => world.orphaning.has(resource) || outliving.has(resource);
  const casualties = casualtiesOf(
    [...chain].filter((resource) => !world.isLost(resource, certainty) && !isSpared(resource)),
    world.inventory,
  );
  if (!world.claim(casualties, certainty)) return undefined;
  const around = [...partOf, ...namespaceRenames(old, next, world)];
  return {
    is: "replacement",
    certainty,
    cause: old,
    reasons,
    deleteFirst,
    casualties,
    transition: replacing(old, reasons),
    partOf: around,
  };
}

/** A resource that names its namespace as plain text can be registered before the Namespace whose rename it follows. */
export function namespaceRenames(old: Deployed, next: Proposed, { inventory }: World): Transition[] {
  const object = inventory.thingOf(old)?.object;
  const destination = object && declared(next, object, "namespace");
  if (object?.namespace === undefined || destination === object.namespace) return [];
  const namespaces = inventory.named({
    ...objectKind("", "v1", NAMESPACE.slice(1)),
    namespace: undefined,
    name: object.namespace,
  });
  return namespaces.map(({ resource }) =>
    replacing(resource, [{ certain: true, target: targetOf(["metadata", "name"], destination) }]),
  );
}
