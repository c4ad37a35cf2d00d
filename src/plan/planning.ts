import type { RunContext } from "../inventory/run-context";
import type { Proposed, Settled } from "../model/resources";
import type { Plan } from "./plan";
import { StepIndex } from "./step-index";

/** A program that has run to its end. */
export interface Program {
  /** In the order of registration. */
  readonly resources: readonly Proposed[];
  /** By URN, every resource that is left. */
  readonly settled: ReadonlyMap<string, Settled>;
}

/** All that a step is planned from. */
export interface Planning extends RunContext {
  /** The steps before it. */
  readonly earlier: StepIndex;
  /** The engine's own steps, where it has been asked. Only decisions.ts reads them. */
  readonly engine: StepIndex | undefined;
  /** Nothing, while the program is still running. */
  readonly program: Program | undefined;
}

export function startPlanning(run: RunContext, program?: Program, engine?: Plan): Planning {
  return {
    ...run,
    program,
    earlier: new StepIndex(run),
    engine: engine && new StepIndex(run, engine.declared),
  };
}
