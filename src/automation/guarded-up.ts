import type { Stack, UpOptions, UpResult } from "@pulumi/pulumi/automation";
import path from "node:path";
import type { Finding, Step } from "../pulumi/event-log";
import { unlock, withinCall } from "./call";
import { describeResource, errorFor, listed, type Failure, type Progress } from "./errors";
import { operate, type Call } from "./operation";
import { readOptions, type GuardedUpOptions } from "./options";
import { withHoldfast } from "./packs";
import { freeValues, isAboutValues, missingFrom, stillToReplace, unpreviewedIn } from "./plan";

/**
 * Takes the place of `stack.up(options)`: previews under Holdfast, then updates under it, held to the previewed plan.
 * It always settles. docs/api.md describes the options and the errors.
 */
export async function guardedUp(stack: Stack, options: GuardedUpOptions = {}): Promise<UpResult> {
  const request = readOptions<UpOptions>("guardedUp", options);
  return withinCall("guardedUp", stack, request, (call) =>
    deploy(call, { ...request.rest, ...withHoldfast(request, stack.workspace.workDir, call.record.folder) }),
  );
}

/** Previews and updates, again while the plan refuses a step: the next preview knows more, and the pack judges it afresh. */
async function deploy(call: Call, options: UpOptions): Promise<UpResult> {
  const plan = path.join(call.record.folder, "plan.json");
  const steps: Step[] = [];
  const fail = (failure: Failure, phase: Progress["phase"], findings: readonly Finding[], leftover?: string): Error =>
    errorFor(failure, { phase, findings, steps, leftover });
  let { replace } = options;
  let valuesVary = false;
  let lastRefused = "";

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

    const refused = JSON.stringify(
      log.errors.map(({ urn, message }) => `${urn} ${message.replace(/(?<=properties changed).*/s, "")}`).sort(),
    );
    const isStuck = refused === lastRefused && !log.steps.length;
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
    lastRefused = refused;
    valuesVary ||= log.errors.some(isAboutValues);
    replace &&= stillToReplace(replace, plan, steps);
  }
}
