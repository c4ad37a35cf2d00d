import type { ClusterAccess, LiveObject, OwnerReference } from "../model/cluster-questions";
import type { Provider } from "../model/resources";
import { holds, isRecord, knownText, MASKED, UNKNOWN, valueAt, type Properties, type Value } from "../model/values";
import { isRendering } from "./clusters";
import { pulumiManagers } from "./field-managers";
import { helmSettings } from "./helm";
import { objectKind, type ObjectKind } from "./objects";
import { KEEP_ANNOTATIONS } from "./operators";

/** The labels and annotations that Holdfast keeps of a live object. */
export const MARKS = {
  helmRelease: "meta.helm.sh/release-name",
  helmNamespace: "meta.helm.sh/release-namespace",
  helmPolicy: "helm.sh/resource-policy",
  argoTracking: "argocd.argoproj.io/tracking-id",
  argoInstance: "argocd.argoproj.io/instance",
  argoSyncOptions: "argocd.argoproj.io/sync-options",
  fluxKustomization: "kustomize.toolkit.fluxcd.io/name",
  fluxHelmRelease: "helm.toolkit.fluxcd.io/name",
  fluxPrune: "kustomize.toolkit.fluxcd.io/prune",
  fluxReconcile: "kustomize.toolkit.fluxcd.io/reconcile",
  lock: "holdfast/lock",
  k3sUnmanaged: "helmcharts.helm.cattle.io/unmanaged",
  ...KEEP_ANNOTATIONS,
} as const;
/** Their readers ignore a label of the same name. */
const ONLY_ANNOTATIONS: readonly string[] = [
  MARKS.helmPolicy,
  MARKS.argoSyncOptions,
  MARKS.k3sUnmanaged,
  ...Object.values(KEEP_ANNOTATIONS),
];
const ONLY_LABELS: readonly string[] = [MARKS.lock];

export const ANOTHER_STACK = "another Pulumi stack";
const MANAGERS = [
  [MARKS.fluxHelmRelease, "Flux HelmRelease"],
  [MARKS.fluxKustomization, "Flux Kustomization"],
  [MARKS.argoTracking, "Argo CD application"],
  [MARKS.argoInstance, "Argo CD application"],
  [MARKS.helmRelease, "Helm release"],
] as const;

/** How to reach a provider's cluster. Nothing, while that is unknown or withheld, or if it touches no cluster. */
export function accessOf(provider: Provider | undefined): ClusterAccess | undefined {
  if (!provider || isRendering(provider)) return undefined;
  const { kubeconfig, context, cluster } = provider.inputs;
  const helmDriver = knownText(helmSettings(provider).driver);
  const given = Object.entries({ kubeconfig, context, cluster, helmDriver }).filter(([, value]) => value);
  const hidden = given.some(([, value]) => holds(value, UNKNOWN) || holds(value, MASKED));
  return hidden ? undefined : Object.fromEntries(given);
}

/** The kind that a manifest or a reference names with `apiVersion` and `kind`. */
export function kindOfManifest(manifest: Value | undefined): ObjectKind {
  const [version = "", group = ""] = textAt(manifest, "apiVersion").split("/").reverse();
  return objectKind(group, version, textAt(manifest, "kind"));
}

/** What Holdfast keeps of an object. Nothing, if it has no name. */
export function liveObject(manifest: Value | undefined, kind: ObjectKind, whole: boolean): LiveObject | undefined {
  const metadata = valueAt(manifest, "metadata");
  if (!isRecord(metadata) || !textAt(metadata, "name")) return undefined;
  return {
    group: kind.group,
    version: kind.version,
    kind: kind.kind,
    groupKind: kind.groupKind,
    namespace: knownText(metadata.namespace),
    name: textAt(metadata, "name"),
    uid: textAt(metadata, "uid"),
    marks: marksOf(metadata),
    created: textAt(metadata, "creationTimestamp"),
    managers: pulumiManagers(metadata.managedFields),
    owners: ownersOf(metadata),
    finalizers: listOf(metadata.finalizers).filter((name) => typeof name === "string"),
    deleting: Boolean(metadata.deletionTimestamp),
    ...(whole && { spec: valueAt(manifest, "spec"), status: valueAt(manifest, "status") }),
  };
}

export function marksOf(metadata: Value | undefined): Record<string, string> {
  const marks: Record<string, string> = {};
  for (const key of Object.values(MARKS)) {
    const annotation = ONLY_LABELS.includes(key) ? "" : textAt(metadata, "annotations", key);
    const mark = annotation || (ONLY_ANNOTATIONS.includes(key) ? "" : textAt(metadata, "labels", key));
    if (mark) marks[key] = mark;
  }
  return marks;
}

/** What is kept of a live object, in the shape of a manifest. */
export function documentOfLive({ spec, finalizers, marks }: LiveObject): Properties {
  return { spec, metadata: { finalizers: [...finalizers], annotations: { ...marks } } };
}

function ownersOf(metadata: Value | undefined): OwnerReference[] {
  return listOf(valueAt(metadata, "ownerReferences")).map((owner) => ({
    groupKind: kindOfManifest(owner).groupKind,
    name: textAt(owner, "name"),
    uid: textAt(owner, "uid"),
    controller: valueAt(owner, "controller") === true,
  }));
}

/** What manages an object, by the marks that it leaves. Flux's come first, since its objects have Helm's as well. */
export function managerOf({ marks, managers }: Pick<LiveObject, "marks" | "managers">): string | undefined {
  const [title, name] = MANAGERS.flatMap(([mark, title]) => (marks[mark] ? [[title, marks[mark]]] : []))[0] ?? [];
  // Argo CD's tracking ID starts with the application's name.
  if (title) return `${title} ${name?.split(":")[0]}`;
  return managers.length ? ANOTHER_STACK : undefined;
}

/** The text at a path, or "". */
export function textAt(root: Value | undefined, ...path: readonly string[]): string {
  return knownText(valueAt(root, ...path)) ?? "";
}

export function listOf(value: Value | undefined): Value[] {
  return Array.isArray(value) ? value : [];
}
