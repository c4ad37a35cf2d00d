// What `holdfast waive` shows before it asks. Unlike a finding, it leaves no object out.
import { plain } from "../model/escape";
import type { CasualtyReport, Finding } from "./finding";
import type { Report } from "./formats";
import { objectLabel } from "./words";

/** `report` is the verdict with the new waivers. */
export function consentText(report: Report, waived: readonly Finding[]): string {
  const keys = waived.flatMap(({ waiver }) => waiver?.key ?? []);
  // What passes with no new waiver goes in the same deployment.
  const besides = [...report.notices.filter((line) => !keys.some((key) => line.includes(key))), ...report.unseen];
  const blocks = [
    [`In ${report.stack}:`],
    ...waived.map(linesOf),
    ...(besides.length ? [besides.map((line) => `Notice: ${line}`)] : []),
  ];
  return `${blocks.map((lines) => lines.map(plain).join("\n")).join("\n\n")}\n\n`;
}

function linesOf({ message, casualties, waiver }: Finding): string[] {
  const [headline = "", lead = ""] = message.split("\n");
  if (!waiver?.covers || !casualties.length) return [headline];
  const depthOf = ({ within }: CasualtyReport): number =>
    within === undefined ? 1 : 1 + depthOf(casualties[within] as CasualtyReport);
  return [headline, lead, ...casualties.map((each) => "  ".repeat(depthOf(each)) + lineOf(each))];
}

function lineOf({ kind, namespace, name, data, size, disk, foreign, managedBy }: CasualtyReport): string {
  const details = [data && "data", size, disk && `disk ${disk}`, foreign && (managedBy ?? "not this stack's")];
  const text = details.filter(Boolean).join(", ");
  return objectLabel({ kind, namespace, name }) + (text && ` (${text})`);
}
