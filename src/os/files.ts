import * as fs from "node:fs";
import { megabytes } from "../model/limits";

const ABSENT = ["ENOENT", "ENOTDIR", "ENAMETOOLONG", "EINVAL", "ERR_INVALID_ARG_VALUE"];
const CHUNK_BYTES = 64 * 1024;

/** Why a file is not to be read. */
export interface Refusal {
  readonly why: string;
}

/** Reads a regular file of bounded size. A pipe or a device is never opened, since reading it could block or use it up. */
export function readSmallFile(file: string, mostBytes: number): { bytes: Buffer } | Refusal | undefined {
  try {
    return refusalOf(fs.statSync(file), mostBytes) ?? readAtMost(file, mostBytes);
  } catch (error) {
    return refusalFor(error);
  }
}

export function refusalOf(stats: fs.Stats, mostBytes: number): Refusal | undefined {
  if (!stats.isFile()) return { why: `it is ${stats.isDirectory() ? "a folder" : "a pipe or a device"}, not a file` };
  return stats.size > mostBytes ? tooLarge(mostBytes) : undefined;
}

/** Nothing, if the error means that there is no such file. */
export function refusalFor(error: unknown): Refusal | undefined {
  const code = (error as NodeJS.ErrnoException).code ?? "an error";
  if (ABSENT.includes(code)) return undefined;
  return { why: code === "EACCES" ? "there is no permission to read it" : `reading it gives ${code}` };
}

export function tooLarge(mostBytes: number): Refusal {
  return { why: `it is larger than ${megabytes(mostBytes)}` };
}

/** A file can grow, and a virtual one has no true size. */
function readAtMost(file: string, mostBytes: number): { bytes: Buffer } | Refusal {
  const descriptor = fs.openSync(file, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
  try {
    const chunks: Buffer[] = [];
    for (let size = 0; size <= mostBytes;) {
      const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
      const length = fs.readSync(descriptor, chunk);
      if (!length) return { bytes: Buffer.concat(chunks) };
      chunks.push(chunk.subarray(0, length));
      size += length;
    }
    return tooLarge(mostBytes);
  } finally {
    fs.closeSync(descriptor);
  }
}

export function isProgram(file: string): boolean {
  try {
    fs.accessSync(file, fs.constants.X_OK);
    return fs.statSync(file).isFile();
  } catch {
    return false;
  }
}

/** Told by the byte order mark, or else by the zero half of a first character that is ASCII. */
export function encodingOf([first, second]: Buffer): "utf-8" | "utf-16le" | "utf-16be" {
  if ((first === 0xfe && second === 0xff) || (first === 0 && second)) return "utf-16be";
  return (first === 0xff && second === 0xfe) || (first && second === 0) ? "utf-16le" : "utf-8";
}

/** Text as editors and shells save it: UTF-8 or UTF-16, with or without a byte order mark. */
export function decodeText(bytes: Buffer): string {
  const encoding = encodingOf(bytes);
  return encoding === "utf-8" ? withoutUtf8Mark(bytes).toString() : new TextDecoder(encoding).decode(bytes);
}

/** A byte order mark that is left in would make the whole string take two bytes a character. */
export function withoutUtf8Mark(bytes: Buffer): Buffer {
  return bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf ? bytes.subarray(3) : bytes;
}
