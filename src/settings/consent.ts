// What a waiver's value records of its finding, and whether a later finding stays within that.
import { createHash } from "node:crypto";
import type { Casualty } from "../cascade/casualties";
import { CRD, NAMESPACE, RELEASE, SERVICE } from "../kubernetes/kinds";
import { objectKey } from "../kubernetes/objects";
import type { WaiverKey } from "../losses/waiver-keys";
import type { Certainty } from "../plan/plan";

/** What a finding shows to be deleted. */
export interface Deletion {
  readonly certainty: Certainty;
  readonly casualties: readonly Casualty[];
}

/** Users store this, as `[deletes data: 3f2a1c 9bc0d2]`, so its spelling and its marks are a released format. */
export interface Consent {
  readonly certainty: Certainty;
  /** One for each holder of data. */
  readonly marks: readonly string[];
}

/** Why a waiver no longer reaches as far as its finding. */
export type Excess =
  { readonly is: "certain" } | { readonly is: "new" | "others" | "another-set"; readonly holders: readonly Casualty[] };

/** Past this many holders one mark stands for the whole set, so that the command still fits on a command line. */
const MOST_MARKS = 200;
const WHOLE_SET = "all-";
/** These count by what is in them, or hold nothing. */
const HOLD_NO_DATA: ReadonlySet<string | undefined> = new Set([NAMESPACE, CRD, RELEASE, SERVICE, "apps/StatefulSet"]);
const RECORD = /\[(deletes|may delete) (?:no known data|data:((?: +(?:all-)?[0-9a-f]{6})+)) *\]/;
export const RECORD_START = /\[(deletes|may delete)\b/;

/** A cloud's database or an operator's custom resource counts too, since the program cannot bring back what is in it. */
function holdersIn(casualties: readonly Casualty[]): Casualty[] {
  return casualties.filter(({ worth, object }) => worth !== "stateless" && !HOLD_NO_DATA.has(object.ref?.groupKind));
}

/** The key's facts, with the cause's UID among them, keep a secret name from being guessed by its mark. */
function digest({ facts }: WaiverKey): (text: string) => string {
  const salted = createHash("sha256").update(JSON.stringify(facts));
  return (text) => salted.copy().update(text).digest("hex").slice(0, 6);
}

const nameOf = ({ object }: Casualty): string => (object.ref ? objectKey(object.ref) : object.resource.urn);

function markOfSet(key: WaiverKey, holders: readonly Casualty[]): string {
  return WHOLE_SET + digest(key)(holders.map(nameOf).sort().join("\n"));
}

/** The end of the value that a finding offers. */
export function recordOf(key: WaiverKey, { certainty, casualties }: Deletion): string {
  const holders = holdersIn(casualties);
  const marks = holders.length > MOST_MARKS ? [markOfSet(key, holders)] : holders.map(nameOf).map(digest(key));
  const data = marks.length ? `data: ${[...new Set(marks)].sort().join(" ")}` : "no known data";
  return `[${certainty === "may" ? "may delete" : "deletes"} ${data}]`;
}

export function recordIn(value: string): string {
  return RECORD.exec(value)?.[0] ?? "";
}

/** Takes the record out of the text that follows a waiver's date. */
export function splitRecord(text: string): { reason: string; consent: Consent | undefined } {
  const found = RECORD.exec(text);
  if (!found) return { reason: text.trim(), consent: undefined };
  const [record, verb, marks = ""] = found;
  return {
    reason: text.replace(record, "").trim(),
    consent: { certainty: verb === "deletes" ? "will" : "may", marks: marks.split(" ").filter(Boolean) },
  };
}

/** Nothing, if the deletion stays within the consent. A value with no record covers the stack's own data, and no one else's. */
export function excessOver(consent: Consent | undefined, key: WaiverKey, deletion: Deletion): Excess | undefined {
  const holders = holdersIn(deletion.casualties);
  if (!consent) {
    const others = holders.filter(({ foreign, adopted }) => foreign && !adopted);
    return others.length ? { is: "others", holders: others } : undefined;
  }
  if (consent.certainty === "may" && deletion.certainty === "will") return { is: "certain" };
  if (consent.marks[0]?.startsWith(WHOLE_SET))
    return consent.marks[0] === markOfSet(key, holders) ? undefined : { is: "another-set", holders };
  const marks = new Set(consent.marks);
  const markOf = digest(key);
  const added = holders.filter((holder) => !marks.has(markOf(nameOf(holder))));
  return added.length ? { is: "new", holders: added } : undefined;
}
