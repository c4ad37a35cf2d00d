// The provider renders a chart as a first install, and without the cluster. These edits to a copy make up for that.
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

/** A chart whose every `lookup` finds an object, or none does. It may not `fail` over that, as many do over a password. */
export function withLookups(chart: ChartFiles, finds: boolean): ChartFiles {
  const edited = [...chart.templates].map(([name, template]): [string, string] => {
    const lenient = replacingCalls(template, "fail", "trunc 0");
    // `coalesce` gives its first argument, and drops those that were meant for `lookup`.
    return [name, finds ? replacingCalls(lenient, "lookup", `coalesce ${foundObject(template)}`) : lenient];
  });
  return { ...chart, templates: new Map(edited) };
}

/** Stands for an object, and for a list of one. Its `data` has each key that the template could be reading. */
function foundObject(template: string): string {
  const keys = [...template.matchAll(/"([\w.-]+)"|\.data\.(\w+)/g)].map(([, quoted, field]) => quoted ?? field);
  const data = [...new Set(keys)].map((key) => ` "${key}" "eA=="`).join("");
  const metadata = '(dict "name" "found" "namespace" "found" "labels" (dict) "annotations" (dict))';
  const fields = `"metadata" ${metadata} "spec" (dict) "status" (dict) "data" (dict${data})`;
  return `(dict ${fields} "items" (list (dict ${fields})))`;
}

function replacingCalls(template: string, name: string, replacement: string): string {
  if (!template.includes(name)) return template;
  return template.replace(ACTION, (action) =>
    action.replace(STRING_OR_WORD, (word) => (word === name ? replacement : word)),
  );
}
