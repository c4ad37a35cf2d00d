// The ways to a whole plan: from a program that has run, from the engine's steps, and for a destroy.
import type { RunContext } from "../inventory/run-context";
import type { Asking } from "../model/asking";
import type { Deployed, Proposed } from "../model/resources";
import { ROOT_TYPE } from "../model/urn";
import { predecessorOf } from "./decisions";
import { isPreviewInDoubt } from "./doubts";
import { askEngine, type NoPlan } from "./engine/engine-plan";
import { findHidden } from "./hidden-resources";
import { deleteStep, type DeclaredStep, type DeleteStep, type Plan } from "./plan";
import { planStep } from "./plan-step";
import { startPlanning, type Planning, type Program } from "./planning";
import { outlivesDeletedWith } from "./replacement-chain";

/** Predicts a preview, and asks the engine if that leaves a doubt. `noPlan` says why such a doubt still stands. */
export function* planPreview(program: Program, run: RunContext): Asking<{ plan: Plan; noPlan?: NoPlan | undefined }> {
  const predicted = yield* planProgram(program, run, undefined);
  const missing = missingFrom(program, predicted);
  const { plan: engine, noPlan } = isPreviewInDoubt(missing, predicted)
    ? yield* askEngine(run.stack, { exclude: [] })
    : {};
  const planning = engine ? yield* planProgram(program, run, engine) : predicted;
  const deletions = engine?.deleted ?? missing.map(deleteStep);
  const deleted = withDeletedWith(yield* findHidden(deletions, planning, undefined), engine !== undefined, run);
  return { plan: { declared: planning.earlier.all, deleted }, noPlan };
}

/** Completes the engine's own steps with their reasons and what is hidden from them. */
export function* planFromEngine(engine: Plan, run: RunContext, at?: string): Asking<Plan> {
  // Those steps come from a preview, also where an update has asked for them.
  const planning = startPlanning({ ...run, start: { ...run.start, preview: true } }, undefined, engine);
  for (const step of engine.declared) planning.earlier.add(yield* planStep(step, planning));
  const deleted = withDeletedWith(yield* findHidden(engine.deleted, planning, at), true, run);
  return { declared: planning.earlier.all, deleted };
}

/** A plan that deletes these resources, and does nothing else. */
export function planDeletion(resources: readonly Deployed[], run: RunContext): Plan {
  const deletions = resources.filter(({ type }) => type !== ROOT_TYPE).map(deleteStep);
  return { declared: [], deleted: withDeletedWith(deletions, true, run) };
}

/** Plans the next resource of a program. It is for the caller to add the step to `planning.earlier`. */
export function planNext(proposed: Proposed, planning: Planning): Asking<DeclaredStep> {
  const settled = planning.program?.settled.get(proposed.urn);
  return planStep({ proposed, deployed: predecessorOf(proposed, planning), settled }, planning);
}

/** The deployed resources that a program has neither declared nor left alone. */
export function missingFrom({ settled }: Pick<Program, "settled">, { stack, earlier }: Planning): Deployed[] {
  return stack.live.filter(
    (resource) => resource.type !== ROOT_TYPE && !earlier.of(resource) && !settled.has(resource.urn),
  );
}

function* planProgram(program: Program, run: RunContext, engine: Plan | undefined): Asking<Planning> {
  const planning = startPlanning(run, program, engine);
  for (const proposed of program.resources) planning.earlier.add(yield* planNext(proposed, planning));
  return planning;
}

/**
 * Spares each resource whose `deletedWith` goes too. A policy is never shown a `.get`, so unless the list `isExact`, one
 * that is deployed, or that a retained resource has become, only seems to go.
 */
export function withDeletedWith(steps: readonly DeleteStep[], isExact: boolean, { stack }: RunContext): DeleteStep[] {
  const surelyGoes = ({ deployed, certainty }: DeleteStep): boolean =>
    certainty === "will" && (isExact || !(deployed.external || deployed.retainOnDelete));
  const gone = new Set(steps.filter(surelyGoes).map(({ deployed }) => deployed));
  return steps.map((step) =>
    outlivesDeletedWith(step.deployed, (target) => gone.has(target), stack) ? { ...step, deletes: [] } : step,
  );
}
