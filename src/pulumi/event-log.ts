import type { EngineEvent, OpType, PolicyEvent } from "@pulumi/pulumi/automation";
import { stripVTControlCharacters } from "node:util";

/** A violation, as the engine reported it. It can come from any pack. */
export interface Finding {
  readonly pack: string;
  readonly policy: string;
  readonly level: "mandatory" | "advisory";
  readonly urn: string | undefined;
  readonly message: string;
  /** The command that waives it, with `<why>` still to be filled in. */
  readonly waiver: string | undefined;
  /** The IDs of Pulumi's policy exceptions that cover it. With any, it blocks nothing. */
  readonly exceptions?: readonly string[];
}

/** A change that an update made, or began. */
export interface Step {
  readonly op: OpType;
  readonly urn: string;
  readonly status: "done" | "failed" | "unfinished";
}

export interface EngineError {
  readonly urn: string | undefined;
  readonly message: string;
}

// "replace" only marks the point between a replacement's create and its delete.
const CHANGES_NOTHING: readonly OpType[] = ["same", "read", "refresh", "replace"];
const WAIVER = /^(?:To delete it|If you mean it|To silence this): (pulumi config set holdfast:allow-.*)$/;
const CLOSING_LINE = /^(update|preview|context) (failed|canceled)$/;

const uncoloured = (text: string): string => stripVTControlCharacters(text.replace(/<\{%.*?%\}>/g, "")).trim();

function findingOf(event: PolicyEvent & { exceptions?: { id: string }[] }): Finding {
  const message = uncoloured(event.message);
  return {
    pack: event.policyPackName,
    policy: event.policyName,
    level: event.enforcementLevel === "mandatory" ? "mandatory" : "advisory",
    urn: event.resourceUrn || undefined,
    message,
    waiver: WAIVER.exec(message.slice(message.lastIndexOf("\n") + 1).trim())?.[1],
    ...(event.exceptions?.length && { exceptions: event.exceptions.map(({ id }) => id) }),
  };
}

/** What the engine's events say of one preview or update. */
export class EventLog {
  readonly findings: Finding[] = [];
  readonly errors: EngineError[] = [];
  readonly steps: Step[] = [];
  /** The URN of every resource that the program declared. */
  readonly declared = new Set<string>();
  started = false;
  /** The engine has sent its summary, and has only to tidy up. */
  summarised = false;
  /** The place in `steps`, if any, of each step that a provider is working on. */
  private readonly open = new Map<string, number | undefined>();

  constructor(private readonly isPreview: boolean) {}

  /** The findings for which the engine fails the run. */
  get blocks(): Finding[] {
    return this.findings.filter(({ level, exceptions }) => level === "mandatory" && !exceptions);
  }

  get busy(): boolean {
    return this.open.size > 0;
  }

  add({
    preludeEvent,
    policyEvent,
    diagnosticEvent,
    summaryEvent,
    resourcePreEvent,
    resOutputsEvent,
    resOpFailedEvent,
  }: EngineEvent): void {
    if (policyEvent) this.findings.push(findingOf(policyEvent));
    if (preludeEvent) this.started = true;
    if (summaryEvent) this.summarised = true;
    if (diagnosticEvent?.severity === "error") {
      const message = uncoloured(diagnosticEvent.message);
      if (!CLOSING_LINE.test(message)) this.errors.push({ urn: diagnosticEvent.urn || undefined, message });
    }
    if (resourcePreEvent) {
      const { op, urn, old, new: next } = resourcePreEvent.metadata;
      if (next && op !== "refresh") this.declared.add(urn);
      // A component's step takes no time, and may have no closing event.
      const takesTime = op !== "replace" && (next ?? old)?.custom === true;
      const changes = !this.isPreview && !CHANGES_NOTHING.includes(op);
      const place = changes ? this.steps.push({ op, urn, status: takesTime ? "unfinished" : "done" }) - 1 : undefined;
      if (takesTime) this.open.set(urn, place);
    }
    const ended = (resOutputsEvent ?? resOpFailedEvent)?.metadata;
    if (ended) {
      const place = this.open.get(ended.urn);
      const step = place === undefined ? undefined : this.steps[place];
      if (step && place !== undefined) this.steps[place] = { ...step, status: resOpFailedEvent ? "failed" : "done" };
      this.open.delete(ended.urn);
    }
  }
}
