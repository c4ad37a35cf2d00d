import type { PulumiFn } from "@pulumi/pulumi/automation";
import { setImmediate as nextTurn } from "node:timers/promises";
import {
  closeCallbacks,
  currentProgram,
  findSdkCopies,
  isRunOf,
  isTerminated,
  programAddingListener,
  withholdCompletion,
  type ProgramState,
} from "../pulumi/automation-internals";
import { messageOf } from "./errors";
import { ignoreLateRejections } from "./late-rejections";

type Handler = (error: unknown) => void;

const EVENTS = ["uncaughtException", "unhandledRejection"] as const;
const ENGINE_GONE = /Resource monitor is terminating|resource monitor shut down/;
const FAILED_CALL = /^failed to (register new|read) resource /;

const running = new Set<InlineProgram>();
/** The SDK's handler for each run. It logs an error to the engine and fails the run. */
const sdkHandlers = new Map<ProgramState, Handler>();

/** The SDK's listeners blame their run for every error in the process, and stay if the program never ends. `route` stands in for them. */
function takeOver(event: string | symbol, listener: Handler): void {
  const state = programAddingListener(event);
  if (!state || ![...running].some((program) => program.awaits(state))) return;
  sdkHandlers.set(state, listener);
  queueMicrotask(() => EVENTS.forEach((name) => process.off(name, listener)));
}

function route(event: (typeof EVENTS)[number], error: unknown): void {
  const state = currentProgram();
  const owner = state && [...running].find((program) => program.state === state);
  if (owner) return owner.fail(error, "unhandled");
  if (state && sdkHandlers.has(state)) return sdkHandlers.get(state)?.(error);
  if (process.listenerCount(event) > 1) return;
  // But for this listener the process would have ended, so the error must not pass unseen. With no run's state, it could be any run's.
  if (state) process.emitWarning(`A Pulumi program failed after its run had ended: ${messageOf(error)}`);
  else for (const program of running) program.fail(error, "unhandled");
}

const LISTENERS: readonly (readonly [string, Parameters<typeof process.on>[1]])[] = [
  ["newListener", takeOver],
  ...EVENTS.map((event) => [event, (error: unknown) => route(event, error)] as const),
];

/** Watches one run of an inline program, from before the engine starts until `close`. */
export class InlineProgram {
  state: ProgramState | undefined;
  /** The runs that the pack asks for while this one is in progress. Their errors reach it through the engine. */
  private readonly previews: ProgramState[] = [];
  private readonly thrown: unknown[] = [];
  private readonly unhandled = new Set<unknown>();

  constructor(
    private readonly program: PulumiFn,
    private readonly names: { readonly project: string; readonly stack: string },
    private readonly onFailure: () => void,
  ) {
    findSdkCopies();
    if (!running.size) for (const [event, listener] of LISTENERS) process.on(event, listener);
    running.add(this);
  }

  /** What to give the SDK in the program's place. */
  readonly run: PulumiFn = async () => {
    const state = currentProgram();
    if (this.state && state) {
      this.previews.push(state);
      return this.program();
    }
    this.state = state;
    try {
      if (this.errors.length) throw this.errors[0];
      return await this.program();
    } catch (error) {
      this.fail(error, "thrown");
      throw error;
    }
  };

  /** The likeliest cause first: what was thrown, the program's own rejections, then its failed calls to the engine. */
  get errors(): unknown[] {
    const isCall = (error: unknown): number => Number(FAILED_CALL.test(messageOf(error)));
    return [...this.thrown, ...[...this.unhandled].sort((a, b) => isCall(a) - isCall(b))];
  }

  /** Until the program starts, only the names tell its run from others. */
  awaits(state: ProgramState): boolean {
    return !this.state && isRunOf(state, this.names);
  }

  fail(error: unknown, how: "thrown" | "unhandled"): void {
    const { state } = this;
    if (state) {
      withholdCompletion(state);
      // The handler reads `message` of whatever it is given.
      sdkHandlers.get(state)?.(error ?? new Error(messageOf(error)));
    }
    // Once the engine has stopped, for a reason of its own, all that follows is an echo.
    if (!isTerminated(state) && !ENGINE_GONE.test(messageOf(error))) {
      if (how === "thrown") this.thrown.push(error);
      else this.unhandled.add(error);
    }
    this.onFailure();
  }

  /** What the final, successful run leaves going is the caller's affair, as after `stack.up`. */
  async close({ isFinal }: { isFinal: boolean }): Promise<void> {
    const isOthers = (state: ProgramState): boolean =>
      [...running].some((other) => other !== this && (other.state === state || other.awaits(state)));
    const states = this.state
      ? [this.state]
      : [...sdkHandlers.keys()].filter((state) => this.awaits(state) && !isOthers(state));
    if (!isFinal) states.forEach(ignoreLateRejections);
    this.previews.forEach(ignoreLateRejections);
    // Rejections that Node has already queued still need a listener.
    await nextTurn();
    for (const state of [...states, ...this.previews]) {
      closeCallbacks(state);
      sdkHandlers.delete(state);
    }
    running.delete(this);
    if (running.size) return;
    for (const [event, listener] of LISTENERS) process.off(event, listener);
    for (const state of sdkHandlers.keys()) ignoreLateRejections(state);
    sdkHandlers.clear();
  }
}
