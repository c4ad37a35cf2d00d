import { Clusters, type Host } from "../kubernetes/clusters";
import { CRD } from "../kubernetes/kinds";
import { kindOfManifest, liveObject, textAt } from "../kubernetes/live-objects";
import { KUBERNETES_PROVIDER } from "../kubernetes/objects";
import type { ClusterAccess, ClusterTopics, LiveObject, ServedKind } from "../model/cluster-questions";
import { indexBy, memoised } from "../model/collections";
import { CannotJudge } from "../model/errors";
import type { Sources } from "../model/questions";
import { decode, isRecord } from "../model/values";

/** The manifests of what is on every cluster, or on each by its server's address. One left out gives no answer. */
export type ClusterAnswers = readonly object[] | Readonly<Record<string, readonly object[]>>;

export function isClusterAnswers(value: unknown): boolean {
  const isManifest = (each: unknown): boolean =>
    isRecord(each) &&
    [textAt(each, "apiVersion"), textAt(each, "kind"), textAt(each, "metadata", "name")].every(Boolean);
  return (isRecord(value) ? Object.values(value) : [value]).every(
    (list) => Array.isArray(list) && list.every(isManifest),
  );
}

export function clusterSourcesOf(answers: ClusterAnswers, host: Host): Sources {
  const clusters = new Clusters(host);
  const read = memoised((manifests: readonly object[]) =>
    manifests.map((each) => decode(each)).flatMap((each) => liveObject(each, kindOfManifest(each), true) ?? []),
  );
  const on = (access: ClusterAccess): LiveObject[] => {
    const server = clusters.server({ urn: "", type: KUBERNETES_PROVIDER, name: "", inputs: { ...access } });
    const manifests = isRecord(answers) ? (answers as Record<string, object[]>)[server ?? ""] : (answers as object[]);
    if (!manifests) throw new CannotJudge("the scenario has no answers for its server");
    return read(manifests);
  };
  const sorted = memoised((objects: readonly LiveObject[]) => ({
    kinds: kindsOf(objects),
    byPlace: indexBy(objects, ({ groupKind, namespace }) => [groupKind, `${groupKind} ${namespace ?? ""}`]),
  }));
  const list = ({ access, groupKind, namespace }: ClusterTopics["objects"]["question"]): LiveObject[] => {
    const { byPlace } = sorted(on(access));
    // The namespace does not count for a kind that has none.
    return (
      (namespace
        ? (byPlace.get(`${groupKind} ${namespace}`) ?? byPlace.get(`${groupKind} `))
        : byPlace.get(groupKind)) ?? []
    );
  };
  const byName = memoised((objects: readonly LiveObject[]) => indexBy(objects, ({ name }) => [name]));
  return {
    kinds: ({ access }) => sorted(on(access)).kinds,
    objects: list,
    object: (about) => byName(list(about)).get(about.name)?.[0] ?? null,
  };
}

/** A CRD among the objects gives its kind's plural. */
function kindsOf(objects: readonly LiveObject[]): ServedKind[] {
  const met = objects.map(({ group, version, kind, namespace }) => {
    return { group, version, kind, plural: `${kind.toLowerCase()}s`, namespaced: namespace !== undefined };
  });
  const defined = objects
    .filter(({ groupKind }) => groupKind === CRD)
    .map(({ spec }) => ({
      group: textAt(spec, "group"),
      version: "v1",
      kind: textAt(spec, "names", "kind"),
      plural: textAt(spec, "names", "plural"),
      namespaced: textAt(spec, "scope") !== "Cluster",
    }));
  return [...new Map([...met, ...defined].map((kind) => [`${kind.group}/${kind.kind}`, kind])).values()];
}
