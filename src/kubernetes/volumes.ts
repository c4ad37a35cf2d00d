import type { Deployed, Proposed } from "../model/resources";
import { valueAt } from "../model/values";

const POLICY = ["spec", "persistentVolumeReclaimPolicy"];

/** Whether a PersistentVolume, or a Patch of one, goes from keeping its disk to deleting it. */
export function stopsRetaining(old: Deployed, next: Proposed): boolean {
  const before = valueAt(old.inputs, ...POLICY) ?? valueAt(old.outputs, ...POLICY) ?? "Retain";
  const isVolume = /^kubernetes:core\/v1:PersistentVolume(Patch)?$/.test(next.type);
  return isVolume && before === "Retain" && valueAt(next.inputs, ...POLICY) === "Delete";
}
