import { LIMITS, megabytes } from "../model/limits";
import { isRecord, knownText, type Properties, type Value } from "../model/values";
import { parseYaml } from "../model/yaml";

/** What Holdfast keeps of a kubeconfig. Users and their credentials are never read. */
export interface Kubeconfig {
  readonly currentContext: string;
  readonly contexts: ReadonlyMap<string, { readonly cluster: string; readonly namespace: string | undefined }>;
  readonly clusters: ReadonlyMap<string, ClusterEntry>;
}

export type KubeconfigReading =
  | { readonly is: "parsed"; readonly config: Kubeconfig; readonly fromFile: boolean }
  /** Plain text that is no file here. The engine swallows the provider's error about it, and replaces nothing. */
  | { readonly is: "missing-file" }
  | { readonly is: "unknown" }
  | { readonly is: "unreadable"; readonly why: string };

/** The fields that the provider compares, each as it is compared. */
const COMPARED = {
  server: text,
  "certificate-authority": text,
  "certificate-authority-data": (value: Value | undefined): string =>
    Buffer.from(text(value), "base64").toString("base64"),
  "tls-server-name": text,
  "insecure-skip-tls-verify": flag,
  "proxy-url": text,
  "disable-compression": flag,
  extensions: (value: Value | undefined): string =>
    Array.isArray(value) && value.length ? JSON.stringify(Object.fromEntries(named(value, "extension")), sortKeys) : "",
} as const;

export type ClusterEntry = Readonly<Record<keyof typeof COMPARED, string>>;
export const CLUSTER_FIELDS = Object.keys(COMPARED) as (keyof ClusterEntry)[];

export const EMPTY_KUBECONFIG: Kubeconfig = { currentContext: "", contexts: new Map(), clusters: new Map() };

export function parseKubeconfig(source: string, fromFile: boolean): KubeconfigReading {
  if (source.length > LIMITS.smallFileBytes)
    return { is: "unreadable", why: `it is larger than ${megabytes(LIMITS.smallFileBytes)}` };
  const parsed = parseYaml(source);
  if (!parsed) return { is: "unreadable", why: "it is not valid YAML or JSON" };
  const mayBePath = typeof parsed.document === "string" && !fromFile && !source.trim().includes("\n");
  return mayBePath ? { is: "missing-file" } : readKubeconfig(parsed.document, fromFile);
}

export function readKubeconfig(document: unknown, fromFile: boolean): KubeconfigReading {
  if (document === undefined || document === null) return { is: "parsed", config: EMPTY_KUBECONFIG, fromFile };
  if (!fitsLimits(document))
    return { is: "unreadable", why: "it is too large or too deep once its aliases are expanded" };
  if (!isRecord(document) || ![document.clusters, document.contexts].every(isEntryList))
    return { is: "unreadable", why: "it is not a kubeconfig" };
  const entry = (fields: Properties): ClusterEntry =>
    Object.fromEntries(CLUSTER_FIELDS.map((field) => [field, COMPARED[field](fields[field])])) as ClusterEntry;
  const config: Kubeconfig = {
    currentContext: text(document["current-context"]),
    clusters: new Map(named(document.clusters, "cluster").map(([name, fields]) => [name, entry(fields)])),
    contexts: new Map(
      named(document.contexts, "context").map(([name, fields]) => [
        name,
        { cluster: text(fields.cluster), namespace: knownText(fields.namespace) },
      ]),
    ),
  };
  return { is: "parsed", config, fromFile };
}

export interface Selection {
  readonly context: string | undefined;
  readonly cluster: ClusterEntry | undefined;
  readonly namespace: string | undefined;
}

/** The context and cluster that a provider's `context` and `cluster` inputs select. The context must exist, even if `cluster` is given. */
export function select(config: Kubeconfig, inputs: Properties): Selection {
  const name = typeof inputs.context === "string" ? inputs.context : config.currentContext;
  const context = config.contexts.get(name);
  const cluster = context && config.clusters.get(typeof inputs.cluster === "string" ? inputs.cluster : context.cluster);
  return { context: context && name, cluster, namespace: context?.namespace };
}

/** Merges a list of files as client-go does: the first to set a name wins. */
export function merge(configs: readonly Kubeconfig[]): Kubeconfig {
  const lastFirst = configs.toReversed();
  return {
    currentContext: configs.find((config) => config.currentContext)?.currentContext ?? "",
    contexts: new Map(lastFirst.flatMap((config) => [...config.contexts])),
    clusters: new Map(lastFirst.flatMap((config) => [...config.clusters])),
  };
}

/** The parser shares an alias's value, so a bomb or a cycle only shows when the document is walked. */
export function fitsLimits(document: unknown): boolean {
  let budget: number = LIMITS.kubeconfigValues;
  let characters = 0;
  const walk = (value: unknown, depth: number): boolean => {
    if (typeof value === "string") characters += value.length;
    if (--budget < 0 || depth > LIMITS.nesting || characters > 2 * LIMITS.smallFileBytes) return false;
    return (
      typeof value !== "object" ||
      value === null ||
      Object.entries(value).every(([key, item]) => walk(key, depth) && walk(item, depth + 1))
    );
  };
  return walk(document, 0);
}

function isEntryList(list: Value | undefined): boolean {
  return list === undefined || list === null || (Array.isArray(list) && list.every(isRecord));
}

export function named(list: Value | undefined, key: string): [string, Properties][] {
  return (Array.isArray(list) ? list : [])
    .filter(isRecord)
    .map((item) => [text(item.name), isRecord(item[key]) ? item[key] : {}]);
}

function text(value: Value | undefined): string {
  return typeof value === "object" || value === undefined ? "" : String(value);
}

/** The provider reads YAML 1.1, where `yes` and `on` are true. */
export function flag(value: Value | undefined): string {
  return /^(true|yes|on|y)$/i.test(text(value)) ? "true" : "";
}

function sortKeys(_key: string, value: unknown): unknown {
  return isRecord(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;
}
