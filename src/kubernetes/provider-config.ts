import { isCertain, same } from "../model/difference";
import type { Provider } from "../model/resources";
import { packageOf } from "../model/urn";
import { UNKNOWN } from "../model/values";
import { isAtLeast, versionOf } from "../model/versions";
import type { Clusters } from "./clusters";
import { CLUSTER_FIELDS, select, type Kubeconfig } from "./kubeconfig";
import { CLOUD_PROVIDER_KEYS } from "./managed-clusters";
import { KUBERNETES } from "./objects";

/** Why the provider's DiffConfig answers "replace". */
export interface ConfigReason {
  readonly key: string;
  readonly certain: boolean;
  /** The key is a secret that is encrypted in the state. */
  readonly sealed?: true;
  /** Names keys and fields, never a value. */
  readonly text: string;
}

interface Behaviour {
  readonly since: string;
  /** `clusterIdentifier` decides alone when both sides have one. */
  readonly identifier: boolean;
  readonly readsFiles: boolean;
  /** What is compared: the whole active cluster entry, or only the `cluster` input. */
  readonly compares: "entry" | "cluster-input";
  /** Whether an active cluster on one side alone counts as a difference. */
  readonly oneSideReplaces: boolean;
}

export const CLUSTER_IDENTIFIER_SINCE = "4.16.0";

/** Newest first. The version of the new plugin decides. */
const BEHAVIOURS: readonly Behaviour[] = [
  { since: CLUSTER_IDENTIFIER_SINCE, identifier: true, readsFiles: true, compares: "entry", oneSideReplaces: false },
  { since: "4.8.0", identifier: false, readsFiles: true, compares: "entry", oneSideReplaces: false },
  { since: "4.5.1", identifier: false, readsFiles: false, compares: "entry", oneSideReplaces: true },
  { since: "4.5.0", identifier: false, readsFiles: true, compares: "cluster-input", oneSideReplaces: false },
  { since: "0.0.0", identifier: false, readsFiles: false, compares: "entry", oneSideReplaces: true },
];

const SELECTING_KEYS = ["kubeconfig", "context", "cluster"];

/** Whether resources are replaced when their provider's configuration goes from `old` to `next`. */
export function configReasons(old: Provider, next: Provider, clusters: Clusters): ConfigReason[] {
  const name = packageOf(next.type);
  if (name === KUBERNETES) return kubernetesReasons(old, next, clusters);
  const keys = CLOUD_PROVIDER_KEYS.get(name) ?? [];
  return keys
    .filter((key) => old.inputs[key] !== undefined && next.inputs[key] !== undefined)
    .flatMap((key) => changed(key, old, next));
}

function kubernetesReasons(old: Provider, next: Provider, clusters: Clusters): ConfigReason[] {
  const behaviour = BEHAVIOURS.find(({ since }) => isAtLeast(versionOf(next), since));
  if (!behaviour) return [];
  if (
    behaviour.identifier &&
    old.inputs.clusterIdentifier !== undefined &&
    next.inputs.clusterIdentifier !== undefined
  ) {
    return changed("clusterIdentifier", old, next);
  }
  const edited = SELECTING_KEYS.filter((key) => !same(old.inputs[key], next.inputs[key]));
  const rendering = changed("renderYamlToDirectory", old, next);
  if (!edited.length && !rendering.length) return [];

  const before = clusters.kubeconfig(old);
  const after = clusters.kubeconfig(next);
  const unknown = edited.filter((key) =>
    key === "kubeconfig" ? after.is === "unknown" : next.inputs[key] === UNKNOWN,
  );
  if (unknown.length) return [...rendering, ...unknown.map(notKnown)];
  const swallowed = [before, after].some(
    (reading) =>
      reading.is === "missing-file" || (reading.is === "parsed" && reading.fromFile && !behaviour.readsFiles),
  );
  if (swallowed) return [];
  if (behaviour.compares === "cluster-input") return [...rendering, ...changed("cluster", old, next)];
  if (before.is === "parsed" && after.is === "parsed")
    return [...rendering, ...entryReasons([before.config, old], [after.config, next], edited, behaviour)];

  const why =
    [before, after].flatMap((reading) => (reading.is === "unreadable" ? [reading.why] : []))[0] ?? "it is unknown";
  const side = before.is === "parsed" ? "new" : "deployed";
  return [
    ...rendering,
    ...edited.map((key) => ({
      key,
      certain: false,
      text: `its ${key} changed, and the ${side} kubeconfig cannot be compared (${why})`,
    })),
  ];
}

type Side = readonly [Kubeconfig, Provider];

function entryReasons(
  [oldConfig, old]: Side,
  [newConfig, next]: Side,
  edited: readonly string[],
  behaviour: Behaviour,
): ConfigReason[] {
  const before = select(oldConfig, old.inputs).cluster;
  const after = select(newConfig, next.inputs).cluster;
  if (!before || !after) {
    if (before === after || !behaviour.oneSideReplaces) return [];
    return edited.map((key) => ({
      key,
      certain: true,
      text: `its ${key} ${after ? "now names a" : "no longer names a"} cluster, which this provider version counts as a move`,
    }));
  }
  const fields = CLUSTER_FIELDS.filter((field) => before[field] !== after[field]).join(" and ");
  if (!fields) return [];
  return edited.map((key) => ({
    key,
    certain: true,
    text:
      key === "kubeconfig"
        ? `the ${fields} in its kubeconfig changed`
        : `its ${key} now selects a cluster with another ${fields}`,
  }));
}

function changed(key: string, old: Provider, next: Provider): ConfigReason[] {
  const before = old.inputs[key];
  const after = next.inputs[key];
  if (same(before, after)) return [];
  if (!isCertain({ before, after })) return [notKnown(key)];
  return [
    {
      key,
      certain: true,
      text: `its ${key} ${before === undefined ? "was added" : after === undefined ? "was removed" : "changed"}`,
    },
  ];
}

export function notKnown(key: string): ConfigReason {
  return { key, certain: false, text: `its ${key} is not known until the update` };
}
