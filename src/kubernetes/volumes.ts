import { valueAt, type Value } from "../model/values";

const FATES: ReadonlyMap<Value | undefined, "deleted" | "retained"> = new Map([
  ["Delete", "deleted"],
  ["Recycle", "deleted"],
  ["Retain", "retained"],
]);

/** What becomes of a PersistentVolume's data when its claim goes, if its `spec` tells. */
export function diskFate(spec: Value | undefined): "deleted" | "retained" | undefined {
  return FATES.get(valueAt(spec, "persistentVolumeReclaimPolicy"));
}
