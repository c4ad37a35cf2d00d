// Under `destroy --run-program` the engine shows an enforced pack the program's resources, all of which it then deletes.
import type { Asking } from "../model/asking";
import { askEngine } from "../plan/engine/engine-plan";
import { planDeletion } from "../plan/make-plan";
import type { Operation } from "./operation";
import { Review } from "./review";
import type { Run } from "./run";

export class ProgramDestroy implements Operation {
  constructor(private readonly run: Run) {}

  *begin(): Asking<void> {
    const { context } = this.run;
    const review = new Review(this.run);
    const isPartial = context.start.destroys === "some" && context.inventory.all().length > 0;
    const { plan } = isPartial ? yield* askEngine(context.stack, { exclude: [] }) : {};
    // Where the engine does not say what its flags leave out, nothing is taken to be.
    const going = plan?.deleted.map(({ deployed }) => deployed) ?? context.stack.live;
    yield* review.whole(planDeletion(going, context));
  }
}
