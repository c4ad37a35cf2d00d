import { json, markdownBlock, markdownText, plain, shortened } from "../model/escape";
import { count } from "../model/words";
import type { Finding, Verdict } from "./finding";

export const FORMATS = ["text", "json", "markdown"] as const;
const REPORT_VERSION = 1;

export interface Report extends Verdict {
  readonly stack: string;
  /** What the preview does not show. */
  readonly unseen: readonly string[];
}

export function render(report: Report, format: (typeof FORMATS)[number], colour: boolean): string {
  if (format === "json") return json({ version: REPORT_VERSION, ...report });
  return `${(format === "markdown" ? markdown(report) : text(report, colour)).filter(Boolean).join("\n\n")}\n`;
}

function outcome({ blocked, findings }: Report): string {
  const blocking = findings.filter(({ level }) => level === "mandatory").length;
  const advisory = findings.length > blocking ? `, ${findings.length - blocking} advisory` : "";
  return blocked ? `Blocked: ${count(blocking, "mandatory finding")}${advisory}.` : `Nothing blocks${advisory}.`;
}

function text(report: Report, colour: boolean): string[] {
  const paint = (code: number, words: string): string => (colour ? `\u001b[1;${code}m${words}\u001b[0m` : words);
  const finding = ({ level, policy, message }: Finding): string =>
    `${paint(level === "mandatory" ? 31 : 33, `[${level}] ${policy}`)}\n${message.replace(/^/gm, "  ")}`;
  return [
    ...report.findings.map(finding),
    [
      ...report.notices.map((line) => `Notice: ${line}`),
      ...report.unseen.map((line) => `Not seen: ${plain(line)}`),
    ].join("\n"),
    paint(report.blocked ? 31 : 32, outcome(report)),
  ];
}

function markdown(report: Report): string[] {
  const section = (title: string, lines: readonly string[]): string[] =>
    lines.length ? [`#### ${title}`, markdownBlock(lines)] : [];
  return [
    `### Holdfast: ${markdownText(shortened(report.stack))}`,
    `**${outcome(report)}**`,
    ...report.findings.flatMap(({ policy, level, message }) =>
      section(`\`${policy}\` (${level})`, message.split("\n")),
    ),
    ...section("Notices", report.notices),
    ...section("Not seen", report.unseen),
  ];
}
