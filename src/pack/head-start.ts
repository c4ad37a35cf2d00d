// The first resource waits for the state, so a preview starts its export as early as it can. docs/performance.md has what that saves.
import * as fs from "node:fs";
import * as path from "node:path";
import { LIMITS } from "../model/limits";
import type { Deployed } from "../model/resources";
import { matchesAnyStack } from "../model/stack-name";
import { isRecord } from "../model/values";
import { findEngine, type EngineProcess } from "../pulumi/ancestors";
import { CommandLine } from "../pulumi/command-line";
import { isPreview, stackFrom } from "../pulumi/environment";
import { decodeText, readSmallFile } from "../pulumi/small-file";
import { Workplace } from "../pulumi/workplace";
import { faultsIn } from "../settings/json-schema";
import { DEFAULT_SETTINGS, SETTINGS_SCHEMA } from "../settings/schema";

export interface HeadStart {
  readonly workplace: Workplace;
  readonly state: Promise<Deployed[]>;
}

/** Begins the export of a pack that the command line names, before the engine has sent its settings. */
export function headStartAtLoad(env: NodeJS.ProcessEnv): HeadStart | undefined {
  return headStartWith(() => localSettings(findEngine(), process.cwd(), env), env);
}

/** Begins nothing unless the settings are certain and well formed: a stack that they leave alone must not be exported. */
export function headStartWith(optionsOf: () => object | undefined, env: NodeJS.ProcessEnv): HeadStart | undefined {
  try {
    const stack = stackFrom(env);
    // An update's export must wait for its refresh.
    const options = stack && isPreview(env) ? optionsOf() : undefined;
    if (!stack || faultsIn(options, { type: "object", properties: SETTINGS_SCHEMA }, "").length) return undefined;
    const settings = { ...DEFAULT_SETTINGS, ...options };
    if (matchesAnyStack(settings.ignoreStacks, stack)) return undefined;
    const workplace = new Workplace(stack, settings, env);
    const state = workplace.readState();
    // The failure is reported when the state is awaited.
    state.catch(() => {});
    return { workplace, state };
  } catch {
    // The ordinary start meets the same error, and reports it.
    return undefined;
  }
}

/** The options of `pack-settings` in the file that goes with this pack. Nothing for an enforced pack, or where ESC may add some. */
export function localSettings(
  engine: Pick<EngineProcess, "args" | "cwd"> | undefined,
  packFolder: string,
  env: NodeJS.ProcessEnv,
): object | undefined {
  const { args, cwd } = engine ?? {};
  if (!args || cwd === undefined || env.PULUMI_OPTION_POLICY_PACK_CONFIG) return undefined;
  const commandLine = new CommandLine(args, env);
  const isThisPack = (folder: string): boolean =>
    fs.existsSync(folder) && fs.realpathSync(folder) === fs.realpathSync(packFolder);
  const place = commandLine.values("policy-pack").findIndex((folder) => isThisPack(path.resolve(cwd, folder)));
  const files = commandLine.values("policy-pack-config");
  if (!commandLine.understood || place < 0 || (files.length && !files[place])) return undefined;
  if (!files[place]) return {};
  const read = readSmallFile(path.resolve(cwd, files[place]), LIMITS.smallFileBytes);
  const configuration: unknown = read && "bytes" in read ? JSON.parse(decodeText(read.bytes)) : undefined;
  if (!isRecord(configuration) || "environments" in configuration) return undefined;
  const options = configuration["pack-settings"] ?? {};
  if (!isRecord(options)) return {};
  return Object.fromEntries(Object.entries(options).filter(([key]) => key !== "enforcementLevel"));
}
