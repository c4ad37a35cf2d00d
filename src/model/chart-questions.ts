import type { ProviderConfig } from "./plugin-values";
import type { Properties } from "./values";

/** What one revision of a Helm Release would install. */
export interface ChartQuestion {
  /** The Release's URN, as it is deployed. */
  readonly urn: string;
  readonly revision: "deployed" | "proposed";
  /** Helm's number for that revision. The first is an install, and the others are upgrades. */
  readonly number: number;
  readonly provider: ProviderConfig;
  /** The Release's inputs, with the values that Helm would use. */
  readonly inputs: Properties;
  /** Another Release takes a chart of this name from elsewhere, so Helm's cache may hold that one instead. */
  readonly hasNamesake: boolean;
}

export interface Rendering {
  /** The manifest's objects, as plain Kubernetes documents. */
  readonly objects: readonly Properties[];
  readonly hooks: readonly Properties[];
  /** The objects and hooks, by `objectKey`, that the chart has or lacks by what `lookup` finds. */
  readonly restOnLookup: readonly string[];
  /** When a local chart's files last changed, as an ISO time. */
  readonly edited?: string | undefined;
}
