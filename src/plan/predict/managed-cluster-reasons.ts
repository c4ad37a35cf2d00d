import { fieldChanges, type FieldChange } from "../../kubernetes/cluster-fields";
import type { ManagedCluster } from "../../kubernetes/managed-clusters";
import { differences, isCertain, type Difference } from "../../model/difference";
import { contains, overlaps, parsePaths } from "../../model/paths";
import type { Deployed, Proposed } from "../../model/resources";
import { UNKNOWN, valueAt } from "../../model/values";
import { reason } from "./field-reasons";
import type { Reason } from "../plan";

/** The edits that replace a managed cluster, by its table. */
export function clusterReasons(old: Deployed, next: Proposed, { fields, compared }: ManagedCluster): Reason[] {
  const ignored = parsePaths(next.ignoreChanges);
  const edits = differences(old.inputs, next.inputs).filter(
    ({ path }) => !path.includes("__defaults") && !ignored.some((pattern) => contains(pattern, path)),
  );
  if (!edits.length) return [];
  const changes = fields
    .flatMap((field) => fieldChanges(field, old, next, compared))
    .filter(({ path }) => edits.some((edit) => overlaps(path, edit.path)))
    .filter(({ path }) => !ignored.some((pattern) => contains(pattern, path)));
  return outermost(changes, edits).map(({ path, certain, after }) => {
    const difference = { path, before: valueAt(old.inputs, ...path), after: certain ? after : UNKNOWN };
    return reason("input", path, difference, !old.isSecretAt(path));
  });
}

/** A block that is added or unknown stands for all the fields in it. */
function outermost(changes: readonly FieldChange[], edits: readonly Difference[]): FieldChange[] {
  const hidden = edits.filter((edit) => !isCertain(edit));
  const lifted = changes.map((change) => ({
    ...change,
    path: hidden.find((edit) => contains(edit.path, change.path))?.path ?? change.path,
  }));
  const encloses = (outer: FieldChange, inner: FieldChange): boolean =>
    contains(outer.path, inner.path) && (outer.certain || !inner.certain);
  return lifted.filter(
    (change, index) => !lifted.some((other, at) => encloses(other, change) && (at < index || !encloses(change, other))),
  );
}
