import { json, markdownBlock, markdownText, plain, shortened } from "../../model/escape";
import { count, list } from "../../model/words";
import type { FORMATS } from "../../report/formats";
import { SAFE_WAYS } from "../../report/safe-ways";
import { CLUSTER_POLICY } from "./cluster-check";
import type { Audit, Protection, Risk } from "./report";

const REPORT_VERSION = 1;
/** Of each list, in text and Markdown. */
const MOST_SHOWN = 20;

interface Section {
  readonly title: string;
  /** Each a few lines. */
  readonly entries: readonly (readonly string[])[];
}

export function render(audit: Audit, format: (typeof FORMATS)[number], colour: boolean): string {
  if (format === "json") return json({ version: REPORT_VERSION, ...audit });
  const bold = (words: string): string => (colour ? `\u001b[1m${words}\u001b[0m` : words);
  const linesOf = ({ entries }: Section): string[] => {
    const gap = entries.some((entry) => entry.length > 1) ? [""] : [];
    return entries.flatMap((entry, index) => [...(index ? gap : []), ...entry]);
  };
  const name = shortened(audit.stack);
  const parts = sections(audit);
  const blocks =
    format === "markdown"
      ? [
          `### Holdfast audit: ${markdownText(name)}`,
          `**${headline(audit)}**`,
          ...parts.flatMap((section) => [`#### ${section.title}`, markdownBlock(linesOf(section))]),
        ]
      : [
          `${bold(plain(name))}: ${headline(audit)}`,
          ...parts.map((section) =>
            [bold(section.title), ...linesOf(section).map((line) => line && `  ${line}`)].join("\n"),
          ),
        ];
  return `${blocks.join("\n\n")}\n`;
}

function headline({ resources, data, risks }: Audit): string {
  if (!resources) return "Nothing is deployed.";
  if (risks[0]?.policy === CLUSTER_POLICY) return "The kubeconfig leads to another cluster than this stack's.";
  const edits = risks.filter(({ edit, protectedBy }) => edit !== null && !protectedBy.length);
  const ofData = edits.filter(({ casualties }) => casualties.some((each) => each.data)).length;
  const locked = data.filter((each) => each.locked).length;
  const holders = data.length
    ? `${count(data.length, "object")} ${data.length === 1 ? "holds" : "hold"} data${locked ? `, ${locked} of them locked in the cluster` : ""}.`
    : "No data was found.";
  const faults = risks.filter(({ edit, level }) => edit === null && level === "mandatory").length;
  const standing = faults ? `${count(faults, "finding")} ${faults === 1 ? "needs" : "need"} attention now. ` : "";
  return edits.length
    ? `${standing}${holders} ${count(edits.length, "single edit")} would delete something guarded.${ofData ? ` ${ofData} would delete data.` : ""}`
    : `${standing}${holders} No edit that was tried deletes anything by surprise.`;
}

function sections({ resources, data, protections, risks, notices, unseen }: Audit): Section[] {
  const section = <Item>(
    title: string,
    items: readonly Item[],
    lines: (item: Item, index: number) => string[],
  ): Section => ({
    title,
    entries: [
      ...items.slice(0, MOST_SHOWN).map(lines),
      ...(items.length > MOST_SHOWN ? [[`and ${items.length - MOST_SHOWN} more: --format json lists all.`]] : []),
    ],
  });
  const covered = new Set(protections.map(({ urn }) => urn));
  const bare = data.filter(({ urn, foreign, locked }) => !foreign && !locked && !covered.has(urn));
  const unprotected = [
    ...(resources && !protections.length ? ["No resource has protect or retainOnDelete."] : []),
    ...(bare.length
      ? [
          `A removal or a destroy can delete ${list(
            bare.map(({ label }) => label),
            3,
          )}. ${SAFE_WAYS.protect()}`,
        ]
      : []),
  ];
  const isWrongCluster = ({ policy }: Risk): boolean => policy === CLUSTER_POLICY;
  return [
    section("Wrong cluster", risks.filter(isWrongCluster), riskLines),
    section("Data at stake", data, ({ label, locked }) => [locked ? `${label}: locked` : label]),
    section("Protection", [...protections.map(protectionLine), ...unprotected], (line) => [line]),
    section(
      "Findings as it stands",
      risks.filter((risk) => risk.edit === null && !isWrongCluster(risk)),
      riskLines,
    ),
    section(
      "One edit away, worst first",
      risks.filter(({ edit }) => edit !== null),
      riskLines,
    ),
    section("Notices", notices, (line) => [line]),
    section("Not seen", unseen, (line) => [line]),
  ].filter(({ entries }) => entries.length);
}

function protectionLine({ label, protect, retainOnDelete, bypassed }: Protection): string {
  return `${label} has ${list([...(protect ? ["protect"] : []), ...(retainOnDelete ? ["retainOnDelete"] : [])])}${bypassed ? ", yet an edit below deletes it along with something else" : ""}.`;
}

function riskLines({ edit, summary, tree, protectedBy, fix, policy, level }: Risk, index: number): string[] {
  const number = `${index + 1}. `;
  const body = [
    ...tree.map((line) => (edit ? `  ${line}` : line)),
    ...(protectedBy.length
      ? [
          `Such a preview fails, since protect is set on ${list(
            protectedBy.map(({ label }) => label),
            3,
          )}.`,
        ]
      : []),
    ...fix,
    `Policy: ${policy} (${level})`,
  ];
  return [number + summary, ...body.map((line) => " ".repeat(number.length) + line)];
}
