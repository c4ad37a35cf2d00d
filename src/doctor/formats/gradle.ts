import { at, entriesAt, linesOf, Malformed, parseToml, textAt } from "./data";

export interface Artifact {
  /** `group:artifact` */
  readonly name: string;
  readonly version: string;
  readonly line?: number | undefined;
}

export interface BuildScript {
  /** One is shared if the script declares it for subprojects. */
  readonly artifacts: (Artifact & { readonly isShared: boolean })[];
  readonly variables: Map<string, string>;
  /** The other projects that it depends on. */
  readonly uses: string[];
  readonly isApplication: boolean;
}

const STRING_FORM = /["']([\w.-]+:[\w.-]+)(?::([^"':@]*)[^"']{0,100})?["'](?:\s?\+\s?([\w.]+))?/g;
const MAP_FORM =
  /\bgroup\s*[:=]\s*["']([\w.-]+)["']\s*,\s*name\s*[:=]\s*["']([\w.-]+)["']\s*,\s*version\s*[:=]\s*(?:["']([^"']*)["']|([\w.]+))/g;

/** `extra["x"]` and `property("x")` are `x`. */
const PROPERTY = /\b(?:ext(?:ra)?\[|(?:findProperty|property|get)\()["'](\w+)["'][\])]/g;
const ASSIGNMENT = /\b(\w+)(?:: ?String)?(?:\s*=\s*| by extra\(|["'], ?)["']([^"']*)["']/g;

function withoutComments(text: string): string {
  const code = text.replace(/"[^"\n]*"|'[^'\n]*'|\/\/[^\n]*|\/\*[^]*?(?:\*\/|$)/g, (part) =>
    part.startsWith("/") ? part.replace(/[^\n]/g, "") : part,
  );
  return linesOf(code).join("\n");
}

/** A build script is a program: this reads the usual ways to write a dependency or a variable, and runs nothing. */
export function parseBuildScript(text: string): BuildScript {
  const code = withoutComments(text).replace(PROPERTY, "$1");
  const artifacts: BuildScript["artifacts"] = [];
  const variables = new Map<string, string>();
  // How many braces are open in a block that configures subprojects.
  let depth = 0;
  for (const [index, written] of code.split("\n").entries()) {
    const isShared = depth > 0 || /^\s*(subprojects|allprojects|project\([^)]*\))\s*\{/.test(written);
    if (isShared) depth += written.split("{").length - written.split("}").length;
    const add = (name: string, literal = "", variable?: string): void => {
      artifacts.push({ name, version: variable ? `${literal}\${${variable}}` : literal, line: index + 1, isShared });
    };
    for (const [, name = "", version, variable] of written.matchAll(STRING_FORM)) add(name, version, variable);
    for (const [, group, name, version, variable] of written.matchAll(MAP_FORM))
      add(`${group}:${name}`, version, variable);
    for (const [, name = "", value = ""] of written.matchAll(ASSIGNMENT)) variables.set(name, value);
  }
  const uses = [...code.matchAll(/\bproject\((?:path ?[:=] ?)?["']:?([\w.:-]+)["']/g)].map(([, name]) => `:${name}`);
  return { artifacts, variables, uses, isApplication: /(?<![\w.-])application(?![\w./-])/.test(code) };
}

/** The subprojects in settings.gradle, each with its folder. */
export function parseSettings(text: string): { name: string; folder: string }[] {
  const code = withoutComments(text);
  const moves = code.matchAll(
    /\bproject\(["']:?([\w.:-]+)["']\)\.projectDir ?= ?[^"'\n]{0,40}["'](?:\$\{?\w+\}?\/)?([^"'\n]+)/g,
  );
  const folders = new Map([...moves].map(([, name, folder]) => [name, folder]));
  return [...code.matchAll(/\binclude[\s(]+((?:["'][^"'\n]+["'][\s,]*)+)/g)]
    .flatMap(([, names = ""]) => [...names.matchAll(/["']:?([^"']+)["']/g)])
    .map(([, name = ""]) => ({ name: `:${name}`, folder: folders.get(name) ?? name.replaceAll(":", "/") }));
}

export function parseProperties(text: string): [string, string][] {
  return linesOf(text).flatMap((line) => {
    const [, name, value = ""] = /^([\w.-]+)\s*[=:](.*)$/s.exec(line.trim()) ?? [];
    return name ? [[name, value.trim()] as [string, string]] : [];
  });
}

/** gradle/libs.versions.toml */
export function parseCatalog(text: string): Artifact[] {
  const catalog = parseToml(text);
  const versionIn = (value: unknown): string | undefined =>
    textAt(value) ?? ["prefer", "strictly", "require"].map((key) => textAt(value, key)).find(Boolean);
  return entriesAt(catalog, "libraries").map(([, library]) => {
    const coordinates =
      textAt(library) ?? textAt(library, "module") ?? `${textAt(library, "group")}:${textAt(library, "name")}`;
    const [group, artifact, version] = coordinates.split(":");
    const reference = textAt(library, "version", "ref");
    return {
      name: `${group}:${artifact}`,
      version: version ?? versionIn(reference ? at(catalog, "versions", reference) : at(library, "version")) ?? "",
    };
  });
}

export function parseGradleLock(text: string): Artifact[] {
  return linesOf(text).flatMap((written, index) => {
    if (/^(#|empty=|$)/.test(written.trim())) return [];
    const [, name, version] = /^([^:=\s]+:[^:=\s]+):([^:=\s]+)=/.exec(written.trim()) ?? [];
    if (!name || !version) throw new Malformed("it is not a lock file of Gradle", index + 1);
    return [{ name, version, line: index + 1 }];
  });
}
