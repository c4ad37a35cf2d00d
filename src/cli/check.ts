import { createReadStream, statSync } from "node:fs";
import { judgePreview } from "../judge/judge-preview";
import { CannotJudge } from "../model/errors";
import { LIMITS, megabytes } from "../model/limits";
import { quoted } from "../report/escape";
import { render, type FORMATS } from "../report/formats";
import { fullName } from "../settings/stack-name";
import { parseExport } from "../state/parse-export";
import { readSavedJson } from "../state/saved-json";
import { readPreview } from "../state/saved-preview";
import { decodeText, readSmallFile } from "../state/small-file";

export interface CheckOptions {
  readonly preview: string;
  readonly state: string | undefined;
  readonly config: string | undefined;
  readonly format: (typeof FORMATS)[number];
  readonly colour: boolean;
}

export async function check(options: CheckOptions): Promise<{ output: string; exitCode: 0 | 1 }> {
  if ([options.preview, options.state, options.config].filter((file) => file === "-").length > 1) throw new CannotJudge("only one file can come from standard input");
  const configuration = options.config === undefined ? {} : await load(options.config, parseConfiguration);
  const state = options.state === undefined ? undefined : await load(options.state, (bytes) => parseExport(readSavedJson(bytes, "export")));
  const preview = await load(options.preview, (bytes) => readPreview(readSavedJson(bytes, "preview"), state));
  const verdict = judgePreview(preview, configuration, { env: process.env, now: new Date() });
  const output = render({ stack: fullName(preview.stack), ...verdict, unseen: preview.unseen }, options.format, options.colour);
  return { output, exitCode: verdict.blocked ? 1 : 0 };
}

function parseConfiguration(bytes: Buffer): unknown {
  try {
    return JSON.parse(decodeText(bytes));
  } catch {
    throw new CannotJudge("it is not valid JSON");
  }
}

async function load<Result>(file: string, parse: (bytes: Buffer) => Result): Promise<Result> {
  try {
    return parse(await read(file));
  } catch (error) {
    throw error instanceof CannotJudge ? new CannotJudge(`cannot use ${file === "-" ? "standard input" : quoted(file)}: ${error.message}`, error.remedy) : error;
  }
}

async function read(file: string): Promise<Buffer> {
  if (file === "-" && process.stdin.isTTY) throw new CannotJudge("it is a terminal", "Pipe the file in, or give its name.");
  if (file === "-") return drain(process.stdin);
  const found = readSmallFile(file, LIMITS.documentBytes);
  if (!found) throw new CannotJudge("there is no such file");
  if ("bytes" in found) return found.bytes;
  // A shell's <(…) has its writer already. A named pipe might wait for one for ever.
  if (/^\/(dev|proc\/self)\/(fd\/\d+|stdin)$/.test(file) && statSync(file).isFIFO()) return drain(createReadStream(file));
  throw new CannotJudge(found.why);
}

async function drain(stream: NodeJS.ReadableStream): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream) {
    size += chunk.length;
    if (size > LIMITS.documentBytes) throw new CannotJudge(`it is larger than ${megabytes(LIMITS.documentBytes)}`);
    chunks.push(chunk as Buffer);
  }
  return Buffer.concat(chunks);
}
