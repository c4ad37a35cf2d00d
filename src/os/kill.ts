// Ends processes with all that they started. Pulumi gives each plugin a process group of its own, so no one signal reaches all.
import { spawnSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { isAlive, listProcesses, type ProcessId, type ProcessRow } from "./process-table";

const POLL_MS = 50;
const KILL_WAIT_MS = 5000;
const MOST_ROUNDS = 10;

/** With a negative id, the signal goes to that process group. */
export function sendSignal(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch {
    // It has ended by itself, or is another user's.
  }
}

/** `roots` and what they started, which includes the orphans in their sessions. */
function treeOf(roots: readonly number[], table: readonly ProcessRow[]): Set<number> {
  const tree = new Set(roots);
  // The loop also visits what it adds.
  for (const pid of tree) {
    for (const row of table) {
      if (row.parent === pid || row.leader === pid) tree.add(row.pid);
    }
  }
  return tree;
}

/** `known`, and whatever its living members have started. */
export function withDescendants(known: readonly ProcessId[]): ProcessId[] {
  const table = listProcesses();
  const living = table.filter((row) => known.some(({ pid, started }) => pid === row.pid && started === row.started));
  const tree = treeOf(
    living.map(({ pid }) => pid),
    table,
  );
  // The first is the CLI, whose id is still needed after its end.
  const first = known.slice(0, 1);
  const rest = table.filter(({ pid }) => tree.has(pid) && pid !== first[0]?.pid);
  return [...first, ...rest.map(({ pid, started }) => ({ pid, started }))];
}

/** Signals those that are provably the same processes still, and waits up to `waitMs` for them to end. */
export async function signalAll(
  processes: readonly ProcessId[],
  signal: NodeJS.Signals,
  waitMs: number,
): Promise<void> {
  const living = (): ProcessId[] => processes.filter((id) => id.started && isAlive(id));
  for (const { pid } of living()) sendSignal(pid, signal);
  const deadline = Date.now() + waitMs;
  while (living().length && Date.now() < deadline) await sleep(POLL_MS);
}

/** Kills processes that were noted earlier, with their descendants, and waits for them to end. */
export function killAll(processes: readonly ProcessId[]): Promise<void> {
  return signalAll(withDescendants(processes), "SIGKILL", KILL_WAIT_MS);
}

/** Kills a child and all below it at once. It must be running or have only just ended, since ids are used again. */
export function killTree(root: number): void {
  if (process.platform === "win32") {
    spawnSync("taskkill", ["/PID", `${root}`, "/T", "/F"], { timeout: 10_000, windowsHide: true });
    return;
  }
  const killed = new Set<number>();
  // A process may start another between the listing and the signal.
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const table = listProcesses();
    const tree = treeOf([root, ...killed], table);
    const left = table.filter(({ pid }) => tree.has(pid) && !killed.has(pid));
    if (!left.length) break;
    for (const { pid } of left) {
      sendSignal(pid, "SIGKILL");
      killed.add(pid);
    }
  }
  // Where the system lists no processes, the group is all that can be reached.
  sendSignal(-root, "SIGKILL");
}
