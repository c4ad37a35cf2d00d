// Reads a chart's .tgz. `tar`, and even `modern-tar`, would take the install over its 5 MB.
import { promisify } from "node:util";
import { gunzip } from "node:zlib";
import { CannotJudge } from "../../model/errors";
import { LIMITS, megabytes } from "../../model/limits";

const BLOCK = 512;
/** Where each field of a header starts and ends. */
const FIELDS = {
  name: [0, 100],
  size: [124, 136],
  checksum: [148, 156],
  type: [156, 157],
  magic: [257, 263],
  prefix: [345, 500],
} as const;
const FILE_TYPES = ["", "0", "7"];
/** These entries give the next one a name that is too long for its header. */
const PAX_TYPE = "x";
const GNU_NAME_TYPE = "L";

/** The regular files of a gzipped tar archive, by their paths. `spend` is told its unpacked size, and may refuse it. */
export async function filesInArchive(
  archive: Buffer,
  spend: (bytes: number) => void,
): Promise<[path: string, content: Buffer][]> {
  const tar = await unzipped(archive);
  spend(tar.length);
  const files: [string, Buffer][] = [];
  let longName: string | undefined;
  let offset = 0;
  while (tar.subarray(offset, offset + BLOCK).some(Boolean)) {
    const { name, size, type } = readHeader(tar.subarray(offset, offset + BLOCK));
    const content = tar.subarray(offset + BLOCK, offset + BLOCK + size);
    if (content.length !== size) throw malformed();
    offset += BLOCK + Math.ceil(size / BLOCK) * BLOCK;
    if (FILE_TYPES.includes(type)) files.push([longName ?? name, content]);
    if (type === PAX_TYPE) longName = /^\d+ path=(.*)$/m.exec(content.toString())?.[1];
    else longName = type === GNU_NAME_TYPE ? textOf(content) : undefined;
  }
  if (!files.length) throw malformed();
  return files;
}

async function unzipped(archive: Buffer): Promise<Buffer> {
  try {
    return await promisify(gunzip)(archive, { maxOutputLength: LIMITS.chartBytes });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ERR_BUFFER_TOO_LARGE") throw malformed();
    throw new CannotJudge(`the chart is larger than ${megabytes(LIMITS.chartBytes)}`);
  }
}

function readHeader(header: Buffer): { name: string; size: number; type: string } {
  const field = (name: keyof typeof FIELDS): string => textOf(header.subarray(...FIELDS[name]));
  // The checksum counts its own field as spaces.
  const summed = Buffer.from(header);
  if (header.length === BLOCK) summed.fill(" ", ...FIELDS.checksum);
  const size = parseInt(field("size") || "0", 8);
  if (summed.reduce((sum, byte) => sum + byte, 0) !== parseInt(field("checksum"), 8) || !(size >= 0)) throw malformed();
  const prefix = field("magic") === "ustar" ? field("prefix") : "";
  return { name: prefix ? `${prefix}/${field("name")}` : field("name"), size, type: field("type") };
}

const textOf = (bytes: Buffer): string => bytes.toString().split("\0", 1)[0] ?? "";
const malformed = (): CannotJudge => new CannotJudge("the chart's files cannot be read");
