// `pulumi preview --json` crashes on a secret `replacementTrigger`, and its stream of events does not. The events hold
// the same steps, without a resource's options and dependencies.
import type { EngineEvent } from "@pulumi/pulumi/automation";
import type { Properties } from "../model/values";

/** The document that `pulumi preview --json` would have written, from the events that it streams, one on each line. */
export function digestOfEvents(stream: Buffer): Properties {
  const events = stream
    .toString()
    .split("\n")
    .filter((line) => line.startsWith('{"sequence":'))
    .map((line) => JSON.parse(line) as EngineEvent);

  const deleted = new Set<string>();
  const steps = [];
  for (const { resourcePreEvent } of events) {
    if (!resourcePreEvent) continue;
    const { op, urn, old, new: newState, keys: replaceReasons } = resourcePreEvent.metadata;
    const oldState = old && { ...old, pendingReplacement: op === "replace" && deleted.has(old.urn) };
    if (op === "delete-replaced") deleted.add(urn);
    steps.push({ op, urn, oldState, newState, replaceReasons });
  }
  const digest: unknown = {
    steps,
    config: events.find(({ preludeEvent }) => preludeEvent)?.preludeEvent?.config,
    diagnostics: events.flatMap(({ diagnosticEvent }) => diagnosticEvent ?? []),
    changeSummary: events.find(({ summaryEvent }) => summaryEvent)?.summaryEvent?.resourceChanges,
  };
  return digest as Properties;
}
