import type { input } from "@pulumi/kubernetes/types";
import { memoised } from "../model/collections";
import { parsePaths, type Path } from "../model/paths";
import type { Provider } from "../model/resources";
import { isTrue, type Properties } from "../model/values";
import { isAtLeast, versionOf } from "../model/versions";
import type { ObjectKind } from "./objects";

interface Row {
  readonly groupKind: string;
  /** API versions that the row holds for. All, if left out. */
  readonly versions?: readonly string[];
  /** The first provider release with the row. */
  readonly since?: string;
  readonly paths: readonly string[];
  /** The provider's flag that lifts the row. */
  readonly unless?: MutableFlag;
}

/** The newest release of the Kubernetes provider that the tables in this folder were checked against. */
export const TABLES_READ_FOR = "4.34.2";

export interface MutableFlag {
  readonly input: string;
  readonly variable: string;
  readonly since: string;
}

export const CONFIG_MAP_MUTABLE: MutableFlag = {
  input: "enableConfigMapMutable",
  variable: "PULUMI_K8S_ENABLE_CONFIGMAP_MUTABLE",
  since: "3.17.0",
};
export const SECRET_MUTABLE: MutableFlag = {
  input: "enableSecretMutable",
  variable: "PULUMI_K8S_ENABLE_SECRET_MUTABLE",
  since: "4.18.0",
};
/** From this release `immutable: true` on the object overrides both flags. */
const IMMUTABLE_HONOURED = "4.18.0";

/** Typed, so that a misspelt field fails the build. */
const under = <Shape>(prefix: string, ...fields: (keyof Shape & string)[]): string[] =>
  fields.map((field) => `${prefix}.${field}`);

const containerFields = (list: string): string[] =>
  under<input.core.v1.Container>(
    `spec.${list}[*]`,
    "args",
    "command",
    "env",
    "image",
    "imagePullPolicy",
    "lifecycle",
    "livenessProbe",
    "ports",
    "readinessProbe",
    "resources",
    "securityContext",
    "stdin",
    "stdinOnce",
    "terminationMessagePath",
    "terminationMessagePolicy",
    "tty",
    "volumeDevices",
    "volumeMounts",
    "workingDir",
  );

/** The fields at which the provider replaces an object, besides its name and namespace. */
const ROWS: readonly Row[] = [
  { groupKind: "/ConfigMap", paths: ["data", "binaryData"], unless: CONFIG_MAP_MUTABLE },
  { groupKind: "/Secret", paths: ["type"] },
  { groupKind: "/Secret", paths: ["data", "stringData"], unless: SECRET_MUTABLE },
  { groupKind: "/Service", paths: ["spec.clusterIP"] },
  { groupKind: "/ResourceQuota", paths: ["spec.scopes"] },
  {
    groupKind: "/PersistentVolumeClaim",
    paths: under<input.core.v1.PersistentVolumeClaimSpec>(
      "spec",
      "accessModes",
      "selector",
      "storageClassName",
      "volumeName",
    ),
  },
  {
    groupKind: "/PersistentVolume",
    paths: under<input.core.v1.PersistentVolumeSpec>(
      "spec",
      "awsElasticBlockStore",
      "azureDisk",
      "azureFile",
      "cephfs",
      "cinder",
      "csi",
      "fc",
      "flexVolume",
      "flocker",
      "gcePersistentDisk",
      "glusterfs",
      "hostPath",
      "iscsi",
      "local",
      "nfs",
      "photonPersistentDisk",
      "portworxVolume",
      "quobyte",
      "rbd",
      "scaleIO",
      "storageos",
      "vsphereVolume",
    ),
  },
  {
    groupKind: "/Pod",
    paths: [
      ...under<input.core.v1.PodSpec>(
        "spec",
        "affinity",
        "automountServiceAccountToken",
        "dnsConfig",
        "dnsPolicy",
        "enableServiceLinks",
        "hostAliases",
        "hostIPC",
        "hostNetwork",
        "hostPID",
        "hostname",
        "imagePullSecrets",
        "nodeName",
        "nodeSelector",
        "overhead",
        "preemptionPolicy",
        "priority",
        "priorityClassName",
        "readinessGates",
        "restartPolicy",
        "runtimeClassName",
        "schedulerName",
        "securityContext",
        "serviceAccount",
        "serviceAccountName",
        "shareProcessNamespace",
        "subdomain",
        "terminationGracePeriodSeconds",
        "volumes",
      ),
      ...containerFields("containers"),
      ...containerFields("initContainers"),
    ],
  },
  { groupKind: "apps/Deployment", versions: ["v1", "v1beta2"], paths: ["spec.selector"] },
  { groupKind: "apps/DaemonSet", versions: ["v1", "v1beta2"], since: "3.18.2", paths: ["spec.selector"] },
  {
    groupKind: "apps/StatefulSet",
    paths: under<input.apps.v1.StatefulSetSpec>(
      "spec",
      "podManagementPolicy",
      "revisionHistoryLimit",
      "selector",
      "serviceName",
      "volumeClaimTemplates",
    ),
  },
  {
    groupKind: "batch/Job",
    paths: under<input.batch.v1.JobSpec>("spec", "completions", "parallelism", "selector", "template"),
  },
  { groupKind: "policy/PodDisruptionBudget", versions: ["v1beta1"], paths: ["spec"] },
  { groupKind: "rbac.authorization.k8s.io/RoleBinding", paths: ["roleRef"] },
  { groupKind: "rbac.authorization.k8s.io/ClusterRoleBinding", paths: ["roleRef"] },
  { groupKind: "storage.k8s.io/StorageClass", versions: ["v1"], paths: ["parameters", "provisioner"] },
];

/** Kinds whose replacing fields carry free text. Their values stay out of waiver keys, marked secret or not. */
export const OPAQUE_KINDS: ReadonlySet<string> = new Set([
  "/ConfigMap",
  "/Secret",
  "/Pod",
  "batch/Job",
  "storage.k8s.io/StorageClass",
]);

/** Before this release a Helm Release's name and namespace were updated in place. */
export const RELEASE_REPLACED_SINCE = "4.1.0";

const rowsOf = memoised((groupKind: string) =>
  ROWS.filter((row) => row.groupKind === groupKind).map((row) => ({ ...row, parsed: parsePaths(row.paths) })),
);

export function replacingPaths(
  kind: ObjectKind,
  inputs: Properties,
  provider: Provider | undefined,
  env: NodeJS.ProcessEnv,
): Path[] {
  const rows = rowsOf(kind.groupKind);
  const version = provider && rows.length ? versionOf(provider) : undefined;
  const lifts = (flag: MutableFlag): boolean =>
    isAtLeast(version, flag.since) &&
    isTrue(provider?.inputs[flag.input] ?? env[flag.variable]) &&
    !(inputs.immutable === true && isAtLeast(version, IMMUTABLE_HONOURED));
  return rows
    .filter(
      (row) =>
        (row.versions?.includes(kind.version) ?? true) &&
        (!row.since || isAtLeast(version, row.since)) &&
        !(row.unless && lifts(row.unless)),
    )
    .flatMap((row) => row.parsed);
}
