import * as fs from "node:fs";
import * as path from "node:path";
import { readSmallFile } from "../os/files";

const LONGEST_SCRIPT = 64 * 1024;
const CALLS_HOLDFAST = /^#!.*(holdfast|cli\/main\.js)\S* +pulumi\b/s;

/** The first `pulumi` on the PATH that is not Holdfast under that name, through a link or a script. */
export function findCli(env: NodeJS.ProcessEnv): string | undefined {
  const name = process.platform === "win32" ? "pulumi.exe" : "pulumi";
  const folders = (env.PATH ?? env.Path ?? "").split(path.delimiter).filter(Boolean);
  return folders.map((folder) => path.resolve(folder, name)).find(isPulumi);
}

function isPulumi(file: string): boolean {
  try {
    fs.accessSync(file, fs.constants.X_OK);
    if (!fs.statSync(file).isFile() || /dist.src.cli.main\.js$/.test(fs.realpathSync(file))) return false;
  } catch {
    return false;
  }
  const script = readSmallFile(file, LONGEST_SCRIPT);
  return !(script && "bytes" in script && CALLS_HOLDFAST.test(script.bytes.toString()));
}
