import type { Deployed, Provider } from "../model/resources";

export type Certainty = "will" | "may";

/** Why a resource is replaced. */
export interface Reason {
  readonly source: "input" | "drift" | "replaceOnChanges" | "taint" | "forced" | "type" | "provider";
  /** The replacing field, as its table spells it. */
  readonly path: string;
  readonly certain: boolean;
  /** The field is a secret that is encrypted in the state, so only a preview's outcome tells whether it changed. */
  readonly sealed?: true;
  /** The values, where they are plain text that is no secret. */
  readonly from?: string | undefined;
  readonly to?: string | undefined;
  /** What a waiver is tied to. Holds no secret. */
  readonly target: string;
}

export interface VersionMove {
  readonly from: Deployed;
  readonly to: Provider;
  readonly package: string;
  readonly fromVersion: string | undefined;
  readonly toVersion: string | undefined;
  /** Whether the provider itself changes version, rather than a resource changing provider. */
  readonly inPlace: boolean;
}

/** What a preview's outputs show to have become of a resource. */
export type Fate = "kept" | "replaced";

export function sealedText(field: string, certain: boolean): string {
  return certain
    ? `its secret ${field} changed`
    : `its ${field} is a secret that Holdfast cannot compare without the stack's passphrase`;
}
