import type { Damage } from "../cascade/casualties";
import type { Loss } from "../losses/loss";
import type { Request } from "../settings/waivers";

/** A guarded thing that a finding is about. */
export interface CasualtyReport {
  readonly kind: string;
  readonly namespace?: string;
  readonly name: string;
  /** The resource that declares it, the Helm Release that installed it, or else the resource that takes it along. */
  readonly urn: string;
  /** Whether it holds data that the program cannot bring back. */
  readonly data: boolean;
  /** The index of the casualty that takes it along. */
  readonly within?: number;
  /** It is not this stack's. */
  readonly foreign?: true;
  /** Whose it is then, where that shows: `Helm release billing`. */
  readonly managedBy?: string;
  /** Of a claim or a volume: `200Gi`. */
  readonly size?: string;
  /** What becomes of the disk behind it. */
  readonly disk?: "deleted" | "retained";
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
  readonly waiver?: {
    readonly key: string;
    readonly command: string;
    /** The end of its value, which records the data that it lets go. */
    readonly covers?: string;
  };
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

/** A finding as a policy states it, before the judge applies scope, levels and waivers. Spread a loss into it. */
export interface Violation extends Partial<Damage>, Partial<Pick<Loss, "certainty" | "key" | "partOf">> {
  /** The cause. Left out for a finding about the whole run. */
  readonly urn?: string;
  /** Every cause, where it has several. */
  readonly causes?: readonly string[];
  /** What changes, and why. */
  readonly summary: string;
  /** The summary itself leads with what is deleted. */
  readonly deletes?: boolean;
  /** The loss has happened, so no waiver is offered. */
  readonly done?: boolean | undefined;
  /** Introduces the casualties. By default it says that they are deleted. A function is called only for a finding. */
  readonly lead?: string | (() => string) | undefined;
  /** The casualties are only at risk, so nothing is said of what goes with them. */
  readonly onlyAtRisk?: boolean;
  /** The casualties go by an edit, so the ways to keep them from a deletion do not help. */
  readonly isEdit?: boolean;
  /** The safe way to do it, a line each. */
  readonly advice: readonly string[];
  readonly versions?: Request["versions"];
  /** What goes unchecked if it is let through. The notice says so each time. */
  readonly unchecked?: string;
  /** It was so before this run too. Only a mandatory policy says it again. */
  readonly standing?: boolean;
}
