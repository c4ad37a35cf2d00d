import { fieldChanges, type Field, type FieldChange } from "../kubernetes/cluster-fields";
import type { ManagedCluster } from "../kubernetes/managed-clusters";
import { isEmpty } from "../kubernetes/normalise";
import { differences, isCertain, type Difference } from "../model/difference";
import { contains, overlaps, parsePaths } from "../model/paths";
import type { Deployed, Proposed } from "../model/resources";
import { UNKNOWN, valueAt } from "../model/values";
import { matching, reason } from "./field-reasons";
import type { Reason } from "./reasons";

/** The edits that replace a managed cluster, by its table. */
export function clusterReasons(old: Deployed, next: Proposed, { keyed, others, compared }: ManagedCluster): Reason[] {
  const ignored = parsePaths(next.ignoreChanges);
  const edits = differences(old.inputs, next.inputs).filter(
    ({ path }) => !path.includes("__defaults") && !ignored.some((pattern) => contains(pattern, path)),
  );
  if (!edits.length) return [];
  const changesOf = (fields: readonly Field[]): FieldChange[] =>
    fields
      .flatMap((field) => fieldChanges(field, old, next, compared))
      .filter(({ path }) => edits.some((edit) => overlaps(path, edit.path)))
      .filter(({ path }) => !ignored.some((pattern) => contains(pattern, path)));

  const inKey = changesOf(keyed).map((change) => ({ change, reasons: keyedReasons(change, edits, old) }));
  const reasons = inKey.flatMap((each) => each.reasons);
  const rest = [...inKey.flatMap((each) => (each.reasons.length ? [] : [each.change])), ...changesOf(others)];
  const more = outermost(rest, edits).map(({ path, certain, after }) => {
    const difference = { path, before: valueAt(old.inputs, ...path), after: certain ? after : UNKNOWN };
    const own = reason("input", path, difference, !old.isSecretAt(path));
    return { ...own, target: reasons.find((other) => other.certain === own.certain)?.target ?? own.target };
  });
  return [...reasons, ...more];
}

/** As stored waiver keys have them: one for each edit, and none for a field that only falls back to its default. */
function keyedReasons({ field, path }: FieldChange, edits: readonly Difference[], old: Deployed): Reason[] {
  const counts = (edit: Difference): boolean =>
    overlaps(path, edit.path) &&
    !(isEmpty(edit.before) && isEmpty(edit.after)) &&
    (edit.after !== undefined || field.default === undefined);
  return matching(edits.filter(counts), [field.pattern], []).map(([rule, edit]) =>
    reason("input", rule, edit, !old.isSecretAt(rule)),
  );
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
