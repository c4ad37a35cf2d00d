import { fitsLimits } from "../../kubernetes/kubeconfig";
import { listOf, textAt } from "../../kubernetes/live-objects";
import type { ClusterTopics } from "../../model/cluster-questions";
import { CannotJudge } from "../../model/errors";
import { isRecord, type Properties, type Value } from "../../model/values";
import { parseYamlDocuments } from "../../model/yaml";
import type { Reader } from "./reader";
import { openRecord, STORES } from "./release-store";

/** The objects of the revision that Helm upgrades from: the last one deployed, or else the last. */
export async function releaseRecord(
  reader: Reader,
  { namespace, name, driver }: { namespace: string; name: string; driver: string },
  signal: AbortSignal,
): Promise<ClusterTopics["releaseRecord"]["answer"]> {
  const groupKind = STORES[driver];
  if (!groupKind) throw new CannotJudge("Helm's storage driver keeps no record in the cluster");
  const revisions: Value[] = [];
  for await (const page of reader.pages({ groupKind, namespace, labelSelector: `owner=helm,name=${name}` }, signal))
    revisions.push(...page);
  const label = (revision: Value, key: string): string => textAt(revision, "metadata", "labels", key);
  revisions.sort((one, other) => Number(label(other, "version")) - Number(label(one, "version")));
  const revision = revisions.find((each) => label(each, "status") === "deployed") ?? revisions[0];
  if (!revision) return null;
  const where = { groupKind, namespace, name: `sh.helm.release.v1.${name}.v${label(revision, "version")}` };
  const record = await reader.manifest({ ...where, whole: true }, signal);
  if (!record) return null;
  const release = openRecord(record, groupKind);
  const objects = release && objectsIn(textAt(release, "manifest"));
  const hookManifests = listOf(release?.hooks).map((hook) => textAt(hook, "manifest"));
  const hooks = objectsIn(hookManifests.join("\n---\n"));
  if (!objects || !hooks) throw new CannotJudge("Helm's record of the Release cannot be read");
  return { revision: Number(label(revision, "version")), objects, hooks };
}

function objectsIn(manifest: string): Properties[] | undefined {
  const documents = parseYamlDocuments(manifest);
  if (!documents?.every(fitsLimits)) return undefined;
  return documents
    .filter(isRecord)
    .flatMap((each) => (textAt(each, "kind").endsWith("List") && each.items ? listOf(each.items) : [each]))
    .filter(isRecord)
    .map((each) => (each.kind === "Secret" ? { ...each, data: undefined, stringData: undefined } : each));
}
