import type { DestroyOptions, DestroyResult, Stack } from "@pulumi/pulumi/automation";
import path from "node:path";
import { CannotJudge } from "../model/errors";
import { withTemporaryFolder } from "../os/temporary-folder";
import { cliOf, variablesOf } from "../pulumi/automation-internals";
import { FailedPreview } from "../pulumi/preview";
import type { Finding } from "../pulumi/event-log";
import { render } from "../report/formats";
import { readConfigFile } from "../settings/config-file";
import { readSettings } from "../settings/find-settings";
import { unlock, withinCall } from "./call";
import { blockedBy } from "./diagnose";
import { errorFor, type Failure } from "./errors";
import { operate, type Call } from "./operation";
import { readOptions, type GuardedDestroyOptions, type Request } from "./options";

/**
 * Takes the place of `stack.destroy(options)`: judges what the destroy would delete, and runs it if nothing blocks.
 * It always settles. docs/api.md describes the options and the errors.
 */
export async function guardedDestroy(stack: Stack, options: GuardedDestroyOptions = {}): Promise<DestroyResult> {
  const request = readOptions<DestroyOptions>("guardedDestroy", options);
  return withinCall("guardedDestroy", stack, request, async (call) => {
    const findings = await judge(call, request).catch((error: unknown) => {
      throw errorFor(failureOf(error, call.stopped), { phase: "preview", findings: [], steps: [] });
    });
    const blocks = findings.filter(({ level }) => level === "mandatory");
    if (blocks.length) throw errorFor(blockedBy(blocks), { phase: "preview", findings, steps: [] });

    const phase = request.rest.previewOnly ? "preview" : "update";
    // The provider leaves a plain kubeconfig among the temporary files. Verbose logs are there too, and must stay.
    const variables = request.rest.logVerbosity
      ? call.variables
      : withTemporaryFolder(call.variables, call.record.folder);
    const outcome = await operate({ ...call, variables }, phase, request.rest, (view, all) => view.destroy(all));
    if (!outcome.failure) return outcome.result;
    const leftover = outcome.mayHoldLock ? await unlock(call, request.rest) : undefined;
    throw errorFor(outcome.failure, { phase, findings, steps: outcome.log.steps, leftover });
  });
}

async function judge({ stack, stopped }: Call, { rest, settings }: Request<DestroyOptions>): Promise<Finding[]> {
  const { judgeDestroy } = await import("../run/destroy.js");
  const command = {
    executable: cliOf(stack),
    args: ["destroy", `--stack=${stack.name}`, ...flagsOf(rest, Boolean(stack.workspace.program))],
    cwd: path.resolve(stack.workspace.workDir),
  };
  const given = typeof settings === "string" ? readConfigFile(settings) : settings;
  const configuration = given ?? readSettings(command.cwd).configuration;
  const report = await judgeDestroy(command, { ...process.env, ...variablesOf(stack) }, configuration, stopped);
  if (report.findings.length || report.notices.length) rest.onOutput?.(render(report, "text", false));
  return report.findings.map(({ policy, level, urn, message, waiver }) => ({
    pack: "holdfast",
    policy,
    level,
    urn: urn || undefined,
    message,
    waiver: waiver?.command,
  }));
}

/** The options that bear on what is deleted. Running the program does not, and an inline one is out of the CLI's reach. */
function flagsOf(options: DestroyOptions & { ignoreProtect?: boolean }, isInline: boolean): string[] {
  const values = {
    target: options.target,
    exclude: options.exclude,
    "target-dependents": options.targetDependents || undefined,
    "exclude-dependents": options.excludeDependents || undefined,
    "exclude-protected": options.excludeProtected || undefined,
    "ignore-protect": options.ignoreProtect || undefined,
    refresh: options.refresh || undefined,
    "run-program": isInline ? false : options.runProgram,
    "config-file": options.configFile,
  };
  return Object.entries(values).flatMap(([name, value]) => [value ?? []].flat().map((each) => `--${name}=${each}`));
}

function failureOf(cause: unknown, stopped: AbortSignal): Failure {
  if (stopped.aborted) return stopped.reason as Failure;
  if (!(cause instanceof CannotJudge)) throw cause;
  const said = cause instanceof FailedPreview ? cause.said : [];
  const lines = [...said, `Holdfast cannot judge this destroy: ${cause.message}.`, cause.remedy ?? []];
  return { reason: "engine", message: lines.flat().join("\n"), cause };
}
