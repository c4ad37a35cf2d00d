import type { Casualty } from "../cascade/casualties";
import { plain } from "../model/escape";
import { list } from "../model/words";
import { casualtyCount, casualtyTree, fromCluster, inOrderOfWorth } from "./casualty-tree";
import { clusterAdvice } from "./cluster-findings";
import type { CasualtyReport, Finding, Violation } from "./finding";
import { knownObjectLabel } from "./words";

/** Gives a violation its final words. Every line is made inert here, so policies may put users' text in theirs. */
export function toFinding(
  { name: policy, level: byDefault }: Pick<Finding, "level"> & { readonly name: string },
  level: Finding["level"],
  violation: Violation,
  remarks: readonly string[],
  waiver?: Finding["waiver"],
): Finding {
  const { urn = "", certainty = "will", lead } = violation;
  const casualties = inOrderOfWorth(violation.casualties ?? []);
  const [summary, advice] = [
    plain(violation.summary),
    [...violation.advice, ...clusterAdvice(violation), ...remarks].map(plain),
  ];
  const deletes = `That ${certainty === "may" ? "would delete" : "deletes"} ${casualtyCount(casualties, fromCluster(casualties))}:`;
  const tree = casualties.length
    ? [lead ?? deletes, ...casualtyTree(casualties, !violation.onlyAtRisk)].map(plain)
    : [];
  const message = [
    summary,
    ...tree,
    ...advice,
    ...(waiver ? [`${byDefault === "advisory" ? "To silence this" : "If you mean it"}: ${waiver.command}`] : []),
  ].join("\n");

  const reports = casualtyReports(casualties);
  return { policy, level, certainty, urn, summary, casualties: reports, advice, ...(waiver && { waiver }), message };
}

export function casualtyReports(casualties: readonly Casualty[]): CasualtyReport[] {
  const places = new Map(casualties.map(({ object }, index) => [object, index]));
  return casualties.map(
    ({ object: { kind, name, ref, resource }, worth, within, foreign, managedBy, size, disk }): CasualtyReport => ({
      kind,
      ...(ref?.namespace !== undefined && { namespace: ref.namespace }),
      name,
      urn: resource.urn,
      data: worth === "data",
      ...(within && { within: places.get(within) }),
      ...(foreign && { foreign }),
      ...(managedBy && { managedBy }),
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
