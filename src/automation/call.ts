import type { Stack } from "@pulumi/pulumi/automation";
import { CALL_VARIABLE } from "../pulumi/environment";
import { cliError } from "./diagnose";
import { errorFor, messageOf, type Failure } from "./errors";
import { recover, releaseLock } from "./locks";
import { seconds, type Call } from "./operation";
import type { Request } from "./options";
import { CallRecord } from "./record";

interface Common {
  readonly signal?: AbortSignal;
  readonly configFile?: string;
}

/** Gives `work` what every guarded call has: a deadline, the caller's signal, a record, and recovery from an earlier kill. */
export async function withinCall<Result>(
  caller: string,
  stack: Stack,
  { rest: { signal, configFile }, limits, recover: recovers }: Request<Common>,
  work: (call: Call) => Promise<Result>,
): Promise<Result> {
  if (typeof stack?.up !== "function" || !stack.workspace?.pulumiCommand) {
    throw new TypeError(
      `${caller}: the first argument must be a Stack of a LocalWorkspace. A remote workspace cannot run a local policy pack.`,
    );
  }
  const project = await stack.workspace.projectSettings();
  const record = CallRecord.open(stack, project);

  const stop = new AbortController();
  const timeout: Failure = {
    reason: "timeout",
    message: `The deployment did not finish in ${seconds(limits.timeoutMs)} (timeoutMs).`,
  };
  const timer = setTimeout(() => stop.abort(timeout), limits.timeoutMs);
  const onAbort = (): void =>
    stop.abort({ reason: "aborted", message: messageOf(signal?.reason), cause: signal?.reason } satisfies Failure);
  signal?.addEventListener("abort", onAbort);
  if (signal?.aborted) onAbort();
  try {
    for (const abandoned of recovers ? CallRecord.abandoned(stack, project) : []) {
      if (!stop.signal.aborted) await recover(stack, abandoned, limits.graceMs, configFile).catch(cannotRecover);
    }
    const variables = { [CALL_VARIABLE]: record.folder };
    return await work({ stack, project: project.name, limits, record, variables, stopped: stop.signal });
  } catch (error) {
    if ((error as Error).name === "ConcurrentUpdateError" && !recovers && CallRecord.abandoned(stack, project).length) {
      (error as Error).message +=
        "\nA process on this machine was killed during a guardedUp or guardedDestroy of this stack. `recover: true` cancels what it left.";
    }
    throw error;
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", onAbort);
    record.remove();
  }
}

function cannotRecover(cause: unknown): never {
  const message = `${cliError(cause)}\nSo what a killed process left of its update could not be cancelled.`;
  throw errorFor({ reason: "engine", message, cause }, { phase: "preview", findings: [], steps: [] });
}

/** A failure here must not hide the error that led to it, so it becomes a last line of that error. */
export function unlock({ stack, record }: Call, { configFile }: Common): Promise<string | undefined> {
  const leftover = "The stack may still be locked. If no update is running, `pulumi cancel` releases it.";
  return releaseLock(stack, record.entry, configFile).then(
    () => undefined,
    () => leftover,
  );
}
