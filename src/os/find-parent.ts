import { readFileSync, readlinkSync } from "node:fs";
import { askSystem, procRow, psRows, type AskSystem, type ProcessId, type ProcessRow } from "./process-table";

export interface ParentProcess extends ProcessId {
  readonly executable: string;
  /** `ps` gives them only as one line. */
  readonly args: readonly string[] | string;
  readonly cwd: string | undefined;
}

/** How one system describes a process. Any of these may throw. */
interface ProcessReader {
  row(pid: number): ProcessRow | undefined;
  executable(pid: number): string;
  args(pid: number, executable: string): ParentProcess["args"];
  cwd(pid: number): string | undefined;
}

/** A language host, a shell and a version manager's shim may stand in between. */
const MOST_LEVELS = 8;

/** The nearest process above this one whose executable matches. Nothing, if there is none or the system will not say. */
export function findParent(
  matches: (executable: string) => boolean,
  reader = systemReader(),
): ParentProcess | undefined {
  if (!reader) return undefined;
  try {
    let pid = process.ppid;
    for (let level = 0; pid > 0 && level < MOST_LEVELS; level++) {
      const row = reader.row(pid);
      if (!row) return undefined;
      const executable = reader.executable(pid);
      if (matches(executable))
        return { pid, started: row.started, executable, args: reader.args(pid, executable), cwd: reader.cwd(pid) };
      pid = row.parent;
    }
  } catch {
    // The callers have safe fallbacks.
  }
  return undefined;
}

/** Windows has no call for another process's folder. */
function systemReader(): ProcessReader | undefined {
  if (process.platform === "win32") return undefined;
  return process.platform === "linux" ? procReader() : psReader(askSystem);
}

function procReader(): ProcessReader {
  const words = (pid: number): string[] => readFileSync(`/proc/${pid}/cmdline`, "utf8").split("\0").slice(0, -1);
  return {
    row: procRow,
    executable(pid) {
      const executable = readlinkSync(`/proc/${pid}/exe`).replace(/ \(deleted\)$/, "");
      // Under an emulator the executable is the emulator's.
      return /rosetta|qemu/.test(executable) ? (words(pid)[0] ?? "") : executable;
    },
    args: (pid) => words(pid).slice(1),
    cwd: (pid) => readlinkSync(`/proc/${pid}/cwd`),
  };
}

export function psReader(ask: AskSystem): ProcessReader {
  const column = (pid: number, name: string): string => ask("ps", ["-ww", "-o", `${name}=`, "-p", `${pid}`]).trim();
  return {
    row: (pid) => psRows(pid, ask)[0],
    executable: (pid) => column(pid, "comm"),
    args(pid, executable) {
      const line = column(pid, "args");
      return `${line} `.startsWith(`${executable} `) ? line.slice(executable.length) : line.replace(/^\S+/, "");
    },
    cwd: (pid) => folderFromLsof(pid, ask),
  };
}

/** Without `lsof` the rest is still worth having. Outside a UTF-8 locale it writes an accent's bytes as `\xc3\xa9`. */
function folderFromLsof(pid: number, ask: AskSystem): string | undefined {
  try {
    const folder = /^n(.+)$/m.exec(ask("lsof", ["-a", "-d", "cwd", "-p", `${pid}`, "-Fn"]))?.[1];
    return folder?.replace(/(?:\\x[89a-f][\da-f])+/g, (bytes) =>
      Buffer.from(bytes.replaceAll("\\x", ""), "hex").toString(),
    );
  } catch {
    return undefined;
  }
}
