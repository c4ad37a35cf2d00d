// What the pack, `holdfast check` and a guarded destroy set up alike, before they judge a real stack.
import { liveSources } from "../evidence";
import type { Start } from "../inventory/run-context";
import type { Asking } from "../model/asking";
import type { Sources } from "../model/questions";
import { localHost } from "../pulumi/host";
import type { Invocation } from "../pulumi/invocation";
import { evidenceOf, type Settings } from "../settings/schema";
import { Asker } from "./answers";

/** The part of a run's start that is the same for every command. */
export function startFrom(invocation: Invocation): Pick<Start, "stack" | "env" | "now" | "host" | "configPlace"> {
  const { stack, env, programFolder } = invocation;
  return { stack, env, now: new Date(), host: localHost(programFolder, env), configPlace: invocation.configPlace() };
}

export interface LiveAsker {
  readonly asker: Asker;
  /** Ends all that the live sources have started. */
  readonly close: () => void;
}

/** Asks the live sources that the settings allow, and `more`. With no invocation there are no live ones. */
export function liveAsker(settings: Settings, invocation: Invocation | undefined, more: Sources = {}): LiveAsker {
  const evidence = evidenceOf(settings);
  const { sources, close } = liveSources(evidence, invocation);
  return { asker: new Asker({ ...sources, ...more }, evidence.timeoutSeconds), close };
}

/** Answers one computation from the live sources, and then ends them. */
export async function askLive<Result>(
  asking: Asking<Result>,
  settings: Settings,
  invocation: Invocation | undefined,
  signal?: AbortSignal,
): Promise<Result> {
  const { asker, close } = liveAsker(settings, invocation);
  signal?.addEventListener("abort", close);
  try {
    const result = await asker.answer(asking);
    signal?.throwIfAborted();
    return result;
  } finally {
    signal?.removeEventListener("abort", close);
    close();
  }
}
