import { once } from "../model/collections";
import { findParent } from "../os/find-parent";
import { splitArguments } from "./command-line";

/** The `pulumi` process that started this pack. */
export interface EngineProcess {
  readonly pid: number;
  /** Its ID and start time, which no other process shares. */
  readonly identity: string;
  readonly executable: string;
  readonly args: readonly string[];
  readonly cwd: string | undefined;
}

/** A command that is about to run. `cwd` is the folder that it works in, after any `--cwd`. */
export type Command = Pick<EngineProcess, "executable" | "args"> & { readonly cwd: string };

/** Nix installs the CLI as `.pulumi-wrapped`. */
export function isEngine(executable: string): boolean {
  return /(^|[\\/])\.?pulumi(?!-(language|analyzer|resource|holdfast))[^\\/]*$/i.test(executable);
}

export const findEngine = once((): EngineProcess | undefined => {
  const engine = findParent(isEngine);
  if (!engine) return undefined;
  const { pid, started, executable, cwd } = engine;
  const args = typeof engine.args === "string" ? splitArguments(engine.args) : engine.args;
  return { pid, identity: `${pid} ${started}`, executable, args, cwd };
});
