// Objects whose controller deletes all that it deployed for them, when they are deleted.
import type { LiveObject } from "../model/cluster-questions";
import type { Deployed } from "../model/resources";
import { isRecord, valueAt, type Value } from "../model/values";
import { listOf, MARKS, marksOf, textAt } from "./live-objects";
import { objectKind, type ObjectName } from "./objects";

/** What decides about a root, from the state or from the cluster. */
export type Root = Pick<LiveObject, "finalizers" | "marks" | "spec" | "status">;

export interface GitOpsKind {
  readonly prunes: (root: Root) => boolean;
  /** What it has deployed. Nothing, if its status does not tell. */
  readonly inventory: (root: Root) => ObjectName[] | undefined;
  /** Whether that is on another cluster than its own. */
  readonly isRemote: (root: Root) => boolean;
  /** Whether an object has opted out. */
  readonly spares: (marks: LiveObject["marks"]) => boolean;
  /** The same where an edit leaves it behind, if that takes another mark. */
  readonly sparesFromPruning?: (marks: LiveObject["marks"]) => boolean;
  /** The Helm release whose record lists its objects, where the status does not. */
  readonly release?: (root: Root, ref: ObjectName) => { namespace: string; name: string };
  /** The edit after which it leaves its objects in place. */
  readonly toOrphan: string;
}

export const KUSTOMIZATION = "kustomize.toolkit.fluxcd.io/Kustomization";
export const FLUX_HELM_RELEASE = "helm.toolkit.fluxcd.io/HelmRelease";
export const APPLICATION = "argoproj.io/Application";
export const APPLICATION_SET = "argoproj.io/ApplicationSet";
export const K3S_HELM_CHART = "helm.cattle.io/HelmChart";

const ARGO_FINALIZER = "resources-finalizer.argocd.argoproj.io";
const isArgoFinalizer = (name: Value): boolean => typeof name === "string" && name.split("/")[0] === ARGO_FINALIZER;

const flux = {
  isRemote: ({ spec }: Root) => isRecord(valueAt(spec, "kubeConfig")),
  inventory({ status }: Root): ObjectName[] | undefined {
    const entries = valueAt(status, "inventory", "entries");
    return Array.isArray(entries) ? entries.flatMap(fluxEntry) : undefined;
  },
};
export const isSuspended = (spec: Value | undefined): boolean => valueAt(spec, "suspend") === true;

/** `namespace_name_group_Kind`, with "__" for a colon in the name. */
function fluxEntry(entry: Value): ObjectName[] {
  const [, namespace, name, group = "", kind = ""] = /^([^_]*)_(.+)_([^_]*)_([^_]+)$/.exec(textAt(entry, "id")) ?? [];
  const version = textAt(entry, "v");
  if (!name) return [];
  return [{ ...objectKind(group, version, kind), namespace: namespace || undefined, name: name.replaceAll("__", ":") }];
}

function argoInventory({ status }: Root, fallback = { group: "", kind: "" }): ObjectName[] | undefined {
  const resources = valueAt(status, "resources");
  if (!Array.isArray(resources)) return undefined;
  return resources.map((each) => ({
    ...objectKind(
      textAt(each, "group") || fallback.group,
      textAt(each, "version"),
      textAt(each, "kind") || fallback.kind,
    ),
    namespace: textAt(each, "namespace") || undefined,
    name: textAt(each, "name"),
  }));
}

/** By `group/Kind`. */
export const GITOPS_KINDS: ReadonlyMap<string, GitOpsKind> = new Map<string, GitOpsKind>([
  [
    KUSTOMIZATION,
    {
      ...flux,
      prunes({ spec }) {
        const policy = textAt(spec, "deletionPolicy") || "MirrorPrune";
        return !isSuspended(spec) && (policy === "MirrorPrune" ? Boolean(valueAt(spec, "prune")) : policy !== "Orphan");
      },
      spares: (marks) => marks[MARKS.fluxPrune] === "disabled" || marks[MARKS.fluxReconcile] === "disabled",
      toOrphan: "set spec.deletionPolicy to Orphan",
    },
  ],
  [
    FLUX_HELM_RELEASE,
    {
      ...flux,
      prunes: ({ spec }) => !isSuspended(spec),
      spares: (marks) => marks[MARKS.helmPolicy] === "keep",
      release: ({ status }) => ({
        namespace: textAt(status, "storageNamespace"),
        name: textAt(valueAt(status, "history", 0), "name"),
      }),
      toOrphan: "set spec.suspend",
    },
  ],
  [
    APPLICATION,
    {
      prunes: ({ finalizers }) => finalizers.some(isArgoFinalizer),
      inventory: argoInventory,
      isRemote: ({ spec }) =>
        textAt(spec, "destination", "name") !== "in-cluster" &&
        !/^https:\/\/kubernetes\.default\.svc\b/.test(textAt(spec, "destination", "server")),
      spares: (marks) =>
        /\bDelete=false\b/.test(marks[MARKS.argoSyncOptions] ?? "") || marks[MARKS.helmPolicy] === "keep",
      sparesFromPruning: (marks) => /\bPrune=(?:false|confirm)\b/.test(marks[MARKS.argoSyncOptions] ?? ""),
      toOrphan: `take off its finalizer ${ARGO_FINALIZER}`,
    },
  ],
  [
    APPLICATION_SET,
    {
      prunes({ spec }) {
        // The controller adds its finalizer only to an Application whose template has none.
        const finalizers = listOf(valueAt(spec, "template", "metadata", "finalizers"));
        if (finalizers.length) return finalizers.some(isArgoFinalizer);
        return valueAt(spec, "syncPolicy", "preserveResourcesOnDeletion") !== true;
      },
      inventory: (root) => argoInventory(root, { group: "argoproj.io", kind: "Application" }),
      isRemote: () => false,
      spares: () => false,
      toOrphan: "set spec.syncPolicy.preserveResourcesOnDeletion, with no finalizer in its template",
    },
  ],
  [
    K3S_HELM_CHART,
    {
      prunes: ({ marks }) => marks[MARKS.k3sUnmanaged] === undefined,
      inventory: () => undefined,
      isRemote: () => false,
      spares: (marks) => marks[MARKS.helmPolicy] === "keep",
      release: ({ spec }, { name, namespace = "" }) => ({
        namespace: textAt(spec, "targetNamespace") || namespace,
        name,
      }),
      toOrphan: `annotate it ${MARKS.k3sUnmanaged}: "true"`,
    },
  ],
]);

/** A deployed resource as a root. Its outputs hold what a controller has added. */
export function rootOf({ inputs, outputs }: Pick<Deployed, "inputs" | "outputs">): Root {
  const finalizers = [inputs, outputs].flatMap((side) => listOf(valueAt(side, "metadata", "finalizers")));
  return {
    finalizers: finalizers.filter((name) => typeof name === "string"),
    marks: marksOf(inputs.metadata),
    spec: outputs.spec ?? inputs.spec,
    status: outputs.status,
  };
}
