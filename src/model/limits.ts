const MB = 1024 * 1024;

/** Past these Holdfast refuses to judge. docs/blind-spots.md lists them. */
export const LIMITS = {
  /** A state export or a saved preview, as it is written. */
  savedBytes: 2000 * MB,
  /** The same without its indentation. V8 holds no string of 512 MB. */
  documentBytes: 500 * MB,
  /** Parsed, a value of two bytes can take sixty, so size alone does not bound memory. */
  documentValues: 25_000_000,
  resources: 200_000,
  nesting: 200,
  /** A kubeconfig, a project file or a --config file. */
  smallFileBytes: 8 * MB,
  /** Values in one kubeconfig or stack file, with YAML aliases expanded. */
  kubeconfigValues: 500_000,
  /** One reply of a cluster, or Helm's record of a Release once it is unpacked. */
  clusterReplyBytes: 32 * MB,
  /** Objects in one list from a cluster. */
  clusterObjects: 100_000,
  /** One reply from a provider's plugin. */
  pluginReplyBytes: 64 * MB,
  /** A Helm chart, unpacked. Helm itself takes no more. */
  chartBytes: 100 * MB,
} as const;

export function megabytes(bytes: number): string {
  return `${Math.round(bytes / MB)} MB`;
}
