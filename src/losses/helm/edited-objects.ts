// What controllers delete over the objects that stay in a chart, and that the upgrade edits.
import type { KnownObject } from "../../inventory/inventory";
import { isLoadBalancer, SERVICE } from "../../kubernetes/kinds";
import { together, type Asking } from "../../model/asking";
import type { Rendering } from "../../model/chart-questions";
import type { Deployed } from "../../model/resources";
import { valueAt, type Value } from "../../model/values";
import { effectsOfSpecEdit, mayHaveEffects } from "../controller-effects";
import type { LossContext, SideEffect } from "../loss";
import { deployedManifest, describe, documentsOf, keyOf } from "./manifests";

export function* effectsInChart(release: Deployed, rendering: Rendering, run: LossContext): Asking<SideEffect[]> {
  const documents = documentsOf(release, rendering.objects, run);
  const effects = run.inventory.installedBy(release).flatMap((object) => {
    const document = documents.get(keyOf(object))?.document;
    return document ? [effectsOn(object, document.spec, run)] : [];
  });
  return (yield* together(effects)).flat();
}

function* effectsOn(object: KnownObject, after: Value | undefined, run: LossContext): Asking<SideEffect[]> {
  const { ref, resource: cause } = object;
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
