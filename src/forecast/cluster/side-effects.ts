// Edits that Pulumi makes in place, and on which a controller then deletes data.
import { VOLUME } from "../../kubernetes/kinds";
import { textAt } from "../../kubernetes/live-objects";
import type { ObjectName } from "../../kubernetes/objects";
import { claimNamed, claimsTakenByScaling, rangeOf } from "../../kubernetes/stateful-sets";
import { stopsRetaining } from "../../kubernetes/volumes";
import type { Asking } from "../../model/asking";
import type { Deployed, Proposed } from "../../model/resources";
import { isRecord, valueAt } from "../../model/values";
import type { Certainty, SideEffect } from "../changes";
import type { Thing } from "../inventory";
import { transition, type Transition } from "../transitions";
import type { World } from "../world";
import type { Disks } from "./disks";
import type { Sightings } from "./sightings";

/** An object that is edited in place, by its own resource or by a Patch. */
export interface Edit {
  readonly deployed: Deployed;
  readonly proposed: Proposed;
  readonly thing: Thing;
  readonly object: ObjectName;
}

export function* scaleDown(
  { deployed, proposed, thing, object }: Edit,
  seen: Sightings,
): Asking<SideEffect | undefined> {
  const { name, namespace } = object;
  // A Patch names only some fields, and its outputs hold the whole object.
  const rest = thing.undeclared ? deployed.outputs.spec : undefined;
  const [before, after] = [deployed, proposed].map(({ inputs: { spec } }) =>
    isRecord(rest) && isRecord(spec) ? { ...rest, ...spec } : spec,
  );
  const planned = claimsTakenByScaling(name, before, after);
  // Where the program takes the count back from an autoscaler, only the cluster knows how many there are.
  const takesOver =
    valueAt(before, "replicas") === undefined &&
    valueAt(after, "replicas") !== undefined &&
    valueAt(after, "persistentVolumeClaimRetentionPolicy", "whenScaled") === "Delete";
  if (!planned.names.length && !takesOver) return undefined;
  const live = yield* seen.clusterOf(thing).get({ ...object, whole: true });
  const actual = claimsTakenByScaling(name, live?.spec ?? (takesOver ? deployed.outputs.spec : before), after);
  const claims = [...new Set([...planned.names, ...actual.names])];
  const [range, certainty] = [rangeOf(after), planned.certain && actual.certain ? "will" : "may"] as const;
  // A StatefulSet that is scaled up again and down again loses other claims under the same names.
  const target = [certainty, deployed.modified ?? "", range ? `${range.start}-${range.end}` : ""];
  const things = claims.map((claim) => seen.thing(claimNamed(claim, namespace), thing));
  return effect(
    "scaled-down",
    certainty,
    transition("removal", "scale-down", deployed, ...target),
    deployed,
    things,
    seen,
  );
}

/** A volume that stops retaining its disk loses it at once if its claim is gone, or has gone earlier in this run. */
export function* reclaim(edit: Edit, world: World, seen: Sightings, disks: Disks): Asking<SideEffect | undefined> {
  const { deployed, proposed, thing } = edit;
  if (!stopsRetaining(deployed, proposed)) return undefined;
  disks.flipped.add(seen.keyOf(thing));
  const live = yield* seen.clusterOf(thing).get({ groupKind: VOLUME, name: thing.name, whole: true });
  const { spec, status } = live ?? deployed.outputs;
  const [name, namespace] = [textAt(spec, "claimRef", "name"), textAt(spec, "claimRef", "namespace")];
  const claimGoes = name !== "" && world.isLost(seen.thing(claimNamed(name, namespace), thing), "may");
  if (!claimGoes && textAt(status, "phase") !== "Released") return undefined;
  return effect("reclaimed", "will", transition("removal", "reclaim", deployed), deployed, [thing], seen);
}

function effect(
  how: SideEffect["how"],
  certainty: Certainty,
  transition: Transition,
  cause: Deployed,
  things: readonly Thing[],
  seen: Sightings,
): SideEffect {
  const casualties = things.flatMap((thing) => {
    const worth = seen.worthOf(thing);
    return worth ? [{ thing, worth, within: undefined }] : [];
  });
  return { is: "side-effect", how, certainty, cause, casualties, transition, partOf: [], follows: [] };
}
