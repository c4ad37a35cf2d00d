// Sets the engine's steps against the deployed stack, which has the secrets that the steps mask.
import { ask, type Asking } from "../../model/asking";
import { indexBy, memoised } from "../../model/collections";
import type { DeployedStack } from "../../model/deployed-stack";
import { CannotJudge } from "../../model/errors";
import type { Topics } from "../../model/questions";
import { redeclared, type Deployed, type Proposed, type Provider } from "../../model/resources";
import { isProviderType, splitReference } from "../../model/urn";
import { isRecord, type Properties } from "../../model/values";
import { deleteStep, HARMLESS, type DeclaredStep, type Plan, type Step } from "../plan";
import { isDefaultProviderUrn, providerFromReference } from "./providers";
import { previewSteps, withoutPolicyFailure } from "./steps";

/** Why the engine gave no plan. */
export interface NoPlan {
  readonly why: string;
  /** Holdfast cannot start a preview, as the passphrase was typed at a prompt. */
  readonly needsPassphrase: boolean;
}

/** With neither field, this run does not ask the engine. */
export interface EngineAnswer {
  readonly plan?: Plan;
  readonly noPlan?: NoPlan;
}

export function* askEngine(stack: DeployedStack, about: Topics["preview"]["question"]): Asking<EngineAnswer> {
  const { value, unanswered } = yield* ask("preview", about);
  if (unanswered !== undefined) return { noPlan: { why: unanswered, needsPassphrase: false } };
  if (value === "needs the passphrase")
    return { noPlan: { why: "a preview needs the stack's passphrase", needsPassphrase: true } };
  if (!value) return {};
  try {
    // Another pack's violation fails a preview only at its end, and will fail the update by itself.
    const steps = previewSteps(withoutPolicyFailure(value) ?? value);
    return { plan: enginePlan(steps, stack, isRecord(value.config) ? value.config : {}) };
  } catch (error) {
    if (!(error instanceof CannotJudge)) throw error;
    return { noPlan: { why: error.message, needsPassphrase: false } };
  }
}

/** The engine's steps with the stack's own entries, their providers, and a step for each resource that stays with none. */
export function enginePlan(steps: readonly Step[], stack: DeployedStack, stackConfig: Properties): Plan {
  const current = steps.filter(({ deployed }) => !deployed?.pendingDeletion);
  const bound = withDeployed(current, stack);
  const stepped = new Set(bound.map(({ deployed }) => deployed));
  const successorOf = defaultProviderMoves(current);
  const unstepped = stack.live
    .filter((entry) => !stepped.has(entry) && !entry.external && !isDefaultProviderUrn(entry.urn))
    .map((entry) => unchanged(entry, successorOf(entry.providerReference)));
  return {
    declared: withProviders([...unstepped, ...bound.filter(isDeclared)], stack, stackConfig),
    deleted: bound.flatMap(({ op, deployed }) => (op === "delete" && deployed ? deleteStep(deployed) : [])),
  };
}

const isDeclared = (step: Step): step is DeclaredStep => step.proposed !== undefined;

/** A state migration has already given the engine's old entry its new URN, so that is found by its ID. */
function withDeployed(steps: readonly Step[], stack: DeployedStack): Step[] {
  const urnOf = ({ deployed, proposed }: Step): string | undefined => (deployed ?? proposed)?.urn;
  const urns = new Set(steps.map(urnOf));
  const unclaimed = indexBy(stack.live, ({ urn, id, custom }) => (custom && !urns.has(urn) ? [id] : []));
  const migrated = ({ id, type }: Deployed): Deployed | undefined => {
    const namesakes = unclaimed.get(id) ?? [];
    return namesakes.find((entry) => entry.type === type) ?? (namesakes.length === 1 ? namesakes[0] : undefined);
  };
  return steps.map((step) => {
    const deployed = stack.get(urnOf(step)) ?? (step.deployed && migrated(step.deployed));
    if (step.op !== "same" || !deployed || !step.proposed) return { ...step, deployed };
    return {
      ...step,
      deployed,
      proposed: { ...step.proposed, inputs: deployed.inputs, rawInputs: deployed.rawInputs },
    };
  });
}

function unchanged(deployed: Deployed, providerReference: string | undefined): DeclaredStep {
  const { dependencies, propertyDependencies } = deployed;
  const proposed = { ...redeclared(deployed, undefined), providerReference };
  return {
    ...HARMLESS,
    op: "same",
    isInferred: true,
    deployed,
    proposed,
    settled: { dependencies, propertyDependencies },
  };
}

/** The resources of one default provider move together, so one that has no step goes where the others do. */
function defaultProviderMoves(steps: readonly Step[]): (reference: string | undefined) => string | undefined {
  const isDefault = memoised((reference: string) => isDefaultProviderUrn(splitReference(reference).urn));
  const moves = new Map<string | undefined, string>();
  for (const { deployed, proposed } of steps) {
    const from = deployed?.providerReference;
    const to = proposed?.providerReference;
    if (from && to && from !== to && isDefault(from) && isDefault(to)) moves.set(from, to);
  }
  return (reference) => moves.get(reference) ?? reference;
}

/** Gives each resource its provider. One that has no step gets one before its first resource, where the engine registers it. */
function withProviders(steps: readonly DeclaredStep[], stack: DeployedStack, stackConfig: Properties): DeclaredStep[] {
  const providers = new Map<string, Provider>();
  for (const { proposed } of steps) if (isProviderType(proposed.type)) providers.set(proposed.urn, proposed);
  const deployedProviders = new Map(stack.providers.map((provider) => [`${provider.urn}::${provider.id}`, provider]));
  const urnIn = memoised((reference: string) => splitReference(reference).urn);

  const all: DeclaredStep[] = [];
  for (const step of steps) {
    const reference = step.proposed.providerReference;
    if (reference !== undefined && !providers.has(urnIn(reference))) {
      const predecessor = step.deployed && stack.providerOf(step.deployed);
      const provider = deployedProviders.get(reference) ?? providerFromReference(reference, stackConfig, predecessor);
      const proposed: Proposed = redeclared(provider, undefined);
      providers.set(provider.urn, proposed);
      all.push({ ...HARMLESS, op: "same", isInferred: true, deployed: stack.get(provider.urn), proposed });
    }
    const provider = reference === undefined ? undefined : providers.get(urnIn(reference));
    all.push({ ...step, proposed: { ...step.proposed, provider } });
  }
  return all;
}
