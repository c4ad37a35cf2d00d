// From a plan's steps to its losses, and from those to all that goes with them.
import { Cascade } from "../cascade/cascade";
import type { Casualty, WholeLoss } from "../cascade/casualties";
import { locksAgainst, type Lock } from "../cascade/locks";
import { LiveObjects } from "../inventory/live-objects";
import type { RunContext } from "../inventory/run-context";
import { CRD, NAMESPACE } from "../kubernetes/kinds";
import { identitiesOf, repointing } from "../losses/cluster-identity";
import { controllerEffects } from "../losses/controller-effects";
import { editOf, type Edit } from "../losses/edit";
import { installLosses, renderInstallAhead } from "../losses/helm/install";
import { renderAhead, unretainedByUpgrade, upgradeLosses } from "../losses/helm/upgrade";
import type { Loss, LossContext, SideEffect } from "../losses/loss";
import { missingCommit, withOldCheckout } from "../losses/old-checkout";
import { pendingDeletions } from "../losses/pending-deletion";
import { providerReplacement } from "../losses/provider-replacement";
import { reclaimedVolume, unretainedBy, type Unretained } from "../losses/reclaimed-volume";
import { releaseTakeovers } from "../losses/release-takeover";
import { aliasesOntoComponents, countedDeletions, hiddenChildren, removals, stillToDelete } from "../losses/removal";
import { leavesPodsRunning, replacementLosses } from "../losses/replacement";
import type { ExposedDisk, Mismatch, Risk, WrongCluster } from "../losses/risk";
import { scaleDown } from "../losses/scale-down";
import { leftByReplacement, sharedDeletions } from "../losses/shared-deletion";
import { sharedObject, stillDeclared } from "../losses/shared-object";
import { needsEngineForImport, takeover, wasImported } from "../losses/takeover";
import type { WaiverKey } from "../losses/waiver-keys";
import { ClusterCheck } from "../losses/wrong-cluster";
import { together, type Asking } from "../model/asking";
import type { Deployed } from "../model/resources";
import { askEngine } from "../plan/engine/engine-plan";
import type { DeclaredStep, DeleteStep } from "../plan/plan";
import { StepIndex } from "../plan/step-index";

export interface Outcome {
  readonly losses: readonly WholeLoss[];
  readonly risks: readonly Risk[];
}

/** Takes one plan in the engine's order: what is pending, each declared step, and then the deletions. */
export class Assessment {
  readonly #context: LossContext;
  readonly #cascade: Cascade;
  readonly #clusterCheck: ClusterCheck;
  /** The volumes that the steps so far set to delete their disks. */
  readonly #unretained: Unretained[] = [];
  /** The URNs that the engine says it imports, once it has been asked. */
  #imports: ReadonlySet<string> | undefined;

  constructor(run: RunContext) {
    const steps = new StepIndex(run);
    this.#context = { ...run, steps, live: new LiveObjects(run, (provider) => steps.configurationOf(provider)) };
    this.#cascade = new Cascade(this.#context);
    this.#clusterCheck = new ClusterCheck(this.#context);
  }

  /** Whether these resources are on the clusters that their providers lead to. */
  ofClusters(resources: readonly Deployed[]): Asking<WrongCluster[]> {
    return this.#clusterCheck.ofResources(resources);
  }

  clustersOf(step: DeclaredStep): Asking<WrongCluster[]> {
    return this.#clusterCheck.ofStep(step);
  }

  /** What a step would change or delete of others'. */
  *ownersOf(step: DeclaredStep): Asking<Mismatch[]> {
    const context = this.#context;
    const shared = yield* sharedDeletions(leftByReplacement(step, context), context);
    return [...shared, ...(yield* releaseTakeovers(step, context))];
  }

  ownersOfDeleted(steps: readonly DeleteStep[]): Asking<Mismatch[]> {
    return sharedDeletions(stillToDelete(countedDeletions(steps, this.#context)), this.#context);
  }

  *ofPending(): Asking<Outcome> {
    return { losses: yield* this.#cascade.complete(pendingDeletions(this.#context)), risks: [] };
  }

  locksAgainst(casualties: readonly Casualty[]): Asking<Lock[]> {
    return locksAgainst(casualties, this.#context.live);
  }

  /** Starts the slow questions that a step will need. */
  *prepare(step: DeclaredStep): Asking<void> {
    yield* renderAhead(step, this.#context);
    yield* renderInstallAhead(step, this.#context);
  }

  /** What the engine itself deletes for a step, which takes no chart to tell. */
  *ofReplacements(step: DeclaredStep): Asking<WholeLoss[]> {
    const context = this.#context;
    context.steps.add(step);
    const stated = [
      ...providerReplacement(step, context),
      ...replacementLosses(step, context),
      ...sharedObject(step, context),
    ];
    const losses: WholeLoss[] = [];
    for (const loss of yield* this.#cascade.complete(stated))
      losses.push(
        loss.is === "provider-replacement" ? { ...loss, identities: yield* identitiesOf(loss, context) } : loss,
      );
    return losses;
  }

  *ofStep(step: DeclaredStep): Asking<Outcome> {
    const replaced = yield* this.ofReplacements(step);
    const edited = yield* this.#ofEdits(step);
    const created = yield* this.#ofCreation(step, replaced.length > 0);
    const repointed = this.#clusterCheck.hasConfirmed(step) ? [] : yield* repointing(step, this.#context);
    const risks = [...edited.risks, ...created.risks, ...repointed];
    if (step.leftToUpdate) risks.push({ is: "left-to-update", resource: step.proposed });
    if (step.deployed && leavesPodsRunning(step.deployed, this.#context))
      risks.push({ is: "orphaned-pods", workload: step.deployed });
    return { losses: [...replaced, ...edited.losses, ...created.losses], risks };
  }

  *ofDeletions(steps: readonly DeleteStep[]): Asking<Outcome> {
    const context = this.#context;
    const counted = countedDeletions(steps, context);
    const shared: Loss[] = [];
    const renames = new Map<Deployed, WaiverKey>();
    for (const { deployed } of counted) {
      const loss = stillDeclared(deployed, context);
      if (!loss) continue;
      shared.push(loss);
      renames.set(deployed, loss.key);
    }
    const removed = [
      ...(yield* withOldCheckout(removals(counted, renames, context), counted, context)),
      ...aliasesOntoComponents(context),
    ];
    const losses = yield* this.#cascade.complete([...shared, ...removed]);
    const effects = yield* this.#cascade.complete(yield* this.#lateEffects(counted));
    return { losses: [...losses, ...effects], risks: hiddenChildren(steps, context) };
  }

  /** What Helm or a controller deletes for an install, or an update in place. */
  *#ofEdits(step: DeclaredStep): Asking<Outcome> {
    const context = this.#context;
    const edit = editOf(step, context);
    const losses: Loss[] = [];
    const risks: Risk[] = [];
    for (const each of yield* upgradeLosses(step, context)) {
      if (each.is === "unseen-upgrade") risks.push(each);
      else if (each.is === "drop") losses.push({ ...each, behind: yield* missingCommit(context) });
      else losses.push(each);
    }
    for (const each of yield* installLosses(step, context)) {
      if (each.is === "drop") losses.push(each);
      else risks.push(each);
    }
    for (const effect of edit ? yield* this.#effectsOf(edit) : []) {
      const isUnknown = effect.edited?.isUnknown ?? effect.certainty === "may";
      const canWait = isUnknown && (step.editCanWait || step.leftToUpdate);
      if (canWait) risks.push({ is: "left-to-update", resource: step.proposed });
      else losses.push(effect);
    }
    const volumes = [
      ...(edit ? yield* unretainedBy(edit, context) : []),
      ...(yield* unretainedByUpgrade(step, context)),
    ];
    this.#unretained.push(...volumes);
    for (const { volume } of volumes) this.#cascade.exposes(volume);
    // One upgrade can drop a claim and stop retaining its volume.
    const whole = yield* this.#cascade.complete(losses);
    const disks = this.#fatesOf(volumes);
    const reclaimed = yield* this.#cascade.complete(disks.filter((each) => each.is === "side-effect"));
    return {
      losses: [...whole, ...reclaimed],
      risks: [...risks, ...disks.filter((each) => each.is === "exposed-disk")],
    };
  }

  #fatesOf(volumes: readonly Unretained[]): (SideEffect | ExposedDisk)[] {
    return volumes.map((each) => reclaimedVolume(each, (claim) => this.#cascade.deletes(claim), this.#context));
  }

  *#effectsOf(edit: Edit): Asking<SideEffect[]> {
    return [...(yield* scaleDown(edit, this.#context)), ...(yield* controllerEffects(edit, this.#context))];
  }

  *#ofCreation(step: DeclaredStep, isReported: boolean): Asking<Outcome> {
    const { proposed, deployed, ref } = step;
    const { exists, loss } = yield* takeover(step, this.#context);
    const losses = yield* this.#cascade.complete(loss ? [loss] : []);
    if (losses.length) return { losses: (yield* this.#isImport(step)) ? [] : losses, risks: [] };

    const isContainer = ref?.groupKind === NAMESPACE || ref?.groupKind === CRD;
    const mayAdopt = isContainer && !deployed && !step.imports && !isReported && exists !== false;
    return { losses: [], risks: mayAdopt ? [{ is: "adoption", proposed, ref, exists: exists === true }] : [] };
  }

  *#isImport(step: DeclaredStep): Asking<boolean> {
    if (!needsEngineForImport(step, this.#context)) return yield* wasImported(step, this.#context);
    if (!this.#imports) {
      const { plan } = yield* askEngine(this.#context.stack, { exclude: [] });
      this.#imports = new Set(plan?.declared.flatMap(({ imports, proposed }) => (imports ? proposed.urn : [])));
    }
    return this.#imports.has(step.proposed.urn);
  }

  /** A removed Patch gives up its count, and a claim that went late in the plan takes a disk that was retained. */
  *#lateEffects(deletions: readonly DeleteStep[]): Asking<SideEffect[]> {
    const context = this.#context;
    const goes = this.#cascade.deletes.bind(this.#cascade);
    const patches = deletions
      .flatMap((step) => editOf(step, context) ?? [])
      .filter(({ object, ref }) => !goes(context.live.object(ref, object)));
    const effects = (yield* together(patches.map((edit) => this.#effectsOf(edit)))).flat();
    return [...effects, ...this.#fatesOf(this.#unretained).filter((each) => each.is === "side-effect")];
  }
}
