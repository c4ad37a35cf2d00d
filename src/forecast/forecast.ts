import { previewedAsCreate } from "../kubernetes/dry-run";
import { CRD } from "../kubernetes/kinds";
import { withUnknownNamespace } from "../kubernetes/normalise";
import { installedObjects, objectKey } from "../kubernetes/objects";
import { memoised, once } from "../model/collections";
import { same } from "../model/difference";
import type { Deployed, Proposed, Provider } from "../model/resources";
import { isProviderType, ROOT_TYPE } from "../model/urn";
import { holds, isRecord, UNKNOWN, type Properties } from "../model/values";
import type { Ending, Loss, Reason, Replacement, Step } from "./changes";
import { Collisions } from "./collisions";
import { isUnchecked } from "./input-reasons";
import type { Thing } from "./inventory";
import { pendingDeletions } from "./pending";
import { ProviderChanges } from "./provider-changes";
import { removals, sortMissing } from "./removals";
import { FORCED, isNamespaceReason, ownReasons, PERHAPS_TRIGGERED, replacement } from "./replacements";
import { World, type Setting } from "./world";

/** A resource as it stands when the program has run. */
export interface Settled {
  /** Where there are none to be had, nothing is inferred from them. */
  readonly outputs?: Properties | undefined;
  readonly dependencies: readonly string[];
}

/** Turns proposed resources, one at a time and in the engine's order, into the changes that they make. It does no I/O and prints nothing. */
export class Forecast {
  readonly world: World;
  readonly pending: readonly Loss[];
  readonly #providers: ProviderChanges;
  readonly #collisions: Collisions;
  readonly #steps = new Map<string, Step>();
  readonly #stepOf = new Map<Deployed, Step>();

  constructor(setting: Setting) {
    this.world = new World(setting);
    this.#providers = new ProviderChanges(this.world);
    this.#collisions = new Collisions(this.world, this.#providers);
    this.pending = pendingDeletions(this.world);
  }

  observe(proposed: Proposed): Step {
    const deployed = this.world.stack.match(proposed);
    const change = this.#change(proposed, deployed);
    const object = this.#collisions.objectOf(proposed);
    const step = {
      proposed,
      deployed,
      object,
      ...change,
      collision: this.#collisions.observe({ proposed, deployed, object }),
    };
    this.#steps.set(proposed.urn, step);
    if (deployed) this.#stepOf.set(deployed, step);
    return step;
  }

  #change(proposed: Proposed, deployed: Deployed | undefined): Partial<Step> {
    const isProvider = isProviderType(proposed.type);
    const { decided, ...byProvider } = isProvider
      ? this.#providers.ofProvider(proposed, deployed)
      : deployed
        ? this.#providers.ofResource(proposed, deployed)
        : {};
    if (!deployed?.custom || deployed.external || deployed.pendingReplacement || decided) return byProvider;

    const asChecked = ownReasons(deployed, proposed, this.world);
    const isInDoubt = asChecked.some((reason) => this.#mayHideUnknownNamespace(reason, deployed, proposed));
    const all = isInDoubt ? ownReasons(deployed, withUnknownNamespace(proposed), this.world) : asChecked;
    const reasons = all.filter((reason) => reason.certain || !this.#hiddenByProvider(reason, deployed));
    const moved = reasons.find(isNamespaceReason);
    const { loss: followed, transition } = moved ? this.#providers.ofNamespaceMove(proposed, deployed, moved) : {};
    const own = replacement(deployed, proposed, reasons, this.world, transition ? [transition] : []);
    // A change that is certain outranks the provider's that is not.
    return {
      ...byProvider,
      loss: own ? (followed ?? own) : byProvider.loss,
      presumedUnchanged: all.length > reasons.length && !reasons.length,
    };
  }

  /** The inputs that a resource took from others, when it was deployed. */
  #sources(deployed: Deployed, { path }: Pick<Reason, "path">): Step[] {
    const [key = ""] = path.split(/[.[]/, 1);
    const urns = [
      ...(deployed.propertyDependencies[key] ?? []),
      ...(key === "data" ? (deployed.propertyDependencies.stringData ?? []) : []),
    ];
    return urns.flatMap((urn) => this.#stepOf.get(this.world.stack.get(urn) as Deployed) ?? []);
  }

  /** An unconfigured provider gives its resources no outputs, so that all taken from them is unknown though nothing changes. */
  #hiddenByProvider(reason: Reason, deployed: Deployed): boolean {
    const sources = this.#sources(deployed, reason);
    const isReplaced = (step: Step): boolean =>
      step.deployed !== undefined && this.world.replaced.covers(step.deployed, "may");
    return sources.some(({ proposed }) => this.#isUnconfigured(proposed.provider)) && !sources.some(isReplaced);
  }

  /** Check overwrites an unknown namespace with the default one, so a move to it is in doubt while one of its sources changes. */
  #mayHideUnknownNamespace(reason: Reason, deployed: Deployed, proposed: Proposed): boolean {
    const { clusters, stack, setting } = this.world;
    if (!setting.preview || reason.path !== "metadata.namespace") return false;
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
  readonly #isChanging = memoised(
    ({ proposed, deployed }: Step): boolean =>
      !deployed ||
      this.world.replaced.covers(deployed, "may") ||
      this.#isUnconfigured(proposed.provider) ||
      !same(deployed.inputs, proposed.inputs),
  );

  /** `settled` holds, by URN, every resource that is left. */
  finish(settled: ReadonlyMap<string, Settled>): Ending {
    const { world } = this;
    const steps = [...this.#steps.values()];
    const replacements = this.#unforeseen(steps, settled);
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
    return {
      steps,
      replacements,
      collisions,
      ...removals(sorted, world),
      unrendered: sorted.unrendered,
      dropped: this.#dropped(steps, settled),
    };
  }

  /**
   * Replacements that no input shows, such as by `replacementTrigger`, told from their outputs in a preview.
   * An unknown value takes `status` away too, from its own resource and from those that are only seemingly replaced with it.
   */
  #unforeseen(steps: readonly Step[], settled: ReadonlyMap<string, Settled>): Replacement[] {
    const { setting, inventory, replaced } = this.world;
    if (!setting.preview || setting.plan) return [];
    const clouded = new Set<string>();
    return steps.flatMap(({ proposed, deployed }) => {
      if (!deployed?.custom) return [];
      const outputs = settled.get(proposed.urn)?.outputs;
      if (isRecord(outputs?.status)) return [];
      if (
        isUnchecked(proposed) ||
        Object.values(deployed.propertyDependencies)
          .flat()
          .some((urn) => clouded.has(urn))
      ) {
        clouded.add(deployed.urn);
        // A policy is never shown the new trigger, so the update cannot settle this either.
        return deployed.replacementTrigger === null
          ? []
          : (replacement(deployed, proposed, [PERHAPS_TRIGGERED], this.world) ?? []);
      }
      if (!outputs || !inventory.thingOf(deployed)?.object || replaced.covers(deployed, "may")) return [];
      if (
        !previewedAsCreate(deployed, proposed, outputs, {
          env: setting.host.env,
          refreshes: setting.refreshes ?? false,
        })
      )
        return [];
      return replacement(deployed, proposed, [FORCED], this.world) ?? [];
    });
  }

  #dropped(steps: readonly Step[], settled: ReadonlyMap<string, Settled>): Thing[] {
    const { setting, inventory, replaced } = this.world;
    return (setting.preview ? [] : steps).flatMap(({ proposed, deployed, object }) => {
      const names = settled.get(proposed.urn)?.outputs?.resourceNames;
      if (!deployed || !isRecord(names) || replaced.covers(deployed, "may")) return [];
      const kept = new Set(
        installedObjects(names, object?.namespace ?? inventory.thingOf(deployed)?.object?.namespace).map(objectKey),
      );
      return this.atStakeIn(deployed).filter((thing) => thing.object && !kept.has(objectKey(thing.object)));
    });
  }

  /** The claims, CRDs and other holders of data that a Helm Release installed. */
  atStakeIn(release: Deployed): Thing[] {
    const { inventory } = this.world;
    return inventory.installedBy(release).filter((thing) => {
      const worth = inventory.worthOf(thing);
      return worth === "data" || (worth !== undefined && thing.object?.groupKind === CRD);
    });
  }
}
