import type { AsyncLocalStorage } from "node:async_hooks";

/** The state of one run of an inline program. Every copy of @pulumi/pulumi in a process finds it through the same global. */
export interface ProgramState {
  readonly terminated?: boolean;
  readonly leakCandidates?: Set<unknown>;
  readonly callbacks?: { shutdown?: () => void };
  readonly settings?: {
    readonly options?: { readonly project?: string; readonly stack?: string };
    readonly monitor?: { signalAndWaitForShutdown?: (request: unknown, done: (error: null) => void) => void };
  };
}

const shared = globalThis as { asyncLocalStorage?: AsyncLocalStorage<ProgramState>; globalStore?: ProgramState };

/** The run that the calling code belongs to, if any. */
export function currentProgram(): ProgramState | undefined {
  return shared.asyncLocalStorage?.getStore();
}

/** After a success the SDK throws if any Output made outside a program is pending, and then leaves its servers listening. */
export function forgetOutsideLeaks(): void {
  if (!currentProgram()) shared.globalStore?.leakCandidates?.clear();
}

/** The engine starts deleting when a program says that it is complete, which the SDK says even after an unhandled rejection. */
export function withholdCompletion(state: ProgramState): void {
  const monitor = state.settings?.monitor;
  if (monitor) monitor.signalAndWaitForShutdown = (_, done) => done(null);
}
