import { createReadStream, fstatSync, statSync } from "node:fs";
import { CannotJudge } from "../model/errors";
import { quoted } from "../model/escape";
import { LIMITS } from "../model/limits";
import { fullName } from "../model/stack-name";
import { parseExport } from "../pulumi/parse-export";
import { withoutPolicyFailure } from "../plan/engine/steps";
import { readSavedJson } from "../pulumi/saved-json";
import { readSavedPreview } from "../plan/engine/saved-preview";
import { refusalFor, refusalOf, tooLarge } from "../os/files";
import { render, type FORMATS } from "../report/formats";
import { judgeSavedPreview } from "../run/whole-run";
import { parseConfigFile } from "../settings/config-file";
import type { Place } from "./present-stack";
import { SavedFileBuffer } from "./saved-file-buffer";

const CHUNK_BYTES = 1024 * 1024;

export interface CheckOptions {
  readonly preview: string;
  readonly state: string | undefined;
  readonly config: string | undefined;
  readonly format: (typeof FORMATS)[number];
  readonly colour: boolean;
}

/** Previews the stack, and gives the verdict that its deployment would get. */
export async function checkHere(
  options: Pick<CheckOptions, "config" | "format" | "colour"> & Pick<Place, "directory" | "stack" | "say">,
): Promise<{ output: string; exitCode: 0 | 1 }> {
  const { config, format, colour, ...place } = options;
  const configuration = config === undefined ? undefined : await load(config, parseConfigFile, LIMITS.smallFileBytes);
  const { withPresentStack } = await import("./present-stack.js");
  const { report } = await withPresentStack({ ...place, configuration }, (judge) => judge({}));
  return { output: render(report, format, colour), exitCode: report.blocked ? 1 : 0 };
}

/** Judges a saved preview. It contacts nothing. */
export async function check(options: CheckOptions): Promise<{ output: string; exitCode: 0 | 1 }> {
  if ([options.preview, options.state, options.config].filter((file) => file === "-").length > 1)
    throw new CannotJudge("only one file can come from standard input");
  const configuration =
    options.config === undefined ? {} : await load(options.config, parseConfigFile, LIMITS.smallFileBytes);
  const state =
    options.state === undefined
      ? undefined
      : await load(options.state, (bytes) => parseExport(readSavedJson(bytes, "export")));
  const { preview, isBlocked } = await load(options.preview, (bytes) => {
    const saved = readSavedJson(bytes, "preview");
    const unblocked = withoutPolicyFailure(saved);
    return { preview: readSavedPreview(unblocked ?? saved, state), isBlocked: unblocked !== undefined };
  });
  const verdict = judgeSavedPreview(preview, configuration, { env: process.env, now: new Date() });
  if (isBlocked && !verdict.blocked) {
    throw new CannotJudge(
      "a policy pack failed the preview, and its steps do not show why",
      "Run `pulumi preview` without --json to see the violation.",
    );
  }
  const output = render({ stack: fullName(preview.stack), ...verdict }, options.format, options.colour);
  return { output, exitCode: verdict.blocked ? 1 : 0 };
}

export async function load<Result>(
  file: string,
  parse: (bytes: Buffer) => Result,
  mostBytes: number = LIMITS.savedBytes,
): Promise<Result> {
  try {
    return parse(await read(file, mostBytes));
  } catch (error) {
    throw error instanceof CannotJudge
      ? new CannotJudge(`cannot use ${file === "-" ? "standard input" : quoted(file)}: ${error.message}`, error.remedy)
      : error;
  }
}

async function read(file: string, mostBytes: number): Promise<Buffer> {
  const document = new SavedFileBuffer();
  let size = 0;
  try {
    for await (const chunk of open(file, mostBytes)) {
      size += chunk.length;
      const refusal = size > mostBytes ? tooLarge(mostBytes) : document.add(chunk as Buffer);
      if (refusal) throw new CannotJudge(refusal.why);
    }
  } catch (error) {
    throw error instanceof CannotJudge ? error : new CannotJudge(refusalFor(error)?.why ?? "there is no such file");
  }
  return document.take();
}

function open(file: string, mostBytes: number): NodeJS.ReadableStream {
  if (file === "-" || file === "/dev/stdin") {
    if (process.stdin.isTTY) throw new CannotJudge("it is a terminal", "Pipe the file in, or give its name.");
    if (process.platform !== "win32" && fstatSync(0).isDirectory()) throw new CannotJudge("it is a folder, not a file");
    return process.stdin;
  }
  const stats = statSync(file);
  // A shell's <(…) has its writer already. A named pipe might wait for one for ever.
  const refusal =
    /^\/(dev|proc\/self)\/fd\/\d+$/.test(file) && stats.isFIFO() ? undefined : refusalOf(stats, mostBytes);
  if (refusal) throw new CannotJudge(refusal.why);
  return createReadStream(file, { highWaterMark: CHUNK_BYTES });
}
