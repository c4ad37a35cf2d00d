import fs from "node:fs";
import path from "node:path";
import { decodeText, readSmallFile } from "../os/files";
import { asTable, Malformed, parseJson, parseYaml } from "./formats/data";

/** A file or folder, and the line in it where that is known. */
export interface Place {
  readonly path: string;
  readonly line?: number | undefined;
}

const LARGEST_FILE = 64 * 1024 * 1024;
const ABSENT = new Set(["ENOENT", "ENOTDIR"]);

export interface Unreadable extends Place {
  readonly reason: string;
}

/** All of the doctor's reading. A missing file is `undefined`; so is one that cannot be read, which is also put on record. */
export class Files {
  readonly #unreadable = new Map<string, Unreadable>();

  get unreadable(): Unreadable[] {
    return [...this.#unreadable.values()];
  }

  refuse(place: Place, reason: string): void {
    this.#unreadable.set(place.path, { path: place.path, line: place.line, reason });
  }

  read<T>(file: string, parse: (text: string) => T): T | undefined {
    return this.#attempt(file, () => {
      const text = readText(file);
      return text === undefined ? undefined : parse(text);
    });
  }

  json(file: string): unknown {
    return this.read(file, (text) => asTable(parseJson(text)));
  }

  /** Where Pulumi takes YAML, it takes JSON too. */
  yaml(file: string): unknown {
    return file.endsWith(".json") ? this.json(file) : this.read(file, (text) => asTable(parseYaml(text)));
  }

  list(folder: string): string[] {
    return this.#attempt(folder, () => fs.readdirSync(folder).sort()) ?? [];
  }

  realPath(file: string): string | undefined {
    return this.#attempt(file, () => fs.realpathSync.native(file));
  }

  #attempt<T>(file: string, action: () => T): T | undefined {
    try {
      return action();
    } catch (error) {
      const { code = "", name } = error as NodeJS.ErrnoException;
      if (error instanceof Malformed) this.refuse({ path: file, line: error.line }, error.message);
      else if (!ABSENT.has(code)) this.refuse({ path: file }, `reading it gives ${code || name}`);
      return undefined;
    }
  }
}

function readText(file: string): string | undefined {
  const found = readSmallFile(file, LARGEST_FILE);
  if (!found) return undefined;
  if ("why" in found) throw new Malformed(found.why);
  const text = decodeText(found.bytes);
  if (text.includes("\0")) throw new Malformed("it is not text");
  return text.replace(/\r\n?/g, "\n");
}

/** True for a loop of links too, so that reading it reports the error. */
export function exists(file: string): boolean {
  try {
    fs.lstatSync(file);
    return true;
  } catch {
    return false;
  }
}

/** `folder` and each folder above it. */
export function upFrom(folder: string): string[] {
  const parent = path.dirname(folder);
  return parent === folder ? [folder] : [folder, ...upFrom(parent)];
}

export function findIn(folder: string, ...names: readonly string[]): string | undefined {
  return names.map((name) => path.join(folder, name)).find(exists);
}

/** The nearest file with one of `names`, in `folder` or above. */
export function findUp(folder: string, ...names: readonly string[]): string | undefined {
  return upFrom(folder)
    .map((place) => findIn(place, ...names))
    .find(Boolean);
}

/** A path as the user would type it here: relative where that is no longer. */
export function shown(file: string): string {
  const relative = path.relative(process.cwd(), file) || ".";
  return relative.length > file.length ? file : relative;
}

export function shownPlace(place: Place): string {
  return shown(place.path) + (place.line ? `:${place.line}` : "");
}
