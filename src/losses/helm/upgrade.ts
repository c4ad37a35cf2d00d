// Which steps are Helm upgrades, and the render that tells what they delete.
import { isUpgraded, RELEASE_TYPE, upgradeValues } from "../../kubernetes/helm";
import { ask, askAhead, type Asking } from "../../model/asking";
import type { ChartQuestion } from "../../model/chart-questions";
import { differences } from "../../model/difference";
import { sentInputs } from "../../model/plugin-values";
import type { Deployed } from "../../model/resources";
import { holds, UNKNOWN } from "../../model/values";
import type { DeclaredStep } from "../../plan/plan";
import { hidesOutputs } from "../../plan/unknown-values";
import type { Drop, LossContext, SideEffect } from "../loss";
import type { Unretained } from "../reclaimed-volume";
import type { UnseenUpgrade } from "../risk";
import { dropsOf } from "./dropped-objects";
import { effectsInChart, unretainedInChart } from "./edited-objects";
import { chartQuestion, deployedValues } from "./manifests";

export function* upgradeLosses(
  step: DeclaredStep,
  context: LossContext,
): Asking<(Drop | SideEffect | UnseenUpgrade)[]> {
  const { inventory } = context;
  const release = upgradedRelease(step, context);
  if (!release) return [];
  const question = questionFor(step, release, context);
  const answer = question && (yield* ask("chart", question));
  if (answer?.value || answer?.unanswered) {
    const drops = yield* dropsOf(release, step.proposed, answer, context);
    return [...drops, ...(answer.value ? yield* effectsInChart(release, answer.value, context) : [])];
  }

  const held = inventory
    .installedBy(release)
    .filter((object) => (inventory.worthOf(object) ?? "stateless") !== "stateless");
  // Where nobody renders it, not even an update will see its hooks.
  return held.length || question
    ? [{ is: "unseen-upgrade", release, why: question ? "not-rendered" : "unknown", held }]
    : [];
}

export function* unretainedByUpgrade(step: DeclaredStep, context: LossContext): Asking<Unretained[]> {
  const release = upgradedRelease(step, context);
  const question = release && questionFor(step, release, context);
  const rendering = question && (yield* ask("chart", question)).value;
  return release && rendering ? yield* unretainedInChart(release, rendering, context) : [];
}

/** Starts the render of an upgrade, so that several run side by side. */
export function* renderAhead(step: DeclaredStep, context: LossContext): Asking<void> {
  const release = upgradedRelease(step, context);
  const question = release && questionFor(step, release, context);
  if (question) yield* askAhead("chart", question);
}

function upgradedRelease(
  { op, certainty, deployed, proposed }: DeclaredStep,
  context: LossContext,
): Deployed | undefined {
  const { inventory } = context;
  if (deployed?.type !== RELEASE_TYPE || !inventory.objectOf(deployed)) return undefined;
  if (op === "replace" ? certainty === "will" || !isUpgraded(deployed, proposed.inputs) : op !== "update")
    return undefined;
  // Whatever it holds, its chart can have hooks, which the state does not list.
  return deployed;
}

/** Nothing, while a value is unknown. */
function questionFor(step: DeclaredStep, release: Deployed, context: LossContext): ChartQuestion | undefined {
  const { proposed } = step;
  const provider = proposed.provider ?? context.stack.providerOf(release);
  if (!provider || (context.start.preview && hasUnknownInput(step, release, context))) return undefined;
  const sent = sentInputs(proposed);
  const inputs = { ...sent, values: upgradeValues(deployedValues(release), sent) };
  return chartQuestion(release, { revision: "proposed", provider, inputs }, context);
}

function hasUnknownInput({ proposed, settled }: DeclaredStep, release: Deployed, { steps }: LossContext): boolean {
  // The provider's Check fills in the chart's version, unless any input is unknown.
  const isUnresolved = Boolean(release.inputs.version) && !proposed.inputs.version;
  if (isUnresolved || holds(proposed.inputs, UNKNOWN) || holds(proposed.provider?.inputs, UNKNOWN)) return true;

  // Check leaves an unknown value out, so an input that seems to be gone may only be waiting for its source.
  const missing = differences(release.inputs, proposed.inputs).filter(({ after }) => after === undefined);
  const keys = new Set(missing.flatMap(({ path: [key = ""] }) => (key === "values" ? [key, "valueYamlFiles"] : [key])));
  const sources = [...keys].flatMap((key) => settled?.propertyDependencies?.[key] ?? []);
  return sources.flatMap((urn) => steps.ofUrn(urn) ?? []).some(hidesOutputs);
}
