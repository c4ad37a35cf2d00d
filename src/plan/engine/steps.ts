// Reads the steps in the output of `pulumi preview --json`, as they stand there.
import { errorDiagnostics } from "../../model/diagnostics";
import { CannotJudge } from "../../model/errors";
import { quoted, shortened } from "../../model/escape";
import { LIMITS } from "../../model/limits";
import { redeclared, type Proposed } from "../../model/resources";
import { StateEntry } from "../../model/state-entry";
import { isRecord, knownText, type Properties } from "../../model/values";
import { HARMLESS, type Step } from "../plan";

/** What each of the engine's operations comes to. `none` adds nothing to the resource's logical step. */
const OPERATIONS: ReadonlyMap<unknown, Step["op"] | "none"> = new Map([
  ["same", "same"],
  ["refresh", "same"],
  ["update", "update"],
  ["create", "create"],
  ["import", "create"],
  ["replace", "replace"],
  ["import-replacement", "replace"],
  ["delete", "delete"],
  ["delete-replaced", "delete"],
  // A resource becomes a `.get` of another object, and its own is deleted.
  ["read-replacement", "delete"],
  // A `.get` stays, and is no resource of the program's.
  ["read", "same"],
  ["discard", "delete"],
  ["discard-replaced", "none"],
  ["create-replacement", "none"],
  ["remove-pending-replace", "none"],
  ["diff", "none"],
] as const);

/** The steps of a preview that ran to its end, one for each deployed entry or new resource. No provider is filled in yet. */
export function previewSteps(preview: Properties): Step[] {
  refuseFailed(preview);
  const steps = preview.steps;
  if (!Array.isArray(steps) || !steps.length || !steps.every(isRecord))
    throw new CannotJudge("its list of steps is missing or malformed");
  if (steps.length > 3 * LIMITS.resources)
    throw new CannotJudge(`it holds more than ${3 * LIMITS.resources} steps`, "Split the stack.");
  refuseThinned(steps, preview.changeSummary as Properties);
  const replaced = new Set(steps.filter(({ op }) => op === "replace").map(entryKey));
  const created = new Set(steps.filter(({ op }) => op === "create").map(({ urn }) => urn));

  const byEntry = new Map<string, Step>();
  for (const raw of steps) {
    const op = OPERATIONS.get(raw.op);
    if (!op)
      throw new CannotJudge(
        `it has a step of a kind that Holdfast does not know: ${quoted(typeof raw.op === "string" ? raw.op : "none")}`,
        "Upgrade Holdfast.",
      );
    const key = entryKey(raw);
    // A refresh shows an object that is already gone as a delete, before its create.
    if (op === "none" || (op === "delete" && (replaced.has(key) || (raw.op === "delete" && created.has(raw.urn)))))
      continue;
    byEntry.delete(key);
    byEntry.set(key, step(raw, op));
  }
  return [...byEntry.values()];
}

function entryKey({ oldState, urn }: Properties): string {
  return JSON.stringify(isRecord(oldState) ? [oldState.urn, oldState.id, oldState.created] : urn);
}

/** The engine shows every step that it counts as one of these. A file with fewer has been filtered. */
function refuseThinned(steps: readonly Properties[], summary: Properties): void {
  for (const kind of ["delete", "replace"]) {
    const counted = summary[kind];
    const shown = steps.filter(({ op }) => op === kind).length;
    if (typeof counted === "number" && counted > shown) {
      throw new CannotJudge(
        `its summary counts ${counted} to ${kind}, but its steps show ${shown}`,
        "Give the preview as Pulumi wrote it, with no step taken out.",
      );
    }
  }
}

function step(raw: Properties, op: Step["op"]): Step {
  const { oldState } = raw;
  const isRead = raw.op === "read";
  const newState =
    isRead || op === "delete" ? undefined : (raw.newState ?? (raw.op === "refresh" ? oldState : undefined));
  const lacksOld = !isRecord(oldState) && op !== "create" && op !== "same";
  const lacksNew = !isRecord(newState) && op !== "delete" && !isRead;
  if (lacksOld || lacksNew) throw new CannotJudge(`a step of kind "${op}" lacks a resource's state`);
  // On a replacement the engine has already marked the old entry, which tells in which order it goes.
  const deleteFirst = op === "replace" && isRecord(oldState) && oldState.pendingReplacement === true;
  const unmarked =
    isRecord(oldState) && (op === "replace" || raw.op === "read-replacement")
      ? { ...oldState, delete: false, pendingReplacement: false }
      : oldState;
  const detailed = Object.entries(isRecord(raw.detailedDiff) ? raw.detailedDiff : {}).filter(
    ([, diff]) => isRecord(diff) && typeof diff.kind === "string" && diff.kind.endsWith("replace"),
  );
  const blamed = Array.isArray(raw.replaceReasons) ? raw.replaceReasons.filter((key) => typeof key === "string") : [];
  // The engine blames the provider for a resource that becomes a component, since that has none.
  const reasons = isRecord(newState) && newState.custom !== true ? [] : blamed;
  const next = newState ? new StateEntry(newState) : undefined;
  return {
    ...HARMLESS,
    op,
    deployed: unmarked ? new StateEntry(unmarked) : undefined,
    proposed: next && proposedBy(next),
    settled: next && { dependencies: next.dependencies, propertyDependencies: next.propertyDependencies },
    deleteFirst,
    blamed: detailed.length && !reasons.includes("provider") ? detailed.map(([key]) => key) : reasons,
    imports: raw.op === "import" || raw.op === "import-replacement",
  };
}

function proposedBy(entry: StateEntry): Proposed {
  const { rawInputs, providerReference, replaceOnChanges, replacedWith, replacementTrigger } = entry;
  const replaceOptions = { replaceOnChanges, replacedWith, replacementTrigger };
  return {
    ...redeclared(entry, undefined),
    rawInputs,
    providerReference,
    replaceOptions,
    conceals: (path) => entry.conceals(path),
  };
}

/** A policy pack fails a preview at its end, and the JSON says no more than that. Nothing, for any other preview. */
export function withoutPolicyFailure(preview: Properties): Properties | undefined {
  const errors = errorDiagnostics(preview);
  const isBare =
    errors.length > 0 && errors.every(({ message }) => /^error: preview failed\s*$/.test(knownText(message) ?? ""));
  return isBare ? { changeSummary: {}, ...preview, diagnostics: [] } : undefined;
}

function refuseFailed(preview: Properties): void {
  const { changeSummary, maybeCorrupt } = preview;
  const errors = errorDiagnostics(preview);
  const remedy = "Fix the preview first. If a policy pack failed it, run it again without --policy-pack.";
  // The engine's messages can quote a resource's values, so only the place of the failure is given.
  const place = errors
    .map(({ urn }) => urn)
    .find((urn) => typeof urn === "string" && !urn.includes("::pulumi:pulumi:Stack::"));
  if (errors.length || maybeCorrupt)
    throw new CannotJudge(
      `the preview failed${typeof place === "string" ? ` at ${shortened(place)}` : ""}, so its steps are incomplete`,
      remedy,
    );
  if (!isRecord(changeSummary)) throw new CannotJudge("the preview did not run to its end: it has no summary", remedy);
}
