import { createHash } from "node:crypto";
import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import { fullName, type StackName } from "../model/stack-name";
import { isRecord } from "../model/values";

/** Nothing under `policy publish`, `policy analyze` or an audit. */
export function stackFrom(env: NodeJS.ProcessEnv): StackName | undefined {
  const { PULUMI_NODEJS_ORGANIZATION: organisation, PULUMI_NODEJS_PROJECT: project, PULUMI_NODEJS_STACK: stack } = env;
  return project && stack ? { organisation: organisation || undefined, project, stack } : undefined;
}

export function isPreview(env: NodeJS.ProcessEnv): boolean {
  return env.PULUMI_NODEJS_DRY_RUN === "true";
}

export function stackConfigFrom(env: NodeJS.ProcessEnv): Record<string, unknown> {
  try {
    const config: unknown = JSON.parse(env.PULUMI_CONFIG ?? "{}");
    return isRecord(config) ? config : {};
  } catch {
    return {};
  }
}

/** Set by the wrapper and by `guardedUp`, to the command that they run. */
export const COMMAND_VARIABLE = "HOLDFAST_COMMAND";

/** The environment without what was added for the pack, which includes the stack's secrets. */
export function environmentForCli(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const added = /^PULUMI_(CONFIG|CONFIG_SECRET_KEYS|(NODEJS_)?(ORGANIZATION|PROJECT|STACK|DRY_RUN))$/;
  return Object.fromEntries(Object.entries(env).filter(([name]) => !added.test(name) && name !== COMMAND_VARIABLE));
}

export function pulumiHome(env: NodeJS.ProcessEnv): string {
  return env.PULUMI_HOME || path.join(os.homedir(), ".pulumi");
}

/** Whether `pulumi config set` with no `--stack` would reach this stack. The CLI keeps its choice in a file named after the project's. */
export function isSelected({ project, stack }: StackName, projectFile: string, env: NodeJS.ProcessEnv): boolean {
  try {
    const name = `${project}-${createHash("sha1").update(projectFile).digest("hex")}-workspace.json`;
    const settings = fs.readFileSync(path.join(pulumiHome(env), "workspaces", name), "utf8");
    return settings.includes(`"${stack}"`) || settings.includes(`/${stack}"`);
  } catch {
    return false;
  }
}

/** Set by `guardedUp` to its call's folder. It previews before each update, and holds the update to that. */
export const CALL_VARIABLE = "HOLDFAST_CALL";
/** Set in a preview that Holdfast itself runs, to the stack's full name. */
export const NESTED_VARIABLE = "HOLDFAST_NESTED";

/** Whether this is such a preview. The run that asked for it judges its steps, so a pack has nothing to do there. */
export function isNested(env: NodeJS.ProcessEnv): boolean {
  const stack = stackFrom(env);
  return isPreview(env) && stack !== undefined && env[NESTED_VARIABLE] === fullName(stack);
}
