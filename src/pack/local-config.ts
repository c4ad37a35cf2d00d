import * as fs from "node:fs";
import * as path from "node:path";
import { CannotJudge } from "../model/errors";
import type { EngineProcess } from "../pulumi/find-engine";
import { CommandLine } from "../pulumi/command-line";
import { isHoldfast } from "../pulumi/packs";
import { checkConfigFile } from "../settings/check-config-file";
import { openConfiguration, readConfigFile, type ConfigFile } from "../settings/config-file";

type Engine = Pick<EngineProcess, "args" | "cwd"> | undefined;

/** The configuration file that the command line gives the pack in a folder. Nothing for an enforced pack, or in doubt. */
export function localConfig(engine: Engine, packFolder: string, env: NodeJS.ProcessEnv): ConfigFile | undefined {
  const file = localConfigFile(engine, packFolder, env);
  try {
    return file === undefined ? undefined : openConfiguration(file ? readConfigFile(file) : {});
  } catch {
    // The engine reports what is wrong with it, or else `localConfigErrors`.
    return undefined;
  }
}

/** What is wrong in that file, and the engine passes over. A pack of a user's own has policies that Holdfast does not know. */
export function localConfigErrors(
  engine: Engine,
  packFolder: string,
  env: NodeJS.ProcessEnv,
  policies: readonly string[],
): string[] {
  const file = isHoldfast(packFolder) ? localConfigFile(engine, packFolder, env) : undefined;
  try {
    if (file) checkConfigFile(file, policies);
    return [];
  } catch (error) {
    if (!(error instanceof CannotJudge)) throw error;
    return [`Holdfast ${error.message}. ${error.remedy ?? ""}`.trimEnd()];
  }
}

/** Empty, for a pack that is named with no file. */
function localConfigFile(engine: Engine, packFolder: string, env: NodeJS.ProcessEnv): string | undefined {
  const { args, cwd } = engine ?? {};
  if (!args || cwd === undefined) return undefined;
  const commandLine = new CommandLine(args, env);
  const isThisPack = (folder: string): boolean =>
    fs.existsSync(folder) && fs.realpathSync(folder) === fs.realpathSync(packFolder);
  const place = commandLine.values("policy-pack").findIndex((folder) => isThisPack(path.resolve(cwd, folder)));
  if (place < 0) return undefined;
  const file = commandLine.values("policy-pack-config")[place];
  return file ? path.resolve(cwd, file) : "";
}
