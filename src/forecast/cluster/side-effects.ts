// Edits that Pulumi makes in place, and on which a controller then deletes data.
import { VOLUME } from "../../kubernetes/kinds";
import { textAt } from "../../kubernetes/live-objects";
import { patchedKind, type ObjectName } from "../../kubernetes/objects";
import {
  claimNamed,
  claimsTakenByScaling,
  droppedOrdinals,
  rangeOf,
  retention,
  scaleAfterApply,
  STATEFUL_SET,
} from "../../kubernetes/stateful-sets";
import { diskFate } from "../../kubernetes/volumes";
import { together, type Asking } from "../../model/asking";
import { contains, parsePaths } from "../../model/paths";
import type { Deployed, Proposed } from "../../model/resources";
import { isRecord, valueAt, type Value } from "../../model/values";
import type { Certainty, Loss, SideEffect } from "../changes";
import type { Thing } from "../inventory";
import { transition, type Transition } from "../transitions";
import type { World } from "../world";
import type { Disks } from "./disks";
import type { Sightings } from "./sightings";

/** An object that is edited in place, by its own resource or by a Patch. A Patch can also be new, or removed. */
interface Edit {
  readonly deployed: Deployed | undefined;
  readonly proposed: Proposed | undefined;
  readonly cause: Deployed;
  readonly thing: Thing;
  readonly object: ObjectName;
}

export class SideEffects {
  /** The volumes that stop retaining their disks, and whose claims still stand. */
  readonly #exposed: Flip[] = [];

  constructor(
    private readonly world: World,
    private readonly seen: Sightings,
    private readonly disks: Disks,
  ) {}

  *ofStep(proposed: Proposed, deployed: Deployed | undefined): Asking<{ effect?: SideEffect; exposesDisk?: true }> {
    const { world, seen } = this;
    if (deployed && world.replaced.covers(deployed, "may") && !world.orphaning.has(deployed)) return {};
    const edit = this.#edit(deployed, proposed);
    if (edit?.object.groupKind === STATEFUL_SET) return { effect: yield* scaleDown(edit, seen) };
    const found = edit?.object.groupKind === VOLUME ? yield* flip(edit, seen) : undefined;
    if (!edit || !found) return {};
    this.disks.flipped.add(seen.keyOf(edit.thing));
    if (found.isReleased || world.isLost(found.claim, "may")) return { effect: found.loss };
    this.#exposed.push(found);
    return { exposesDisk: true };
  }

  /** A removed Patch gives up its count, and a claim that goes later in the run takes a disk that was retained. */
  *finish(removed: readonly Deployed[], losses: readonly Loss[]): Asking<SideEffect[]> {
    const { world, seen } = this;
    // Many losses can share one list.
    const lists = new Set(losses.map(({ casualties }) => casualties));
    const going = new Set([...lists].flatMap((casualties) => casualties.map(({ thing }) => thing)));
    const goes = (thing: Thing | undefined): boolean => going.has(thing as Thing) || world.isLost(thing, "may");
    const patches = removed
      .flatMap((resource) => (resource.retainOnDelete ? [] : (this.#edit(resource, undefined) ?? [])))
      .filter(({ thing, object }) => thing.undeclared && object.groupKind === STATEFUL_SET)
      .filter(({ thing, object }) => !goes(seen.thing(object, thing)));
    const scaled = yield* together(patches.map((edit) => scaleDown(edit, seen)));
    return [
      ...scaled.flatMap((each) => each ?? []),
      ...this.#exposed.flatMap(({ claim, loss }) => (goes(claim) ? loss : [])),
    ];
  }

  #edit(deployed: Deployed | undefined, proposed: Proposed | undefined): Edit | undefined {
    const { inventory } = this.world;
    const cause = deployed ?? (proposed && patchedKind(proposed) && this.seen.planned(proposed));
    const thing = cause && ((deployed && inventory.thingOf(deployed)) ?? this.seen.patchedBy(cause));
    if (!cause || !thing?.object || inventory.ignores(thing.object)) return undefined;
    return { deployed, proposed, cause, thing, object: thing.object };
  }
}

function* scaleDown(edit: Edit, seen: Sightings): Asking<SideEffect | undefined> {
  const { deployed, proposed, cause, thing, object } = edit;
  const isLeftAlone = parsePaths(proposed?.ignoreChanges ?? []).some((path) => contains(path, ["spec", "replicas"]));
  const [before, after] = [deployed, proposed]
    .map((resource) => resource?.inputs.spec)
    .map((spec) => (isLeftAlone && isRecord(spec) ? { ...spec, replicas: undefined } : spec));
  const applied = (current: Value | undefined): Value => scaleAfterApply(current, before, after);
  // The outputs hold the whole object, as the last deployment or refresh saw it.
  const stated = deployed?.outputs.spec;
  const declared =
    isRecord(stated) && isRecord(before)
      ? { ...stated, ...before, ...scaleAfterApply(stated, undefined, before) }
      : before;
  const known = deployed ? [declared, stated ?? declared] : [];
  // Where the program takes the count over, only the cluster knows how many there are.
  const takesOver =
    valueAt(before, "replicas") === undefined &&
    valueAt(after, "replicas") !== undefined &&
    (!deployed || retention(applied(declared), "whenScaled") === "Delete");
  const shrinks = known.some((current) => droppedOrdinals(current, applied(current)).length);
  if (!(shrinks || takesOver) || retention(after, "whenScaled") === "Retain") return undefined;

  const live = (yield* seen.clusterOf(thing).get({ ...object, whole: true }))?.spec;
  const taken = (live ? [...known.slice(0, 1), live] : known).map((current) =>
    claimsTakenByScaling(object.name, current, applied(current)),
  );
  const [range, certainty] = [
    rangeOf(applied(declared)),
    taken.every((each) => each.certain) ? "will" : "may",
  ] as const;
  // A StatefulSet that is scaled up again and down again loses other claims under the same names.
  const target = [certainty, cause.modified ?? "", range ? `${range.start}-${range.end}` : ""];
  const claims = [...new Set(taken.flatMap(({ names }) => names))].map((name) =>
    seen.thing(claimNamed(name, object.namespace), thing),
  );
  return effect("scaled-down", certainty, transition("removal", "scale-down", cause, ...target), cause, claims, seen);
}

/** A volume that goes from keeping its disk to deleting it. */
interface Flip {
  readonly claim: Thing | undefined;
  /** Its claim is gone already, so the disk goes at once. */
  readonly isReleased: boolean;
  readonly loss: SideEffect;
}

function* flip({ deployed, proposed, cause, thing }: Edit, seen: Sightings): Asking<Flip | undefined> {
  const stated = deployed && (diskFate(deployed.inputs.spec) ?? diskFate(deployed.outputs.spec) ?? "retained");
  if (stated === "deleted" || diskFate(proposed?.inputs.spec) !== "deleted") return undefined;
  const live = yield* seen.clusterOf(thing).get({ groupKind: VOLUME, name: thing.name, whole: true });
  if ((stated ?? diskFate(live?.spec)) !== "retained") return undefined;
  const { spec, status } = live ?? cause.outputs;
  const [name, namespace] = [textAt(spec, "claimRef", "name"), textAt(spec, "claimRef", "namespace")];
  return {
    claim: name ? seen.thing(claimNamed(name, namespace), thing) : undefined,
    isReleased: textAt(status, "phase") === "Released",
    loss: effect("reclaimed", "will", transition("removal", "reclaim", cause), cause, [thing], seen),
  };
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
