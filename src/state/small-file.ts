import * as fs from "node:fs";
import { megabytes } from "../model/limits";

const ABSENT = ["ENOENT", "ENOTDIR", "ENAMETOOLONG", "EINVAL", "ERR_INVALID_ARG_VALUE"];

/** Reads a regular file of bounded size. A pipe or a device is never opened, since reading it could block or use it up. */
export function readSmallFile(file: string, mostBytes: number): { bytes: Buffer } | { why: string } | undefined {
  try {
    const stats = fs.statSync(file);
    if (!stats.isFile()) return { why: `it is ${stats.isDirectory() ? "a folder" : "a pipe or a device"}, not a file` };
    return stats.size > mostBytes ? { why: `it is larger than ${megabytes(mostBytes)}` } : { bytes: fs.readFileSync(file) };
  } catch (error) {
    const code = (error as NodeJS.ErrnoException).code ?? "an error";
    return ABSENT.includes(code) ? undefined : { why: `reading it gives ${code}` };
  }
}

/** Text as editors and shells save it: UTF-8 or UTF-16, with or without a byte order mark. */
export function decodeText(bytes: Buffer): string {
  const [first, second] = bytes;
  const even = bytes.subarray(0, bytes.length - (bytes.length % 2));
  if ((first === 0xfe && second === 0xff) || (first === 0 && second)) return Buffer.from(even).swap16().toString("utf16le").replace(/^\uFEFF/, "");
  const wide = (first === 0xff && second === 0xfe) || (first && second === 0);
  return wide ? even.toString("utf16le").replace(/^\uFEFF/, "") : bytes.toString("utf8", first === 0xef && second === 0xbb ? 3 : 0);
}
