import { inspect } from "node:util";
import { plain, quoted } from "../model/escape";
import { parseUrn } from "../model/urn";
import type { Finding, Step } from "../pulumi/event-log";

export type FailureReason = "blocked" | "program" | "engine" | "plan" | "timeout" | "aborted";

/** Why a preview or an update did not succeed. */
export interface Failure {
  readonly reason: FailureReason;
  readonly message: string;
  readonly cause?: unknown;
}

export interface Progress {
  readonly phase: "preview" | "update";
  readonly findings: readonly Finding[];
  readonly steps: readonly Step[];
  /** What could not be cleaned up. */
  readonly leftover?: string | undefined;
}

const STEPS_SHOWN = 20;

export function messageOf(thrown: unknown): string {
  const message = typeof thrown === "string" ? thrown : (thrown as { message?: unknown } | null | undefined)?.message;
  return typeof message === "string" && message ? message : inspect(thrown, { depth: 0 });
}

export function describeResource(urn: string): string {
  const parts = parseUrn(urn);
  return plain(parts ? `${parts.type} ${quoted(parts.name)}` : urn);
}

/** The first few lines, indented, and a count of the rest. */
export function listed(lines: readonly string[], most = STEPS_SHOWN): string {
  const rest = lines.length > most ? [`and ${lines.length - most} more`] : [];
  return [...lines.slice(0, most), ...rest].map((line) => line.replace(/^/gm, "  ")).join("\n");
}

function describeSteps(steps: readonly Step[]): string {
  if (!steps.length) return "No resource was changed.";
  const lines = steps.map(
    ({ op, urn, status }) => `${op} ${describeResource(urn)}${status === "done" ? "" : ` (${status})`}`,
  );
  return `Steps that ran:\n${listed(lines)}`;
}

/** The message starts with the real error, which is also the `cause`. */
export class GuardedUpError extends Error {
  override readonly name: string = "GuardedUpError";
  readonly reason: FailureReason;
  readonly phase: Progress["phase"];
  /** The violations of the last preview or update, advisory ones too. */
  readonly findings: readonly Finding[];
  /** The changes of every update that this call ran, in order. */
  readonly steps: readonly Step[];

  constructor({ reason, message, cause }: Failure, { phase, findings, steps, leftover }: Progress) {
    super(
      [message, describeSteps(steps), ...(leftover ? [leftover] : [])].join("\n\n"),
      cause === undefined ? undefined : { cause },
    );
    this.reason = reason;
    this.phase = phase;
    this.findings = findings;
    this.steps = steps;
  }
}

/** A mandatory policy, of Holdfast or of another pack, stopped the deployment. */
export class PolicyBlockedError extends GuardedUpError {
  override readonly name = "PolicyBlockedError";
}

/** Callers tell these by their class, so they pass through as the SDK would throw them. */
const SDK_ERRORS = ["ConcurrentUpdateError", "StackNotFoundError"];

export function errorFor(failure: Failure, progress: Progress): Error {
  const { reason, cause } = failure;
  if (reason === "engine" && !progress.steps.length && SDK_ERRORS.includes((cause as Error | undefined)?.name ?? ""))
    return cause as Error;
  return new (reason === "blocked" ? PolicyBlockedError : GuardedUpError)(failure, progress);
}
