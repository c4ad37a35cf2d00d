/** The doctor's result, which is also its JSON. docs/upgrading.md describes each field. */
export interface Report {
  /** Rises when a field is removed or changes its meaning. */
  readonly version: 1;
  readonly verdict: Verdict;
  readonly project: {
    readonly directory: string;
    readonly runtime: string | null;
    readonly packageManager: string | null;
  };
  readonly stack: { readonly name: string | null; readonly read: boolean; readonly reason: string | null };
  readonly providers: readonly ProviderReport[];
  readonly findings: readonly Finding[];
  readonly notes: readonly string[];
  readonly pin: { readonly "provider-version-in-range": { readonly ranges: Readonly<Record<string, string>> } } | null;
}

export type Verdict = "pass" | "block" | "unknown";

export interface ProviderReport {
  readonly name: string;
  readonly deployed: readonly DeployedVersion[];
  readonly declared: readonly Source[];
  readonly locked: readonly Source[];
  readonly installed: readonly Source[];
  readonly requested: readonly string[];
  readonly plugins: readonly { readonly version: string; readonly path: string }[];
  readonly next: readonly Source[];
}

export interface DeployedVersion {
  readonly version: string | null;
  /** The provider resource's name. */
  readonly provider: string;
  readonly resources: number;
  /** The packaged component that chose this version. */
  readonly broughtBy: string | null;
}

export interface Source {
  readonly version: string;
  readonly sdk: string;
  readonly path: string;
  readonly line: number | null;
}

export const FINDING_KINDS = [
  "downgrade",
  "withdrawn",
  "unreadable",
  "unknown-version",
  "stale-install",
  "stale-lock",
  "downgrade-after-install",
  "unpinned",
  "several-versions",
  "second-copy",
  "no-sdk",
] as const;

export interface Finding {
  readonly kind: (typeof FINDING_KINDS)[number];
  readonly level: "block" | "unknown" | "warning";
  readonly provider: string | null;
  readonly message: string;
  readonly details: readonly string[];
  readonly path: string | null;
  readonly line: number | null;
  readonly advice: string | null;
  readonly command: string | null;
}
