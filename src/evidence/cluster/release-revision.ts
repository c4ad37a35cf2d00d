import { textAt } from "../../kubernetes/live-objects";
import type { ReleaseRevision } from "../../model/cluster-questions";
import { CannotJudge } from "../../model/errors";
import type { Properties } from "../../model/values";
import type { Reader } from "./reader";
import { openRecord, STORES } from "./release-store";

interface Wanted {
  readonly namespace: string;
  readonly name: string;
  readonly revision: number;
  readonly driver: string;
}

/** Helm's record of one revision, or of its last if it does not have that one. */
export async function releaseRevision(
  reader: Reader,
  { namespace, name, revision, driver }: Wanted,
  signal: AbortSignal,
): Promise<ReleaseRevision | null> {
  const groupKind = STORES[driver];
  if (!groupKind) throw new CannotJudge("Helm's storage driver keeps no record in the cluster");
  const read = async (number: number): Promise<ReleaseRevision | null> => {
    const where = { groupKind, namespace, name: `sh.helm.release.v1.${name}.v${number}`, whole: true };
    const record = await reader.manifest(where, signal);
    return record && summaryOf(record, number, groupKind);
  };
  const found = await read(revision);
  if (found) return found;
  let last = 0;
  for await (const page of reader.pages({ groupKind, namespace, labelSelector: `owner=helm,name=${name}` }, signal))
    for (const each of page) last = Math.max(last, Number(textAt(each, "metadata", "labels", "version")) || 0);
  return last ? read(last) : null;
}

function summaryOf(record: Properties, revision: number, groupKind: string): ReleaseRevision {
  const release = openRecord(record, groupKind);
  if (!release) throw new CannotJudge("Helm's record of the Release cannot be read");
  const label = (key: string): string => textAt(record, "metadata", "labels", key);
  // Helm writes a record once more when the next revision supersedes it.
  const written = label("status") === "deployed" && /^\d{1,11}$/.test(label("modifiedAt"));
  return {
    revision,
    chartVersion: textAt(release, "chart", "metadata", "version"),
    values: release.config,
    firstDeployed: textAt(release, "info", "first_deployed"),
    lastDeployed: textAt(release, "info", "last_deployed"),
    finished: written ? new Date(Number(label("modifiedAt")) * 1000).toISOString() : undefined,
  };
}
