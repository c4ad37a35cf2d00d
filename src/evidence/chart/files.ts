import * as fs from "node:fs/promises";
import * as path from "node:path";
import { CannotJudge } from "../../model/errors";
import { LIMITS, megabytes } from "../../model/limits";

export interface ChartFiles {
  /** The text of each template, in subcharts too. */
  readonly templates: readonly string[];
  /** When the newest of its files changed. */
  readonly edited: Date;
}

const TEMPLATE = /(?:^|\/)templates\//;
const PACKED_SUBCHART = /(?:^|\/)charts\/[^/]+\.tgz$/;
/** The parts of a chart's folder that decide its objects. A chart may share that folder with a whole repository. */
const CHART_PART = /^(?:charts\/[^/]+\/)*(?:Chart\.yaml|values\.yaml|charts(?:\/[^/]+)?|templates(?:\/.*)?)$/;

/** Reads a chart's folder or archive. */
export async function readChart(chart: string): Promise<ChartFiles> {
  const templates: string[] = [];
  let [edited, bytes] = [0, 0];
  const spend = (size: number): void => {
    // Each entry counts for a block, so that a loop of links or of empty files ends too.
    bytes += Math.max(size, 4096);
    if (bytes > LIMITS.chartBytes) throw new CannotJudge(`the chart is larger than ${megabytes(LIMITS.chartBytes)}`);
  };
  const take = async (name: string, content: Buffer): Promise<void> => {
    if (TEMPLATE.test(name)) templates.push(new TextDecoder().decode(content));
    else for (const entry of await unpack(content, spend)) await take(...entry);
  };
  const walk = async (name: string): Promise<void> => {
    const file = path.join(chart, name);
    const stats = await fs.stat(file);
    spend(stats.size);
    if (name || stats.isFile()) edited = Math.max(edited, stats.mtimeMs);
    if (stats.isFile() && (!name || isWanted(name))) await take(name, await fs.readFile(file));
    const children = stats.isDirectory() ? (await fs.readdir(file)).map((child) => path.posix.join(name, child)) : [];
    for (const child of children) if (CHART_PART.test(child)) await walk(child);
  };
  await walk("").catch((error: unknown) => {
    throw error instanceof CannotJudge ? error : new CannotJudge("the chart's files cannot be read");
  });
  return { templates, edited: new Date(edited) };
}

function isWanted(name: string): boolean {
  return TEMPLATE.test(name) || PACKED_SUBCHART.test(name);
}

async function unpack(archive: Buffer, spend: (bytes: number) => void): Promise<[string, Buffer][]> {
  const { Parser } = await import("tar");
  return new Promise((resolve, reject) => {
    const entries: Promise<[string, Buffer]>[] = [];
    const parser = new Parser({
      strict: true,
      onReadEntry(entry): void {
        try {
          spend(entry.size);
        } catch (error) {
          return parser.abort(error as Error);
        }
        if (entry.size && isWanted(entry.path)) entries.push(entry.concat().then((content) => [entry.path, content]));
        else entry.resume();
      },
    });
    parser.on("error", reject).on("end", () => resolve(Promise.all(entries)));
    parser.end(archive);
  });
}
