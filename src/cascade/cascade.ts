// Completes each loss with all that goes with it, and whose that is.
import { statedDocument, type KnownObject } from "../inventory/inventory";
import type { RunContext } from "../inventory/run-context";
import { RELEASE } from "../kubernetes/kinds";
import { listOf, textAt } from "../kubernetes/live-objects";
import { learnManifests } from "../losses/helm/manifests";
import type { Loss, LossContext } from "../losses/loss";
import type { WaiverKey } from "../losses/waiver-keys";
import type { Asking } from "../model/asking";
import { memoised } from "../model/collections";
import type { Resource } from "../model/resources";
import { valueAt } from "../model/values";
import { accountsFor, type Certainty } from "../plan/plan";
import type { Casualty, WholeLoss } from "./casualties";
import { DeletionTree, type StateView } from "./deletion-tree";
import { Disks } from "./disks";
import { beyondOwn } from "./disposable";
import { LiveBranches } from "./live-branches";
import { containedLosses } from "./outermost";

/** What goes with these objects, as far as the state alone tells. */
export function casualtiesInState(objects: readonly KnownObject[], { containers, inventory }: RunContext): Casualty[] {
  const view: StateView = {
    contentsOf: (container) => containers.contentsOf(container),
    documentOf: statedDocument,
    worthOf: (object) => inventory.worthOf(object),
  };
  return new DeletionTree(objects, view).casualties();
}

/** The cascade of one plan. It is given the plan's losses in order, since a later one can follow from an earlier one. */
export class Cascade {
  readonly #branches: LiveBranches;
  readonly #disks: Disks;
  readonly #view: StateView;
  /** The first change that deletes each object. */
  readonly #lostTo = new Map<KnownObject, { certainty: Certainty; key: WaiverKey }>();
  /** The casualties that many losses of one key list together. */
  readonly #shared = new Map<string, readonly Casualty[]>();
  readonly #beyondOwn = memoised(beyondOwn);

  constructor(private readonly context: LossContext) {
    const { containers, live } = context;
    this.#branches = new LiveBranches(context);
    this.#disks = new Disks(live);
    this.#view = {
      contentsOf: (container) => containers.contentsOf(container),
      documentOf: (object) => live.documentOf(object),
      worthOf: (object) => live.worthOf(object),
    };
  }

  /** Whether a loss so far deletes this object, or may. */
  deletes(object: KnownObject): boolean {
    return this.#lostTo.has(object);
  }

  /** Notes a volume that the plan sets to delete its disk. */
  exposes(volume: KnownObject): void {
    this.#disks.setToDelete(volume);
  }

  /** Completes losses, and keeps those that do harm. The largest removal comes first. */
  *complete(losses: readonly Loss[]): Asking<WholeLoss[]> {
    if (!losses.length) return [];
    yield* this.#learnManifests(losses.flatMap(({ objects }) => objects));
    const trees = new Map(losses.map((loss) => [loss, new DeletionTree(loss.objects, this.#view, loss.countAnyway)]));
    for (const loss of containedLosses(guardedIn(trees))) trees.delete(loss);
    yield* this.#grow(trees);

    // A removal that the state shows is always kept, so that waivers do not depend on the cluster's answers.
    const contained = containedLosses(guardedIn(trees));
    const whole: WholeLoss[] = [];
    for (const [loss, tree] of trees) {
      const casualties = this.#casualtiesOf(tree);
      if (!isHarmful(loss, casualties) || (contained.has(loss) && casualties.every(({ revealed }) => revealed)))
        continue;
      const follows = this.#record(loss, casualties);
      whole.push({ ...loss, follows, casualties: yield* this.#withOthers(loss, casualties) });
    }
    return this.context.isDisposable ? whole.flatMap((loss) => this.#inDisposableStack(loss) ?? []) : whole;
  }

  #inDisposableStack(loss: WholeLoss): WholeLoss | undefined {
    if (loss.is === "takeover" || (loss.is === "shared-object" && loss.how === "declared-twice")) return loss;
    const left = this.#beyondOwn(loss.casualties);
    return left && { ...loss, ...left };
  }

  *#learnManifests(objects: readonly KnownObject[]): Asking<void> {
    const releases = objects.filter(({ ref }) => ref?.groupKind === RELEASE).map(({ resource }) => resource);
    yield* learnManifests(releases, this.context);
  }

  *#grow(trees: ReadonlyMap<Loss, DeletionTree>): Asking<void> {
    yield* this.#branches.grow(
      [...trees].map(([loss, tree]) => ({
        tree,
        isSupposed: loss.is === "takeover",
        letsGo: (dependent, owner) => letsGo(loss, dependent, owner, this.context),
      })),
    );
    yield* this.#disks.load(new Set([...guardedIn(trees).values()].flat()));
  }

  #casualtiesOf(tree: DeletionTree): Casualty[] {
    const { live } = this.context;
    return tree.casualties().map((each) => ({
      ...each,
      ...live.whose(each.object),
      ...this.#disks.of(each.object),
      cluster: live.clusterNameOf(each.object),
    }));
  }

  /** Losses with one key get one list of casualties, so that one waiver covers them all. */
  *#withOthers(loss: Loss, own: readonly Casualty[]): Asking<readonly Casualty[]> {
    if (!loss.alongside) return own;
    const key = JSON.stringify(loss.key.facts);
    let shared = this.#shared.get(key);
    if (!shared) {
      const tree = new DeletionTree(loss.alongside(), this.#view);
      yield* this.#grow(new Map([[loss, tree]]));
      // The program can make these again, and another run may meet others first. So a waiver must not record them as data.
      const unguarded = own
        .filter(({ object }) => loss.countAnyway?.includes(object))
        .map((casualty): Casualty => ({ ...casualty, worth: "stateless" }));
      shared = [...unguarded, ...this.#casualtiesOf(tree)];
      this.#shared.set(key, shared);
    }
    return shared.length ? shared : own;
  }

  /** Records a loss's casualties. If none of them is news, it returns the earlier changes that have them. */
  #record(loss: Loss, casualties: readonly Casualty[]): readonly WaiverKey[] {
    const { certainty, key } = loss;
    // Neither deletes anything by itself: that takes the removal of the older resource, or a later run.
    if (loss.is === "shared-object" || loss.is === "takeover") return [];
    const earlier = new Set<WaiverKey>();
    for (const { object } of casualties) {
      if (!accountsFor(this.#lostTo.get(object)?.certainty, certainty)) this.#lostTo.set(object, { certainty, key });
      earlier.add(this.#lostTo.get(object)?.key ?? key);
    }
    return loss.follows ?? (earlier.has(key) ? [] : [...earlier]);
  }
}

function guardedIn(trees: ReadonlyMap<Loss, DeletionTree>): Map<Loss, KnownObject[]> {
  return new Map([...trees].map(([loss, tree]) => [loss, tree.casualties().map(({ object }) => object)]));
}

function isHarmful(loss: Loss, casualties: readonly Casualty[]): boolean {
  // Two resources on one object are harmful whatever its kind.
  if (loss.is === "shared-object") return true;
  if (loss.is !== "takeover") return casualties.length > 0;
  if (loss.managedBy) return true;
  // A Namespace or a CRD counts by what it holds, and a claim by itself.
  return casualties.some(({ foreign, within, worth }) => foreign && (within !== undefined || worth === "data"));
}

/** Whether the program itself takes an owner reference out, or points it at a successor. Its updates come before its deletes. */
function letsGo(loss: Loss, { resource, installed }: KnownObject, owner: KnownObject, { steps }: LossContext): boolean {
  const deletesLast = loss.is === "removal" || (loss.is === "replacement" && !loss.deleteFirst);
  const refers = ({ inputs }: Resource): boolean =>
    listOf(valueAt(inputs, "metadata", "ownerReferences")).some((each) => textAt(each, "name") === owner.name);
  if (!deletesLast || installed || !refers(resource)) return false;
  const next = steps.of(resource)?.proposed;
  if (next) return !refers(next);
  return loss.is === "replacement" && (resource.propertyDependencies.metadata ?? []).includes(owner.resource.urn);
}
