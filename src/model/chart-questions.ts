import type { ProviderConfig } from "./plugin-values";
import type { Properties } from "./values";

/** What one revision of a Helm Release would install. */
export interface ChartQuestion {
  /** The Release's URN, as it is deployed. */
  readonly urn: string;
  readonly revision: "deployed" | "proposed";
  readonly provider: ProviderConfig;
  /** The Release's inputs, with the values that Helm would use. */
  readonly inputs: Properties;
  /** Another Release takes a chart of this name from elsewhere, so Helm's cache may hold that one instead. */
  readonly hasNamesake: boolean;
}

/** Objects whose existence or name rests on something that a render gets wrong. */
export interface Unsteady {
  /** Both are patterns, with `*` for what the template computes. */
  readonly kind: string;
  readonly name: string;
  /** As the template spells it: `lookup`, `.Release.IsUpgrade`. */
  readonly on: string;
  /** False, if the real upgrade can only have more of them than a render. */
  readonly mayVanish: boolean;
}

export interface Rendering {
  /** The manifest's objects, as plain Kubernetes documents. */
  readonly objects: readonly Properties[];
  /** Absent, if the chart's templates could not be read. */
  readonly unsteady?: readonly Unsteady[] | undefined;
  /** When a local chart's files last changed, as an ISO time. */
  readonly edited?: string | undefined;
}
