import { once } from "../model/collections";
import { findParent, type ParentProcess } from "../os/find-parent";
import { splitArguments } from "./command-line";
import { toldCommand } from "./told-command";

export type { Command } from "./told-command";

/** The `pulumi` process that started this pack. */
export interface EngineProcess {
  /** Nothing, where the system does not show it. */
  readonly pid: number | undefined;
  /** No other process shares it. */
  readonly identity: string;
  readonly executable: string;
  readonly args: readonly string[];
  readonly cwd: string | undefined;
}

/** Nix installs the CLI as `.pulumi-wrapped`. */
export function isEngine(executable: string): boolean {
  return /(^|[\\/])\.?pulumi(?!-(language|analyzer|resource|holdfast))[^\\/]*$/i.test(executable);
}

export const findEngine = once((): EngineProcess | undefined => engineFrom(findParent(isEngine), process.env));

/** /proc is exact. But `ps` runs the arguments together, `lsof` may be missing, and Windows says nothing. */
export function engineFrom(seen: ParentProcess | undefined, env: NodeJS.ProcessEnv): EngineProcess | undefined {
  const told = Array.isArray(seen?.args) ? undefined : toldCommand(env);
  if (told) return { ...told, pid: seen?.pid };
  if (!seen) return undefined;
  const { pid, started, executable, cwd } = seen;
  const args = typeof seen.args === "string" ? splitArguments(seen.args) : seen.args;
  return { pid, identity: `${pid} ${started}`, executable, args, cwd };
}
