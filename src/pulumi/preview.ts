// Has the engine preview what a command is about to do.
import { errorDiagnostics } from "../model/diagnostics";
import { CannotJudge } from "../model/errors";
import { plain } from "../model/escape";
import { fullName } from "../model/stack-name";
import type { Properties } from "../model/values";
import { CommandLine } from "./command-line";
import { NESTED_VARIABLE } from "./environment";
import { withoutFlags } from "./flags";
import type { Invocation } from "./invocation";
import { digestOfEvents } from "./preview-events";
import { PROJECT_VARIABLE } from "./project";
import { runPulumi, type CliCall } from "./pulumi-cli";
import { Garbled, readSavedJson } from "./saved-json";

const MOST_MINUTES = 30;
const MOST_LINES = 40;
const SECRET_TRIGGER_CRASH = /attempt to encrypt value/;

export interface PreviewResult {
  readonly ok: boolean;
  /** Nothing, if the CLI wrote none. */
  readonly digest: Properties | undefined;
  /** The errors that the command itself would have shown its user. They can quote a value, so no finding holds them. */
  readonly errors: readonly string[];
}

export class FailedPreview extends CannotJudge {
  /** @param said The errors that the command itself would have shown its user. */
  constructor(readonly said: readonly string[]) {
    super("its preview fails", "Nothing was changed. Fix that error, and try again.");
  }
}

/** Previews with the command's own targets and configuration, and these flags. */
export async function preview(
  invocation: Invocation,
  flags: readonly string[],
  signal: AbortSignal,
  variables: NodeJS.ProcessEnv = {},
): Promise<PreviewResult> {
  const { project, stackArgument, cli, stack, operation } = invocation;
  if (!project.file) throw new CannotJudge(`the project's folder was not found, and ${PROJECT_VARIABLE} is not set`);
  // Where the command line cannot be seen, the whole program is previewed. Targets could only delete less.
  const commandLine = invocation.commandLine ?? new CommandLine([], {});
  const known = [
    ...(operation === "destroy" ? ["destroy", "--preview-only"] : ["preview", "--show-sames"]),
    "--json",
    `--stack=${stackArgument}`,
    ...commandLine.flags("scope", "input", "program"),
    ...flags,
  ];
  const env = {
    ...withoutFlags(cli.env ?? {}),
    PULUMI_SKIP_CONFIRMATIONS: undefined,
    PULUMI_ENABLE_STREAMING_JSON_PREVIEW: undefined,
    [NESTED_VARIABLE]: fullName(stack),
    ...variables,
  };

  const call = { ...cli, env, signal, timeoutMs: MOST_MINUTES * 60_000 };

  // A newer CLI's flag may bear on the steps, so it is passed on, unless the CLI says that a preview has no such flag.
  let unknown = commandLine.unknown;
  for (;;) {
    const args = [...known, ...unknown.flatMap((flag) => flag.args)];
    const { ok, stdout, complaint } = await runPulumi({ ...call, args });
    if (!ok && SECRET_TRIGGER_CRASH.test(complaint)) return previewAsEvents({ ...call, args });
    const [, name, letter] = /unknown flag: (\S+)|unknown shorthand flag: '(.)'/.exec(ok ? "" : complaint) ?? [];
    const accepted = unknown.filter(({ spelling }) => spelling !== (name ?? `-${letter}`));
    if (operation === "destroy" || accepted.length === unknown.length)
      return resultOf(ok, digestIn(stdout, ok), complaint);
    unknown = accepted;
  }
}

async function previewAsEvents(call: CliCall): Promise<PreviewResult> {
  const env = { ...call.env, PULUMI_ENABLE_STREAMING_JSON_PREVIEW: "true" };
  const { ok, stdout, complaint } = await runPulumi({ ...call, env });
  return resultOf(ok, digestOfEvents(stdout), complaint);
}

function resultOf(ok: boolean, digest: Properties | undefined, complaint: string): PreviewResult {
  return { ok, digest, errors: ok ? [] : errorsIn(digest, complaint) };
}

/** A preview that fails early, or has nothing to do, writes none. */
function digestIn(stdout: Buffer, ok: boolean): Properties | undefined {
  try {
    return readSavedJson(stdout, "preview");
  } catch (error) {
    if (!(error instanceof Garbled)) throw error;
    if (!ok || !stdout.toString().trim()) return undefined;
    throw new CannotJudge("its preview is not the JSON that Holdfast knows");
  }
}

function errorsIn(digest: Properties | undefined, complaint: string): string[] {
  const errors = errorDiagnostics(digest).flatMap(({ message }) => (typeof message === "string" ? message : []));
  const lines = (errors.length ? errors : [`error: ${complaint.trim()}`]).flatMap((text) => text.trim().split("\n"));
  return lines.slice(0, MOST_LINES).map(plain);
}
