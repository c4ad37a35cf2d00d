import type { EngineError, EventLog, Finding } from "../pulumi/event-log";
import { describeResource, listed, messageOf, type Failure } from "./errors";
import { refusalOf } from "./plan";

export interface Evidence {
  readonly log: EventLog;
  /** What an inline program threw, and then what it left unhandled. */
  readonly programErrors: readonly unknown[];
  /** Why the engine was interrupted, if a limit or the caller did it. */
  readonly stop: Failure | undefined;
  /** What the SDK rejected with. */
  readonly commandError: unknown;
}

const OTHERS_SHOWN = 5;

/** Errors of the SDK's that do not say what is wrong. */
const HINTS: readonly (readonly [RegExp, string])[] = [
  [
    /Expected argument of type pulumirpc\./,
    "Two copies of @pulumi/pulumi are loaded, and an inline program can use only one. `npm ls @pulumi/pulumi` shows them; `npm dedupe` may merge them.",
  ],
];

function programFailure(errors: readonly unknown[]): Failure {
  const [first, ...others] = [...new Set(errors.map(messageOf))];
  const hints = HINTS.filter(([pattern]) => errors.some((error) => pattern.test(messageOf(error)))).map(
    ([, hint]) => hint,
  );
  const also = others.length ? [`The program also failed with:\n${listed(others, OTHERS_SHOWN)}`] : [];
  return { reason: "program", message: [first, ...also, ...hints].join("\n\n"), cause: errors[0] };
}

function describeErrors(errors: readonly EngineError[]): string {
  return [
    ...new Set(errors.map(({ urn, message }) => (urn ? `${message}\n  at ${describeResource(urn)}` : message))),
  ].join("\n");
}

/** The SDK puts the command line and all its output before the CLI's own error. */
export function cliError(commandError: unknown): string {
  const message = messageOf(commandError);
  const lines = /^error: (.*(?:\n .*)*)/m.exec(message)?.[1];
  const signal = /was killed with (SIG\w+)/.exec(message)?.[1];
  return lines?.replace(/\n err\?: .*/s, "") ?? (signal ? `The Pulumi CLI was killed with ${signal}.` : message);
}

export function blockedBy(blocks: readonly Finding[]): Failure {
  const messages = blocks.map(({ pack, policy, message }) => `Blocked by ${policy} (${pack}): ${message}`);
  return { reason: "blocked", message: messages.join("\n\n") };
}

/** Picks the first cause out of everything that went wrong, since one failure sets off others. */
export function diagnose({ log, programErrors, stop, commandError: cause }: Evidence): Failure {
  if (programErrors.length) return programFailure(programErrors);

  const { blocks } = log;
  if (blocks.length) return { ...blockedBy(blocks), cause };
  if (stop) return stop;

  const refusals = log.errors.flatMap((error) => refusalOf(error) ?? []);
  // A step that fails leaves the rest of the plan undone, which the engine reports too.
  if (refusals.length && !log.steps.some(({ status }) => status === "failed")) {
    return {
      reason: "plan",
      message: `The update departed from its preview:\n${listed([...new Set(refusals)].sort())}`,
      cause,
    };
  }
  const errors = log.errors.filter((error) => !refusalOf(error));
  return { reason: "engine", message: errors.length ? describeErrors(errors) : cliError(cause), cause };
}
