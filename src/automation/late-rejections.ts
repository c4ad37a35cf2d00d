import { promiseHooks } from "node:v8";
import { currentProgram, type ProgramState } from "../pulumi/automation-internals";

const abandoned = new WeakSet<ProgramState>();
const ownPromises = new WeakSet<Promise<unknown>>();
let reachable = 0;
let stopHook: (() => void) | undefined;

const collected = new FinalizationRegistry<undefined>(() => {
  if (--reachable > 0) return;
  stopHook?.();
  stopHook = undefined;
});

function onSettled(promise: Promise<unknown>): void {
  const state = currentProgram();
  if (!state || !abandoned.has(state) || ownPromises.has(promise)) return;
  // Node looks for unhandled rejections only once the microtasks have run.
  queueMicrotask(() => ownPromises.add(promise.catch(() => undefined)));
}

/**
 * Code cannot be killed: a failed program may wake later and find its engine gone. With no listener left, that rejection would
 * end the process. So its promises count as handled, until the program is garbage.
 */
export function ignoreLateRejections(state: ProgramState): void {
  if (abandoned.has(state)) return;
  abandoned.add(state);
  reachable++;
  collected.register(state, undefined);
  stopHook ??= promiseHooks.onSettled(onSettled) as () => void;
}
