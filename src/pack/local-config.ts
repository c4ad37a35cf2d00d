import * as fs from "node:fs";
import * as path from "node:path";
import type { EngineProcess } from "../pulumi/find-engine";
import { CommandLine } from "../pulumi/command-line";
import { openConfiguration, readConfigFile, type ConfigFile } from "../settings/config-file";

/** The configuration file that the command line gives the pack in a folder. Nothing for an enforced pack, or in doubt. */
export function localConfig(
  engine: Pick<EngineProcess, "args" | "cwd"> | undefined,
  packFolder: string,
  env: NodeJS.ProcessEnv,
): ConfigFile | undefined {
  const { args, cwd } = engine ?? {};
  if (!args || cwd === undefined) return undefined;
  const commandLine = new CommandLine(args, env);
  const isThisPack = (folder: string): boolean =>
    fs.existsSync(folder) && fs.realpathSync(folder) === fs.realpathSync(packFolder);
  const place = commandLine.values("policy-pack").findIndex((folder) => isThisPack(path.resolve(cwd, folder)));
  const file = commandLine.values("policy-pack-config")[place];
  try {
    return place < 0 ? undefined : openConfiguration(file ? readConfigFile(path.resolve(cwd, file)) : {});
  } catch {
    // The engine reports what is wrong with it.
    return undefined;
  }
}
