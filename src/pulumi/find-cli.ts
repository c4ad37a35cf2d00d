import * as fs from "node:fs";
import * as path from "node:path";
import { isProgram, readSmallFile } from "../os/files";
import { isHoldfast } from "./packs";

const LONGEST_SCRIPT = 64 * 1024;
const CALLS_HOLDFAST = /^#!.*(holdfast|cli\/main\.js)\S* +pulumi\b/s;
const IS_WINDOWS = process.platform === "win32";

/** The first `pulumi` on the PATH that is not Holdfast under that name. */
export function findCli(env: NodeJS.ProcessEnv): string | undefined {
  return onPath(IS_WINDOWS ? ["pulumi.exe"] : ["pulumi"], env).find((file) => !isWrapper(file));
}

/** The CLI behind a command, if that command would run Holdfast's wrapper. */
export function cliBehind(command: string, env: NodeJS.ProcessEnv): string | undefined {
  const [first] = command === "pulumi" ? onPath(IS_WINDOWS ? ["pulumi.exe", "pulumi.cmd"] : [command], env) : [command];
  return first && isProgram(first) && isWrapper(first) ? findCli(env) : undefined;
}

function onPath(names: readonly string[], env: NodeJS.ProcessEnv): string[] {
  const folders = (env.PATH ?? env.Path ?? "").split(path.delimiter).filter(Boolean);
  return folders.flatMap((folder) => names.map((name) => path.resolve(folder, name))).filter(isProgram);
}

/** One in the bin/ of any copy of Holdfast, a link to the command, or a script that calls it. */
function isWrapper(file: string): boolean {
  const target = fs.realpathSync(file);
  const isInBin = path.basename(path.dirname(target)) === "bin" && isHoldfast(path.join(target, "../.."));
  if (isInBin || /dist.src.cli.main\.js$/.test(target)) return true;
  const script = readSmallFile(file, LONGEST_SCRIPT);
  return script !== undefined && "bytes" in script && CALLS_HOLDFAST.test(script.bytes.toString());
}
