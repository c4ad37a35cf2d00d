// Pulumi changes and deletes by name, on whatever cluster a kubeconfig leads to by now.
import { matchCluster, samplesAmong, type ClusterMatch } from "../inventory/cluster-samples";
import { accessOf } from "../kubernetes/live-objects";
import { KUBERNETES_PROVIDER } from "../kubernetes/objects";
import { together, type Asking } from "../model/asking";
import { indexBy, once } from "../model/collections";
import type { Deployed, Provider } from "../model/resources";
import type { DeclaredStep } from "../plan/plan";
import type { LossContext } from "./loss";
import type { WrongCluster } from "./risk";

/** A provider as the state has it, and as it is configured for a step. */
type Route = readonly [deployed: Deployed | undefined, configured: Provider | undefined];

const addressOf = (provider: Provider | undefined): string => {
  const { kubeconfig, context, cluster } = accessOf(provider) ?? {};
  return JSON.stringify([kubeconfig, context, cluster]);
};

const keyOf = (deployed: Deployed, configured: Provider): string => `${addressOf(deployed)} ${addressOf(configured)}`;

/** Checks each cluster once in a plan, and only where the state does not pin it. */
export class ClusterCheck {
  readonly #results = new Map<string, WrongCluster | undefined>();
  readonly #confirmed = new Set<string>();

  constructor(private readonly context: LossContext) {}

  *ofStep(step: DeclaredStep): Asking<WrongCluster[]> {
    const { stack, steps } = this.context;
    const { deployed, proposed, providerChange: change } = step;
    const routes = step.deletes.map((resource) => this.#routeOf(resource));
    const isMoved = Boolean(change?.reasons.length) || (deployed && steps.replacedByProvider(deployed));
    // A provider that is replaced is meant to lead elsewhere.
    if (isMoved) return yield* this.#check(routes);
    if (change && addressOf(change.from) !== addressOf(change.to)) routes.push([change.from, change.to]);
    if (step.op !== "same" && proposed.provider)
      routes.push([deployed ? stack.providerOf(deployed) : this.#forerunnerOf(proposed.provider), proposed.provider]);
    return yield* this.#check(routes);
  }

  /** For resources that are deleted, or that a refresh reads. */
  ofResources(resources: readonly Deployed[]): Asking<WrongCluster[]> {
    return this.#check(resources.map((resource) => this.#routeOf(resource)));
  }

  /** Whether the state's own objects have been found where this step's provider now leads. */
  hasConfirmed({ providerChange: change }: DeclaredStep): boolean {
    return change !== undefined && this.#confirmed.has(keyOf(change.from, change.to));
  }

  #routeOf(resource: Deployed): Route {
    const deployed = this.context.stack.providerOf(resource);
    const configured = this.context.steps.configurationOf(deployed);
    return [deployed, accessOf(configured) ? configured : deployed];
  }

  /** The deployed provider whose cluster a new resource should join. */
  #forerunnerOf(provider: Provider): Deployed | undefined {
    const { steps } = this.context;
    const predecessor = steps.predecessorOf(provider);
    if (predecessor) return steps.isReplaced(predecessor, "may") ? undefined : predecessor;
    return this.#byAddress().get(addressOf(provider))?.[0];
  }

  *#check(routes: readonly Route[]): Asking<WrongCluster[]> {
    const { clusters } = this.context;
    const due = new Map<string, Asking<void>>();
    for (const [deployed, configured] of routes) {
      if (deployed?.type !== KUBERNETES_PROVIDER || !configured) continue;
      if (clusters.isPinned(deployed) && clusters.isPinned(configured)) continue;
      if (!accessOf(deployed) || !accessOf(configured)) continue;
      const route = keyOf(deployed, configured);
      if (!due.has(route)) due.set(route, this.#learn(route, deployed, configured));
    }
    yield* together([...due.values()]);
    return [...due.keys()].flatMap((route) => this.#results.get(route) ?? []);
  }

  *#learn(route: string, deployed: Deployed, configured: Provider): Asking<void> {
    if (this.#results.has(route)) return;
    const { stack, inventory, live } = this.context;
    const fellows = this.#byAddress().get(addressOf(deployed)) ?? [deployed];
    const objects = fellows.flatMap((each) => stack.under(each)).flatMap((each) => inventory.objectOf(each) ?? []);
    const match = yield* matchCluster(samplesAmong(objects), live.clusterAt(configured), live.otherManagers);
    if (match.is === "same") this.#confirmed.add(route);
    const isInDoubt = match.is === "another" || match.is === "unsure";
    this.#results.set(route, isInDoubt ? this.#describe(fellows[0] ?? deployed, configured, match) : undefined);
  }

  #describe(deployed: Deployed, configured: Provider, { is, differing }: ClusterMatch): WrongCluster {
    const { clusters, start } = this.context;
    // The key holds what was found there, so that a waiver for one cluster does not open another.
    const found = differing.map(({ object, identity = "" }) => `${object.resource.urn} ${identity}`);
    const facts = [clusters.server(configured) ?? "", ...found];
    return {
      is: "wrong-cluster",
      isCertain: is === "another",
      deployed,
      configured,
      differing,
      key: { is: "wrong-cluster", verb: "other-cluster", subject: start.stack?.stack ?? "", facts },
    };
  }

  /** Providers with the same inputs lead to the same cluster, as do the default ones of two versions. */
  readonly #byAddress = once(() =>
    indexBy(this.context.stack.providers, (each) =>
      each.type === KUBERNETES_PROVIDER && accessOf(each) ? [addressOf(each)] : [],
    ),
  );
}
