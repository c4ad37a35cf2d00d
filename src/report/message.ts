import type { Casualty } from "../cascade/casualties";
import { plain } from "../model/escape";
import { count, list } from "../model/words";
import type { Deletion } from "../settings/consent";
import { casualtiesGoing, casualtyTree, inOrderOfWorth } from "./casualty-tree";
import { claimsLeftBehind } from "./claims-left";
import { clusterAdvice } from "./cluster-findings";
import type { CasualtyReport, Finding, Violation } from "./finding";
import { SecretNames } from "./secret-names";
import { knownObjectLabel, thisDeletes } from "./words";

/** What the judge adds to a violation. */
export interface Additions {
  readonly remarks?: readonly string[];
  readonly waiver?: Finding["waiver"];
  readonly secrets?: SecretNames;
  /** Picks the lines of advice that no earlier finding has printed. */
  readonly unsaid?: (advice: readonly string[]) => readonly string[];
}

/** Nothing, for a violation that only puts objects at risk, or is about none. */
export function deletionIn({
  certainty = "will",
  casualties = [],
  onlyAtRisk,
  deletes,
}: Violation): Deletion | undefined {
  return deletes || (casualties.length && !onlyAtRisk) ? { certainty, casualties } : undefined;
}

/** Gives a violation its final words. Every line is made inert here, so policies may put users' text in theirs. */
export function toFinding(
  { name: policy, level: byDefault }: Pick<Finding, "level"> & { readonly name: string },
  level: Finding["level"],
  violation: Violation,
  { remarks = [], waiver, secrets = new SecretNames([]), unsaid = (all) => all }: Additions = {},
): Finding {
  const { urn = "", certainty = "will" } = violation;
  const lead = typeof violation.lead === "function" ? violation.lead() : violation.lead;
  const printable = (text: string): string => plain(secrets.inText(text));
  const casualties = inOrderOfWorth(violation.casualties ?? []);
  const isDeletion = deletionIn(violation) !== undefined;
  const tree = casualties.length
    ? [lead ?? `${casualtiesGoing(casualties, certainty)}:`, ...casualtyTree(casualties, !violation.onlyAtRisk)]
    : [];
  const own = [...violation.advice, ...clusterAdvice(violation)].map(printable);
  const added = remarks.map(printable);
  const purpose = isDeletion ? "To delete it" : byDefault === "advisory" ? "To silence this" : "If you mean it";
  const message = [
    ...[headline(violation, casualties), ...tree].map(printable),
    ...(isDeletion ? claimsLeftBehind(violation).map(printable) : []),
    ...unsaid(own),
    ...added,
    ...(waiver ? [`${purpose}: ${waiver.command}`] : []),
  ].join("\n");

  return {
    policy,
    level,
    certainty,
    urn,
    summary: printable(violation.summary),
    casualties: casualtyReports(casualties, secrets),
    advice: [...own, ...added],
    ...(waiver && { waiver }),
    message,
  };
}

/** A finding leads with what is deleted. */
function headline(violation: Violation, casualties: readonly Casualty[]): string {
  const { summary, deletes, certainty } = violation;
  return deletes || !deletionIn(violation) ? summary : `${thisDeletes(certainty)} ${outermost(casualties)}. ${summary}`;
}

/** The casualties that take the others along. */
export function outermost(casualties: readonly Casualty[]): string {
  const roots = inOrderOfWorth(casualties).filter(({ within }) => !within);
  return list(
    roots.map(({ object }) => knownObjectLabel(object)),
    3,
  );
}

export function casualtyReports(casualties: readonly Casualty[], secrets: SecretNames): CasualtyReport[] {
  const places = new Map(casualties.map(({ object }, index) => [object, index]));
  return casualties.map(
    ({ object: { kind, name, ref, resource }, worth, within, foreign, managedBy, size, disk }): CasualtyReport => ({
      kind,
      ...(ref?.namespace !== undefined && { namespace: secrets.inName(ref.namespace) }),
      name: secrets.inName(name),
      urn: resource.urn,
      data: worth === "data",
      ...(within && { within: places.get(within) }),
      ...(foreign && { foreign }),
      ...(managedBy && { managedBy: secrets.inName(managedBy) }),
      ...(size && { size }),
      ...(disk && { disk }),
    }),
  );
}

/** A violation in one line, for a notice. */
export function brief({ summary, casualties = [], versions }: Violation): string {
  if (!casualties.length || versions) return summary;
  return `${summary} At stake: ${list(inOrderOfWorth(casualties).map(({ object }) => knownObjectLabel(object)))}.`;
}

/** The last line of a run that several findings block. `deleted` is what their waivers would let go. */
export function runSummary(findings: number, deleted: readonly Casualty[], isWaivable: boolean): string {
  const data = deleted.filter(({ worth }) => worth === "data").length;
  const stakes = deleted.length
    ? `, which deletes ${count(deleted.length, "object")}${data ? `, ${data} of them with data` : ""}`
    : "";
  const way = isWaivable ? ' If all of it is meant: holdfast waive "<why>"' : "";
  return `${findings} findings block this change${stakes}.${way}`;
}
