import type { CasualtyReport } from "../../report/finding";
import type { Level } from "../../settings/configuration";
import type { Edit } from "./edits";

/** Something that holds data. */
export interface Holding extends CasualtyReport {
  /** Its line in the text. */
  readonly label: string;
  /** The cluster's lock refuses to delete it. */
  readonly locked?: true;
}

export interface Protection {
  readonly urn: string;
  readonly label: string;
  readonly protect: boolean;
  readonly retainOnDelete: boolean;
  /** Whether an edit deletes it all the same, along with something else. */
  readonly bypassed: boolean;
}

/** An edit that would delete something guarded, or a finding that stands with no edit. */
export interface Risk {
  readonly edit: Edit["name"] | null;
  readonly urn: string;
  readonly summary: string;
  readonly policy: string;
  /** The policy's level in the settings. */
  readonly level: Level;
  readonly casualties: readonly CasualtyReport[];
  /** The casualties, drawn as a tree. */
  readonly tree: readonly string[];
  /** The resources whose `protect` option fails the preview of this edit. */
  readonly protectedBy: readonly Pick<Protection, "urn" | "label">[];
  readonly fix: readonly string[];
}

export interface Audit {
  readonly stack: string;
  readonly resources: number;
  readonly data: readonly Holding[];
  readonly protections: readonly Protection[];
  /** Worst first. */
  readonly risks: readonly Risk[];
  readonly notices: readonly string[];
  /** What the audit could not look at. */
  readonly unseen: readonly string[];
}
