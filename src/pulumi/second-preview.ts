import type { EngineEvent } from "@pulumi/pulumi/automation";
import { CannotJudge } from "../model/errors";
import { NESTED_VARIABLE } from "./environment";
import { EventLog } from "./event-log";
import { withoutFlags } from "./flags";
import { runPulumi } from "./pulumi-cli";
import type { Invocation } from "./invocation";

const MOST_MINUTES = 30;

export interface SecondPreview {
  /** `gate` stands in for a preview that the update skipped. `children` looks into a component. */
  readonly purpose: "gate" | "children";
  /** Beside the run's own targets and configuration. */
  readonly flags: readonly string[];
  readonly signal?: AbortSignal;
}

export function isInline({ commandLine }: Invocation): boolean {
  return Boolean(commandLine?.values("client").length);
}

/** Previews what the engine above this pack is doing. The log has errors if it did not run to its end. */
export async function previewAgain(invocation: Invocation, { purpose, flags, signal }: SecondPreview): Promise<EventLog> {
  const { commandLine, project, stackArgument, cli } = invocation;
  if (!commandLine || !project.file) throw new CannotJudge("it cannot see Pulumi's command line");
  if (isInline(invocation)) throw new CannotJudge("the program is inline, so only its own process can run it");
  // The events come on standard output, so no state is written to a file.
  const env = {
    ...withoutFlags(cli.env ?? {}),
    PULUMI_ENABLE_STREAMING_JSON_PREVIEW: "true",
    [NESTED_VARIABLE]: purpose,
  };
  const known = ["preview", "--json", `--stack=${stackArgument}`, ...commandLine.flags("scope", "input"), ...flags];

  // A newer CLI's flag may bear on the steps, so it is passed on, unless the CLI says that a preview has no such flag.
  for (let unknown = commandLine.unknown; ;) {
    const args = [...known, ...unknown.flatMap((flag) => flag.args)];
    const { ok, stdout, complaint } = await runPulumi({ ...cli, env, args, signal, timeoutMs: MOST_MINUTES * 60_000 });
    const [, name, letter] = /unknown flag: (\S+)|unknown shorthand flag: '(.)'/.exec(ok ? "" : complaint) ?? [];
    const rest = unknown.filter(({ spelling }) => spelling !== (name ?? `-${letter}`));
    if (rest.length === unknown.length) return logOf(stdout, ok);
    unknown = rest;
  }
}

function logOf(stdout: Buffer, ok: boolean): EventLog {
  const log = new EventLog(true);
  for (const line of stdout.toString().split("\n")) {
    // A wrapper around the CLI may print lines of its own, and a kill cuts the last one short.
    if (/^\{"sequence":.*\}\s*$/s.test(line)) log.add(JSON.parse(line) as EngineEvent);
  }
  if (!log.blocks.length && (!ok || !log.summarised)) log.errors.push({ urn: undefined, message: "preview failed" });
  return log;
}
