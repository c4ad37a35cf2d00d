// What controllers delete over the objects that stay in a chart, and that the upgrade edits.
import type { KnownObject } from "../../inventory/inventory";
import { isLoadBalancer, SERVICE, VOLUME } from "../../kubernetes/kinds";
import { diskFate } from "../../kubernetes/volumes";
import { together, type Asking } from "../../model/asking";
import type { Rendering } from "../../model/chart-questions";
import type { Deployed } from "../../model/resources";
import { valueAt, type Value } from "../../model/values";
import { effectsOfSpecEdit, mayHaveEffects } from "../controller-effects";
import type { LossContext, SideEffect } from "../loss";
import type { Unretained } from "../reclaimed-volume";
import { keyFor } from "../waiver-keys";
import { heldBy } from "./dropped-objects";
import { deployedManifest, describe, documentsOf, keyOf } from "./manifests";

export function* effectsInChart(release: Deployed, rendering: Rendering, run: LossContext): Asking<SideEffect[]> {
  const documents = documentsOf(release, rendering.objects, run);
  const effects = (yield* heldBy(release, run)).objects.flatMap((object) => {
    const document = documents.get(keyOf(object))?.document;
    return document ? [effectsOn(object, document.spec, release, run)] : [];
  });
  return (yield* together(effects)).flat();
}

/** The volumes that the upgrade sets to delete their disks. */
export function* unretainedInChart(release: Deployed, rendering: Rendering, run: LossContext): Asking<Unretained[]> {
  const { objects, revision } = yield* heldBy(release, run);
  const documents = documentsOf(release, rendering.objects, run);
  function* unretained(volume: KnownObject): Asking<Unretained[]> {
    const seen = yield* run.live.clusterOf(volume).get({ groupKind: VOLUME, name: volume.name, whole: true });
    // Helm puts back a policy that the chart spells out, though it was changed by hand.
    const manifest = seen === undefined ? yield* deployedManifest(release, run) : undefined;
    const standing = seen ?? manifest?.documents.get(keyOf(volume))?.document;
    if (!standing || diskFate(standing.spec) === "deleted") return [];
    const key = keyFor("removal", "reclaim", release, `${revision}`, keyOf(volume));
    return [{ cause: release, volume, standing, key }];
  }
  const deleting = objects.filter(
    (object) => object.ref?.groupKind === VOLUME && diskFate(documents.get(keyOf(object))?.document.spec) === "deleted",
  );
  return (yield* together(deleting.map(unretained))).flat();
}

function* effectsOn(
  object: KnownObject,
  after: Value | undefined,
  cause: Deployed,
  run: LossContext,
): Asking<SideEffect[]> {
  const { ref } = object;
  if (!ref || !mayHaveEffects(ref.groupKind, after) || run.inventory.ignores(ref)) return [];
  if (ref.groupKind === SERVICE) {
    const seen = yield* run.live.clusterOf(object).get({ ...ref, whole: true });
    if (seen !== undefined && !isLoadBalancer(seen?.spec)) return [];
    // Helm puts back a type that the chart spells out, though it was changed by hand.
    if (seen && valueAt(after, "type"))
      return yield* effectsOfSpecEdit({ cause, object, ref, before: seen.spec, after }, run);
  }
  const manifest = yield* deployedManifest(cause, run);
  describe([object], manifest, run);
  const before = manifest?.documents.get(keyOf(object))?.document.spec;
  return yield* effectsOfSpecEdit({ cause, object, ref, before, after }, run);
}
