import { readFileSync, writeFileSync } from "node:fs";
import type { EngineError, EventLog, Step } from "../pulumi/event-log";
import { describeResource } from "./errors";

type Values = Record<string, unknown>;
interface Diff {
  adds?: Values;
  updates?: Values;
}
interface Plan {
  resourcePlans?: Record<string, { steps?: string[]; goal?: { type?: string; inputDiff?: Diff; outputDiff?: Diff } }>;
}

const PROPERTIES_CHANGED = /violates plan: properties changed/;

/** The engine's ways of refusing, each in words that quote no value. */
const REFUSALS: readonly (readonly [RegExp, (detail: string) => string])[] = [
  [/^([a-z-]+) is not allowed by the plan/, (op) => `${/^[aeiou]/.test(op) ? "an" : "a"} ${op} that was not previewed`],
  [PROPERTIES_CHANGED, () => "its values differ from the preview's"],
  [/violates plan: resource unexpectedly not deleted/, () => "declared, though the preview deleted it"],
  [/violates plan: (\w+(?: kind| timeout)?)/, (option) => `${option} changed since the preview`],
  [/no plan for resource /, () => "declared, though the preview did not"],
  [/^expected resource operations for /, () => "a previewed step did not happen"],
];

/** The engine's mark for a value that a preview could not know. In a plan it matches anything. */
const UNKNOWN = "04da6b54-80e4-46f7-96ec-b56ff0331ba9";
/** An update to these can delete objects with no step of its own, so their values stay as previewed. */
const HELD_TO_VALUES = ["kubernetes:helm.sh/v3:Release"];
const DESTRUCTIVE = ["delete", "replace", "delete-replaced"];

const read = (file: string): Plan => JSON.parse(readFileSync(file, "utf8")) as Plan;

/** Describes the error if it is the plan refusing a step. */
export function refusalOf({ urn, message }: EngineError): string | undefined {
  for (const [pattern, describe] of REFUSALS) {
    const match = pattern.exec(message);
    if (match) return `${urn ? `${describeResource(urn)}: ` : ""}${describe(match[1] ?? "")}`;
  }
  return undefined;
}

export function isAboutValues(error: EngineError): boolean {
  return PROPERTIES_CHANGED.test(error.message);
}

/** The engine does not say whose delete it refused. It is among those that the update never declared. */
export function missingFrom(update: EventLog, preview: EventLog): string[] {
  const refusedDelete = update.errors.some(({ urn, message }) => !urn && message.startsWith("delete is not allowed"));
  return refusedDelete ? [...preview.declared].filter((urn) => !update.declared.has(urn)).sort() : [];
}

/** Lets each property that the plan changes take any value, as a timestamp or a fresh token needs. The steps stay fixed. */
export function freeValues(file: string): void {
  const plan = read(file);
  for (const { goal } of Object.values(plan.resourcePlans ?? {})) {
    if (!goal || HELD_TO_VALUES.includes(goal.type ?? "")) continue;
    for (const values of [goal.inputDiff, goal.outputDiff].flatMap((diff) => [diff?.adds ?? {}, diff?.updates ?? {}])) {
      for (const key of Object.keys(values)) values[key] = UNKNOWN;
    }
  }
  writeFileSync(file, JSON.stringify(plan));
}

function destroyed(file: string): string[] {
  return Object.entries(read(file).resourcePlans ?? {}).flatMap(([urn, { steps }]) =>
    steps?.some((op) => DESTRUCTIVE.includes(op)) ? [urn] : [],
  );
}

/** What the caller's own plan would let be deleted or replaced, and the preview did not. */
export function unpreviewedIn(callersPlan: string, previewedPlan: string): string[] {
  const previewed = new Set(destroyed(previewedPlan));
  return destroyed(callersPlan).filter((urn) => !previewed.has(urn));
}

/** What is left of `replace` after `steps`, so that another round replaces nothing a second time. */
export function stillToReplace(patterns: readonly string[], planFile: string, steps: readonly Step[]): string[] {
  const made = new Set(
    steps.filter(({ op, status }) => status === "done" && op.startsWith("create")).map(({ urn }) => urn),
  );
  const wildcard = (part: string): string => ({ "**": ".*", "*": "[^:]*" })[part] ?? `\\${part}`;
  const globs = patterns.map((pattern) => new RegExp(`^${pattern.replace(/\*\*?|[$()+.?[\\\]^{|}]/g, wildcard)}$`));
  return destroyed(planFile).filter((urn) => !made.has(urn) && globs.some((glob) => glob.test(urn)));
}
