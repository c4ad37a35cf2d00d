import { CannotJudge } from "../model/errors";
import { plain } from "../model/escape";
import { isRecord, type Properties } from "../model/values";
import { withoutFlags } from "./flags";
import { previewSteps } from "./preview-steps";
import { runPulumi } from "./pulumi-cli";
import type { Invocation } from "./invocation";

const MOST_MINUTES = 30;
const MOST_LINES = 40;

/** What a destroy would do. */
export interface DestroyPreview {
  /** The live resources that it deletes. */
  readonly deleted: ReadonlySet<string>;
  /** With secrets masked. */
  readonly stackConfig: Properties;
}

export class FailedPreview extends CannotJudge {
  /** @param said The errors that the destroy itself would have shown its user. */
  constructor(readonly said: readonly string[]) {
    super("its preview fails", "Nothing was changed. Fix that error, and try again.");
  }
}

/** Runs the invocation's destroy as a preview. */
export async function previewDestroy(invocation: Invocation, signal: AbortSignal): Promise<DestroyPreview> {
  const { commandLine, stackArgument, cli } = invocation;
  const args = [
    ...["destroy", "--preview-only", "--json", `--stack=${stackArgument}`],
    ...(commandLine?.flags("scope", "input") ?? []),
    ...(commandLine?.unknown.flatMap((flag) => flag.args) ?? []),
  ];
  const env = {
    ...withoutFlags(cli.env ?? {}),
    PULUMI_SKIP_CONFIRMATIONS: undefined,
    PULUMI_ENABLE_STREAMING_JSON_PREVIEW: undefined,
  };
  const { ok, stdout, complaint } = await runPulumi({ ...cli, env, args, signal, timeoutMs: MOST_MINUTES * 60_000 });
  const digest = digestIn(stdout.toString());
  if (!ok) throw new FailedPreview(errorsIn(digest, complaint));
  // With all resources protected and excluded the CLI prints nothing, and with no target found it has no steps.
  if (!digest && /\S/.test(stdout.toString())) throw new CannotJudge("its preview is not the JSON that Holdfast knows");
  const steps = digest?.steps ? previewSteps(digest) : [];
  return {
    deleted: new Set(steps.flatMap(({ op, old }) => (op === "delete" && old && !old.pendingDeletion ? old.urn : []))),
    stackConfig: isRecord(digest?.config) ? digest.config : {},
  };
}

function digestIn(text: string): Properties | undefined {
  try {
    return JSON.parse(text.slice(text.search(/^\{/m), text.lastIndexOf("}") + 1)) as Properties;
  } catch {
    return undefined;
  }
}

function errorsIn(digest: Properties | undefined, complaint: string): string[] {
  const errors = [digest?.diagnostics]
    .flat()
    .flatMap((each) =>
      isRecord(each) && each.severity === "error" && typeof each.message === "string" ? each.message : [],
    );
  const lines = (errors.length ? errors : [`error: ${complaint.trim()}`]).flatMap((text) => text.trim().split("\n"));
  return lines.slice(0, MOST_LINES).map(plain);
}
