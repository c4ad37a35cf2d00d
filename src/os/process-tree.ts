import { execFileSync, spawnSync, type ChildProcess } from "node:child_process";
import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

/** An id alone may have passed to another process, so it goes with the start time. That is empty where it cannot be read. */
export interface ProcessId {
  readonly pid: number;
  readonly started: string;
}

interface Row extends ProcessId {
  readonly parent: number;
}

const POLL_MS = 50;

function orElse<T>(fallback: T, attempt: () => T): T {
  try {
    return attempt();
  } catch {
    return fallback;
  }
}

function procRow(pid: number): Row[] {
  const stat = orElse("", () => readFileSync(`/proc/${pid}/stat`, "utf8"));
  const [state, parent, ...rest] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  return state && state !== "Z" ? [{ pid, parent: Number(parent), started: rest[17] ?? "" }] : [];
}

function psRows(): Row[] {
  const env = { ...process.env, LC_ALL: "C", TZ: "UTC" };
  const table = execFileSync("ps", ["-A", "-o", "pid=,ppid=,stat=,lstart="], { encoding: "utf8", timeout: 5000, env });
  const rows = [...table.matchAll(/^ *(\d+) +(\d+) +[^Z ]\S* +(.*\S)/gm)];
  return rows.map(([, pid, parent, started = ""]) => ({ pid: Number(pid), parent: Number(parent), started }));
}

/** The living processes, or those among `pids`. Windows lists none. */
function rows(pids?: readonly number[]): Row[] {
  if (process.platform === "win32") return [];
  if (process.platform !== "linux") return orElse([], psRows).filter(({ pid }) => pids?.includes(pid) ?? true);
  return (
    pids ??
    orElse([], () => readdirSync("/proc"))
      .map(Number)
      .filter(Number.isInteger)
  ).flatMap(procRow);
}

/** Names the boot and the container in which process ids mean what they do here. */
export function processSpace(): string {
  return orElse(
    "",
    () => `${readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim()} ${readlinkSync("/proc/self/ns/pid")}`,
  );
}

export function identify(pid: number): ProcessId {
  return { pid, started: rows([pid])[0]?.started ?? "" };
}

function exists(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}

export function isAlive({ pid, started }: ProcessId): boolean {
  return started ? identify(pid).started === started : exists(pid);
}

/** `known`, and whatever its living members have started. */
export function withDescendants(known: readonly ProcessId[]): ProcessId[] {
  const table = rows();
  const living = table.filter((row) => known.some(({ pid, started }) => pid === row.pid && started === row.started));
  for (const { pid } of living) living.push(...table.filter((row) => row.parent === pid && !living.includes(row)));
  // The first is the CLI, whose id is still needed after its end.
  const first = known.slice(0, 1);
  return [...first, ...living.filter(({ pid }) => pid !== first[0]?.pid).map(({ pid, started }) => ({ pid, started }))];
}

/** Signals those that are provably the same processes still, and waits up to `waitMs` for them to end. */
export async function signalAll(
  processes: readonly ProcessId[],
  signal: NodeJS.Signals,
  waitMs: number,
): Promise<void> {
  const living = (): ProcessId[] => processes.filter((id) => id.started && isAlive(id));
  for (const { pid } of living()) orElse(false, () => process.kill(pid, signal));
  for (const deadline = Date.now() + waitMs; living().length && Date.now() < deadline;) await sleep(POLL_MS);
}

/** Kills them with their descendants. The engine gives each plugin a process group of its own, so no one signal reaches all. */
export function killAll(processes: readonly ProcessId[]): Promise<void> {
  return signalAll(withDescendants(processes), "SIGKILL", 5000);
}

/** Kills a child at once, with all below it: `pulumi` may be a version manager's shim. */
export function killTree(child: ChildProcess): void {
  if (child.pid === undefined || child.exitCode !== null || child.signalCode !== null) return;
  if (process.platform === "win32")
    spawnSync("taskkill", ["/PID", `${child.pid}`, "/T", "/F"], { timeout: 10_000, windowsHide: true });
  for (const { pid } of withDescendants([identify(child.pid)])) orElse(false, () => process.kill(pid, "SIGKILL"));
}
