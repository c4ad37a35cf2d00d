import type { DestroyOptions, UpOptions } from "@pulumi/pulumi/automation";
import { existsSync } from "node:fs";
import path from "node:path";

interface OwnOptions {
  /** Holdfast's policy configuration: what `--policy-pack-config` reads, or the path of such a file. By default, the project's holdfast.json. */
  settings?: string | Readonly<Record<string, unknown>>;
  /** The longest that the whole call may take before it is stopped. Two hours by default. */
  timeoutMs?: number;
  /** The longest that the engine may be silent with no step in progress. Ten minutes by default. */
  idleMs?: number;
  /** How long steps in progress get to end, once the call is stopped. Thirty seconds by default. */
  graceMs?: number;
  /** First cancel what a killed process on this machine left of a guarded call on this stack. */
  recover?: boolean;
}

export interface GuardedUpOptions extends UpOptions, OwnOptions {
  /** The most pairs of preview and update. Ten by default. */
  maxRounds?: number;
}

export interface GuardedDestroyOptions extends DestroyOptions, OwnOptions {}

const DEFAULT_LIMITS = { timeoutMs: 2 * 60 * 60_000, idleMs: 10 * 60_000, graceMs: 30_000, maxRounds: 10 };
export type Limits = Readonly<typeof DEFAULT_LIMITS>;

// setTimeout fires at once for anything longer.
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export interface Request<Options> {
  /** The options for the SDK. */
  readonly rest: Options;
  readonly limits: Limits;
  /** A path is absolute. */
  readonly settings: OwnOptions["settings"];
  readonly recover: boolean;
}

/** Separates Holdfast's options from the SDK's. `caller` is named in the errors. */
export function readOptions<Options>(
  caller: string,
  options: Options & OwnOptions & { maxRounds?: number },
): Request<Options> {
  const { settings, timeoutMs, idleMs, graceMs, maxRounds, recover, ...rest } = options;
  const given = { timeoutMs, idleMs, graceMs, maxRounds };
  const limits = { ...DEFAULT_LIMITS };
  for (const name of Object.keys(limits) as (keyof Limits)[]) {
    const value = given[name] ?? limits[name];
    if (typeof value !== "number" || !(value > 0)) throw new TypeError(`${caller}: ${name} must be a number above 0.`);
    limits[name] = Math.min(value, LONGEST_TIMER_MS);
  }
  if (!Number.isInteger(maxRounds ?? 1)) throw new TypeError(`${caller}: maxRounds must be a whole number.`);
  if (
    settings !== undefined &&
    (!settings || Array.isArray(settings) || !["string", "object"].includes(typeof settings))
  ) {
    throw new TypeError(`${caller}: settings must be an object keyed by policy name, or the path of a JSON file.`);
  }
  const file = typeof settings === "string" ? path.resolve(settings) : undefined;
  if (file && !existsSync(file)) throw new TypeError(`${caller}: the settings file ${file} does not exist.`);
  return { rest: rest as Options, limits, settings: file ?? settings, recover: recover === true };
}
