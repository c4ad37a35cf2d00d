import { configReasons, type ConfigReason } from "../kubernetes/provider-config";
import { memoised } from "../model/collections";
import { same } from "../model/difference";
import type { Deployed, Proposed, Provider } from "../model/resources";
import { packageOf } from "../model/urn";
import { holds, MASKED } from "../model/values";
import { versionOf } from "../model/versions";
import { casualtiesOf, type Casualty } from "./casualties";
import type { ProviderReplacement, Reason, Step, VersionMove } from "./changes";
import { certaintyOf, movingDefaultNamespace, replacingProvider, type Transition } from "./transitions";
import type { World } from "./world";

type Effect = Pick<Step, "versionMove" | "repointed"> & {
  readonly loss?: ProviderReplacement | undefined;
  /** The provider decides the resource's fate for certain, so that the resource's own Diff is skipped. */
  readonly decided?: boolean;
};

/** What a provider's change does, and a resource's change of provider. */
export class ProviderChanges {
  /** The deployed provider that each proposed one continues, by proposed URN. */
  readonly #continued = new Map<string, Deployed | undefined>();

  constructor(private readonly world: World) {}

  ofProvider(next: Proposed, old: Deployed | undefined): Effect {
    this.#continued.set(next.urn, old);
    if (!old) return {};
    const versionMove = this.#versionMove(old, next, true);
    const under = this.world.stack.under(old);
    // The engine does not ask an aliased provider about its resources.
    const reasons = old.urn === next.urn ? this.#reasons(old, next, under) : [];
    if (!reasons.length)
      return { versionMove, repointed: same(old.inputs, next.inputs) ? undefined : { from: old, to: next } };
    const replaced = under.filter((resource) => this.#planAllows(resource));
    const casualties = casualtiesOf(replaced, this.world.inventory);
    this.world.replaced.record([old, ...replaced], certaintyOf(reasons));
    return {
      versionMove,
      loss: this.world.claim(casualties, certaintyOf(reasons)) ? this.#loss(old, next, reasons, casualties) : undefined,
    };
  }

  ofResource(next: Proposed, old: Deployed): Effect {
    const [from, to] = [this.world.stack.providerOf(old), next.provider];
    if (!from || !to || this.continues(to) === from) return {};
    const versionMove = this.#versionMove(from, to, false);
    const reasons = this.#planAllows(old) ? this.#reasons(from, to, [old]) : [];
    if (!reasons.length) return { versionMove, repointed: { from, to } };
    const certainty = certaintyOf(reasons);
    this.world.replaced.record([old], certainty);
    const news =
      !this.world.isLost(old, certainty) && this.world.claim(casualtiesOf([old], this.world.inventory), certainty);
    const loss = news
      ? { ...this.#loss(from, to, reasons, this.#allUnder(from)), first: from.urn === to.urn ? undefined : old }
      : undefined;
    return { versionMove, loss, decided: certainty === "will" };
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
    return { loss: { ...this.#loss(from, to, reasons, this.#inDefaultNamespace(from)), transition, first: old } };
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

  readonly #forecast = memoised((from: Deployed) =>
    memoised((to: Provider) => configReasons(from, to, this.world.clusters)),
  );

  #reasons(from: Deployed, to: Provider, affected: readonly Deployed[]): ConfigReason[] {
    const forecast = this.#forecast(from)(to);
    const { plan } = this.world;
    if (!plan) return forecast;
    if (!affected.some((resource) => this.#planAllows(resource))) return [];
    if (forecast.length && !hidesValues(from, to)) return forecast;
    const keys = (from.urn === to.urn && plan.get(from.urn)?.keys) || [];
    return keys.length
      ? keys.map((key) => ({ key, certain: true, text: `its ${key} changed` }))
      : [{ key: "", certain: true, text: "its configuration differs" }];
  }

  #planAllows(resource: Deployed): boolean {
    return !this.world.plan || (this.world.plan.get(resource.urn)?.keys.includes("provider") ?? false);
  }

  #loss(
    from: Deployed,
    to: Provider,
    reasons: readonly ConfigReason[],
    casualties: readonly Casualty[],
  ): ProviderReplacement {
    // In a saved preview a masked secret may be an unknown one.
    const partOf =
      this.world.plan && hidesValues(from, to)
        ? [
            replacingProvider(
              from,
              to,
              reasons.map(({ key }) => ({ key, certain: false })),
            ),
          ]
        : [];
    return {
      is: "provider-replacement",
      certainty: certaintyOf(reasons),
      cause: from,
      to,
      reasons,
      casualties,
      transition: replacingProvider(from, to, reasons),
      partOf,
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

function hidesValues(...providers: Provider[]): boolean {
  return providers.some(({ inputs }) => holds(inputs, MASKED));
}
