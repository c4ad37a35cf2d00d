import { withUnknownNamespace } from "../kubernetes/normalise";
import type { Asking } from "../model/asking";
import { memoised } from "../model/collections";
import type { Deployed, Proposed, Provider } from "../model/resources";
import { holds, UNKNOWN } from "../model/values";
import type { Loss, Reason, Step } from "./changes";
import { decideResource, isNamespaceReason, type Decision } from "./decisions";
import type { ProviderChanges } from "./provider-changes";
import { replacement, takesOthers } from "./replacements";
import { replacing } from "./transitions";
import { inputsBehind, type Unknowns } from "./unknowns";
import type { World } from "./world";

/** What a deployed resource's own inputs and options do to it, seen beside the resources that it takes values from. */
export class OwnChanges {
  constructor(
    private readonly world: World,
    private readonly stepOf: ReadonlyMap<Deployed, Step>,
    private readonly providers: ProviderChanges,
    private readonly unknowns: Unknowns,
  ) {}

  *observe(proposed: Proposed, deployed: Deployed): Asking<Pick<Step, "losses" | "leftToUpdate">> {
    const { world } = this;
    const asChecked = yield* decideResource(deployed, proposed, world);
    const isInDoubt = asChecked.reasons.some((reason) => this.#mayHideUnknownNamespace(reason, deployed, proposed));
    const asSent = isInDoubt ? withUnknownNamespace(proposed) : proposed;
    const decided = isInDoubt ? yield* decideResource(deployed, asSent, world) : asChecked;
    const reasons = decided.reasons.filter((reason) => reason.certain || !this.#hiddenByProvider(reason, deployed));
    if (!reasons.length) return decided.reasons.length ? { losses: [], leftToUpdate: true } : { losses: [] };

    const deleteFirst = decided.deleteFirst ?? (this.providers.undiffed.has(deployed) ? false : undefined);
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
      !this.isReplaced(deployed) &&
      world.stakes.isAtStake(deployed) &&
      !(yield* takesOthers(deployed, proposed, decision, world)) &&
      (yield* this.unknowns.defer({ proposed, deployed }, keys, judge));
    return canWait ? { losses: [], leftToUpdate: true } : { losses: yield* judge() };
  }

  *#replaced(proposed: Proposed, deployed: Deployed, decision: Decision): Asking<Loss[]> {
    const { reasons, formerly } = decision;
    const own = yield* replacement(deployed, proposed, decision, this.world);
    const isIndependent = reasons.some((reason) => this.#isOwnDoing(reason, deployed));
    const moved = own.casualties.length ? reasons.find(isNamespaceReason) : undefined;
    const { loss: byProvider, transition } = moved ? this.providers.ofNamespaceMove(proposed, deployed, moved) : {};
    const partOf = transition && !isIndependent ? [transition, ...own.partOf] : isIndependent ? [] : own.partOf;
    const wholes = formerly ? [...partOf, replacing(deployed, formerly)] : partOf;
    const stated =
      byProvider && reasons.length === 1 ? [] : [{ ...own, partOf: wholes, follows: isIndependent ? [] : own.follows }];
    return [...(byProvider ? [{ ...byProvider, follows: own.follows }] : []), ...stated];
  }

  /** Whether an edit to the resource itself is the reason, rather than a value that it takes from a replaced one. */
  #isOwnDoing(reason: Reason, deployed: Deployed): boolean {
    if (reason.source === "type" && reason.certain) return true;
    if (!reason.certain || isNamespaceReason(reason) || (reason.source !== "input" && reason.source !== "drift"))
      return false;
    // All that a preview knows of a replacement is its name.
    const givesNewValues = (source: Step): boolean =>
      source.kind === "replace" && (!this.world.start.preview || source.changed("metadata") !== undefined);
    return !this.#sources(deployed, reason).some(givesNewValues);
  }

  isReplaced(resource: Deployed | undefined): boolean {
    return resource !== undefined && this.world.replaced.covers(resource, "may");
  }

  /** The inputs that a resource took from others, when it was deployed. */
  #sources(deployed: Deployed, { path }: Pick<Reason, "path">): Step[] {
    const [key = ""] = path.split(/[.[]/, 1);
    const isSource = (input: string): boolean => input === key || (key === "data" && input === "stringData");
    const urns = Object.entries(deployed.propertyDependencies).flatMap(([input, from]) =>
      isSource(input) ? from : [],
    );
    return urns.flatMap((urn) => this.stepOf.get(this.world.stack.get(urn) as Deployed) ?? []);
  }

  /** An unconfigured provider gives its resources no outputs, so that all taken from them is unknown though nothing changes. */
  #hiddenByProvider(reason: Reason, deployed: Deployed): boolean {
    const sources = this.#sources(deployed, reason);
    return (
      sources.some(({ proposed }) => this.isUnconfigured(proposed.provider)) &&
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
      this.#sources(deployed, reason).some(this.isChanging)
    );
  }

  readonly isUnconfigured = memoised((provider: Provider | undefined) => holds(provider?.inputs, UNKNOWN));

  /** Whether the resource's outputs can be unknown in a preview. */
  readonly isChanging = memoised((step: Step) => step.kind !== "same" || this.isUnconfigured(step.proposed.provider));
}
