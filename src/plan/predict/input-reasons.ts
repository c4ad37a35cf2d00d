import type { Clusters } from "../../kubernetes/clusters";
import { RELEASE } from "../../kubernetes/kinds";
import { managedCluster } from "../../kubernetes/managed-clusters";
import { canonicalQuantity, foldStringData, isEmpty, pruneToShape, QUANTITY_PARENTS } from "../../kubernetes/normalise";
import {
  declared,
  deployedObject,
  identityPath,
  isAutoNamed,
  kindOf,
  patchedKind,
  type ObjectKind,
  type ObjectName,
} from "../../kubernetes/objects";
import { deletedTarget } from "../../kubernetes/patches";
import { OPAQUE_KINDS, RELEASE_REPLACED_SINCE, replacingPaths } from "../../kubernetes/replace-rules";
import { differences, same, type Difference } from "../../model/difference";
import { parsePath, parsePaths, type Path } from "../../model/paths";
import type { Deployed, Proposed } from "../../model/resources";
import { holds, MASKED, UNKNOWN, valueAt, type Properties } from "../../model/values";
import { isAtLeast, versionOf } from "../../model/versions";
import { clusterReasons } from "./managed-cluster-reasons";
import { matching, reason } from "./field-reasons";
import type { Reason } from "../plan";

/** The first release that normalises inputs and compares them with the live object. */
const COMPARES_LIVE_SINCE = "4.0.0";

/** The fields whose change makes the resource's provider, or its own `replaceOnChanges`, replace it. */
export function inputReasons(
  old: Deployed,
  next: Proposed,
  clusters: Clusters,
  replaceOnChanges = old.replaceOnChanges,
): Reason[] {
  const object = deployedObject(old) ?? deletedTarget(old, next.provider, clusters.host.env);
  const kind = kindOf(next) ?? patchedKind(next);
  const cluster = managedCluster(next.type);
  const found =
    object && kind
      ? objectReasons(old, next, object, kind, clusters)
      : cluster
        ? clusterReasons(old, next, cluster)
        : [];
  // An object's new name stands in its ID, so it is no secret.
  const reasons = found.map((each) =>
    old.conceals(parsePath(each.path) ?? []) ? { ...each, from: undefined, to: object && each.to } : each,
  );
  return reasons.some(({ certain }) => certain) ? reasons : [...reasons, ...optionReasons(old, next, replaceOnChanges)];
}

/** The changes to the fields that a `replaceOnChanges` option lists. */
export function optionReasons(old: Deployed, next: Proposed, listed: readonly string[]): Reason[] {
  if (!listed.length) return [];
  const changes = differences(old.inputs, next.inputs).filter((difference) => !isNoise(difference, old, next));
  const matches = matching(changes, parsePaths(listed), next.ignoreChanges);
  return matches.map(([rule, difference]) => reason("replaceOnChanges", rule, difference, false));
}

/** Check is skipped, or does not normalise, when anything in the object or its provider is unknown. */
export function isUnchecked(next: Proposed): boolean {
  return holds(next.inputs, UNKNOWN) || holds(next.provider?.inputs, UNKNOWN);
}

function objectReasons(
  old: Deployed,
  next: Proposed,
  object: ObjectName,
  kind: ObjectKind,
  clusters: Clusters,
): Reason[] {
  const version = next.provider && versionOf(next.provider);
  if (kind.groupKind === RELEASE && !isAtLeast(version, RELEASE_REPLACED_SINCE)) return [];
  const identity = identityChanges(old, next, object, kind, clusters);
  const rules = replacingPaths(kind, next.inputs, next.provider, clusters.host.env);
  const fields = rules.length ? fieldChanges(old, next, kind, rules, isAtLeast(version, COMPARES_LIVE_SINCE)) : [];
  const showable = (path: Path): boolean => !old.isSecretAt(path);
  return [
    ...matching(
      identity,
      identity.map(({ path }) => path),
      next.ignoreChanges,
    ).map(([rule, difference]) => reason("input", rule, difference, showable(rule))),
    ...matching(fields, rules, next.ignoreChanges).map(([rule, difference]) => {
      const drifted = kind.groupKind !== "/Secret" && same(valueAt(old.inputs, ...difference.path), difference.after);
      return reason(drifted ? "drift" : "input", rule, difference, !OPAQUE_KINDS.has(kind.groupKind) && showable(rule));
    }),
  ];
}

function identityChanges(
  old: Deployed,
  next: Proposed,
  object: ObjectName,
  kind: ObjectKind,
  clusters: Clusters,
): Difference[] {
  const spelled = declared(next, kind, "name");
  const generated =
    isAutoNamed(old) || kind.groupKind === RELEASE || valueAt(next.inputs, "metadata", "generateName") !== undefined;
  const keepsName =
    spelled === undefined
      ? generated || declared(old, kind, "name") === undefined
      : isAutoNamed(next) && isAutoNamed(old);
  const changes: Difference[] = [
    {
      path: identityPath(kind, "name"),
      before: object.name,
      after: keepsName ? object.name : isAutoNamed(next) ? undefined : spelled,
    },
  ];
  if (object.namespace !== undefined) {
    const unknownDefault = next.provider?.inputs.namespace === UNKNOWN ? UNKNOWN : undefined;
    const after =
      declared(next, kind, "namespace") ??
      unknownDefault ??
      (next.provider && clusters.defaultNamespace(next.provider)) ??
      object.namespace;
    changes.push({ path: identityPath(kind, "namespace"), before: object.namespace, after });
  }
  return changes.filter(
    ({ before, after, path }) => before !== after && !(after === MASKED && valueAt(old.inputs, ...path) === MASKED),
  );
}

function fieldChanges(
  old: Deployed,
  next: Proposed,
  kind: ObjectKind,
  rules: readonly Path[],
  comparesLive: boolean,
): Difference[] {
  const normalise = (inputs: Properties): Properties =>
    comparesLive && kind.groupKind === "/Secret" ? foldStringData(inputs) : inputs;
  const shape = normalise(old.inputs);
  const after = normalise(next.inputs);
  const live = comparesLive && old.outputs.metadata !== undefined ? old.outputs : shape;
  return [...new Set(rules.map(([key = ""]) => key))].flatMap((key) =>
    differences(pruneToShape(live[key], shape[key]), after[key])
      .map((difference) => ({ ...difference, path: [key, ...difference.path] }))
      .filter((difference) => !comparesLive || !isNoise(difference, old, next)),
  );
}

/** A difference that the provider's Check takes out, once it gets to run. */
function isNoise({ path, before, after }: Difference, old: Deployed, next: Proposed): boolean {
  if (QUANTITY_PARENTS.has(path.at(-2))) return canonicalQuantity(before) === canonicalQuantity(after);
  if (after === undefined && path[0] === "metadata" && path[1] !== "labels" && holds(next.provider?.inputs, UNKNOWN))
    return true;
  return isEmpty(before) && isEmpty(after) && (isUnchecked(next) || same(valueAt(old.inputs, ...path), after));
}
