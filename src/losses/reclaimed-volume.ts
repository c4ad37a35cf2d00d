// A volume that goes from keeping its disk to deleting it. The disk is lost once its claim is gone.
import type { KnownObject } from "../inventory/inventory";
import { VOLUME } from "../kubernetes/kinds";
import { textAt } from "../kubernetes/live-objects";
import { claimNamed } from "../kubernetes/stateful-sets";
import { diskFate } from "../kubernetes/volumes";
import type { Asking } from "../model/asking";
import type { Deployed } from "../model/resources";
import type { Value } from "../model/values";
import type { Edit } from "./edit";
import type { LossContext, SideEffect } from "./loss";
import type { ExposedDisk } from "./risk";
import { keyFor, type WaiverKey } from "./waiver-keys";

/** A volume that a step sets to delete its disk, and that kept it until now. */
export interface Unretained {
  readonly cause: Deployed;
  readonly volume: KnownObject;
  /** The volume as the cluster has it, or else as it was deployed. */
  readonly standing: { readonly spec?: Value | undefined; readonly status?: Value | undefined };
  readonly key: WaiverKey;
}

export function* unretainedBy(
  { deployed, proposed, cause, object, ref }: Edit,
  { live }: LossContext,
): Asking<Unretained[]> {
  if (ref.groupKind !== VOLUME || diskFate(proposed?.inputs.spec) !== "deleted") return [];
  const stated = deployed && (diskFate(deployed.inputs.spec) ?? diskFate(deployed.outputs.spec) ?? "retained");
  if (stated === "deleted") return [];
  const seen = yield* live.clusterOf(object).get({ groupKind: VOLUME, name: object.name, whole: true });
  if ((stated ?? diskFate(seen?.spec)) !== "retained") return [];
  return [{ cause, volume: object, standing: seen ?? cause.outputs, key: keyFor("removal", "reclaim", cause) }];
}

/** `goes` tells whether the run deletes a claim. Until it does, the disk is only exposed. */
export function reclaimedVolume(
  { cause, volume, standing: { spec, status }, key }: Unretained,
  goes: (claim: KnownObject) => boolean,
  { live }: LossContext,
): SideEffect | ExposedDisk {
  const name = textAt(spec, "claimRef", "name");
  const claim = name ? live.object(claimNamed(name, textAt(spec, "claimRef", "namespace")), volume) : undefined;
  const isUnclaimed = textAt(status, "phase") === "Released" || (claim !== undefined && goes(claim));
  if (!isUnclaimed) return { is: "exposed-disk", cause, volume };
  return {
    is: "side-effect",
    how: "reclaimed",
    certainty: "will",
    cause,
    deleted: [],
    objects: [volume],
    key,
    partOf: [],
    follows: [],
  };
}
