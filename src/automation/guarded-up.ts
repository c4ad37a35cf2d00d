import path from "node:path";
import type { Stack, UpOptions, UpResult } from "@pulumi/pulumi/automation";
import { cliError } from "./diagnose";
import { describeResource, errorFor, listed, messageOf, type Failure, type Progress } from "./errors";
import type { Finding, Step } from "./event-log";
import { recover, releaseLock } from "./locks";
import { operate, seconds, type Call } from "./operation";
import { readOptions, type GuardedUpOptions } from "./options";
import { withHoldfast } from "./packs";
import { freeValues, isAboutValues, missingFrom, stillToReplace, unpreviewedIn } from "./plan";
import { CallRecord } from "./record";

/** Callers tell these by their class, so they pass through as `stack.up` would throw them. */
const SDK_ERRORS = ["ConcurrentUpdateError", "StackNotFoundError"];

/**
 * Takes the place of `stack.up(options)`: previews under Holdfast, then updates under it, held to the previewed plan.
 * It always settles. docs/automation.md describes the options and the errors.
 */
export async function guardedUp(stack: Stack, options: GuardedUpOptions = {}): Promise<UpResult> {
  if (typeof stack?.up !== "function" || !stack.workspace?.pulumiCommand) {
    throw new TypeError(
      "guardedUp: the first argument must be a Stack of a LocalWorkspace. A remote workspace cannot run a local policy pack.",
    );
  }
  const request = readOptions(options);
  const { up, limits } = request;
  const project = await stack.workspace.projectSettings();
  const record = CallRecord.open(stack, project);

  const stop = new AbortController();
  const timeout: Failure = {
    reason: "timeout",
    message: `The deployment did not finish in ${seconds(limits.timeoutMs)} (timeoutMs).`,
  };
  const timer = setTimeout(() => stop.abort(timeout), limits.timeoutMs);
  const onAbort = (): void =>
    stop.abort({
      reason: "aborted",
      message: messageOf(up.signal?.reason),
      cause: up.signal?.reason,
    } satisfies Failure);
  up.signal?.addEventListener("abort", onAbort);
  if (up.signal?.aborted) onAbort();
  try {
    const packs = withHoldfast(request, stack.workspace.workDir, record.folder);
    for (const abandoned of request.recover ? CallRecord.abandoned(stack, project) : []) {
      if (!stop.signal.aborted) await recover(stack, abandoned, limits.graceMs, up.configFile).catch(cannotRecover);
    }
    return await deploy({ stack, project: project.name, limits, record, stopped: stop.signal }, { ...up, ...packs });
  } catch (error) {
    if (
      (error as Error).name === "ConcurrentUpdateError" &&
      !request.recover &&
      CallRecord.abandoned(stack, project).length
    ) {
      (error as Error).message +=
        "\nA process on this machine was killed during a guardedUp of this stack. `recover: true` cancels what it left.";
    }
    throw error;
  } finally {
    clearTimeout(timer);
    up.signal?.removeEventListener("abort", onAbort);
    record.remove();
  }
}

/** Previews and updates, again while the plan refuses a step: the next preview knows more, and the pack judges it afresh. */
async function deploy(call: Call, options: UpOptions): Promise<UpResult> {
  const plan = path.join(call.record.folder, "plan.json");
  const steps: Step[] = [];
  const fail = (failure: Failure, phase: Progress["phase"], findings: readonly Finding[], leftover?: string): Error => {
    const passesThrough =
      failure.reason === "engine" &&
      !steps.length &&
      SDK_ERRORS.includes((failure.cause as Error | undefined)?.name ?? "");
    return passesThrough ? (failure.cause as Error) : errorFor(failure, { phase, findings, steps, leftover });
  };
  let { replace } = options;
  let valuesVary = false;
  let lastRefusal = "";

  for (let round = 1; ; round++) {
    const preview = await operate(call, "preview", { ...options, replace, plan, importFile: undefined }, (stack, all) =>
      stack.preview(all),
    );
    if (preview.failure) throw fail(preview.failure, "preview", preview.log.findings);

    const unpreviewed = options.plan
      ? unpreviewedIn(path.resolve(call.stack.workspace.workDir, options.plan), plan)
      : [];
    if (unpreviewed.length) {
      const message = `The given plan deletes or replaces what the preview does not:\n${listed(unpreviewed.map(describeResource))}`;
      throw fail({ reason: "plan", message }, "preview", preview.log.findings);
    }
    if (valuesVary) freeValues(plan);

    const update = await operate(call, "update", { ...options, replace, plan: options.plan || plan }, (stack, all) =>
      stack.up(all),
    );
    if (!update.failure) return update.result;
    const { failure, log } = update;
    steps.push(...log.steps);
    const leftover = update.mayHoldLock ? await unlock(call, options) : undefined;
    if (failure.reason !== "plan" || options.plan) throw fail(failure, "update", log.findings, leftover);

    const isStuck = failure.message === lastRefusal && !log.steps.length;
    if (isStuck || round >= call.limits.maxRounds) {
      const why = isStuck
        ? "A second preview did not help. The program must declare the same resources in a preview as in an update."
        : `Gave up after ${round === 1 ? "1 round" : `${round} rounds`} of preview and update (maxRounds).`;
      const missing = missingFrom(log, preview.log).map(describeResource);
      const which = missing.length ? [`Declared in the preview and not in the update:\n${listed(missing)}`] : [];
      throw fail(
        { ...failure, message: [failure.message, ...which, why].join("\n") },
        "update",
        log.findings,
        leftover,
      );
    }
    lastRefusal = failure.message;
    valuesVary ||= log.errors.some(isAboutValues);
    replace &&= stillToReplace(replace, plan, steps);
  }
}

function cannotRecover(cause: unknown): never {
  const message = `${cliError(cause)}\nSo what a killed process left of its update could not be cancelled.`;
  throw errorFor({ reason: "engine", message, cause }, { phase: "preview", findings: [], steps: [] });
}

/** A failure here must not hide the error that led to it, so it becomes a last line of that error. */
function unlock({ stack, record }: Call, { configFile }: UpOptions): Promise<string | undefined> {
  const leftover = "The stack may still be locked. If no update is running, `pulumi cancel` releases it.";
  return releaseLock(stack, record.entry, configFile).then(
    () => undefined,
    () => leftover,
  );
}
