import { withUnknownNamespace } from "../kubernetes/normalise";
import type { Asking } from "../model/asking";
import { memoised, once } from "../model/collections";
import type { Deployed, Proposed, Provider, Settled } from "../model/resources";
import { isProviderType, ROOT_TYPE } from "../model/urn";
import { holds, UNKNOWN } from "../model/values";
import type { Ending, Loss, Reason, Step } from "./changes";
import { Fallout } from "./cluster/fallout";
import { Collisions } from "./collisions";
import { decideResource, isNamespaceReason, type Decision } from "./decisions";
import { pendingDeletions } from "./pending";
import { ProviderChanges } from "./provider-changes";
import { removals, sortMissing } from "./removals";
import { replacement, takesOthers } from "./replacements";
import { SealedSecrets } from "./sealed-secrets";
import { toStep } from "./step";
import { replacing } from "./transitions";
import { unforeseenReplacements } from "./unforeseen";
import { inputsBehind, Unknowns } from "./unknowns";
import { Upgrades } from "./upgrades";
import type { World } from "./world";

/** Turns proposed resources, one at a time and in the engine's order, into the changes that they make. It does no I/O and knows no policy. */
export class Forecast {
  readonly #providers: ProviderChanges;
  readonly #collisions: Collisions;
  readonly #unknowns: Unknowns;
  readonly #upgrades: Upgrades;
  readonly #fallout: Fallout;
  readonly #secrets: SealedSecrets;
  readonly #steps = new Map<string, Step>();
  readonly #stepOf = new Map<Deployed, Step>();

  constructor(private readonly world: World) {
    this.#unknowns = new Unknowns(world, this.#steps, this.#stepOf);
    this.#providers = new ProviderChanges(world, this.#unknowns);
    this.#collisions = new Collisions(world, this.#providers);
    this.#upgrades = new Upgrades(world);
    this.#secrets = new SealedSecrets(world, this.#providers);
    this.#fallout = new Fallout(world, this.#unknowns);
  }

  /** What the next update deletes, whatever the program says. */
  begin(): Asking<Loss[]> {
    return this.#fallout.weigh(pendingDeletions(this.world));
  }

  *observe(proposed: Proposed): Asking<Step> {
    const deployed = this.world.stack.match(proposed);
    this.#secrets.presume(proposed, deployed);
    const { loss, ...effect } = yield* isProviderType(proposed.type)
      ? this.#providers.ofProvider(proposed, deployed)
      : this.#providers.ofResource(proposed, deployed);
    const isLive = deployed?.custom && !deployed.external && !deployed.pendingReplacement;
    const own = isLive ? yield* this.#ownChange(proposed, deployed) : { losses: [] };
    const bySecrets = yield* this.#secrets.ofStep();
    const { drops, unseenUpgrades } = yield* this.#upgrades.observe(proposed, deployed);
    const object = this.#collisions.objectOf(proposed);
    const losses = [
      loss,
      ...own.losses,
      ...bySecrets,
      ...drops,
      this.#collisions.observe({ proposed, deployed, object }),
    ];
    const found = yield* this.#fallout.ofStep({ proposed, deployed, object, ...effect }, losses);
    const step = toStep(
      { proposed, deployed, object, ...effect, ...own, unseenUpgrades, ...found, ...this.#withNotAsked(found.losses) },
      this.#isReplaced(deployed),
    );
    this.#steps.set(proposed.urn, step);
    if (deployed) this.#stepOf.set(deployed, step);
    return step;
  }

  /** What could not be asked goes with the first loss, if there is one. */
  #withNotAsked([first, ...rest]: readonly Loss[]): Pick<Step, "losses" | "notAsked"> {
    const notAsked = [...this.world.notAsked];
    this.world.notAsked.clear();
    return first ? { losses: [{ ...first, notAsked }, ...rest], notAsked: [] } : { losses: [], notAsked };
  }

  *#ownChange(proposed: Proposed, deployed: Deployed): Asking<Pick<Step, "losses" | "leftToUpdate">> {
    const { world } = this;
    const asChecked = yield* decideResource(deployed, proposed, world);
    const isInDoubt = asChecked.reasons.some((reason) => this.#mayHideUnknownNamespace(reason, deployed, proposed));
    const asSent = isInDoubt ? withUnknownNamespace(proposed) : proposed;
    const decided = isInDoubt ? yield* decideResource(deployed, asSent, world) : asChecked;
    const reasons = decided.reasons.filter((reason) => reason.certain || !this.#hiddenByProvider(reason, deployed));
    if (!reasons.length) return decided.reasons.length ? { losses: [], leftToUpdate: true } : { losses: [] };

    const deleteFirst = decided.deleteFirst ?? (this.#providers.undiffed.has(deployed) ? false : undefined);
    const decision = { ...decided, reasons, deleteFirst };
    const judge = (): Asking<Loss[]> => this.#replaced(proposed, deployed, decision);
    const keys = reasons.some(({ certain }) => certain)
      ? undefined
      : inputsBehind(
          reasons.map(({ path }) => path),
          asSent,
        );
    const canWait =
      keys &&
      !this.#isReplaced(deployed) &&
      world.stakes.isAtStake(deployed) &&
      !(yield* takesOthers(deployed, proposed, decision, world)) &&
      (yield* this.#unknowns.defer({ proposed, deployed }, keys, judge));
    return canWait ? { losses: [], leftToUpdate: true } : { losses: yield* judge() };
  }

  *#replaced(proposed: Proposed, deployed: Deployed, decision: Decision): Asking<Loss[]> {
    const { reasons, formerly } = decision;
    const own = yield* replacement(deployed, proposed, decision, this.world);
    const isIndependent = reasons.some((reason) => this.#isOwnDoing(reason, deployed));
    const moved = own.casualties.length ? reasons.find(isNamespaceReason) : undefined;
    const { loss: byProvider, transition } = moved ? this.#providers.ofNamespaceMove(proposed, deployed, moved) : {};
    const partOf = transition && !isIndependent ? [transition, ...own.partOf] : isIndependent ? [] : own.partOf;
    const wholes = formerly ? [...partOf, replacing(deployed, formerly)] : partOf;
    const stated =
      byProvider && reasons.length === 1 ? [] : [{ ...own, partOf: wholes, follows: isIndependent ? [] : own.follows }];
    return [...(byProvider ? [{ ...byProvider, follows: own.follows }] : []), ...stated];
  }

  /** Whether an edit to the resource itself is the reason, rather than a value that it takes from a replaced one. */
  #isOwnDoing(reason: Reason, deployed: Deployed): boolean {
    if (!reason.certain || isNamespaceReason(reason) || (reason.source !== "input" && reason.source !== "drift"))
      return false;
    // All that a preview knows of a replacement is its name.
    const givesNewValues = (source: Step): boolean =>
      source.kind === "replace" && (!this.world.start.preview || source.changed("metadata") !== undefined);
    return !this.#sources(deployed, reason).some(givesNewValues);
  }

  #isReplaced(resource: Deployed | undefined): boolean {
    return resource !== undefined && this.world.replaced.covers(resource, "may");
  }

  /** The inputs that a resource took from others, when it was deployed. */
  #sources(deployed: Deployed, { path }: Pick<Reason, "path">): Step[] {
    const [key = ""] = path.split(/[.[]/, 1);
    const isSource = (input: string): boolean => input === key || (key === "data" && input === "stringData");
    const urns = Object.entries(deployed.propertyDependencies).flatMap(([input, from]) =>
      isSource(input) ? from : [],
    );
    return urns.flatMap((urn) => this.#stepOf.get(this.world.stack.get(urn) as Deployed) ?? []);
  }

  /** An unconfigured provider gives its resources no outputs, so that all taken from them is unknown though nothing changes. */
  #hiddenByProvider(reason: Reason, deployed: Deployed): boolean {
    const sources = this.#sources(deployed, reason);
    return (
      sources.some(({ proposed }) => this.#isUnconfigured(proposed.provider)) &&
      !sources.some(({ kind }) => kind === "replace")
    );
  }

  /** Check overwrites an unknown namespace with the default one, so a move to it is in doubt while one of its sources changes. */
  #mayHideUnknownNamespace(reason: Reason, deployed: Deployed, proposed: Proposed): boolean {
    const { clusters, stack, start } = this.world;
    if (!start.preview || reason.path !== "metadata.namespace") return false;
    // A saved preview masks a secret kubeconfig, and with it the default.
    const isDefaultOf = (provider: Provider | undefined): boolean =>
      provider !== undefined && (clusters.defaultNamespace(provider) ?? "default") === reason.to;
    return (
      isDefaultOf(proposed.provider) &&
      isDefaultOf(stack.providerOf(deployed)) &&
      this.#sources(deployed, reason).some(this.#isChanging)
    );
  }

  readonly #isUnconfigured = memoised((provider: Provider | undefined) => holds(provider?.inputs, UNKNOWN));

  /** Whether the resource's outputs can be unknown in a preview. */
  readonly #isChanging = memoised((step: Step) => step.kind !== "same" || this.#isUnconfigured(step.proposed.provider));

  /** `settled` holds, by URN, every resource that is left. */
  *finish(settled: ReadonlyMap<string, Settled>): Asking<Ending> {
    const { world } = this;
    const steps = [...this.#steps.values()];
    const bySecrets = yield* this.#secrets.ofPreview(this.#stepOf, settled);
    const replacements = yield* unforeseenReplacements(steps, settled, world);
    const overdue = this.#withNotAsked(yield* this.#unknowns.overdue(settled)).losses;
    const missing = world.stack.live.filter(
      (resource) => resource.type !== ROOT_TYPE && !this.#stepOf.has(resource) && !settled.has(resource.urn),
    );
    const parents = once(() => new Set(steps.map(({ proposed }) => proposed.parent)));
    const sorted = sortMissing(
      missing,
      {
        stepOf: (resource) => this.#stepOf.get(resource),
        hasChildren: ({ proposed }) => parents().has(proposed.urn),
        mayHaveUnknownInputs: ({ proposed }, child) => {
          const provider = this.#stepOf.get(world.stack.providerOf(child) as Deployed)?.proposed;
          const sources = (settled.get(proposed.urn)?.dependencies ?? []).flatMap((urn) => this.#steps.get(urn) ?? []);
          return this.#isUnconfigured(provider) || sources.some(this.#isChanging);
        },
      },
      world,
    );
    const collisions = this.#collisions.ofRemoved(sorted.removed);
    const removed = yield* removals(sorted, this.#collisions.takenOver, world);
    const isChanging = (urn: string): boolean => this.#steps.has(urn) && this.#isChanging(this.#steps.get(urn) as Step);
    const { drops, unseenUpgrades } = yield* this.#upgrades.finish(settled, isChanging);
    const losses = yield* this.#fallout.weigh([
      ...bySecrets,
      ...replacements,
      ...overdue,
      ...drops,
      ...collisions,
      ...removed,
    ]);
    return { steps, losses, unrendered: sorted.unrendered, unseenUpgrades };
  }
}
