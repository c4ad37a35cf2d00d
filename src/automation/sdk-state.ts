import type { AsyncLocalStorage } from "node:async_hooks";

/** The parts used here of the SDK's state for one run of an inline program. It is no public API, so any part may be missing. */
export interface ProgramState {
  readonly terminated?: boolean;
  readonly leakCandidates?: Set<unknown>;
  readonly callbacks?: { shutdown?: () => void };
  readonly settings?: {
    readonly options?: { readonly project?: string; readonly stack?: string };
    readonly monitor?: { signalAndWaitForShutdown?: (request: unknown, done: (error: null) => void) => void };
  };
}

interface Holder {
  asyncLocalStorage?: AsyncLocalStorage<ProgramState>;
}

const shared = globalThis as Holder & { globalStore?: ProgramState };
const storages = new Set<AsyncLocalStorage<ProgramState>>();

/** Finds where the loaded copies of the SDK keep their runs: recent ones share a global, and each older one has its own. */
export function findSdkCopies(): void {
  const modules = Object.keys(require.cache ?? {}).filter((file) => /[\\/]runtime[\\/]state\.js$/.test(file));
  for (const holder of [shared, ...modules.map((file) => require.cache[file]?.exports as Holder | undefined)]) {
    if (holder?.asyncLocalStorage) storages.add(holder.asyncLocalStorage);
  }
}

/** The run that the calling code belongs to, if any. */
export function currentProgram(): ProgramState | undefined {
  for (const storage of storages) {
    const state = storage.getStore();
    if (state) return state;
  }
  return undefined;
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
