// What a saved preview tells of the deployed stack, for a caller that has no state, or one from another time.
import { CannotJudge } from "../../model/errors";
import type { Deployed } from "../../model/resources";
import { fullName, type StackName } from "../../model/stack-name";
import { StateEntry } from "../../model/state-entry";
import { isProviderType, parseUrn } from "../../model/urn";
import { isRecord, type Properties, type Value } from "../../model/values";
import { count } from "../../model/words";
import type { Step } from "../plan";
import { providerFromReference } from "./providers";
import { previewSteps } from "./steps";

export interface SavedPreview {
  readonly stack: StackName;
  readonly stackConfig: Properties;
  readonly deployed: readonly Deployed[];
  readonly steps: readonly Step[];
  /** What the file does not show. */
  readonly unseen: readonly string[];
}

const entryKey = ({ urn, id, created }: Deployed): string => `${urn} ${id} ${created}`;

/** What older CLIs, 3.180 among them, give as the time of creation in a step. A waiver's key needs the real one. */
const NO_TIME = "0001-01-01T00:00:00Z";
const NO_TIMES =
  "This preview is from a CLI that leaves out when resources were created, so its waiver keys are not the pack's. Add --state.";
const STALE_STATE =
  "The state lacks resources that the preview starts from, so the two were not made at the same time.";

/** `state` supplies the resources that have no step. */
export function readSavedPreview(preview: Properties, state: readonly Deployed[] | undefined): SavedPreview {
  const steps = previewSteps(state ? withTimesFrom(state, preview) : preview);
  const stack = stackOf(steps[0]?.deployed ?? steps[0]?.proposed);
  if (state?.[0] && fullName(stackOf(state[0])) !== fullName(stack))
    throw new CannotJudge(`it is of ${fullName(stack)}, but the state is of ${fullName(stackOf(state[0]))}`);
  const stackConfig = isRecord(preview.config) ? preview.config : {};

  const stepped = steps.flatMap(({ deployed }) => deployed ?? []);
  const stateKeys = new Set(state?.map(entryKey));
  const known = merged(stepped, state ?? []);
  const unseen = [
    ...notShown(preview, steps, state),
    ...(stepped.some(({ created }) => created === NO_TIME) ? [NO_TIMES] : []),
    ...(state && stepped.some((entry) => !stateKeys.has(entryKey(entry))) ? [STALE_STATE] : []),
  ];
  return { stack, stackConfig, deployed: [...missingProviders(known, stackConfig), ...known], steps, unseen };
}

/** The entries of the steps, and those of the state that have none. */
function merged(stepped: readonly Deployed[], state: readonly Deployed[]): Deployed[] {
  const byKey = new Map(stepped.map((entry) => [entryKey(entry), entry]));
  // A state of another time can hold another entry for a URN. Taken as unchanged, that would hide the step.
  const steppedUrns = new Set(stepped.flatMap((entry) => (entry.pendingDeletion ? [] : [entry.urn])));
  const current = state.filter(
    (entry) => entry.pendingDeletion || !steppedUrns.has(entry.urn) || byKey.has(entryKey(entry)),
  );
  // Only the state tells an entry that was already deleted from one that this preview deletes first.
  const fromState = current.map((entry) => (entry.pendingReplacement ? entry : (byKey.get(entryKey(entry)) ?? entry)));
  const stateKeys = new Set(state.map(entryKey));
  return [...fromState, ...[...byKey.values()].filter((entry) => !stateKeys.has(entryKey(entry)))];
}

function missingProviders(known: readonly Deployed[], stackConfig: Properties): Deployed[] {
  const references = new Set(known.flatMap(({ providerReference }) => providerReference ?? []));
  for (const { urn, id, type } of known) if (isProviderType(type)) references.delete(`${urn}::${id}`);
  return [...references].map((reference) => providerFromReference(reference, stackConfig));
}

function withTimesFrom(state: readonly Deployed[], preview: Properties): Properties {
  if (!Array.isArray(preview.steps)) return preview;
  const times = new Map(state.map(({ urn, id, created }) => [`${urn} ${id}`, created]));
  const steps = preview.steps.map((step: Value) => {
    if (!isRecord(step) || !isRecord(step.oldState) || step.oldState.created !== NO_TIME) return step;
    const { urn, id } = new StateEntry(step.oldState);
    return { ...step, oldState: { ...step.oldState, created: times.get(`${urn} ${id}`) } };
  });
  return { ...preview, steps };
}

function notShown(
  { changeSummary }: Properties,
  steps: readonly Step[],
  state: readonly Deployed[] | undefined,
): string[] {
  const unchanged = isRecord(changeSummary) && typeof changeSummary.same === "number" ? changeSummary.same : 0;
  const hidden = unchanged - steps.filter(({ op, proposed }) => op === "same" && proposed).length;
  const missing = state
    ? "a default provider's change of version under them"
    : "a default provider's change of version under them, and their place among the casualties,";
  const leftOut = `The preview leaves out ${count(hidden, "unchanged resource")}, so ${missing} cannot be seen. Add --show-sames to \`pulumi preview\`.`;
  return [
    ...(hidden > 0 ? [leftOut] : []),
    ...(state ? [] : ["A preview does not show deletions that a failed update left pending. Add --state to see them."]),
  ];
}

function stackOf(resource: { urn: string } | undefined): StackName {
  const urn = resource && parseUrn(resource.urn);
  if (!urn) throw new CannotJudge("it has no resource with a well-formed URN");
  return { project: urn.project, stack: urn.stack };
}
