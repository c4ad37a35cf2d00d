// The engine tells a pack neither its folder nor its arguments. The wrapper and `guardedUp` know both, and pass them on.
import { isRecord } from "../model/values";
import { CommandLine } from "./command-line";
import { COMMAND_VARIABLE, stackFrom } from "./environment";
import { PROJECT_VARIABLE, projectNameAbove } from "./project";

/** No process starts with a longer variable. */
const MOST_BYTES = process.platform === "win32" ? 30_000 : 120_000;

/** A command that is about to run. `cwd` is the folder that it works in, after any `--cwd`. */
export interface Command {
  readonly executable: string;
  readonly args: readonly string[];
  readonly cwd: string;
}

export interface ToldCommand extends Command {
  /** No other command shares it. */
  readonly identity: string;
}

/** The variables to add to a command's environment. */
export function variablesTelling(command: Command): NodeJS.ProcessEnv {
  const text = JSON.stringify({ ...command, identity: `${process.pid} ${process.hrtime.bigint()}` });
  if (Buffer.byteLength(text) <= MOST_BYTES) return { [COMMAND_VARIABLE]: text };
  return { [COMMAND_VARIABLE]: "", [PROJECT_VARIABLE]: command.cwd };
}

/** Nothing, if it is of another project or stack: a program that runs Pulumi itself hands the variable down. */
export function toldCommand(env: NodeJS.ProcessEnv): ToldCommand | undefined {
  const told = parse(env[COMMAND_VARIABLE]);
  const stack = stackFrom(env);
  if (!told || !stack || projectNameAbove(told.cwd) !== stack.project) return undefined;
  const [named] = new CommandLine(told.args, env).values("stack");
  return !named || named.split("/").at(-1) === stack.stack ? told : undefined;
}

function parse(text = ""): ToldCommand | undefined {
  try {
    const told: unknown = JSON.parse(text);
    if (!isRecord(told) || !Array.isArray(told.args)) return undefined;
    const texts = [told.executable, told.cwd, told.identity, ...told.args];
    return texts.every((each) => typeof each === "string") ? (told as unknown as ToldCommand) : undefined;
  } catch {
    return undefined;
  }
}
