import type { Asking } from "../model/asking";
import type { Proposed } from "../model/resources";
import type { Plan } from "../plan/plan";
import type { Program } from "../plan/planning";

/** How a run is judged while the engine works through it: at its start, at each resource, and at its end. */
export interface Operation {
  begin(): Asking<void>;
  resource?(proposed: Proposed): Asking<void>;
  /** Gives the plan that was judged last. */
  end?(settled: Program["settled"]): Asking<Plan>;
}
