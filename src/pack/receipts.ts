import { createHash } from "node:crypto";
import * as fs from "node:fs";
import * as path from "node:path";
import type { Deployed } from "../model/resources";
import { fullName, type StackName } from "../model/stack-name";
import { isRecord } from "../model/values";
import { pulumiHome } from "../pulumi/environment";
import { readSmallFile } from "../os/files";

export const RECEIPT_MINUTES = 30;
const RECEIPT_VERSION = 1;

/** Proof that a preview ran to its end. It holds hashes of URNs, IDs and times, and no resource's values. */
export interface Receipt {
  readonly version: number;
  readonly at: number;
  /** Whether no mandatory policy had a finding. */
  readonly clean: boolean;
  /** Which resources were deployed, and when each last changed. A refresh moves only the second. */
  readonly members: string;
  readonly revisions: string;
  /** Its targets, configuration file and policy settings. */
  readonly scope: string;
}

export type Described = Omit<Receipt, "version" | "clean">;

const hash = (lines: readonly string[]): string =>
  createHash("sha256").update(lines.toSorted().join("\n")).digest("hex");

export function describeRun(deployed: readonly Deployed[], scopeFlags: readonly string[]): Described {
  return {
    at: Date.now(),
    members: hash(deployed.map(({ urn, id }) => `${urn} ${id}`)),
    revisions: hash(deployed.map(({ urn, modified }) => `${urn} ${modified}`)),
    scope: hash(scopeFlags),
  };
}

/** The last preview of one stack on this machine, under this pack: another that has these policies keeps its own. */
export class Receipts {
  readonly #file: string;

  constructor(stack: StackName, env: NodeJS.ProcessEnv) {
    this.#file = path.join(
      pulumiHome(env),
      "holdfast",
      "previews",
      `${hash([fullName(stack), process.cwd()]).slice(0, 32)}.json`,
    );
  }

  write(receipt: Omit<Receipt, "version">): void {
    fs.mkdirSync(path.dirname(this.#file), { recursive: true, mode: 0o700 });
    fs.writeFileSync(this.#file, JSON.stringify({ version: RECEIPT_VERSION, ...receipt }), { mode: 0o600 });
  }

  canBeWritten(): boolean {
    try {
      this.write({ ...describeRun([], []), clean: false });
      fs.rmSync(this.#file, { force: true });
      return true;
    } catch {
      return false;
    }
  }

  /** A receipt vouches for one update. One that is cut short or of another format vouches for none. */
  take(): Receipt | undefined {
    const file = readSmallFile(this.#file, 4096);
    if (!file) return undefined;
    try {
      fs.rmSync(this.#file, { force: true });
      const receipt: unknown = "bytes" in file ? JSON.parse(file.bytes.toString()) : undefined;
      return isRecord(receipt) && receipt.version === RECEIPT_VERSION ? (receipt as unknown as Receipt) : undefined;
    } catch {
      return undefined;
    }
  }
}

/**
 * Why a receipt does not vouch for this update. Nothing, if it does. An update that was `previewed` by its own command
 * has passed, and its receipt only tells whether the state has changed since.
 */
export function shortfall(
  receipt: Receipt | undefined,
  update: Described,
  { refreshes, previewed }: { refreshes: boolean; previewed: boolean },
): string | undefined {
  if (previewed && (!receipt || refreshes)) return undefined;
  if (!receipt) return "no preview of this stack ran to its end on this machine since its last update";
  if (!previewed && !receipt.clean) return "the last preview had findings";
  const age = update.at - receipt.at;
  if (!previewed && !(age >= 0 && age <= RECEIPT_MINUTES * 60_000))
    return `the last preview is more than ${RECEIPT_MINUTES} minutes old`;
  if (receipt.members !== update.members || (!refreshes && receipt.revisions !== update.revisions))
    return "the deployed state has changed since the last preview";
  return receipt.scope === update.scope ? undefined : "the last preview had other targets, settings or configuration";
}
