// An update is judged on the engine's plan before its first step, and then at each resource, whose values are known by then.
import { RENDERING_COMPONENTS } from "../kubernetes/kinds";
import { mayRollBack } from "../losses/old-checkout";
import { ask, type Asking } from "../model/asking";
import type { Deployed, Proposed } from "../model/resources";
import { isProviderType } from "../model/urn";
import { isRemovalInDoubt, isStepInDoubt } from "../plan/doubts";
import { askEngine } from "../plan/engine/engine-plan";
import { missingFrom, planFromEngine, planNext, withDeletedWith } from "../plan/make-plan";
import { deleteStep, type DeclaredStep, type DeleteStep, type Plan } from "../plan/plan";
import { startPlanning, type Planning, type Program } from "../plan/planning";
import { isWorthAsking } from "../plan/predict/worth-asking";
import { StepIndex } from "../plan/step-index";
import type { Operation } from "./operation";
import { Review } from "./review";
import type { Run } from "./run";

export class Update implements Operation {
  readonly #review: Review;
  #planning: Planning;
  /** The components whose children the engine's last plan could not show. Nothing, if it has not been asked. */
  #hiding: ReadonlySet<Deployed | undefined> | undefined;
  #hasChanged = false;
  /** The URNs of the changed resources whose new outputs no plan of the engine's has had. */
  #unplanned: string[] = [];

  constructor(private readonly run: Run) {
    this.#review = new Review(run);
    this.#planning = startPlanning(run.context);
  }

  *begin(): Asking<void> {
    const { context } = this.run;
    yield* this.#review.begin();
    if (!this.run.canBlock() || context.start.confirms === "at once") return;
    if (context.inventory.all().length > 0 || (yield* this.run.noting(mayRollBack(context))))
      yield* this.#judgeAhead(undefined);
  }

  *resource(proposed: Proposed): Asking<void> {
    let step = yield* planNext(proposed, this.#planning);
    if (!this.#planning.engine && isStepInDoubt(step, this.#planning)) {
      const { plan } = yield* askEngine(this.run.context.stack, { exclude: [], at: proposed.urn });
      if (plan) this.#learnFrom(plan);
      step = yield* planNext(proposed, this.#planning);
    }
    this.#planning.earlier.add(step);
    this.#hasChanged ||= step.op !== "same";
    yield* this.#review.step(step, proposed.urn);
    if (this.run.canBlock() && (this.#mayHideChildren(step) || this.#mayBeTriggered(step)))
      yield* this.#judgeAhead(step);
    if (this.#mayChangeTriggers(step)) this.#unplanned.push(proposed.urn);
  }

  /** By now the deletes have run. */
  *end(settled: Program["settled"]): Asking<Plan> {
    const missing = yield* this.#withoutMigrated(missingFrom({ settled }, this.#planning));
    const steps = missing.map((resource): DeleteStep => ({ ...deleteStep(resource), done: true }));
    const deleted = withDeletedWith(steps, this.#planning.engine !== undefined, this.run.context);
    const plan = { declared: this.#planning.earlier.all, deleted };
    yield* this.#review.end(plan);
    return plan;
  }

  /** Asks the engine what is still to come, and judges that: at the start, or at a resource whose values are now known. */
  *#judgeAhead(component: DeclaredStep | undefined): Asking<void> {
    const { context } = this.run;
    const at = component?.proposed.urn;
    const { plan: engine, noPlan } = yield* askEngine(context.stack, { exclude: [], at });
    if (!engine) {
      this.#hiding = new Set();
      this.#unplanned = [];
      if (!component) yield* this.#review.everyCluster();
      if (noPlan) this.#review.risk({ ...noPlan, is: "no-plan", isLastChance: true }, at);
      return;
    }
    this.#learnFrom(engine);
    // A step that is still running has not been saved, so this plan has it too.
    this.#unplanned = this.#unplanned.filter((urn) => this.#planning.engine?.ofUrn(urn)?.op !== "same");
    const { declared, deleted } = yield* planFromEngine(engine, context, at);
    this.#hiding = new Set(deleted.map(({ hidden }) => hidden?.component));
    // Nothing comes later that could show this component's children.
    const isOverdue = ({ hidden }: DeleteStep): boolean =>
      component !== undefined && hidden?.component === component.deployed && !hidden?.shown;
    const due = deleted.map((step) => (isOverdue(step) ? { ...step, leftToUpdate: false } : step));
    yield* new Review(this.run, true).whole({ declared, deleted: due }, at);
  }

  #learnFrom(engine: Plan): void {
    this.#planning = { ...this.#planning, engine: new StepIndex(this.run.context, engine.declared) };
  }

  /** Whether a preview may have been unable to list the children of this step's component. */
  #mayHideChildren({ deployed, proposed, op }: DeclaredStep): boolean {
    const { stack, inventory } = this.run.context;
    if (!deployed || deployed.custom) return false;
    // With no plan at hand, any earlier change may have been an unknown value of the preview's.
    const mayHide =
      this.#hiding?.has(deployed) ?? (this.#hasChanged && (RENDERING_COMPONENTS.has(proposed.type) || op !== "same"));
    return mayHide && stack.familyOf(deployed).some((resource) => inventory.isGuarded(resource));
  }

  /** A dry run keeps values such as `resourceVersion`, so a trigger that holds one changes only once its source is saved. */
  #mayBeTriggered({ deployed, ref }: DeclaredStep): boolean {
    if (!this.#unplanned.length || !deployed?.custom || deployed.replacementTrigger === null) return false;
    return ref !== undefined || isWorthAsking(deployed, this.run.context);
  }

  /**
   * The state does not say where a trigger comes from, so any changed resource may be its source. One that has a trigger
   * itself counts only if another holds its value, or a new image for many such workloads would cost a preview each.
   */
  #mayChangeTriggers({ op, deployed }: DeclaredStep): boolean {
    if (op === "same" || !deployed?.custom || isProviderType(deployed.type)) return false;
    return deployed.replacementTrigger === null || this.run.context.stack.triggeredBy(deployed).length > 0;
  }

  /** A migrated resource is missing under its old URN, and the state has its ID under a new one. */
  *#withoutMigrated(missing: readonly Deployed[]): Asking<readonly Deployed[]> {
    const planning = this.#planning;
    if (planning.engine || !missing.some((resource) => isRemovalInDoubt(resource, planning))) return missing;
    const { value: saved = {} } = yield* ask("savedIds", { after: "" });
    const arrived = new Set(planning.earlier.all.map(({ op, proposed }) => op === "create" && saved[proposed.urn]));
    // A Kubernetes object's ID is its name, which a rename with no alias keeps too.
    return missing.filter((resource) => planning.inventory.objectOf(resource)?.ref || !arrived.has(resource.id));
  }
}
