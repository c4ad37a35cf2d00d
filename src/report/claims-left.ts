import { CLAIM, NAMESPACE } from "../kubernetes/kinds";
import { claimsTakenByDeletion, STATEFUL_SET } from "../kubernetes/stateful-sets";
import { isRecord } from "../model/values";
import { list } from "../model/words";
import type { Violation } from "./finding";
import { objectLabel } from "./words";

/** With this, a deletion names every claim of a StatefulSet. */
const TAKING_CLAIMS = { persistentVolumeClaimRetentionPolicy: { whenDeleted: "Delete" } };

/** Says which claims outlive the StatefulSets that a change removes. Their disks go on costing money. */
export function claimsLeftBehind({ key, casualties = [] }: Violation): string[] {
  if (key?.is !== "removal") return [];
  const objects = casualties.map(({ object }) => object);
  // A cluster that goes takes every claim along.
  if (casualties.some(({ within }) => within && !within.ref)) return [];
  const going = new Set(objects.map(({ ref }) => `${ref?.groupKind} ${ref?.namespace ?? ""}/${ref?.name}`));
  const left = objects.flatMap(({ ref, installed, resource }) => {
    const { spec } = resource.inputs;
    if (ref?.groupKind !== STATEFUL_SET || installed || !isRecord(spec)) return [];
    if (going.has(`${NAMESPACE} /${ref.namespace}`)) return [];
    return claimsTakenByDeletion(ref.name, { ...spec, ...TAKING_CLAIMS })
      .names.filter((name) => !going.has(`${CLAIM} ${ref.namespace}/${name}`))
      .map((name) => objectLabel({ kind: "PersistentVolumeClaim", namespace: ref.namespace, name }));
  });
  if (!left.length) return [];
  return [`${list(left)} ${left.length > 1 ? "stay behind, with their data" : "stays behind, with its data"}.`];
}
