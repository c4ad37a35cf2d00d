// The provider renders a chart as a first install, and without the cluster. These edits to a copy make up for that.
import { isRecord, type Value } from "../../model/values";
import type { ChartFiles } from "./files";

/** Helm renders the deepest path first, and every template of a chart and its subcharts shares one `.Release`. */
const FIRST_TEMPLATE = `templates/${"0/".repeat(30)}revision.yaml`;

const ACTION = /\{\{(?!(?:- )?\/\*)[^]*?\}\}/g;
const STRING_OR_WORD = /"(?:[^"\\]|\\.)*"|`[^`]*`|[\w.$]+/g;

export function atRevision(chart: ChartFiles, revision: number): ChartFiles {
  const fields = { Revision: revision, IsInstall: revision === 1, IsUpgrade: revision > 1 };
  const actions = Object.entries(fields).map(([field, value]) => `{{- $_ := set .Release "${field}" ${value} -}}`);
  return { ...chart, templates: new Map([...chart.templates, [FIRST_TEMPLATE, actions.join("")]]) };
}

export function callsLookup(template: string): boolean {
  return template.includes("lookup") && replacingCalls(template, "lookup", "") !== template;
}

/** The templates, files and given values that call `lookup`. A chart can pass any file or value to `tpl`. */
export function textsWithLookup(chart: ChartFiles, values: Value | undefined): string[] {
  return [...chart.templates.values(), ...filesWithLookup(chart).values(), ...textsIn(values)].filter(callsLookup);
}

/** A chart whose every `lookup` finds an object, or none does. It may not `fail` over that, as many do over a password. */
export function withLookups(chart: ChartFiles, finds: boolean): ChartFiles {
  const templates = [...chart.templates].map(([name, text]) => [name, supposing(text, finds)] as const);
  const unpacked = new Map(chart.unpacked);
  for (const [name, text] of filesWithLookup(chart)) unpacked.set(name, Buffer.from(supposing(text, finds), "latin1"));
  return { ...chart, templates: new Map(templates), unpacked };
}

/** A README only tells of one. */
function filesWithLookup({ unpacked }: ChartFiles): Map<string, string> {
  const likely = [...unpacked].filter(([name, content]) => !name.endsWith(".md") && content.includes("lookup"));
  const texts = likely.map(([name, content]) => [name, content.toString("latin1")] as const);
  return new Map(texts.filter(([, text]) => callsLookup(text)));
}

/** The same for the values that it is given. */
export function valuesWithLookups(value: Value, finds: boolean): Value {
  if (typeof value === "string") return supposing(value, finds);
  if (Array.isArray(value)) return value.map((item) => valuesWithLookups(item, finds));
  if (!isRecord(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item = null]) => [key, valuesWithLookups(item, finds)]));
}

function textsIn(value: Value | undefined): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(textsIn) : [];
}

function supposing(template: string, finds: boolean): string {
  const lenient = replacingCalls(template, "fail", "trunc 0");
  if (!finds || !lenient.includes("lookup")) return lenient;
  // `coalesce` gives its first argument, and drops those that were meant for `lookup`.
  return replacingCalls(lenient, "lookup", `coalesce ${foundObject(template)}`);
}

/** Stands for an object, and for a list of one. Its `data` has each key that the template could be reading. */
function foundObject(template: string): string {
  const keys = [...template.matchAll(/"([\w.-]+)\\?"|\.data\.(\w+)/g)].map(([, quoted, field]) => quoted ?? field);
  const data = [...new Set(keys)].map((key) => ` "${key}" "eA=="`).join("");
  const metadata = '(dict "name" "found" "namespace" "found" "labels" (dict) "annotations" (dict))';
  const fields = `"metadata" ${metadata} "spec" (dict) "status" (dict) "data" (dict${data})`;
  // Backticks can stand in a quoted string of a values file.
  return `(dict ${fields} "items" (list (dict ${fields})))`.replaceAll('"', "`");
}

function replacingCalls(template: string, name: string, replacement: string): string {
  if (!template.includes(name)) return template;
  return template.replace(ACTION, (action) =>
    action.replace(STRING_OR_WORD, (word) => (word === name ? replacement : word)),
  );
}
