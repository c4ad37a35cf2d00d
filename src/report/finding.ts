/** A guarded thing that a finding is about. */
export interface CasualtyReport {
  readonly kind: string;
  readonly namespace?: string;
  readonly name: string;
  /** The resource that declares it, or the Helm Release that installed it. */
  readonly urn: string;
  /** Whether it holds data that the program cannot bring back. */
  readonly data: boolean;
  /** The index of the casualty that takes it along. */
  readonly within?: number;
}

/** One cause with its casualties, as judged by one policy. */
export interface Finding {
  readonly policy: string;
  readonly level: "mandatory" | "advisory";
  /** `may` where it depends on a value that is not known. */
  readonly certainty: "will" | "may";
  /** The cause. Empty for a finding about the whole run. */
  readonly urn: string;
  readonly summary: string;
  readonly casualties: readonly CasualtyReport[];
  readonly advice: readonly string[];
  /** The stack waiver that would let it through, if one can. */
  readonly waiver?: { readonly key: string; readonly command: string };
  /** The whole text, as Pulumi prints it. */
  readonly message: string;
}

export interface Verdict {
  /** Whether any finding is mandatory. */
  readonly blocked: boolean;
  readonly findings: readonly Finding[];
  /** What was let through, and why. */
  readonly notices: readonly string[];
}
