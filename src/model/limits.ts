const MB = 1024 * 1024;

/** Past these Holdfast refuses to judge. docs/limits.md lists them. */
export const LIMITS = {
  /** A state export or a saved preview. V8 holds no string of 512 MB. */
  documentBytes: 500 * MB,
  resources: 200_000,
  nesting: 200,
  kubeconfigBytes: 8 * MB,
  /** Values in one kubeconfig, with YAML aliases expanded. */
  kubeconfigValues: 500_000,
} as const;

export function megabytes(bytes: number): string {
  return `${Math.round(bytes / MB)} MB`;
}
