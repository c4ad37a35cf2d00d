import * as fs from "node:fs";
import * as path from "node:path";
import { LIMITS } from "../model/limits";
import type { Deployed } from "../model/resources";
import { matchesAnyStack, type StackName } from "../model/stack-name";
import { findEngine, type EngineProcess } from "../pulumi/ancestors";
import { CommandLine } from "../pulumi/command-line";
import { isPreview, stackFrom } from "../pulumi/environment";
import { decodeText, readSmallFile } from "../pulumi/small-file";
import { Workplace } from "../pulumi/workplace";
import { faultsIn } from "../settings/json-schema";
import { DEFAULT_SETTINGS, SETTINGS_SCHEMA } from "../settings/schema";

/** The settings that call off or bound the export, and the key that brings in settings from ESC. */
const BEARS_ON_EXPORT = /ignoreStacks|exportTimeoutSeconds|environments/;

export interface HeadStart {
  readonly workplace: Workplace;
  readonly state: Promise<Deployed[]>;
}

/** Begins a preview's export before the configuration has come. Nothing, if that could call for another export or for none. */
export function headStartAtLoad(env: NodeJS.ProcessEnv): HeadStart | undefined {
  return begin(env, (stack) => {
    const engine = findEngine();
    if (!engine || !isExportCertain(engine, process.cwd(), env)) return undefined;
    const workplace = new Workplace(stack, { ...DEFAULT_SETTINGS, allowLocalOverrides: false }, env);
    return workplace.project.file ? workplace : undefined;
  });
}

/** Begins it once the settings are known. Faulty ones are left to the policy that reports them. */
export function headStartWith(options: Record<string, unknown>, env: NodeJS.ProcessEnv): HeadStart | undefined {
  return begin(env, (stack) => {
    if (faultsIn(options, { type: "object", properties: SETTINGS_SCHEMA }, "").length) return undefined;
    const settings = { ...DEFAULT_SETTINGS, ...options };
    return matchesAnyStack(settings.ignoreStacks, stack) ? undefined : new Workplace(stack, settings, env);
  });
}

function begin(
  env: NodeJS.ProcessEnv,
  workplaceOf: (stack: StackName) => Workplace | undefined,
): HeadStart | undefined {
  try {
    const stack = stackFrom(env);
    // An update's export must wait for its refresh.
    const workplace = stack && isPreview(env) ? workplaceOf(stack) : undefined;
    if (!workplace) return undefined;
    const state = workplace.readState();
    // The failure is reported when the state is awaited.
    state.catch(() => {});
    return { workplace, state };
  } catch {
    // The ordinary start meets the same fault, and reports it.
    return undefined;
  }
}

/** A pack that the command line does not name is enforced, and its configuration comes from Pulumi Cloud. */
export function isExportCertain(
  { args, cwd }: Pick<EngineProcess, "args" | "cwd">,
  packFolder: string,
  env: NodeJS.ProcessEnv,
): boolean {
  if (!args || cwd === undefined || env.PULUMI_OPTION_POLICY_PACK_CONFIG) return false;
  const commandLine = new CommandLine(args, env);
  const filesOf = (flag: string): string[] =>
    commandLine
      .values(flag)
      .filter(Boolean)
      .map((file) => path.resolve(cwd, file));
  const isThisPack = (folder: string): boolean =>
    fs.existsSync(folder) && fs.realpathSync(folder) === fs.realpathSync(packFolder);
  const isHarmless = (file: string): boolean => {
    const read = readSmallFile(file, LIMITS.smallFileBytes);
    return read !== undefined && "bytes" in read && !BEARS_ON_EXPORT.test(decodeText(read.bytes));
  };
  return (
    commandLine.understood && filesOf("policy-pack").some(isThisPack) && filesOf("policy-pack-config").every(isHarmless)
  );
}
