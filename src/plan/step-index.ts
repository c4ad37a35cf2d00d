import type { RunContext } from "../inventory/run-context";
import { ClusterIndex } from "../kubernetes/cluster-index";
import { objectKey, type ObjectName } from "../kubernetes/objects";
import { append } from "../model/collections";
import type { Deployed, Provider } from "../model/resources";
import { accountsFor, certaintyOf, type Certainty, type DeclaredStep, type ProviderChange, type Reason } from "./plan";

/** Finds steps by resource. It is added to in the order of registration, and holds nothing that the steps do not. */
export class StepIndex {
  readonly #steps: DeclaredStep[] = [];
  readonly #byUrn = new Map<string | undefined, DeclaredStep>();
  readonly #byDeployed = new Map<Deployed | undefined, DeclaredStep>();
  readonly #byParent = new Map<string | undefined, DeclaredStep[]>();
  readonly #aboveCreates = new Set<DeclaredStep>();
  readonly #replacers = new Map<Deployed, DeclaredStep[]>();
  readonly #replacedByProvider = new Map<Deployed, Certainty>();
  readonly #providerChanges = new Map<Deployed, ProviderChange>();

  readonly #byObject: ClusterIndex<DeclaredStep>;

  constructor(
    private readonly run: RunContext,
    steps: readonly DeclaredStep[] = [],
  ) {
    this.#byObject = new ClusterIndex(run.clusters);
    for (const step of steps) this.add(step);
  }

  add(step: DeclaredStep): void {
    const { deployed, proposed, providerChange: change } = step;
    this.#steps.push(step);
    this.#byUrn.set(proposed.urn, step);
    if (deployed) this.#byDeployed.set(deployed, step);
    if (step.ref) this.#byObject.add(objectKey(step.ref), proposed.provider, step);
    append(this.#byParent, proposed.parent, step);
    let above = deployed ? undefined : this.ofUrn(proposed.parent);
    while (above && !this.#aboveCreates.has(above)) {
      this.#aboveCreates.add(above);
      above = this.ofUrn(above.proposed.parent);
    }
    for (const resource of step.replaces) append(this.#replacers, resource, step);
    if (!change) return;
    this.#providerChanges.set(change.from, change);
    if (!change.reasons.length) return;
    const certainty = certaintyOf(change.reasons);
    for (const resource of change.replaces) this.#replacedByProvider.set(resource, certainty);
    if (change.from === deployed) this.#replacedByProvider.set(deployed, certainty);
  }

  get all(): readonly DeclaredStep[] {
    return this.#steps;
  }

  ofUrn(urn: string | undefined): DeclaredStep | undefined {
    return this.#byUrn.get(urn);
  }

  /** The step that continues a deployed resource. */
  of(resource: Deployed | undefined): DeclaredStep | undefined {
    return this.#byDeployed.get(resource);
  }

  childrenOf({ proposed }: DeclaredStep): readonly DeclaredStep[] {
    return this.#byParent.get(proposed.urn) ?? [];
  }

  /** The steps that declare an object of this name, and can be on the cluster of one of these providers. */
  declaring(ref: ObjectName, ...providers: (Provider | undefined)[]): readonly DeclaredStep[] {
    return this.#byObject.get(objectKey(ref), ...providers);
  }

  /** Fewer of those: all that are surely on that cluster, and seldom another. */
  declaringOn(ref: ObjectName, provider: Provider | undefined): readonly DeclaredStep[] {
    return this.#byObject.likely(objectKey(ref), provider);
  }

  /** Whether a new resource stands anywhere below this one. */
  createsBelow(step: DeclaredStep): boolean {
    return this.#aboveCreates.has(step);
  }

  /** The steps that replace a resource or take it along, in order. */
  replacersOf(resource: Deployed): readonly DeclaredStep[] {
    return this.#replacers.get(resource) ?? [];
  }

  replacedByProvider(resource: Deployed): Certainty | undefined {
    return this.#replacedByProvider.get(resource);
  }

  /** Whether some step replaces it, at least as surely as this. */
  isReplaced(resource: Deployed, certainty: Certainty): boolean {
    return (
      accountsFor(this.replacedByProvider(resource), certainty) ||
      this.replacersOf(resource).some(({ reasons }) => accountsFor(certaintyOf(reasons), certainty))
    );
  }

  /** The steps of the resources that a deployed one took the field of this reason from. */
  sourcesOf(resource: Deployed, { path }: Reason): DeclaredStep[] {
    const [key = ""] = path.split(/[.[]/, 1);
    const inputs = key === "data" ? [key, "stringData"] : [key];
    const urns = Object.entries(resource.propertyDependencies).flatMap(([input, from]) =>
      inputs.includes(input) ? from : [],
    );
    return urns.flatMap((urn) => this.of(this.run.stack.get(urn)) ?? []);
  }

  /** The last change of a provider, or move away from it. */
  changeOf(provider: Deployed): ProviderChange | undefined {
    return this.#providerChanges.get(provider);
  }

  /** The deployed provider that a proposed one continues. */
  predecessorOf(provider: Provider): Deployed | undefined {
    const step = this.ofUrn(provider.urn);
    return step ? step.deployed : this.run.stack.get(provider.urn);
  }

  /** A provider that is updated in place has its new configuration for the deletes, which come last. */
  configurationOf(provider: Deployed | undefined): Provider | undefined {
    const step = this.of(provider);
    return step && step.op !== "replace" && !step.leftToUpdate ? step.proposed : provider;
  }
}
