import type { ProjectSettings, Stack } from "@pulumi/pulumi/automation";
import { createHash } from "node:crypto";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { hostname, tmpdir } from "node:os";
import path from "node:path";
import { variablesOf } from "../pulumi/automation-internals";
import { pulumiHome } from "../pulumi/environment";
import { identify, isAlive, processSpace, type ProcessId } from "../os/process-table";

/** What proves that a preview or an update is one of `guardedUp`'s. */
export interface Operation {
  readonly isUpdate: boolean;
  readonly since: number;
  /** The CLI first, then its plugins. */
  readonly processes: readonly ProcessId[];
  /** The update's number in Pulumi Cloud. */
  readonly version?: number | undefined;
}

export interface Entry {
  readonly host: string;
  readonly space: string;
  readonly owner: ProcessId;
  readonly written: number;
  readonly operation?: Operation | undefined;
}

const FILE = "record.json";
/** The record is rewritten every second while the CLI runs. That is the only sign of life from another container. */
const STALE_MS = 60_000;

/** Where the calls on one stack keep their folders: in Pulumi's home, which is private and outlasts a restart. */
function placeOf(stack: Stack, project: ProjectSettings): { home: string; prefix: string } {
  const env = { ...process.env, ...variablesOf(stack) };
  const key = JSON.stringify([env.PULUMI_BACKEND_URL || project.backend?.url, project.name, stack.name]);
  return {
    home: path.resolve(stack.workspace.workDir, pulumiHome(env)),
    prefix: `holdfast-up-${createHash("sha256").update(key).digest("hex").slice(0, 16)}-`,
  };
}

/** A home that cannot be written costs only the chance to recover. */
function newFolder(home: string, prefix: string): string {
  try {
    mkdirSync(home, { recursive: true });
    return mkdtempSync(path.join(home, prefix));
  } catch {
    return mkdtempSync(path.join(tmpdir(), prefix));
  }
}

/** One call's folder: its plan, its settings, and a note of what it is running, for whoever has to clean up after a kill. */
export class CallRecord {
  private constructor(
    readonly folder: string,
    public entry: Entry,
  ) {}

  static open(stack: Stack, project: ProjectSettings): CallRecord {
    const { home, prefix } = placeOf(stack, project);
    const entry = { host: hostname(), space: processSpace(), owner: identify(process.pid), written: 0 };
    const record = new CallRecord(newFolder(home, prefix), entry);
    record.note(undefined);
    return record;
  }

  /** The records of this stack whose process, on this machine, is gone. */
  static abandoned(stack: Stack, project: ProjectSettings): CallRecord[] {
    const { home, prefix } = placeOf(stack, project);
    return (existsSync(home) ? readdirSync(home) : [])
      .filter((name) => name.startsWith(prefix))
      .flatMap((name) => {
        try {
          const folder = path.join(home, name);
          const record = new CallRecord(folder, JSON.parse(readFileSync(path.join(folder, FILE), "utf8")) as Entry);
          const { host, owner, written } = record.entry;
          return host === hostname() && (record.sharesProcesses ? !isAlive(owner) : Date.now() - written > STALE_MS)
            ? [record]
            : [];
        } catch {
          return []; // What cannot be read proves nothing.
        }
      });
  }

  /** Its process ids mean the same here. */
  get sharesProcesses(): boolean {
    return this.entry.space === processSpace();
  }

  note(operation: Operation | undefined): void {
    this.entry = { ...this.entry, operation, written: Date.now() };
    const file = path.join(this.folder, FILE);
    try {
      writeFileSync(`${file}.new`, JSON.stringify(this.entry));
      renameSync(`${file}.new`, file);
    } catch {
      // A full disk costs only the chance to recover, which is no reason to break off an update.
    }
  }

  remove(): void {
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 3 });
  }
}
