import { memoised } from "../model/collections";
import { CannotJudge } from "../model/errors";
import type { PlannedStep } from "../model/questions";
import type { Deployed, Proposed, Provider, Settled } from "../model/resources";
import { redeclared } from "../model/resources";
import { fullName, type StackName } from "../model/stack-name";
import {
  isDefaultProvider,
  isProviderType,
  nameOf,
  packageOf,
  parseUrn,
  splitReference,
  versionInName,
} from "../model/urn";
import { isRecord, type Properties, type Value } from "../model/values";
import { count } from "../model/words";
import { StateEntry } from "./state-entry";
import { previewSteps, type PreviewStep } from "./preview-steps";

/** Both sides of a saved preview, and the engine's decisions. */
export interface SavedPreview {
  readonly stack: StackName;
  readonly stackConfig: Properties;
  readonly deployed: readonly Deployed[];
  readonly proposed: readonly Proposed[];
  readonly settled: ReadonlyMap<string, Settled>;
  readonly plan: ReadonlyMap<string, PlannedStep>;
  /** What the file does not show. */
  readonly unseen: readonly string[];
}

const entryKey = ({ urn, id, created }: Deployed): string => `${urn} ${id} ${created}`;

/** What older CLIs, 3.180 among them, give as the time of creation in a step. A waiver's key needs the real one. */
const NO_TIME = "0001-01-01T00:00:00Z";
const NO_TIMES =
  "This preview is from a CLI that leaves out when resources were created, so its waiver keys are not the pack's. Add --state.";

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

/** `state` supplies the resources that have no step. */
export function readPreview(preview: Properties, state: readonly Deployed[] | undefined): SavedPreview {
  const steps = previewSteps(state ? withTimesFrom(state, preview) : preview);
  const stack = stackOf(steps[0]?.old ?? steps[0]?.next);
  if (state?.[0] && fullName(stackOf(state[0])) !== fullName(stack))
    throw new CannotJudge(`it is of ${fullName(stack)}, but the state is of ${fullName(stackOf(state[0]))}`);
  const stackConfig = isRecord(preview.config) ? preview.config : {};

  const stepped = new Map(steps.flatMap(({ old }) => (old ? [[entryKey(old), old] as const] : [])));
  const stateKeys = new Set(state?.map(entryKey));
  // A state of another time can hold another entry for a URN. Taken as unchanged, that would hide the step.
  const steppedUrns = new Set([...stepped.values()].flatMap((entry) => (entry.pendingDeletion ? [] : [entry.urn])));
  const current = (state ?? []).filter(
    (entry) => entry.pendingDeletion || !steppedUrns.has(entry.urn) || stepped.has(entryKey(entry)),
  );
  const unstepped = current.filter((entry) => !stepped.has(entryKey(entry)));
  // Only the state tells an entry that was already deleted from one that this preview deletes first.
  const fromState = current.map((entry) =>
    entry.pendingReplacement ? entry : (stepped.get(entryKey(entry)) ?? entry),
  );
  const known = [...fromState, ...[...stepped].flatMap(([key, entry]) => (stateKeys.has(key) ? [] : [entry]))];
  const providers = new Providers(known, steps, stackConfig);

  const proposed: Proposed[] = [];
  const settled = new Map<string, Settled>();
  const declare = (resource: Deployed, old: Deployed | undefined, reference = resource.providerReference): void => {
    const provider = providers.proposed(reference, old, proposed);
    const { urn, type, name, parent, protect, ignoreChanges, inputs } = resource;
    proposed.push({
      urn,
      type,
      name,
      parent,
      protect,
      ignoreChanges,
      inputs,
      provider,
      aliases: old && old.urn !== urn ? [old.urn] : [],
    });
    settled.set(urn, { dependencies: resource.dependencies, propertyDependencies: resource.propertyDependencies });
  };
  const declared = new Set(steps.map(({ next }) => next?.urn));
  for (const entry of unstepped) {
    if (entry.pendingDeletion || declared.has(entry.urn)) continue;
    if (entry.external || isDefaultProviderUrn(entry.urn)) settled.set(entry.urn, { dependencies: [] });
    else declare(entry, entry, providers.successorOf(entry.providerReference));
  }
  for (const { op, old, next } of steps) {
    if (op === "read" && old) settled.set(old.urn, { dependencies: [] });
    else if (op !== "read" && next) declare(next, old);
  }

  const plan = new Map(
    steps.flatMap(({ op, old, deleteFirst, keys }) =>
      old && op !== "create" && op !== "read" && !old.pendingDeletion
        ? [[old.urn, { op, deleteFirst, keys }] as const]
        : [],
    ),
  );
  const unseen = [
    ...notShown(preview, steps, state),
    ...(steps.some(({ old }) => old?.created === NO_TIME) ? [NO_TIMES] : []),
    ...(state && stepped.size && [...stepped.keys()].some((key) => !stateKeys.has(key)) ? [STALE_STATE] : []),
  ];
  return { stack, stackConfig, deployed: [...providers.standIns, ...known], proposed, settled, plan, unseen };
}

const STALE_STATE =
  "The state lacks resources that the preview starts from, so the two were not made at the same time.";

function notShown(
  { changeSummary }: Properties,
  steps: readonly PreviewStep[],
  state: readonly Deployed[] | undefined,
): string[] {
  const unchanged = isRecord(changeSummary) && typeof changeSummary.same === "number" ? changeSummary.same : 0;
  const hidden = unchanged - steps.filter(({ op }) => op === "same").length;
  const missing = state
    ? "a default provider's change of version under them"
    : "a default provider's change of version under them, and their place among the casualties,";
  return [
    ...(hidden > 0
      ? [
          `The preview leaves out ${count(hidden, "unchanged resource")}, so ${missing} cannot be seen. Add --show-sames to \`pulumi preview\`.`,
        ]
      : []),
    ...(state ? [] : ["A preview does not show deletions that a failed update left pending. Add --state to see them."]),
  ];
}

function stackOf(resource: Deployed | undefined): StackName {
  const urn = resource && parseUrn(resource.urn);
  if (!urn) throw new CannotJudge("it has no resource with a well-formed URN");
  return { project: urn.project, stack: urn.stack };
}

function isDefaultProviderUrn(urn: string): boolean {
  return isProviderType(parseUrn(urn)?.type ?? "") && isDefaultProvider(nameOf(urn));
}

/** A default provider has no step, and an unchanged one may have none. They are made up from the references to them. */
class Providers {
  readonly standIns: Deployed[] = [];
  readonly #proposed = new Map<string, Provider>();
  readonly #deployed = new Map<string, Deployed>();
  readonly #successors = new Map<string | undefined, string | undefined>();
  /** URNs of the providers that a step blames for its replacement. */
  readonly #blamed = new Set<string>();

  constructor(
    known: readonly Deployed[],
    steps: readonly PreviewStep[],
    private readonly stackConfig: Properties,
  ) {
    for (const entry of known) if (isProviderType(entry.type)) this.#deployed.set(`${entry.urn}::${entry.id}`, entry);
    for (const { providerReference: reference } of known) {
      if (reference === undefined || this.#deployed.has(reference)) continue;
      const standIn = this.#standIn(reference);
      this.#deployed.set(reference, standIn);
      this.standIns.push(standIn);
    }
    for (const { old, next, keys } of steps) {
      if (next?.providerReference && keys.includes("provider"))
        this.#blamed.add(this.#split(next.providerReference).urn);
      if (next && isProviderType(next.type)) this.#proposed.set(next.urn, next);
      if (old?.providerReference && next && old.providerReference !== next.providerReference)
        this.#successors.set(old.providerReference, next.providerReference);
    }
  }

  /** The resources of one default provider move together. */
  successorOf(reference: string | undefined): string | undefined {
    const successor = this.#successors.get(reference);
    return [reference, successor].every((each) => each && isDefaultProviderUrn(splitReference(each).urn))
      ? successor
      : reference;
  }

  /**
   * A default provider is added to `proposed` before its first resource, as the engine would register it. So is one that is
   * blamed and has no step: after an update that failed midway the provider is unchanged, and its resources have yet to follow.
   */
  proposed(reference: string | undefined, old: Deployed | undefined, proposed: Proposed[]): Provider | undefined {
    if (reference === undefined) return undefined;
    const { urn } = this.#split(reference);
    const met = this.#proposed.get(urn);
    if (met) return met;
    const provider =
      this.#deployed.get(reference) ?? this.#standIn(reference, this.#deployed.get(old?.providerReference ?? ""));
    this.#proposed.set(urn, provider);
    if (isDefaultProviderUrn(urn) || this.#blamed.has(urn)) proposed.push(redeclared(provider, undefined));
    return provider;
  }

  readonly #split = memoised(splitReference);

  #standIn(reference: string, predecessor?: Deployed): Deployed {
    const { urn, id } = splitReference(reference);
    const type = parseUrn(urn)?.type ?? "";
    const prefix = `${packageOf(type)}:`;
    const configured = Object.entries(this.stackConfig).flatMap(([key, value]) =>
      key.startsWith(prefix) ? [[key.slice(prefix.length), value] as const] : [],
    );
    const inputs = isDefaultProviderUrn(urn)
      ? { ...Object.fromEntries(configured), version: versionInName(nameOf(urn)) }
      : { version: predecessor?.inputs.version };
    return new StateEntry({ urn, id, type, custom: true, inputs });
  }
}
