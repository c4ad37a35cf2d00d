import { at, entriesAt, linesOf, Malformed, parseToml, textAt } from "./data";

export interface Artifact {
  /** `group:artifact` */
  readonly name: string;
  readonly version: string;
  readonly line?: number;
}

const STRING_FORM = /["']([\w.-]+:[\w.-]+)(?::([^"':@]*)[^"']{0,100})?["'](?:\s?\+\s?([\w.]+))?/g;
const MAP_FORM =
  /\bgroup\s*[:=]\s*["']([\w.-]+)["']\s*,\s*name\s*[:=]\s*["']([\w.-]+)["']\s*,\s*version\s*[:=]\s*(?:["']([^"']*)["']|([\w.]+))/g;

/** A build script is a program: this reads the usual ways to write a dependency or a variable, and runs nothing. */
export function parseBuildScript(text: string): { artifacts: Artifact[]; variables: Map<string, string> } {
  const code = text.replace(/"[^"\n]*"|'[^'\n]*'|\/\/[^\n]*|\/\*[^]*?(?:\*\/|$)/g, (part) =>
    part.startsWith("/") ? part.replace(/[^\n]/g, "") : part,
  );
  const [artifacts, variables]: [Artifact[], Map<string, string>] = [[], new Map<string, string>()];
  for (const [index, written] of linesOf(code).entries()) {
    const add = (name: string, literal = "", variable?: string): void => {
      artifacts.push({ name, version: variable ? `${literal}\${${variable}}` : literal, line: index + 1 });
    };
    for (const [, name = "", version, variable] of written.matchAll(STRING_FORM)) add(name, version, variable);
    for (const [, group, name, version, variable] of written.matchAll(MAP_FORM))
      add(`${group}:${name}`, version, variable);
    for (const [, name = "", value = ""] of written.matchAll(/\b(\w+)(?:: ?String)?\s*=\s*["']([^"']*)["']/g))
      variables.set(name, value);
  }
  return { artifacts, variables };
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
