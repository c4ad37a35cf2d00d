// The claims that a StatefulSet's controller deletes when its pods go. One rule serves a resource, a Patch and a chart.
import type { KnownObject } from "../inventory/inventory";
import type { ObjectName } from "../kubernetes/objects";
import {
  claimNamed,
  claimsTakenByScaling,
  droppedOrdinals,
  rangeOf,
  retention,
  scaleAfterApply,
  STATEFUL_SET,
} from "../kubernetes/stateful-sets";
import type { Asking } from "../model/asking";
import { contains, parsePaths } from "../model/paths";
import { isRecord, valueAt, type Value } from "../model/values";
import type { Certainty } from "../plan/plan";
import type { Edit } from "./edit";
import type { LossContext, SideEffect } from "./loss";
import { keyFor } from "./waiver-keys";

/** A StatefulSet's `spec` is applied anew. */
export interface Scaling {
  readonly set: KnownObject;
  readonly ref: ObjectName;
  /** What the same applier sent last time, and what it sends now. A field that neither has stays as it is. */
  readonly before: Value | undefined;
  readonly after: Value | undefined;
  /** What the whole `spec` is believed to be. These decide where the cluster gives no answer. */
  readonly believed: readonly (Value | undefined)[];
  /** Whether anything is sent, so that a count that was set by hand is overwritten. */
  readonly isApplied: boolean;
}

export function* claimsScaledAway(
  { set, ref, before, after, believed, isApplied }: Scaling,
  { live }: LossContext,
): Asking<{ claims: KnownObject[]; certainty: Certainty; isLive: boolean }> {
  const applied = (current: Value | undefined): Value => scaleAfterApply(current, before, after);
  const setsCount = isApplied && valueAt(after, "replicas") !== undefined;
  const shrinks = believed.some((current) => droppedOrdinals(current, applied(current)).length);
  if (!(setsCount || shrinks) || retention(after, "whenScaled") === "Retain")
    return { claims: [], certainty: "will", isLive: false };

  const seen = (yield* live.clusterOf(set).get({ ...ref, whole: true }))?.spec;
  const taken = (seen ? [seen] : believed).map((current) => claimsTakenByScaling(ref.name, current, applied(current)));
  const names = new Set(taken.flatMap((each) => each.names));
  return {
    claims: [...names].map((name) => live.object(claimNamed(name, ref.namespace), set)),
    certainty: taken.every(({ certain }) => certain) ? "will" : "may",
    isLive: seen !== undefined,
  };
}

/** The scale-down that a StatefulSet's own resource or a Patch makes. */
export function* scaleDown(
  { deployed, proposed, cause, object, ref, isSent }: Edit,
  context: LossContext,
): Asking<SideEffect[]> {
  if (ref.groupKind !== STATEFUL_SET) return [];
  const isLeftAlone = parsePaths(proposed?.ignoreChanges ?? []).some((path) => contains(path, ["spec", "replicas"]));
  const [before, after] = [deployed?.inputs.spec, proposed?.inputs.spec].map((spec) =>
    isLeftAlone && isRecord(spec) ? { ...spec, replicas: undefined } : spec,
  );
  // The outputs hold the whole object, as the last deployment or refresh saw it.
  const stated = deployed?.outputs.spec;
  const declared =
    isRecord(stated) && isRecord(before)
      ? { ...stated, ...before, ...scaleAfterApply(stated, undefined, before) }
      : before;
  const believed = deployed ? [declared, stated ?? declared] : [];
  const { claims, certainty } = yield* claimsScaledAway(
    { set: object, ref, before, after, believed, isApplied: isSent },
    context,
  );
  if (!claims.length) return [];

  // A StatefulSet that is scaled up again and down again loses other claims under the same names.
  const range = rangeOf(scaleAfterApply(declared, before, after));
  const target = [certainty, cause.modified ?? "", range ? `${range.start}-${range.end}` : ""];
  const key = keyFor("removal", "scale-down", cause, ...target);
  return [
    {
      is: "side-effect",
      how: "scaled-down",
      certainty,
      cause,
      deleted: [],
      objects: claims,
      key,
      partOf: [],
      follows: [],
    },
  ];
}
