// All that Holdfast knows of the Automation API beyond its documented interface. Any part of it may be missing.
import type { Stack } from "@pulumi/pulumi/automation";
import type { AsyncLocalStorage } from "node:async_hooks";
import type { ChildProcess } from "node:child_process";
import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { realpathSync } from "node:fs";
import * as path from "node:path";
import { cliBehind } from "./find-cli";
import { variablesTelling } from "./told-command";

type Listener = ((text: string) => void) | undefined;
type Run = (
  args: string[],
  cwd: string,
  env: object,
  onOutput?: Listener,
  onError?: Listener,
  signal?: AbortSignal,
) => Output;
export type Output = Promise<{ stdout: string }>;
/** Starts one of the SDK's commands. Where its process cannot be had, only the signal stops it. */
export type Start = (signal: AbortSignal) => { output: Output; child: ChildProcess | undefined };

interface SdkCommand {
  readonly command?: string;
  readonly run: Run;
}

const commandOf = (stack: Stack): SdkCommand => stack.workspace.pulumiCommand as unknown as SdkCommand;

/** Runs Pulumi's own CLI, and tells the pack of it. The wrapper would judge the command again, under other settings. */
function runUnwrapped(sdk: SdkCommand, ...[args, cwd, env, ...rest]: Parameters<Run>): Output {
  if (!sdk.command) return sdk.run(args, cwd, env, ...rest);
  const behind = cliBehind(sdk.command, { ...process.env, ...env });
  const told = variablesTelling({ executable: behind ?? sdk.command, args, cwd: path.resolve(cwd) });
  // For an absolute path the SDK puts its folder first on the PATH, where it could hide the program's own Python or Node.
  const command = behind && (process.platform === "win32" ? behind : `./${path.relative(realpathSync(cwd), behind)}`);
  const unwrapped = command ? (Object.create(sdk, { command: { value: command } }) as SdkCommand) : sdk;
  return unwrapped.run(args, cwd, { ...env, ...told }, ...rest);
}

/** A view of the stack whose commands `supervise` starts, with more variables. The stack itself is left as it is. */
export function supervised(stack: Stack, variables: NodeJS.ProcessEnv, supervise: (start: Start) => Output): Stack {
  const command = commandOf(stack);
  const run: Run = (args, cwd, env, onOutput, onError) =>
    supervise((signal) => {
      // The SDK does not give out the process that it starts, but Node announces every one.
      let child: ChildProcess | undefined;
      const note = (message: unknown): void => void (child ??= (message as { process: ChildProcess }).process);
      subscribe("child_process", note);
      try {
        const output = runUnwrapped(command, args, cwd, { ...env, ...variables }, onOutput, onError, signal);
        return { output: output.finally(forgetOutsideLeaks), child };
      } finally {
        unsubscribe("child_process", note);
      }
    });
  const pulumiCommand = Object.create(command, { run: { value: run } }) as unknown;
  const workspace = Object.create(stack.workspace, { pulumiCommand: { value: pulumiCommand } }) as unknown;
  return Object.create(stack, { workspace: { value: workspace } }) as Stack;
}

/** What the SDK adds to this process's environment for a command on the stack. */
export function variablesOf({ workspace }: Stack): Record<string, string> {
  return { ...(workspace.pulumiHome ? { PULUMI_HOME: workspace.pulumiHome } : {}), ...workspace.envVars };
}

/** The path or name of the CLI that the SDK runs, past Holdfast's wrapper. */
export function cliOf(stack: Stack): string {
  const { command } = stack.workspace.pulumiCommand;
  return cliBehind(command, { ...process.env, ...variablesOf(stack) }) ?? command;
}

/** Runs a command on the stack that the SDK has no method for. */
export function runOn(stack: Stack, args: readonly string[]): Output {
  return commandOf(stack).run([...args, "--stack", stack.name], stack.workspace.workDir, variablesOf(stack));
}

/** The SDK's state for one run of an inline program. */
export interface ProgramState {
  readonly terminated?: boolean;
  readonly leakCandidates?: Set<unknown>;
  readonly callbacks?: { shutdown?: () => void };
  readonly settings?: {
    readonly options?: { readonly project?: string; readonly stack?: string };
    readonly monitor?: { signalAndWaitForShutdown?: (request: unknown, done: (error: null) => void) => void };
  };
}

interface Holder {
  asyncLocalStorage?: AsyncLocalStorage<ProgramState>;
}

const shared = globalThis as Holder & { globalStore?: ProgramState };
const listening = new WeakSet<ProgramState>();
const storages = new Set<AsyncLocalStorage<ProgramState>>();

/** Finds where the loaded copies of the SDK keep their runs: recent ones share a global, and each older one has its own. */
export function findSdkCopies(): void {
  const modules = Object.keys(require.cache ?? {}).filter((file) => /[\\/]runtime[\\/]state\.js$/.test(file));
  for (const holder of [shared, ...modules.map((file) => require.cache[file]?.exports as Holder | undefined)]) {
    if (holder?.asyncLocalStorage) storages.add(holder.asyncLocalStorage);
  }
}

/** The run that the calling code belongs to, if any. */
export function currentProgram(): ProgramState | undefined {
  for (const storage of storages) {
    const state = storage.getStore();
    if (state) return state;
  }
  return undefined;
}

/** After a success the SDK throws if any Output made outside a program is pending, and then leaves its servers listening. */
function forgetOutsideLeaks(): void {
  if (!currentProgram()) shared.globalStore?.leakCandidates?.clear();
}

/** The engine starts deleting when a program says that it is complete, which the SDK says even after an unhandled rejection. */
export function withholdCompletion(state: ProgramState): void {
  const monitor = state.settings?.monitor;
  if (monitor) monitor.signalAndWaitForShutdown = (_, done) => done(null);
}

export function isRunOf({ settings }: ProgramState, names: { project: string; stack: string }): boolean {
  return settings?.options?.project === names.project && settings.options.stack === names.stack;
}

/** Whether the engine has stopped serving the run. */
export const isTerminated = (state: ProgramState | undefined): boolean => state?.terminated === true;

/** Closes the server for the run's transforms and hooks, which the SDK leaves listening after a failure. */
export const closeCallbacks = (state: ProgramState): void => state.callbacks?.shutdown?.();

/** The SDK adds one listener to the process for each run, from inside that run. This is the run, if that is happening now. */
export function programAddingListener(event: string | symbol): ProgramState | undefined {
  const state = currentProgram();
  if (event !== "unhandledRejection" || !state || listening.has(state)) return undefined;
  listening.add(state);
  return state;
}
