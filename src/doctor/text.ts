import path from "node:path";
import { plain } from "../model/escape";
import { count } from "../model/words";
import { shown, shownPlace } from "./files";
import type { DeployedVersion, Finding, ProviderReport, Report, Source } from "./report";

type Paint = (code: number, text: string) => string;
type Cell = readonly [version: string, where: string];
type Row = readonly [label: string, ...Cell];

const BOLD = 1;
const RED = 31;
const GREEN = 32;
const YELLOW = 33;
const LEVELS: Readonly<Record<Finding["level"], readonly [label: string, colour: number]>> = {
  block: ["error:", RED],
  unknown: ["cannot judge:", RED],
  warning: ["warning:", YELLOW],
};
const WIDEST_VERSION = 24;
const PIN_ADVICE = "To hold everyone to what is deployed, put this in the file that you pass to --policy-pack-config:";

export function renderText(report: Report, colour: boolean): string {
  const paint: Paint = (code, text) => (colour ? `\x1b[${code}m${text}\x1b[0m` : text);
  const { project, stack, providers, findings, notes, pin } = report;
  const facts = [
    project.runtime,
    project.runtime !== "yaml" && project.packageManager,
    stack.name && `stack ${stack.name}`,
  ];
  const about = facts.filter(Boolean).join(", ");
  const paragraphs = [
    [paint(BOLD, plain(`${project.directory}${about && ` (${about})`}`)), ...notes.map(plain)],
    ...providers.map((provider) => [paint(BOLD, plain(provider.name)), ...table(rowsOf(provider, stack.read))]),
    providers.length ? [] : ["No provider was found."],
    ...findings.map((found) => describe(found, paint)),
    pin ? [PIN_ADVICE, `  ${plain(JSON.stringify(pin))}`] : [],
    [conclusion(report, paint)],
  ];
  return paragraphs.flatMap((lines) => (lines.length ? `${lines.join("\n")}\n` : [])).join("\n");
}

function rowsOf(provider: ProviderReport, isStackRead: boolean): Row[] {
  const { deployed, declared, locked, installed, requested, plugins, next } = provider;
  const places = (sources: readonly Source[]): Cell[] =>
    sources.map(({ version, path, line }) => [version, shownPlace({ path, line: line ?? undefined })]);
  const list = (found: readonly { version: string }[], where: string): Cell[] =>
    found.length ? [[[...new Set(found.map(({ version }) => version))].join(", "), where]] : [];
  const groups: [label: string, cells: Cell[], none: string][] = [
    ["deployed", deployed.map((entry) => [entry.version ?? "no version", describeUse(entry)]), isStackRead ? "-" : "?"],
    ["declared", places(declared), "-"],
    ["locked", places(locked), "-"],
    ["installed", places(installed), "-"],
    ["requested", requested.length ? [[[...new Set(requested)].join(", "), "says `pulumi about`"]] : [], ""],
    ["plugins", list(plugins, shown(path.dirname(plugins[0]?.path ?? "."))), "-"],
    ["next preview", list(next, ""), "?"],
  ];
  return groups.flatMap(([label, cells, none]): Row[] =>
    cells.length || !none ? cells.map((cell, index) => [index ? "" : label, ...cell]) : [[label, none, ""]],
  );
}

function describeUse({ version, provider, resources, broughtBy }: DeployedVersion): string {
  const aside = broughtBy ? `; chosen by ${broughtBy}, so not compared` : version ? "" : "; not compared";
  return `provider "${provider}", ${count(resources, "resource")}${aside}`;
}

function table(rows: readonly Row[]): string[] {
  const width = Math.max(0, ...rows.map(([, version]) => version.length).filter((length) => length <= WIDEST_VERSION));
  return rows.map(([label, version, where]) =>
    plain(`  ${label.padEnd(12)}  ${version.padEnd(width)}  ${where}`).trimEnd(),
  );
}

function describe({ level, message, details, advice, command }: Finding, paint: Paint): string[] {
  const [label, colour] = LEVELS[level];
  const body = [...details, advice ?? (command && "To fix it:"), command && `  ${command}`];
  return [`${paint(colour, label)} ${plain(message)}`, ...body.flatMap((line) => (line ? [`  ${plain(line)}`] : []))];
}

function conclusion({ verdict, stack, providers, findings }: Report, paint: Paint): string {
  if (verdict === "block") return paint(RED, "Fix this before the next `pulumi up`.");
  if (verdict === "unknown") return paint(RED, "The doctor cannot tell whether the next preview would be a downgrade.");
  if (!stack.read) return "With no stack, nothing was compared with what is deployed.";
  if (!providers.some(({ deployed }) => deployed.length))
    return paint(GREEN, "The stack has no provider yet, so there is nothing to downgrade.");
  const isPartial =
    findings.some(({ kind }) => kind === "no-sdk") ||
    providers.some(({ deployed }) => deployed.some(({ version }) => !version));
  const scope = isPartial ? ", among the providers compared" : "";
  return paint(GREEN, `No downgrade in the next preview on this machine${scope}.`);
}
