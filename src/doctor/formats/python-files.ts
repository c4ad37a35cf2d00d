import { ELSEWHERE, exactSpec, pythonSpec, type Spec } from "../versions";
import { at, entriesAt, linesOf, listAt, Malformed, parseToml, textAt } from "./data";

export interface Requirement extends Spec {
  readonly name: string;
  readonly line?: number;
}

export interface Requirements {
  readonly requirements: readonly Requirement[];
  /** The files named by `-r` and `-c`. */
  readonly includes: readonly { readonly target: string; readonly isConstraint: boolean; readonly line: number }[];
}

/** A name as PEP 503 compares it. */
export function normalName(name: string): string {
  return name.toLowerCase().replace(/[-_.]+/g, "-");
}

/** A requirement of PEP 508. */
function parseRequirement(text: string): Requirement | undefined {
  const [, name, rest = ""] =
    /^([a-z0-9][\w.-]*)\s*(?:\[[^\]]*\])?(.*)$/is.exec(text.split(";")[0]?.trim() ?? "") ?? [];
  const specifier = rest.replace(/[()]/g, "").trim();
  if (!name || !/^([<>~!@]|==|$)/.test(specifier)) return undefined;
  return { name: normalName(name), ...(specifier.startsWith("@") ? ELSEWHERE : pythonSpec(specifier)) };
}

export function parseRequirements(text: string): Requirements {
  const requirements: Requirement[] = [];
  const includes: Requirements["includes"][number][] = [];
  const lines = linesOf(text).map((line) => line.replace(/(^|\s)#.*/s, ""));
  for (let index = 0; index < lines.length; index++) {
    const line = index + 1;
    const parts = [lines[index] ?? ""];
    while (lines[index]?.endsWith("\\")) parts.push(lines[++index] ?? "");
    const entry = parts
      .map((part) => part.replace(/\\$/, ""))
      .join("")
      .trim();

    const [, option, target = ""] = /^(-[rc]|--requirement|--constraint)[\s=]*(.*)$/s.exec(entry) ?? [];
    const egg = /[#&]egg=([\w.-]+)/.exec(entry)?.[1];
    const requirement = egg ? { name: normalName(egg), ...ELSEWHERE } : parseRequirement(entry.split(/\s--/)[0] ?? "");
    if (option) includes.push({ target: target.replace(/^["']|["']$/g, ""), isConstraint: /^--?c/.test(option), line });
    else if (requirement) requirements.push({ ...requirement, line });
    // What remains is an option, a path or a URL.
    else if (!/^($|[-.$])|[/\\]/.test(entry)) throw new Malformed("that is not a requirement that pip reads", line);
  }
  return { requirements, includes };
}

function parseList(entries: readonly unknown[]): Requirement[] {
  return entries
    .filter((entry) => typeof entry === "string")
    .map((entry) => {
      const requirement = parseRequirement(entry);
      if (!requirement) throw new Malformed("one of its dependencies is not a requirement that pip reads");
      return requirement;
    });
}

export function parseUvOverrides(text: string): Requirement[] {
  return parseList(listAt(parseToml(text), "tool", "uv", "override-dependencies"));
}

export function parsePyproject(text: string): Requirement[] {
  const document = parseToml(text);
  const groups = [
    ...entriesAt(document, "project", "optional-dependencies"),
    ...entriesAt(document, "dependency-groups"),
  ];
  const standard = parseList([
    ...listAt(document, "project", "dependencies"),
    ...groups.flatMap(([, group]) => listAt(group)),
  ]);
  const poetry = at(document, "tool", "poetry");
  const tables = [poetry, ...entriesAt(poetry, "group").map(([, group]) => group)].flatMap((table) =>
    entriesAt(table, "dependencies"),
  );
  return standard.concat(
    [...tables, ...entriesAt(poetry, "dev-dependencies")].map(([name, entry]) => {
      const choices = (Array.isArray(entry) ? entry : [entry]).map(
        (choice) => textAt(choice) ?? textAt(choice, "version"),
      );
      return {
        name: normalName(name),
        ...(choices.includes(undefined) ? ELSEWHERE : pythonSpec(choices.join(" || "))),
      };
    }),
  );
}

/** poetry.lock and uv.lock, which list their packages alike. */
export function parsePythonLock(text: string): Requirement[] {
  const lock = parseToml(text);
  if (!at(lock, "version") && !at(lock, "metadata"))
    throw new Malformed("it is cut short, or is not a lock file of Poetry or uv");
  return listAt(lock, "package").map((entry) => {
    const name = textAt(entry, "name");
    if (!name) throw new Malformed("a package in it has no name");
    return { name: normalName(name), ...exactSpec(textAt(entry, "version") ?? "unknown") };
  });
}
