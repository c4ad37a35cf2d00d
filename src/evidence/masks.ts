import { CannotJudge } from "../model/errors";
import type { Sources } from "../model/questions";
import { holds, MASKED, type Value } from "../model/values";

type Source = (about: Value, signal: AbortSignal) => unknown;

/** The same sources, less the questions that `isWithheld` picks. It may throw a CannotJudge, to say why. */
export function withholding(sources: Sources, isWithheld: (about: Value) => boolean): Sources {
  const entries = Object.entries(sources as Record<string, Source>).map(([topic, source]): [string, Source] => [
    topic,
    (about, signal) => (isWithheld(about) ? undefined : source(about, signal)),
  ]);
  return Object.fromEntries(entries);
}

/** A provider, a chart or a cluster would take a masked secret for the real value, and answer for that. */
export function withoutMasks(sources: Sources): Sources {
  return withholding(sources, (about) => {
    if (holds(about, MASKED))
      throw new CannotJudge("that needs a secret which cannot be read without the stack's passphrase");
    return false;
  });
}
