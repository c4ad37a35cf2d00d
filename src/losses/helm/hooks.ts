// The objects that an upgrade deletes in order to run them again as hooks.
import type { KnownObject } from "../../inventory/inventory";
import { isRemadeByUpgrade, outlivesItsRun, runsUpgradeHooks } from "../../kubernetes/helm";
import { together, type Asking } from "../../model/asking";
import type { Deployed, Proposed } from "../../model/resources";
import type { Properties } from "../../model/values";
import type { LossContext } from "../loss";
import { byName, deployedManifest, keyOf, mayMatter, noteSeen } from "./manifests";

/** Those of `hooks` that stand now, and that the upgrade to `next` makes anew. */
export function* remadeHooks(
  release: Deployed,
  next: Proposed,
  hooks: readonly Properties[],
  run: LossContext,
): Asking<KnownObject[]> {
  const { inventory, live } = run;
  const own = inventory.objectOf(release);
  if (!own || !runsUpgradeHooks(next.inputs)) return [];
  const remade = [...byName(release, hooks.filter(isRemadeByUpgrade), run).values()].map(({ ref, document }) => {
    const object = live.object(ref, own);
    // Helm puts no mark of its own on a hook.
    if (object.undeclared) live.deployedBy.set(object, own);
    return { object, document };
  });
  const matter = remade.filter(({ object }) => mayMatter(object, run));
  const standing = yield* together(matter.map(({ object, document }) => stands(object, document, release, run)));
  return matter.filter((_, index) => standing[index]).map(({ object }) => object);
}

function* stands(object: KnownObject, hook: Properties, release: Deployed, run: LossContext): Asking<boolean> {
  const { live } = run;
  const seen = object.ref && (yield* live.clusterOf(object).get({ ...object.ref, whole: true }));
  if (seen) noteSeen(object, seen, run);
  if (seen !== undefined) return seen !== null;

  const manifest = yield* deployedManifest(release, run);
  const earlier = manifest?.hooks.get(keyOf(object))?.document;
  live.manifests.set(object, manifest?.documents.get(keyOf(object))?.document ?? earlier ?? hook);
  // Any earlier revision may have left it, unless it is deleted after each run.
  return !object.undeclared || outlivesItsRun(earlier ?? hook);
}
