import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { once } from "../model/collections";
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

interface ProcessEntry {
  readonly parent: number;
  readonly executable: string;
  describe(): EngineProcess;
}

/** A language host, a shell and a version manager's shim may stand in between. */
const MOST_ANCESTORS = 8;

/** Windows has no call for another process's folder. */
const PROCESS_TABLES: Partial<Record<NodeJS.Platform, (pid: number) => ProcessEntry | undefined>> = {
  linux: linuxEntry,
  win32: () => undefined,
};

/** Nix installs the CLI as `.pulumi-wrapped`. */
export function isEngine(executable: string): boolean {
  return /(^|[\\/])\.?pulumi(?!-(language|analyzer|resource|holdfast))[^\\/]*$/i.test(executable);
}

/** The nearest ancestor whose executable matches. Nothing, if there is none or the system will not say. */
export function findAncestor(
  matches: (executable: string) => boolean,
  entryOf = PROCESS_TABLES[process.platform] ?? bsdEntry,
): EngineProcess | undefined {
  try {
    for (let pid = process.ppid, depth = 0; pid > 0 && depth < MOST_ANCESTORS; depth++) {
      const entry = entryOf(pid);
      if (!entry) return undefined;
      if (matches(entry.executable)) return entry.describe();
      pid = entry.parent;
    }
  } catch {
    // The callers have safe fallbacks.
  }
  return undefined;
}

export const findEngine = once(() => findAncestor(isEngine));

function linuxEntry(pid: number): ProcessEntry {
  const stat = fs.readFileSync(`/proc/${pid}/stat`, "utf8");
  const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  const executable = fs.readlinkSync(`/proc/${pid}/exe`).replace(/ \(deleted\)$/, "");
  const [command = "", ...args] = fs.readFileSync(`/proc/${pid}/cmdline`, "utf8").split("\0").slice(0, -1);
  return {
    parent: Number(fields[1]),
    // Under an emulator the executable is the emulator's.
    executable: /rosetta|qemu/.test(executable) ? command : executable,
    describe: () => ({
      pid,
      identity: `${pid} ${fields[19]}`,
      executable,
      args,
      cwd: fs.readlinkSync(`/proc/${pid}/cwd`),
    }),
  };
}

function askSystem(tool: string, ...args: string[]): string {
  return execFileSync(tool, args, {
    encoding: "utf8",
    timeout: 10_000,
    stdio: ["ignore", "pipe", "ignore"],
    env: { ...process.env, PATH: "/bin:/usr/bin:/usr/sbin:/usr/local/sbin" },
  });
}

export function bsdEntry(pid: number, ask = askSystem): ProcessEntry {
  const ps = (column: string): string => ask("ps", "-ww", "-o", `${column}=`, "-p", `${pid}`).trim();
  const executable = ps("comm");
  return {
    parent: Number(ps("ppid")),
    executable,
    describe() {
      const line = ps("args");
      const args = splitArguments(
        `${line} `.startsWith(`${executable} `) ? line.slice(executable.length) : line.replace(/^\S+/, ""),
      );
      return { pid, identity: `${pid} ${ps("lstart")}`, executable, args, cwd: bsdFolder(pid, ask) };
    },
  };
}

/** Without `lsof` the rest is still worth having. Outside a UTF-8 locale it writes an accent's bytes as `\xc3\xa9`. */
function bsdFolder(pid: number, ask: typeof askSystem): string | undefined {
  try {
    const folder = /^n(.+)$/m.exec(ask("lsof", "-a", "-d", "cwd", "-p", `${pid}`, "-Fn"))?.[1];
    return folder?.replace(/(?:\\x[89a-f][\da-f])+/g, (bytes) =>
      Buffer.from(bytes.replaceAll("\\x", ""), "hex").toString(),
    );
  } catch {
    return undefined;
  }
}
