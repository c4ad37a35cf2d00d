import type { Properties, Value } from "./values";

/** The inputs of a Kubernetes provider that say where it connects, and as whom. The kubeconfig is a secret. */
export interface ClusterAccess {
  readonly kubeconfig?: Value;
  readonly context?: string;
  readonly cluster?: string;
  readonly helmDriver?: string;
}

/** Stands for the kinds of a group that the cluster has, but failed to list. No question about them gets an answer. */
export const UNLISTED_KINDS = "*";

export interface ServedKind {
  /** Empty for the core group. */
  readonly group: string;
  /** The version that the cluster prefers. */
  readonly version: string;
  readonly kind: string;
  readonly plural: string;
  readonly namespaced: boolean;
}

export interface OwnerReference {
  /** `group/Kind`. */
  readonly groupKind: string;
  readonly name: string;
  readonly uid: string;
  /** Whether the owner made the object, and looks after it. */
  readonly controller: boolean;
}

/** One who has written to an object. */
export interface FieldManager {
  readonly name: string;
  /** The names of its fields, two levels deep: `spec`, `spec selector`. */
  readonly fields: readonly string[];
}

/** What tells one revision of a Helm release from its namesakes. */
export interface ReleaseRevision {
  readonly revision: number;
  readonly chartVersion: string;
  /** They can be secret. */
  readonly values: Value | undefined;
  /** When the release's first revision was begun, and when this one was. */
  readonly firstDeployed: string;
  readonly lastDeployed: string;
  /** When this one was finished. Nothing, once it is superseded. */
  readonly finished: string | undefined;
}

/** An object as the cluster has it now. */
export interface LiveObject {
  readonly group: string;
  readonly version: string;
  readonly kind: string;
  readonly groupKind: string;
  readonly namespace: string | undefined;
  readonly name: string;
  readonly uid: string;
  /** Only the labels and annotations that src/kubernetes/live-objects.ts lists: others can hold a Secret's data. */
  readonly marks: Readonly<Record<string, string>>;
  /** Its `creationTimestamp`. */
  readonly created: string;
  /** Only those of Pulumi's provider. */
  readonly managers: readonly FieldManager[];
  readonly owners: readonly OwnerReference[];
  readonly finalizers: readonly string[];
  /** Its deletion has begun. */
  readonly deleting: boolean;
  /** Only where the question says `whole`. */
  readonly spec?: Value | undefined;
  readonly status?: Value | undefined;
}

interface Reading {
  readonly access: ClusterAccess;
  readonly groupKind: string;
  /** Ignored for a kind that lives in no namespace. A list without it covers every namespace. */
  readonly namespace?: string | undefined;
  /** Ask for `spec` and `status` too. Of a Secret or a ConfigMap, only the metadata is ever asked for. */
  readonly whole?: boolean;
}

export interface ClusterTopics {
  /** The kinds that can be listed. */
  kinds: { question: { readonly access: ClusterAccess }; answer: readonly ServedKind[] };
  /** Null, if there is no such object or kind. */
  object: { question: Reading & { readonly name: string }; answer: LiveObject | null };
  objects: { question: Reading; answer: readonly LiveObject[] };
  /** Helm's record of this revision, or else of the last. Null, if it has none. */
  releaseRevision: {
    question: {
      readonly access: ClusterAccess;
      readonly namespace: string;
      readonly name: string;
      readonly revision: number;
    };
    answer: ReleaseRevision | null;
  };
  /** Helm's own record of the deployed revision, without Secrets' data. Null, if it has none. */
  releaseRecord: {
    question: { readonly access: ClusterAccess; readonly namespace: string; readonly name: string };
    answer: {
      readonly revision: number;
      readonly objects: readonly Properties[];
      readonly hooks: readonly Properties[];
    } | null;
  };
}
