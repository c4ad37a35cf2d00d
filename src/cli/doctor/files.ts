import fs from "node:fs";
import path from "node:path";
import { megabytes } from "../../model/limits";
import { asTable, Malformed, parseJson, parseToml, parseYaml } from "./formats/data";
import type { Place } from "./types";

const LARGEST_FILE = 64 * 1024 * 1024;
const ABSENT = new Set(["ENOENT", "ENOTDIR"]);
const FAULTS: Readonly<Record<string, string>> = { EACCES: "permission is denied", EPERM: "permission is denied", ELOOP: "it is a loop of links" };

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
    return this.#attempt(file, () => parse(readText(file)));
  }

  json(file: string): unknown {
    return this.read(file, (text) => asTable(parseJson(text)));
  }

  /** Where Pulumi takes YAML, it takes JSON too. */
  yaml(file: string): unknown {
    return file.endsWith(".json") ? this.json(file) : this.read(file, (text) => asTable(parseYaml(text)));
  }

  toml(file: string): unknown {
    return this.read(file, parseToml);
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
      else if (!ABSENT.has(code)) this.refuse({ path: file }, FAULTS[code] ?? `reading it failed (${code || name})`);
      return undefined;
    }
  }
}

function readText(file: string): string {
  // Opening a pipe or a device can block, and reading one may never end.
  const stats = fs.statSync(file);
  if (!stats.isFile()) throw new Malformed("it is not a regular file");
  if (stats.size > LARGEST_FILE) throw new Malformed(`it is larger than ${megabytes(LARGEST_FILE)}`);
  const bytes = stats.size ? fs.readFileSync(file) : Buffer.alloc(0);
  // PowerShell's `pip freeze > requirements.txt` writes UTF-16.
  const encoding = bytes[0] === 0xff && bytes[1] === 0xfe ? "utf-16le" : bytes[0] === 0xfe && bytes[1] === 0xff ? "utf-16be" : "utf-8";
  const text = new TextDecoder(encoding).decode(bytes);
  if (text.includes("\0")) throw new Malformed("it is not text, or is UTF-16 without a byte order mark");
  return text.replace(/\r\n?/g, "\n");
}

/** True for a broken link too, so that reading it reports the fault. */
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
  return upFrom(folder).map((place) => findIn(place, ...names)).find(Boolean);
}

/** A path as the user would type it here: relative where that is no longer. */
export function shown(file: string): string {
  const relative = path.relative(process.cwd(), file) || ".";
  return relative.length > file.length ? file : relative;
}

export function shownPlace(place: Place): string {
  return shown(place.path) + (place.line ? `:${place.line}` : "");
}
