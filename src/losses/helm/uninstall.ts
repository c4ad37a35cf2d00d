// What the uninstall of a Release deletes beyond the objects that the state lists.
import type { KnownObject } from "../../inventory/inventory";
import { survivesUninstall } from "../../kubernetes/helm";
import type { Asking } from "../../model/asking";
import type { LossContext } from "../loss";
import { remadeHooks } from "./hooks";
import { describe, keyOf, objectsIn, recordedManifest } from "./manifests";

/** The objects that only Helm's record has, and those that stand under the names of its delete hooks. */
export function* unlistedLosses(own: KnownObject, run: LossContext): Asking<KnownObject[]> {
  const release = own.resource;
  const manifest = yield* recordedManifest(release, run);
  if (!manifest) return [];
  const listed = new Set(run.inventory.installedBy(release));
  const added = objectsIn(manifest, release, run).filter(
    (object) => !listed.has(object) && !survivesUninstall(manifest.documents.get(keyOf(object))?.document),
  );
  describe(added, manifest, run);
  const hooks = [...manifest.hooks.values()].map(({ document }) => document);
  const remade = yield* remadeHooks(
    { action: "delete", release, inputs: release.inputs, hooks, earlier: release },
    run,
  );
  return [...added, ...remade];
}
