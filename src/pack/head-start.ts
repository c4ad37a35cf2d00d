// The first resource waits for the state, so a preview starts its export as early as it can. docs/performance.md says when that is.
import type { Deployed } from "../model/resources";
import { matchesAnyStack } from "../model/stack-name";
import { isRecord } from "../model/values";
import { findEngine, type EngineProcess } from "../pulumi/find-engine";
import { isNested, isPreview, stackFrom } from "../pulumi/environment";
import { Invocation } from "../pulumi/invocation";
import { errorsIn } from "../settings/json-schema";
import { DEFAULT_SETTINGS, SETTINGS_SCHEMA } from "../settings/schema";
import { localConfig } from "./local-config";

export interface HeadStart {
  readonly invocation: Invocation;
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
    const options = stack && isPreview(env) && !isNested(env) ? optionsOf() : undefined;
    if (!stack || errorsIn(options, { type: "object", properties: SETTINGS_SCHEMA }, "").length) return undefined;
    const settings = { ...DEFAULT_SETTINGS, ...options };
    if (matchesAnyStack(settings.ignoreStacks, stack)) return undefined;
    const invocation = new Invocation(stack, settings, env);
    const state = invocation.readState();
    // The failure is reported when the state is awaited.
    state.catch(() => {});
    return { invocation, state };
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
  const config = localConfig(engine, packFolder, env);
  if (!config || config.hasEnvironments) return undefined;
  const options = config.policies["pack-settings"] ?? {};
  if (!isRecord(options)) return {};
  return Object.fromEntries(Object.entries(options).filter(([key]) => key !== "enforcementLevel"));
}
