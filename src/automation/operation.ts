import type { EngineEvent, Stack, UpOptions } from "@pulumi/pulumi/automation";
import { EventLog } from "../pulumi/event-log";
import { Cli } from "./cli";
import { diagnose } from "./diagnose";
import type { Failure, Progress } from "./errors";
import { InlineProgram } from "./inline-program";
import type { Limits } from "./options";
import type { CallRecord, Operation } from "./record";

/** What every preview and update of one call shares. */
export interface Call {
  readonly stack: Stack;
  readonly project: string;
  readonly limits: Limits;
  readonly record: CallRecord;
  /** Added to the environment of the CLI, and so of the pack. */
  readonly variables: NodeJS.ProcessEnv;
  /** Aborts with a Failure as its reason. */
  readonly stopped: AbortSignal;
}

export type Outcome<T> = { readonly log: EventLog } & (
  { readonly result: T; readonly failure?: undefined } | { readonly failure: Failure; readonly mayHoldLock: boolean }
);

/** A failed run that has been this quiet, with no step in progress, is waiting for a program that will not end. */
const FAILED_QUIET_MS = 2000;
const PERMALINK = /^View (?:Live|in Browser)\b.*\/updates\/(\d+)\b/m;
const PERMALINK_WITHIN = 4096;

export function seconds(ms: number): string {
  return `${Math.round(ms / 100) / 10} s`;
}

/** Runs one preview or update. It always settles, and leaves no process or listener. */
export async function operate<T>(
  { stack, project, limits, record, stopped, variables }: Call,
  phase: Progress["phase"],
  options: UpOptions,
  start: (stack: Stack, options: UpOptions) => Promise<T>,
): Promise<Outcome<T>> {
  const log = new EventLog(phase === "preview");
  let operation: Operation = { isUpdate: phase === "update", since: Date.now(), processes: [] };
  const note = (news: Partial<Operation>): void => record.note((operation = { ...operation, ...news }));
  const cli = new Cli(stack, variables, (processes) => note({ processes }));

  let stop: Failure | undefined;
  let silence: NodeJS.Timeout | undefined;
  let ended = false;
  const interrupt = (why?: Failure): void => {
    // The first cause wins: a program that has already failed is the reason, and one that fails from now on is an echo.
    if (!inline?.errors.length) stop ??= why;
    cli.stop(limits.graceMs);
  };
  const hasFailed = (): boolean =>
    Boolean(inline?.errors.length) || (log.errors.length > 0 && !options.continueOnError);
  const watchSilence = (): void => {
    clearTimeout(silence);
    if (ended || log.busy || log.summarised) return;
    const message = `The program did not finish: the ${phase} was silent for ${seconds(limits.idleMs)} with no step in progress (idleMs).`;
    silence = hasFailed()
      ? setTimeout(interrupt, FAILED_QUIET_MS)
      : setTimeout(interrupt, limits.idleMs, { reason: "timeout", message });
  };
  let failureSeen = false;
  // A failed program that goes on logging, or failing, is not making progress.
  const onActivity = (isStep: boolean): void => {
    if (isStep || !failureSeen) watchSilence();
    failureSeen = hasFailed();
  };

  const program = options.program ?? stack.workspace.program;
  const inline =
    program &&
    new InlineProgram(program, { project, stack: stack.name.split("/").at(-1) ?? "" }, () => onActivity(false));
  const onEvent = (event: EngineEvent): void => {
    log.add(event);
    if (event.preludeEvent) cli.track();
    onActivity(!event.diagnosticEvent && !event.stdoutEvent);
    options.onEvent?.(event);
  };
  let opening = "";
  const onOutput = (text: string): void => {
    if (operation.version === undefined && opening.length < PERMALINK_WITHIN) {
      const version = PERMALINK.exec((opening += text).slice(0, opening.lastIndexOf("\n") + 1))?.[1];
      if (version) note({ version: Number(version) });
    }
    options.onOutput?.(text);
  };
  const onStop = (): void => interrupt(stopped.reason as Failure);

  note({});
  watchSilence();
  stopped.addEventListener("abort", onStop);
  if (stopped.aborted) onStop();
  const work = (async () =>
    start(cli.stack, { ...options, program: inline?.run, onEvent, onOutput, signal: undefined }))();
  const [settled] = await Promise.allSettled([cli.finish(work)]);
  ended = true;
  clearTimeout(silence);
  stopped.removeEventListener("abort", onStop);
  await inline?.close({ isFinal: phase === "update" && settled.status === "fulfilled" && !inline.errors.length });

  const programErrors = stop ? [] : (inline?.errors ?? []);
  if (settled.status === "fulfilled" && !inline?.errors.length) return { log, result: settled.value };
  const commandError: unknown = settled.status === "rejected" ? settled.reason : undefined;
  const mayHoldLock = cli.killed || (log.started && !log.summarised);
  return { log, failure: diagnose({ log, programErrors, stop, commandError }), mayHoldLock };
}
