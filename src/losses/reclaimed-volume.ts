// A volume that goes from keeping its disk to deleting it. The disk is lost once its claim is gone.
import type { KnownObject } from "../inventory/inventory";
import { VOLUME } from "../kubernetes/kinds";
import { textAt } from "../kubernetes/live-objects";
import { claimNamed } from "../kubernetes/stateful-sets";
import { diskFate } from "../kubernetes/volumes";
import type { Asking } from "../model/asking";
import type { Edit } from "./edit";
import type { LossContext, SideEffect } from "./loss";
import type { ExposedDisk } from "./risk";
import { keyFor } from "./waiver-keys";

/** `goes` tells whether the run deletes a claim. Until it does, the disk is only exposed. */
export function* reclaimedVolume(
  { deployed, proposed, cause, object, ref }: Edit,
  goes: (claim: KnownObject) => boolean,
  { live }: LossContext,
): Asking<SideEffect | ExposedDisk | undefined> {
  if (ref.groupKind !== VOLUME || diskFate(proposed?.inputs.spec) !== "deleted") return undefined;
  const stated = deployed && (diskFate(deployed.inputs.spec) ?? diskFate(deployed.outputs.spec) ?? "retained");
  if (stated === "deleted") return undefined;
  const seen = yield* live.clusterOf(object).get({ groupKind: VOLUME, name: object.name, whole: true });
  if ((stated ?? diskFate(seen?.spec)) !== "retained") return undefined;

  const { spec, status } = seen ?? cause.outputs;
  const name = textAt(spec, "claimRef", "name");
  const claim = name ? live.object(claimNamed(name, textAt(spec, "claimRef", "namespace")), object) : undefined;
  const isUnclaimed = textAt(status, "phase") === "Released" || (claim !== undefined && goes(claim));
  if (!isUnclaimed) return { is: "exposed-disk", cause, volume: object };
  const key = keyFor("removal", "reclaim", cause);
  return {
    is: "side-effect",
    how: "reclaimed",
    certainty: "will",
    cause,
    deleted: [],
    objects: [object],
    key,
    partOf: [],
    follows: [],
  };
}
