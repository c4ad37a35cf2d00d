import type { Stack } from "@pulumi/pulumi/automation";
import { killAll, signalAll, withDescendants } from "../os/kill";
import { Cli } from "./cli";
import { messageOf } from "./errors";
import type { CallRecord, Entry, Operation } from "./record";

const COMMAND_MS = 30_000;
const CLOCK_SLACK_MS = 1000;
/** A CLI that outlives its owner may take the lock after the record's last word. */
const ORPHAN_SLACK_MS = 60_000;
const LOCKED = /the stack is currently locked by (\d+) lock/;
const NOT_LOCKED = /Target .* could not be found/;
const LOCK = /: created by .*@(\S+) \(pid (\d+)\) at (\S+)/g;

// No command lists a self-managed backend's locks, but any that needs the lock does when refused. This one can change nothing.
const PROBE = [
  "refresh",
  "--yes",
  "--expect-no-changes",
  "--target",
  "urn:pulumi:none::none::holdfast:index:Nothing::none",
];

async function holdsEveryLock(
  stack: Stack,
  { host, written }: Entry,
  operation: Operation,
  configFile: string | undefined,
): Promise<boolean> {
  const probe = new Cli(stack).run([...PROBE, ...(configFile ? ["--config-file", configFile] : [])], COMMAND_MS);
  const refusal = await probe.then(
    () => "",
    (error: unknown) => {
      if (LOCKED.test(messageOf(error)) || NOT_LOCKED.test(messageOf(error))) return messageOf(error);
      throw error;
    },
  );
  const count = Number(LOCKED.exec(refusal)?.[1] ?? 0);
  const locks = [...refusal.matchAll(LOCK)].map(([, lockHost, pid, time = ""]) => ({
    lockHost,
    pid: Number(pid),
    time: Date.parse(time),
  }));
  const isOwn = ({ lockHost, pid, time }: (typeof locks)[number]): boolean =>
    lockHost === host &&
    operation.processes.some((id) => id.pid === pid) &&
    time >= operation.since - CLOCK_SLACK_MS &&
    time <= written + ORPHAN_SLACK_MS;
  return count > 0 && locks.length >= count && locks.every(isOwn);
}

async function isLatestInProgress(stack: Stack, version: number): Promise<boolean> {
  const history = await new Cli(stack).run(["stack", "history", "--json", "--page-size", "1"], COMMAND_MS);
  const [latest] = JSON.parse(history) as { version?: number; result?: string }[];
  return latest?.version === version && latest.result === "in-progress";
}

/** `pulumi cancel` removes every lock, whoever holds it, so it runs only when the recorded update is all that holds the stack. */
export async function releaseLock(stack: Stack, entry: Entry, configFile: string | undefined): Promise<void> {
  const { operation } = entry;
  if (!operation?.isUpdate) return;
  const isOwn =
    operation.version === undefined
      ? holdsEveryLock(stack, entry, operation, configFile)
      : isLatestInProgress(stack, operation.version);
  if (await isOwn) await new Cli(stack).run(["cancel", "--yes"], COMMAND_MS);
}

/** Ends what a killed process left running, releases its lock and removes its files. */
export async function recover(
  stack: Stack,
  record: CallRecord,
  graceMs: number,
  configFile: string | undefined,
): Promise<void> {
  const processes = record.sharesProcesses ? withDescendants(record.entry.operation?.processes ?? []) : [];
  await signalAll(processes.slice(0, 1), "SIGINT", graceMs);
  await killAll(processes);
  await releaseLock(stack, record.entry, configFile);
  record.remove();
}
