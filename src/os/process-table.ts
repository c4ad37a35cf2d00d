// Which processes are alive: from /proc on Linux, and from `ps` on macOS and the BSDs. Windows lists none.
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, readlinkSync } from "node:fs";

/** An id alone may have passed to another process, so it goes with the start time. That is empty where it cannot be read. */
export interface ProcessId {
  readonly pid: number;
  readonly started: string;
}

export interface ProcessRow extends ProcessId {
  readonly parent: number;
  /** The id of its session, which it keeps when its parent dies. `ps` tells only that of its process group. */
  readonly leader: number;
}

export type AskSystem = (tool: "ps" | "lsof", args: readonly string[], variables?: NodeJS.ProcessEnv) => string;

export const askSystem: AskSystem = (tool, args, variables) =>
  execFileSync(tool, args, {
    encoding: "utf8",
    timeout: 10_000,
    stdio: ["ignore", "pipe", "ignore"],
    env: { ...process.env, ...variables, PATH: "/bin:/usr/bin:/usr/sbin:/usr/local/sbin" },
  });

/** Nothing, if the process has ended. */
export function procRow(pid: number): ProcessRow | undefined {
  let stat: string;
  try {
    stat = readFileSync(`/proc/${pid}/stat`, "utf8");
  } catch {
    return undefined;
  }
  // The name before these fields may hold spaces and brackets.
  const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  const [state, parent, , session] = fields;
  if (!state || state === "Z") return undefined;
  return { pid, parent: Number(parent), leader: Number(session), started: fields[19] ?? "" };
}

/** The row of one process, or with no `pid` those of all. */
export function psRows(pid?: number, ask = askSystem): ProcessRow[] {
  const which = pid === undefined ? ["-A"] : ["-p", `${pid}`];
  let table: string;
  try {
    table = ask("ps", ["-o", "pid=,ppid=,pgid=,stat=,lstart=", ...which], { LC_ALL: "C", TZ: "UTC" });
  } catch {
    return [];
  }
  const lines = [...table.matchAll(/^ *(\d+) +(\d+) +(\d+) +[^Z ]\S* +(.*\S)/gm)];
  return lines.map(([, id, parent, group, started = ""]) => ({
    pid: Number(id),
    parent: Number(parent),
    leader: Number(group),
    started,
  }));
}

export function listProcesses(): ProcessRow[] {
  if (process.platform === "win32") return [];
  if (process.platform !== "linux") return psRows();
  try {
    const pids = readdirSync("/proc").map(Number).filter(Number.isInteger);
    return pids.flatMap((pid) => procRow(pid) ?? []);
  } catch {
    return [];
  }
}

function rowOf(pid: number): ProcessRow | undefined {
  if (process.platform === "win32") return undefined;
  return process.platform === "linux" ? procRow(pid) : psRows(pid)[0];
}

export function identify(pid: number): ProcessId {
  return { pid, started: rowOf(pid)?.started ?? "" };
}

export function isAlive({ pid, started }: ProcessId): boolean {
  return started ? identify(pid).started === started : exists(pid);
}

function exists(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}

/** Names the boot and the container in which process ids mean what they do here. */
export function processSpace(): string {
  try {
    const boot = readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim();
    return `${boot} ${readlinkSync("/proc/self/ns/pid")}`;
  } catch {
    return "";
  }
}
