// The edits to a GitOps root on which its controller deletes what it has deployed.
import { valueAt, type Value } from "../model/values";
import { applicationsOf } from "./application-sets";
import { APPLICATION, APPLICATION_SET, FLUX_HELM_RELEASE, isSuspended, K3S_HELM_CHART, KUSTOMIZATION } from "./gitops";
import { CRD, NAMESPACE } from "./kinds";
import { listOf, textAt } from "./live-objects";
import type { ObjectName } from "./objects";

type Spec = Value | undefined;

/** One reason for a controller to delete. */
export interface Pruning {
  readonly field: string;
  /** False where the manifests decide too, which only the controller reads. */
  readonly certain: boolean;
  /** Which of the deployed objects go. All, if it is left out. */
  readonly takes?: (object: ObjectName) => boolean;
  /** It is about these Applications of a set: they go themselves, or only what they deployed does. */
  readonly applications?: { readonly name: string; readonly go: boolean };
}

/** `status` is the root's live one, and is given only where its reconciliation resumes. */
type Rule = (before: Spec, after: Spec, root: ObjectName, status?: Value) => Pruning[];

/** Kustomize gives these no prefix or suffix. */
const KEEP_THEIR_NAMES = [NAMESPACE, CRD, "apiregistration.k8s.io/APIService"];

/** What Flux's `ReleaseTargetChanged` compares. A chart's folder is taken to have its name. */
function releaseTarget(spec: Spec, { name, namespace = "" }: ObjectName): Record<string, string> {
  const target = textAt(spec, "targetNamespace");
  return {
    targetNamespace: target || namespace,
    storageNamespace: textAt(spec, "storageNamespace") || namespace,
    releaseName: textAt(spec, "releaseName") || (target ? `${target}-${name}` : name),
    chart:
      textAt(spec, "chart", "spec", "chart")
        .split("/")
        .findLast(Boolean)
        ?.replace(/-v?\d+\.\d.*\.tgz$/, "") ?? "",
  };
}

function installedTarget(status: Value | undefined): Record<string, string> | undefined {
  const last = valueAt(status, "history", 0);
  if (!last) return undefined;
  return {
    targetNamespace: textAt(last, "namespace"),
    storageNamespace: textAt(status, "storageNamespace"),
    releaseName: textAt(last, "name"),
    chart: textAt(last, "chartName"),
  };
}

const helmRelease: Rule = (before, after, root, status) => {
  if (isSuspended(after)) return [];
  const stated = releaseTarget(before, root);
  const installed = installedTarget(status);
  const next = releaseTarget(after, root);
  const isFolder = ["GitRepository", "Bucket"].includes(textAt(after, "chart", "spec", "sourceRef", "kind"));
  const isInPlace = textAt(after, "upgrade", "chartNameChangeStrategy") === "InPlaceUpdate";
  const hasChanged = (key: string): boolean => {
    // Flux shortens a long release name, and reads a folder's chart name from its files.
    const isOwnSpelling = key === "chart" ? isFolder : key === "releaseName" && (next[key]?.length ?? 0) > 53;
    const old = (installed && !isOwnSpelling ? installed : stated)[key];
    return Boolean(old && next[key]) && old !== next[key] && !(key === "chart" && isInPlace);
  };
  const keys = Object.keys(next).filter(hasChanged);
  // A release's default name follows its namespace.
  const named = keys.includes("targetNamespace") ? keys.filter((key) => key !== "releaseName") : keys;
  return named.map((key) => ({ field: `spec.${key}`, certain: key !== "chart" || !isFolder }));
};

/** Kustomize's namespace, prefix and suffix, as Flux and Argo CD both pass them on. */
function kustomized(before: Spec, after: Spec, at: string, namespaceKey: string): Pruning[] {
  const differs = (key: string): boolean => textAt(before, key) !== textAt(after, key);
  const renames = ["namePrefix", "nameSuffix"].filter(differs).map((key) => ({
    field: `${at}.${key}`,
    certain: true,
    takes: ({ groupKind }: ObjectName) => !KEEP_THEIR_NAMES.includes(groupKind),
  }));
  if (!differs(namespaceKey)) return renames;
  const target = textAt(after, namespaceKey);
  const takes = ({ groupKind, name, namespace }: ObjectName): boolean =>
    (groupKind === NAMESPACE ? name : (namespace ?? target)) !== target;
  return [
    ...renames,
    { field: `${at}.${namespaceKey}`, certain: Boolean(target && textAt(before, namespaceKey)), takes },
  ];
}

const kustomization: Rule = (before, after, _, status) => {
  if (isSuspended(after) || valueAt(after, "prune") !== true) return [];
  // It may have been given another namespace while it was suspended. Its inventory tells.
  const resumes =
    valueAt(status, "inventory") !== undefined &&
    textAt(before, "targetNamespace") === textAt(after, "targetNamespace");
  const earlier = resumes
    ? { namePrefix: textAt(before, "namePrefix"), nameSuffix: textAt(before, "nameSuffix") }
    : before;
  return kustomized(earlier, after, "spec", "targetNamespace");
};

const application: Rule = (before, after, { name }) => {
  const automated = valueAt(after, "syncPolicy", "automated");
  if (valueAt(automated, "prune") !== true || valueAt(automated, "enabled") === false) return [];
  const from = textAt(before, "destination", "namespace");
  const isMoved = from !== "" && from !== textAt(after, "destination", "namespace");
  const move = {
    field: "spec.destination.namespace",
    certain: false,
    takes: ({ namespace }: ObjectName) => namespace === from,
  };
  const sources = sourcesOf(after);
  const places = sourcesOf(before).map(placeOf);
  // A source that is new may take the place of one that is gone.
  const successors = sources.filter((each) => placeOf(each) && !places.includes(placeOf(each)));
  const renames = sourcesOf(before).flatMap((old): Pruning[] => {
    if (!placeOf(old)) return [];
    const next = sources.find((each) => placeOf(each) === placeOf(old)) ?? successors.shift();
    if (!next) return [{ field: "spec.sources", certain: false }];
    const releaseOf = (source: Value): string => textAt(source, "helm", "releaseName") || name;
    const charts = [textAt(old, "chart"), textAt(next, "chart")].map((chart) => chart.split("/").at(-1));
    return [
      ...kustomized(valueAt(old, "kustomize"), valueAt(next, "kustomize"), "spec.source.kustomize", "namespace"),
      ...(releaseOf(old) === releaseOf(next) ? [] : [{ field: "spec.source.helm.releaseName", certain: false }]),
      ...(charts.every(Boolean) && charts[0] !== charts[1] ? [{ field: "spec.source.chart", certain: false }] : []),
    ];
  });
  return isMoved ? [move, ...renames] : renames;
};

function sourcesOf(spec: Spec): Value[] {
  const sources = listOf(valueAt(spec, "sources"));
  return sources.length ? sources : [valueAt(spec, "source") ?? {}];
}

/** Empty for a source that only lends its files to another. */
function placeOf(source: Value): string {
  return textAt(source, "chart") || textAt(source, "path") || (textAt(source, "ref") ? "" : ".");
}

const applicationSet: Rule = (before, after, root) => {
  const policy = textAt(after, "syncPolicy", "applicationsSync") || "sync";
  const next = applicationsOf(after);
  const nameOf = (spec: Spec): string => textAt(spec, "template", "metadata", "name").replace(/[\s.]/g, "");
  const field = nameOf(before) === nameOf(after) ? "spec.generators" : "spec.template.metadata.name";
  const hasUnknownNames = [...next.keys()].some((name) => name.includes("{{"));
  return [...applicationsOf(before)].flatMap(([name, spec]): Pruning[] => {
    if (!next.has(name)) {
      const certain = !hasUnknownNames && !name.includes("{{");
      return ["sync", "create-delete"].includes(policy) ? [{ field, certain, applications: { name, go: true } }] : [];
    }
    if (!["sync", "create-update"].includes(policy)) return [];
    return application(spec, next.get(name), { ...root, name }).map((pruning) => ({
      ...pruning,
      field: `its Applications' ${pruning.field}`,
      applications: { name, go: false },
    }));
  });
};

/** k3s upgrades the release in place, and Helm deletes whatever the other chart names otherwise. */
const helmChart: Rule = (before, after) => {
  const [old, next] = [before, after].map((spec) =>
    textAt(spec, "chart")
      .split("/")
      .at(-1)
      ?.replace(/-v?\d+\.\d.*\.tgz$|[:@].*/, ""),
  );
  return old && next && old !== next ? [{ field: "spec.chart", certain: false }] : [];
};

interface GitOpsEdits {
  readonly controller: string;
  readonly prunings: Rule;
  /** The edit with which it deletes nothing, if there is one. */
  readonly toKeep?: string;
}

/** By `group/Kind`. */
export const GITOPS_EDITS: ReadonlyMap<string, GitOpsEdits> = new Map<string, GitOpsEdits>([
  [FLUX_HELM_RELEASE, { controller: "Flux", prunings: helmRelease }],
  [KUSTOMIZATION, { controller: "Flux", prunings: kustomization, toKeep: "spec.prune to false" }],
  [APPLICATION, { controller: "Argo CD", prunings: application, toKeep: "spec.syncPolicy.automated.prune to false" }],
  [
    APPLICATION_SET,
    { controller: "Argo CD", prunings: applicationSet, toKeep: "spec.syncPolicy.applicationsSync to create-only" },
  ],
  [K3S_HELM_CHART, { controller: "k3s", prunings: helmChart }],
]);
