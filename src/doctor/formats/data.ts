import { isRecord } from "../../model/values";

/** A file is not what its name promises. The message quotes nothing of it: a lock file can hold a registry's password. */
export class Malformed extends Error {
  constructor(
    message: string,
    readonly line?: number,
  ) {
    super(message);
  }
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    const position = /at position (\d+)(?: \(line.*)?$/.exec((error as Error).message)?.[1];
    throw new Malformed(
      "it is not valid JSON",
      position ? text.slice(0, Number(position)).split("\n").length : undefined,
    );
  }
}

/* eslint-disable @typescript-eslint/no-require-imports -- most projects need one of these parsers, or none */

/** The last document in the text. Aliases are shared, never expanded, so whoever walks the result must visit each value once. */
export function parseYaml(text: string): unknown {
  try {
    return (require("js-yaml") as typeof import("js-yaml")).loadAll(text).findLast((document) => document !== null);
  } catch (error) {
    const line = (error as { mark?: { line: number } }).mark?.line;
    throw new Malformed("it is not valid YAML", line === undefined ? undefined : line + 1);
  }
}

export function parseToml(text: string): unknown {
  try {
    return (require("smol-toml") as { parse(text: string): unknown }).parse(text);
  } catch (error) {
    throw new Malformed("it is not valid TOML", (error as { line?: number }).line);
  }
}

export function parseYarnSyntax(text: string): unknown {
  try {
    return (require("@yarnpkg/parsers") as typeof import("@yarnpkg/parsers")).parseSyml(text);
  } catch {
    throw new Malformed("it is not a lock file of Yarn");
  }
}

export function asTable(document: unknown): unknown {
  if (!isRecord(document)) throw new Malformed("it is empty, or is not a table of keys and values");
  return document;
}

export function at(root: unknown, ...path: readonly string[]): unknown {
  return path.reduce((value, key) => (isRecord(value) && Object.hasOwn(value, key) ? value[key] : undefined), root);
}

/** A number counts as text, since YAML reads `version: 4.5` as one. */
export function textAt(root: unknown, ...path: readonly string[]): string | undefined {
  const value = at(root, ...path);
  return typeof value === "string" || typeof value === "number" ? String(value) : undefined;
}

export function entriesAt(root: unknown, ...path: readonly string[]): [string, unknown][] {
  const value = at(root, ...path);
  return isRecord(value) ? Object.entries(value) : [];
}

export function listAt(root: unknown, ...path: readonly string[]): unknown[] {
  const value = at(root, ...path);
  return Array.isArray(value) ? value : [];
}

/** Fills in properties, to a depth and a length that end any loop. One that is not known stays as written. */
export function expand(text: string, reference: RegExp, lookUp: (name: string) => string | undefined): string {
  let result = text;
  for (let round = 0; round < 10 && result.length < 200; round++)
    result = result.replace(reference, (whole, name: string) => lookUp(name)?.slice(0, 200) ?? whole);
  return result;
}

/** The lines of a text that no parser of its own would check for a half-finished merge. */
export function linesOf(text: string): string[] {
  const lines = text.split("\n");
  const conflict = lines.findIndex((line) => /^(<{7}|>{7})( |$)/.test(line));
  if (conflict >= 0) throw new Malformed("it holds a merge conflict", conflict + 1);
  return lines;
}
