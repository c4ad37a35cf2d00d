// A preview changes nothing, so it is judged once, whole, at its end.
import type { Asking } from "../model/asking";
import type { Proposed } from "../model/resources";
import { isStepInDoubt } from "../plan/doubts";
import { planNext, planPreview } from "../plan/make-plan";
import type { Plan } from "../plan/plan";
import { startPlanning, type Planning, type Program } from "../plan/planning";
import type { Operation } from "./operation";
import { Review } from "./review";
import type { Run } from "./run";

export function* judgePreview(program: Program, run: Run): Asking<Plan> {
  const { plan, noPlan } = yield* planPreview(program, run.context);
  const review = new Review(run);
  yield* review.whole(plan);
  if (noPlan) review.risk({ ...noPlan, is: "no-plan", isLastChance: run.context.start.confirms === "at once" });
  return plan;
}

export class Preview implements Operation {
  readonly #resources: Proposed[] = [];
  /** These two only look at each resource as it comes, in case the preview does not reach its end. */
  readonly #planning: Planning;
  readonly #review: Review;

  constructor(private readonly run: Run) {
    this.#planning = startPlanning(run.context);
    this.#review = new Review(run);
  }

  begin(): Asking<void> {
    return this.#review.begin();
  }

  *resource(proposed: Proposed): Asking<void> {
    this.#resources.push(proposed);
    const step = yield* planNext(proposed, this.#planning);
    this.#planning.earlier.add(step);
    yield* this.#review.early(step, isStepInDoubt(step, this.#planning));
  }

  end(settled: Program["settled"]): Asking<Plan> {
    return judgePreview({ resources: this.#resources, settled }, this.run);
  }
}
