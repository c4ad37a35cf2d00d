// Shows one plan to the policies. A run can review several, and the judge has each cause print once.
import lt from "semver/functions/lt";
import type { WholeLoss } from "../cascade/casualties";
import { isMove, mergedMoves } from "../cascade/merge-moves";
import type { Context, Rule, Violations } from "../judge/rule";
import type { Entry } from "../judge/rulebook";
import { stillToDelete } from "../losses/removal";
import type { Mismatch, Risk, WrongCluster } from "../losses/risk";
import type { WaiverKey } from "../losses/waiver-keys";
import { ask, type Asking } from "../model/asking";
import { memoised } from "../model/collections";
import { holds, MASKED } from "../model/values";
import type { DeclaredStep, Plan } from "../plan/plan";
import { isBeyondUpdate } from "../plan/plan-step";
import { lockedViolation } from "../report/locked";
import { versionMoveOf } from "../plan/version-move";
import { Assessment, type Outcome } from "./assessment";
import type { Run } from "./run";

const CLUSTER_POLICY = "no-wrong-cluster";

type Hook = (rule: Rule, context: Context) => Violations;

export class Review {
  readonly #assessment: Assessment;
  readonly #contextOf: (entry: Entry) => Context;
  /** In a whole plan, moves to a new parent wait for its end, which shows all that move together. */
  #moves: WholeLoss[] | undefined;

  /**
   * `isAhead` is for the plan of an update whose steps are still to come. That plan lacks secrets and unknown values, so
   * it stops the update only for what is certain, or what no later step could decide.
   */
  constructor(
    private readonly run: Run,
    private readonly isAhead = false,
  ) {
    const { context } = run;
    this.#assessment = new Assessment(isAhead ? { ...context, start: { ...context.start, preview: true } } : context);
    this.#contextOf = memoised((entry: Entry) => run.judge.newContext(entry));
  }

  /** `at` is the resource whose step the findings must stop. */
  *whole(plan: Plan, at?: string): Asking<void> {
    for (const { proposed } of plan.declared) this.run.judge.secrets.add(proposed);
    this.#moves = [];
    yield* this.begin();
    for (const step of plan.declared) yield* this.#assessment.prepare(step);
    for (const step of plan.declared) yield* this.step(step, at);
    yield* this.end(plan, at);
  }

  *begin(): Asking<void> {
    const { stack, start } = this.run.context;
    // A refresh on another cluster finds changes of its own, which no prediction shows.
    yield* this.#checkClusters(this.#assessment.ofClusters(start.refreshes ? stack.all : stack.pending), undefined);
    this.#showLosses((yield* this.run.noting(this.#assessment.ofPending())).losses, undefined);
    this.#show((rule, context) => rule.atStart?.(context), undefined);
    yield* this.#stopAtLocks(undefined);
  }

  *step(step: DeclaredStep, at: string | undefined): Asking<void> {
    this.run.judge.secrets.add(step.proposed);
    const follows = yield* this.#checkClusters(this.#assessment.clustersOf(step), at);
    const { losses, risks } = yield* this.run.noting(this.#assessment.ofStep(step));
    const due = this.isAhead ? losses.filter((loss) => cannotWait(loss, step, at)) : losses;
    const shown = due.map((loss) => (loss.is === "takeover" ? { ...loss, follows } : loss));
    const waiting: WholeLoss[] = this.#moves ? shown.filter(isMove) : [];
    this.#moves?.push(...waiting);
    this.#showLosses(
      withNotAsked(
        shown.filter((loss) => !waiting.includes(loss)),
        step,
      ),
      at,
    );
    yield* this.#checkOwners(this.#assessment.ownersOf(step), follows, at);
    if (!this.isAhead && !losses.length) for (const line of step.notAsked ?? []) this.run.notices.say(line);
    this.#showRisks(risks, at);
    yield* this.#showStep(step, at);
    yield* this.#stopAtLocks(at);
  }

  /** A step that fails ends a preview before its stack policies, so what is certain is reported with its resource. */
  *early(step: DeclaredStep, isInDoubt: boolean): Asking<void> {
    this.run.judge.secrets.add(step.proposed);
    yield* this.#assessment.prepare(step);
    const losses = yield* this.run.noting(this.#assessment.ofReplacements(step));
    yield* this.#checkClusters(this.#assessment.clustersOf(step), step.proposed.urn);
    this.#showLosses(
      withNotAsked(isInDoubt ? [] : losses.filter((loss) => standsAlone(loss) && !isMove(loss)), step),
      step.proposed.urn,
    );
    yield* this.#showStep(step, step.proposed.urn);
    yield* this.#stopAtLocks(step.proposed.urn);
  }

  *end(plan: Plan, at?: string): Asking<void> {
    const follows = yield* this.#checkClusters(this.#assessment.ofClusters(stillToDelete(plan.deleted)), at);
    yield* this.#checkOwners(this.#assessment.ownersOfDeleted(plan.deleted), follows, at);
    const outcome: Outcome = yield* this.run.noting(this.#assessment.ofDeletions(plan.deleted));
    const removals = outcome.losses.filter((loss) => loss.is === "removal");
    this.#showLosses([...mergedMoves(outcome.losses), ...(this.#moves ?? []), ...outcome.losses], at);
    this.#showRisks(outcome.risks, at);
    this.#show((rule, context) => rule.onRemovals?.(removals, plan, context), at);
    if (!this.isAhead) this.#show((rule, context) => rule.atEnd?.(plan, context), at);
    yield* this.#stopAtLocks(at);
  }

  /** For an update with no plan, which may change anything. Another cluster is also a common reason for a preview to fail. */
  *everyCluster(): Asking<void> {
    yield* this.#checkClusters(this.#assessment.ofClusters(this.run.context.stack.all), undefined);
  }

  risk(risk: Risk, at?: string): void {
    this.#show((rule, context) => rule.onRisk?.(risk, context), at);
  }

  /** A waived deletion that the cluster's lock refuses would leave the update half done. */
  *#stopAtLocks(at: string | undefined): Asking<void> {
    const { run } = this;
    for (const { entry, violation } of run.judge.takeWaived()) {
      const locks = yield* this.#assessment.locksAgainst(violation.casualties ?? []);
      if (locks.length)
        run.emit((each) => (each === entry ? run.judge.insist(entry, lockedViolation(violation, locks)) : []), at);
    }
  }

  /** Gives the keys of the wrong clusters. On one of those every object is someone else's, which needs no second finding. */
  *#checkClusters(check: Asking<WrongCluster[]>, at: string | undefined): Asking<WaiverKey[]> {
    if (!this.run.rulebook.entries.has(CLUSTER_POLICY)) return [];
    const found = yield* this.run.noting(check);
    for (const risk of found) this.risk(risk, at);
    return found.flatMap(({ isCertain, key }) => (isCertain ? key : []));
  }

  *#checkOwners(check: Asking<Mismatch[]>, follows: readonly WaiverKey[], at: string | undefined): Asking<void> {
    for (const mismatch of yield* this.run.noting(check)) this.risk({ ...mismatch, follows }, at);
  }

  /** One by one, so that each is judged before those that follow from it. */
  #showLosses(losses: readonly WholeLoss[], at: string | undefined): void {
    for (const loss of losses) this.#show((rule, context) => rule.onLoss?.(loss, context), at);
  }

  #showRisks(risks: readonly Risk[], at: string | undefined): void {
    if (!this.isAhead) for (const risk of risks) this.risk(risk, at);
  }

  *#lookUpInstall(step: DeclaredStep): Asking<void> {
    const { package: name = "", fromVersion: version, toVersion } = versionMoveOf(step) ?? {};
    if (version === undefined || (toVersion !== undefined && !lt(toVersion, version))) return;
    const { value } = yield* ask("install", { package: name, version });
    if (value?.length) this.run.judge.installFixes.set(`${name} ${version}`, value);
  }

  *#showStep(step: DeclaredStep, at: string | undefined): Asking<void> {
    yield* this.#lookUpInstall(step);
    const { ref, proposed, deployed } = step;
    // Nothing is said of an object in a namespace that the settings leave alone.
    const ignored = ref && this.run.context.inventory.ignores(ref) ? [proposed.urn, deployed?.urn] : [];
    this.#show((rule, context) => {
      const violations = [rule.onStep?.(step, context) ?? []].flat();
      return violations.filter(
        ({ urn, certainty }) => !ignored.includes(urn) && !(this.isAhead && certainty === "may"),
      );
    }, at);
  }

  #show(hook: Hook, at: string | undefined): void {
    const { run } = this;
    if (run.isIgnored) return;
    run.emit((entry) => {
      // Advice stops nothing, so it waits for its own resource.
      if ((entry.rule.compares && !run.compares) || (this.isAhead && entry.level === "advisory")) return [];
      return run.judge.apply(entry, () => hook(entry.rule, this.#contextOf(entry)));
    }, at);
  }
}

/** What could not be asked goes with a step's first loss. */
function withNotAsked(losses: readonly WholeLoss[], { notAsked }: DeclaredStep): WholeLoss[] {
  return losses.map((loss, index) => (index === 0 ? { ...loss, notAsked } : loss));
}

/** One that follows another is left until that one has been judged. */
function standsAlone({ certainty, follows }: WholeLoss): boolean {
  return certainty === "will" && !follows.length;
}

function cannotWait(loss: WholeLoss, { proposed, providerChange }: DeclaredStep, at: string | undefined): boolean {
  // In the middle of an update, the object may be one that this update has just made.
  const meetsObject = loss.is === "takeover" || (loss.is === "drop" && loss.hooksOf === "install");
  if (meetsObject && at !== undefined) return false;
  if (loss.is === "replacement" && loss.reasons.some(isBeyondUpdate)) return !loss.follows.length;
  // A masked secret may be an unknown one.
  return standsAlone(loss) && !holds(proposed.inputs, MASKED) && !providerChange?.masked;
}
