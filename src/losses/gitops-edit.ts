// What Flux, Argo CD or k3s deletes when the object that tells it what to deploy is edited.
import { deployedBy, viewsOfRoot } from "../inventory/deployed-by";
import type { KnownObject } from "../inventory/inventory";
import { namePattern } from "../kubernetes/application-sets";
import { APPLICATION, GITOPS_KINDS, isSuspended, type Root } from "../kubernetes/gitops";
import { GITOPS_EDITS, type Pruning } from "../kubernetes/gitops-edits";
import { objectKey, objectKind } from "../kubernetes/objects";
import { together, type Asking } from "../model/asking";
import { matchesGlob } from "../model/glob";
import { holds, isRecord, MASKED, UNKNOWN, type Value } from "../model/values";
import type { SpecEdit } from "./edit";
import type { LossContext, SideEffect } from "./loss";
import { keyFor } from "./waiver-keys";

/** What one pruning deletes. A root among `unlisted` stands for all that it deployed, where nothing lists that. */
interface Pruned {
  readonly objects: readonly KnownObject[];
  readonly unlisted: readonly KnownObject[];
}

const NOTHING: Pruned = { objects: [], unlisted: [] };

export function* gitOpsEdit(edit: SpecEdit, context: LossContext): Asking<SideEffect[]> {
  const { cause, object, ref, before } = edit;
  const rule = GITOPS_EDITS.get(ref.groupKind)?.prunings;
  if (!rule || before === undefined || !context.inventory.isGuardable(object)) return [];
  const after = presumed(edit.after, before, (_, old) => old);
  const resumes = isSuspended(before) && !isSuspended(after);
  const status = resumes ? (yield* viewsOfRoot(object, ref, context.live))[0]?.status : undefined;
  const known = rule(before, after, ref, status);
  // An unknown value may prove to be any other.
  const feared = holds(edit.after, UNKNOWN) ? rule(before, presumed(edit.after, before, otherThan), ref, status) : [];
  const prunings = known.length ? known : feared.map((pruning) => ({ ...pruning, certain: false }));
  if (!prunings.length) return [];

  const views = yield* viewsOfRoot(object, ref, context.live);
  const all = yield* together(prunings.map((pruning) => prunedBy(pruning, edit, views, context)));
  const effective = prunings.filter((_, index) => all[index]?.objects.length || all[index]?.unlisted.length);
  if (!effective.length) return [];
  const unlisted = [...new Set(all.flatMap((each) => each.unlisted))];
  const certainty = effective.some(({ certain }) => certain) ? "will" : "may";
  const reasons = prunings.map(({ field, applications }) => `${field} ${applications?.name ?? ""}`);
  return [
    {
      is: "side-effect",
      how: "pruned",
      certainty,
      cause,
      edited: { object, fields: [...new Set(effective.map(({ field }) => field))], isUnknown: !known.length },
      deleted: [],
      objects: [...new Set([...all.flatMap((each) => each.objects), ...unlisted])],
      countAnyway: unlisted,
      key: keyFor("removal", "prune", cause, cause.modified ?? "", objectKey(ref), ...[...new Set(reasons)].sort()),
      partOf: [],
      follows: [],
    },
  ];
}

function* prunedBy(pruning: Pruning, edit: SpecEdit, views: readonly Root[], context: LossContext): Asking<Pruned> {
  const { applications } = pruning;
  if (!applications) return yield* deployedAndTaken(edit.object, views, pruning, context);

  const { live } = context;
  const setKind = GITOPS_KINDS.get(edit.ref.groupKind);
  const cascades = setKind?.prunes({ spec: edit.before, finalizers: [], marks: {} }) === true;
  const pattern = namePattern(applications.name);
  const listed = views
    .filter(isLive)
    .map((view) => setKind?.inventory(view))
    .find(Boolean);
  if (pattern.includes("*") && !listed)
    return cascades || !applications.go ? { objects: [], unlisted: [edit.object] } : NOTHING;
  const names = pattern.includes("*")
    ? (listed ?? []).map(({ name }) => name).filter((name) => matchesGlob(pattern, name))
    : [pattern];

  function* ofApplication(name: string): Asking<Pruned> {
    const ref = { ...objectKind("argoproj.io", "v1alpha1", "Application"), namespace: edit.ref.namespace, name };
    const seen = yield* live
      .clusterOf(edit.object)
      .get({ groupKind: APPLICATION, namespace: ref.namespace, name, whole: true });
    if (seen === null) return NOTHING;
    const application = live.object(seen ?? ref, edit.object);
    live.deployedBy.set(application, edit.object);
    if (!applications?.go) return yield* deployedAndTaken(application, seen ? [seen] : [], pruning, context);
    // The cascade reads a live Application's finalizer, and finds what it deployed.
    if (seen) return { objects: [application], unlisted: [] };
    return cascades ? { objects: [], unlisted: [application] } : NOTHING;
  }
  const all = yield* together(names.map(ofApplication));
  return { objects: all.flatMap((each) => each.objects), unlisted: all.flatMap((each) => each.unlisted) };
}

function* deployedAndTaken(
  root: KnownObject,
  views: readonly Root[],
  { takes }: Pruning,
  { live }: LossContext,
): Asking<Pruned> {
  const kind = GITOPS_KINDS.get(root.ref?.groupKind ?? "");
  const objects =
    kind && (yield* deployedBy(root, views, { kind, spares: kind.sparesFromPruning ?? kind.spares }, live));
  if (!objects) return { objects: [], unlisted: [root] };
  const unlisted = views.some(isLive) ? [] : [root];
  return { objects: objects.filter(({ ref }) => ref && (takes?.(ref) ?? true)), unlisted };
}

/** The state has a root's status as it was at the last deployment or refresh, and more may have been deployed since. */
function isLive(view: Root): boolean {
  return "uid" in view;
}

type Presume = (hidden: Value, old: Value | undefined) => Value | undefined;

/** `value`, with something in the place of each part that is unknown or masked. `old` is the same value before the edit. */
function presumed(value: Value | undefined, old: Value | undefined, presume: Presume): Value | undefined {
  if (value === UNKNOWN || value === MASKED || old === MASKED)
    return presume(old === MASKED ? MASKED : (value ?? MASKED), old);
  if (Array.isArray(value))
    return value.map((item, index) => presumed(item, Array.isArray(old) ? old[index] : undefined, presume) ?? null);
  if (!isRecord(value)) return value;
  const entries = Object.entries(value).map(([key, item]) => [
    key,
    presumed(item, isRecord(old) ? old[key] : undefined, presume),
  ]);
  return Object.fromEntries(entries) as Value;
}

/** The old value with other text all through it. Its switches stay, so that a root that prunes goes on pruning. */
function otherThan(hidden: Value, old: Value | undefined): Value | undefined {
  if (hidden === MASKED) return old;
  if (Array.isArray(old)) return old.map((item) => otherThan(hidden, item) ?? null);
  if (isRecord(old))
    return Object.fromEntries(Object.entries(old).map(([key, item]) => [key, otherThan(hidden, item)]));
  return typeof old === "boolean" ? old : `${old ?? ""}-other`;
}
