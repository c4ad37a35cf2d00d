// Objects whose controller deletes all that it deployed for them, when they are deleted.
import type { LiveObject } from "../model/cluster-questions";
import type { Deployed } from "../model/resources";
import { isRecord, valueAt, type Value } from "../model/values";
import { listOf, MARKS, textAt } from "./live-objects";
import { objectKind, type ObjectName } from "./objects";

/** What decides about a root, from the state or from the cluster. */
export type Root = Pick<LiveObject, "finalizers" | "spec" | "status">;

export interface GitOpsKind {
  readonly prunes: (root: Root) => boolean;
  /** What it has deployed. Nothing, if its status does not tell. */
  readonly inventory: (root: Root) => ObjectName[] | undefined;
  /** Whether that is on another cluster than its own. */
  readonly isRemote: (root: Root) => boolean;
  /** Whether an object has opted out. */
  readonly spares: (marks: LiveObject["marks"]) => boolean;
  /** The Helm release whose record lists its objects, where the status does not. */
  readonly release?: (root: Root) => { namespace: string; name: string };
  /** The edit after which it leaves its objects in place. */
  readonly toOrphan: string;
}

const ARGO_FINALIZER = "resources-finalizer.argocd.argoproj.io";

const flux = {
  isRemote: ({ spec }: Root) => isRecord(valueAt(spec, "kubeConfig")),
  inventory({ status }: Root): ObjectName[] | undefined {
    const entries = valueAt(status, "inventory", "entries");
    return Array.isArray(entries) ? entries.flatMap(fluxEntry) : undefined;
  },
};
const isSuspended = (spec: Value | undefined): boolean => valueAt(spec, "suspend") === true;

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
    "kustomize.toolkit.fluxcd.io/Kustomization",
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
    "helm.toolkit.fluxcd.io/HelmRelease",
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
    "argoproj.io/Application",
    {
      prunes: ({ finalizers }) => finalizers.some((name) => name.split("/")[0] === ARGO_FINALIZER),
      inventory: argoInventory,
      isRemote: ({ spec }) =>
        textAt(spec, "destination", "name") !== "in-cluster" &&
        !/^https:\/\/kubernetes\.default\.svc\b/.test(textAt(spec, "destination", "server")),
      spares: (marks) =>
        /\bDelete=false\b/.test(marks[MARKS.argoSyncOptions] ?? "") || marks[MARKS.helmPolicy] === "keep",
      toOrphan: `take off its finalizer ${ARGO_FINALIZER}`,
    },
  ],
  [
    "argoproj.io/ApplicationSet",
    {
      prunes: ({ spec }) => valueAt(spec, "syncPolicy", "preserveResourcesOnDeletion") !== true,
      inventory: (root) => argoInventory(root, { group: "argoproj.io", kind: "Application" }),
      isRemote: () => false,
      spares: () => false,
      toOrphan: "set spec.syncPolicy.preserveResourcesOnDeletion",
    },
  ],
]);

/** A deployed resource as a root. Its outputs hold what a controller has added. */
export function rootOf({ inputs, outputs }: Pick<Deployed, "inputs" | "outputs">): Root {
  const finalizers = [inputs, outputs].flatMap((side) => listOf(valueAt(side, "metadata", "finalizers")));
  return {
    finalizers: finalizers.filter((name) => typeof name === "string"),
    spec: outputs.spec ?? inputs.spec,
    status: outputs.status,
  };
}
