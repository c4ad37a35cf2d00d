// A Release has no UID. But one revision of it never changes, so Helm's record of that can be set against the state.
import type { ReleaseRevision } from "../model/cluster-questions";
import type { Deployed } from "../model/resources";
import { isRecord, MASKED, valueAt, type Value } from "../model/values";
import { hasFailed } from "./helm";
import { textAt } from "./live-objects";

/** Helm runs inside the provider, so its record and the state are timed by one clock, a moment apart. */
const MOMENT_MS = 5000;

/** The revision that the state describes. Nothing after a failed upgrade, when the state mixes two. */
export function statedRevision(release: Deployed): number | undefined {
  const revision = valueAt(release.outputs, "status", "revision");
  return typeof revision === "number" && !hasFailed(release) ? revision : undefined;
}

/** Whether Helm's record is of the Release that the state describes. Nothing, where that cannot be told. */
export function isSameRelease(release: Deployed, record: ReleaseRevision): boolean | undefined {
  const revision = statedRevision(release) ?? record.revision;
  const noted = Date.parse(release.modified ?? release.created ?? "");
  if (record.revision < revision) return false;
  // Later upgrades by hand have pushed the state's revision out of the history.
  if (record.revision > revision) return Date.parse(record.firstDeployed) > noted ? false : undefined;

  const version = textAt(release.outputs, "status", "version");
  if (version && version !== record.chartVersion) return false;
  if (!isWithin(release.outputs.values, record.values) || Date.parse(record.lastDeployed) > noted) return false;
  if (record.finished === undefined) return undefined;
  if (noted - Date.parse(record.finished) <= MOMENT_MS) return true;
  // A refresh or an import notes a revision long after it was made. Only an install leaves a timeout or skipAwait.
  const { timeout, skipAwait } = release.outputs;
  const isAsInstalled = release.modified === release.created && Boolean(timeout ?? skipAwait);
  return isAsInstalled && Number.isFinite(noted) ? false : undefined;
}

/** Whether Helm has each value that the state shows. The provider drops nulls and empty ones. */
function isWithin(stated: Value | undefined, recorded: Value | undefined): boolean {
  if (stated === undefined || stated === null || stated === MASKED) return true;
  if (isRecord(stated)) return Object.entries(stated).every(([key, item]) => isWithin(item, valueAt(recorded, key)));
  return Array.isArray(stated) || stated === "" || stated === recorded;
}
