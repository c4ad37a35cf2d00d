import { atOnce, type Asking } from "../model/asking";
import { memoised } from "../model/collections";
import { same } from "../model/difference";
import { redeclared, type Deployed, type Proposed, type Provider } from "../model/resources";
import { packageOf } from "../model/urn";
import { versionOf } from "../model/versions";
import { casualtiesOf } from "./casualties";
import type { ProviderReplacement, Reason, Step, VersionMove } from "./changes";
import { decideProvider, type ProviderDecision } from "./decisions";
import { lostOntoItself } from "./onto-itself";
import { startAhead } from "./provider-steps";
import { certaintyOf, movingDefaultNamespace, replacingProvider, type Transition } from "./transitions";
import { inputsBehind, type Unknowns } from "./unknowns";
import type { World } from "./world";

type Effect = Pick<Step, "versionMove" | "repointed" | "leftToUpdate"> & {
  readonly loss?: ProviderReplacement | undefined;
};

/** What a provider's change does, and a resource's change of provider. */
export class ProviderChanges {
  /** The deployed provider that each proposed one continues, by proposed URN. */
  readonly #continued = new Map<string, Deployed | undefined>();
  /** The engine skips the Diff of these, since their provider replaces them. */
  readonly undiffed = new Set<Deployed>();

  constructor(
    private readonly world: World,
    private readonly unknowns: Unknowns,
  ) {}

  *ofProvider(next: Proposed, old: Deployed | undefined): Asking<Effect> {
    this.#continued.set(next.urn, old);
    if (!old) return {};
    const versionMove = this.#versionMove(old, next, true);
    yield* startAhead(old, next, this.world);
    // The engine does not ask an aliased provider about its resources.
    const decision =
      old.urn === next.urn ? yield* decideProvider(old, next, this.world.stack.under(old), this.world) : undefined;
    if (!decision?.reasons.length) {
      this.world.inventory.reconfigured.set(old, next);
      return { versionMove, repointed: same(old.inputs, next.inputs) ? undefined : { from: old, to: next } };
    }
    const judge = (): ProviderReplacement => {
      this.world.replaced.record([old], certaintyOf(decision.reasons));
      return this.#loss(old, next, decision);
    };
    const isInDoubt =
      certaintyOf(decision.reasons) === "may" && decision.replaced.some((each) => this.world.stakes.isAtStake(each));
    const keys = isInDoubt
      ? inputsBehind(
          decision.reasons.map(({ key }) => key),
          next,
        )
      : undefined;
    if (keys && (yield* this.unknowns.defer({ proposed: next, deployed: old }, keys, () => atOnce([judge()]))))
      return { versionMove, leftToUpdate: true };
    return { versionMove, loss: judge() };
  }

  *ofResource(next: Proposed, old: Deployed | undefined): Asking<Effect> {
    const [from, to] = [old && this.world.stack.providerOf(old), next.provider];
    if (!old || !from || !to || this.continues(to) === from) return {};
    const versionMove = this.#versionMove(from, to, false);
    const decision = yield* decideProvider(from, to, [old], this.world);
    if (!decision.reasons.length) return { versionMove, repointed: { from, to } };
    const loss = this.#loss(from, to, decision);
    const first = from.urn === to.urn ? undefined : old;
    const unguarded = this.world.inventory.isGuarded(old) ? [] : loss.casualties;
    return {
      versionMove,
      loss: loss.casualties.length
        ? {
            ...loss,
            casualties: unguarded.length ? [...unguarded, ...this.#allUnder(from)] : this.#allUnder(from),
            first,
          }
        : undefined,
    };
  }

  /** The provider's replacement, for reasons that were found elsewhere. */
  replace(from: Deployed, to: Provider, reasons: ProviderDecision["reasons"]): ProviderReplacement {
    this.world.replaced.record([from], certaintyOf(reasons));
    return this.#loss(from, to, { reasons, replaced: this.world.stack.under(from), masked: false });
  }

  continues(provider: Provider): Deployed | undefined {
    return this.#continued.has(provider.urn) ? this.#continued.get(provider.urn) : this.world.stack.get(provider.urn);
  }

  /**
   * A resource that follows its provider's default namespace. Once the provider's step is saved, the old default is gone
   * from the state and the move looks like the resource's own: `transition` lets a waiver hold for it still.
   */
  ofNamespaceMove(
    next: Proposed,
    old: Deployed,
    reason: Reason,
  ): { loss?: ProviderReplacement; transition?: Transition } {
    const { stack, clusters, inventory } = this.world;
    const [from, to, namespace] = [stack.providerOf(old), next.provider, inventory.thingOf(old)?.object?.namespace];
    if (!from || !to || namespace === undefined) return {};
    const newDefault = clusters.defaultNamespace(to);
    const declared = next.inputs.namespace ?? (next.inputs.metadata as { namespace?: unknown } | undefined)?.namespace;
    if (declared !== undefined && declared !== newDefault) return {};
    const transition = movingDefaultNamespace(from, namespace, newDefault);
    if (clusters.defaultNamespace(from) !== namespace) return { transition };
    const reasons = [
      {
        key: "namespace",
        certain: reason.certain,
        text: `its default namespace ${reason.certain ? "changed" : "is not known until the update"}`,
      },
    ];
    const [certainty, casualties] = [certaintyOf(reasons), this.#inDefaultNamespace(from)];
    return {
      transition,
      loss: {
        is: "provider-replacement",
        certainty,
        cause: from,
        to,
        reasons,
        casualties,
        transition,
        partOf: [],
        follows: [],
        first: old,
      },
    };
  }

  readonly #allUnder = memoised((provider: Deployed) =>
    casualtiesOf(this.world.stack.under(provider), this.world.inventory),
  );

  readonly #inDefaultNamespace = memoised((provider: Deployed) => {
    const { stack, clusters, inventory } = this.world;
    const namespace = clusters.defaultNamespace(provider);
    return casualtiesOf(
      stack.under(provider).filter((resource) => inventory.thingOf(resource)?.object?.namespace === namespace),
      inventory,
    );
  });

  #loss(from: Deployed, to: Provider, { reasons, replaced, masked }: ProviderDecision): ProviderReplacement {
    const [certainty, transition] = [certaintyOf(reasons), replacingProvider(from, to, reasons)];
    const guarded = casualtiesOf(replaced, this.world.inventory);
    const casualties =
      guarded.length || certainty === "may"
        ? guarded
        : replaced.flatMap((resource) => lostOntoItself(resource, redeclared(resource, to), this.world));
    this.world.replaced.record(replaced, certainty);
    for (const resource of certainty === "will" ? replaced : []) this.undiffed.add(resource);
    const partOf = masked
      ? [
          replacingProvider(
            from,
            to,
            reasons.map(({ key }) => ({ key, certain: false })),
          ),
        ]
      : [];
    const follows = this.world.record(casualties, certainty, transition);
    return {
      is: "provider-replacement",
      certainty,
      cause: from,
      to,
      reasons,
      deleted: replaced,
      casualties,
      transition,
      partOf,
      follows,
    };
  }

  #versionMove(from: Deployed, to: Provider, inPlace: boolean): VersionMove | undefined {
    const [fromVersion, toVersion, name] = [this.#versionOf(from), this.#versionOf(to), packageOf(to.type)];
    return fromVersion === toVersion || name !== packageOf(from.type)
      ? undefined
      : { from, to, package: name, fromVersion, toVersion, inPlace };
  }

  readonly #versionOf = memoised(versionOf);
}
