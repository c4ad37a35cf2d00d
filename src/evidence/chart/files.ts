import * as fs from "node:fs/promises";
import * as path from "node:path";
import { CannotJudge } from "../../model/errors";
import { LIMITS, megabytes } from "../../model/limits";
import { filesInArchive } from "./archive";

/** A chart with its subcharts unpacked. Each file goes by its path in the chart. */
export interface ChartFiles {
  /** The text of each template, a byte to a character. */
  readonly templates: ReadonlyMap<string, string>;
  /** The other files that have been read, which for an archive is all. */
  readonly unpacked: ReadonlyMap<string, Buffer>;
  /** Where the rest of a folder is. That is not read, since a chart may share its folder with a whole repository. */
  readonly inPlace: ReadonlyMap<string, string>;
  /** When the newest of the files that decide its objects changed. */
  readonly edited: Date;
}

const TEMPLATE = /^(?:charts\/[^/]+\/)*templates\//;
const PACKED_SUBCHART = /^(?:charts\/[^/]+\/)*charts\/[^/]+\.tgz$/;
/** The parts of a chart's folder that decide its objects. */
const CHART_PART = /^(?:charts\/[^/]+\/)*(?:Chart\.yaml|values\.yaml|charts(?:\/[^/]+)?|(?:templates|files)(?:\/.*)?)$/;

/** Reads a chart's folder or archive. */
export async function readChart(chart: string): Promise<ChartFiles> {
  const templates = new Map<string, string>();
  const unpacked = new Map<string, Buffer>();
  const inPlace = new Map<string, string>();
  let edited = 0;
  let bytes = 0;
  const spend = (size: number): void => {
    // Each entry counts for a block, so that a loop of links or of empty files ends too.
    bytes += Math.max(size, 4096);
    if (bytes > LIMITS.chartBytes) throw new CannotJudge(`the chart is larger than ${megabytes(LIMITS.chartBytes)}`);
  };
  const take = async (name: string, content: Buffer): Promise<void> => {
    if (TEMPLATE.test(name)) templates.set(name, content.toString("latin1"));
    else if (name && !PACKED_SUBCHART.test(name)) unpacked.set(name, content);
    else
      for (const [inner, each] of await unpack(content, spend)) await take(name ? `${name}.d/${inner}` : inner, each);
  };
  const walk = async (name: string): Promise<void> => {
    const file = path.resolve(chart, name);
    const stats = await fs.stat(file);
    spend(stats.size);
    if (name || stats.isFile()) edited = Math.max(edited, stats.mtimeMs);
    if (stats.isFile()) return take(name, await fs.readFile(file));
    for (const child of await fs.readdir(file)) {
      const part = path.posix.join(name, child);
      if (CHART_PART.test(part)) await walk(part);
      else inPlace.set(part, path.join(file, child));
    }
  };
  await walk("").catch((error: unknown) => {
    throw error instanceof CannotJudge ? error : new CannotJudge("the chart's files cannot be read");
  });
  return { templates, unpacked, inPlace, edited: new Date(edited) };
}

/** Lays a chart out in an empty folder, for Helm to load. */
export async function writeChart({ templates, unpacked, inPlace }: ChartFiles, folder: string): Promise<void> {
  const placeOf = async (name: string): Promise<string> => {
    const file = path.join(folder, name);
    await fs.mkdir(path.dirname(file), { recursive: true });
    return file;
  };
  for (const [name, text] of templates) await fs.writeFile(await placeOf(name), text, "latin1");
  for (const [name, content] of unpacked) await fs.writeFile(await placeOf(name), content);
  for (const [name, source] of inPlace) {
    // On Windows a link takes a privilege.
    if (process.platform === "win32") await fs.cp(source, await placeOf(name), { recursive: true, dereference: true });
    else await fs.symlink(source, await placeOf(name));
  }
}

/** The files of an archive, by their paths below its one folder. */
async function unpack(archive: Buffer, spend: (bytes: number) => void): Promise<[string, Buffer][]> {
  const files = await filesInArchive(archive, spend);
  return files.flatMap(([inArchive, content]): [string, Buffer][] => {
    const name = path.posix.normalize(inArchive.split(/[/\\]/).slice(1).join("/"));
    if (/^(?:\/|\.\.(?:\/|$))/.test(name)) throw new CannotJudge("the chart's archive has a file outside its folder");
    // Helm heeds .helmignore in a folder, and not in an archive.
    return name === "." || name === ".helmignore" ? [] : [[name, content]];
  });
}
