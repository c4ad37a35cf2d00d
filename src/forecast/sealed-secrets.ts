// Without the stack's passphrase the state's secrets stay encrypted, or "sealed", while a policy sees the new ones in plain text.
import { previewedAsCreate, previewedAsKept } from "../kubernetes/dry-run";
import { RELEASE } from "../kubernetes/kinds";
import { managedCluster } from "../kubernetes/managed-clusters";
import { kindOf } from "../kubernetes/objects";
import { configReasons, type ConfigReason } from "../kubernetes/provider-config";
import { atOnce, type Asking } from "../model/asking";
import { parsePath } from "../model/paths";
import { sentInputs } from "../model/plugin-values";
import type { Deployed, Proposed, Provider, Settled } from "../model/resources";
import { isDefaultProvider, isProviderType } from "../model/urn";
import { holds, MASKED, valueAt } from "../model/values";
import type { Loss, Reason, Step } from "./changes";
import type { Decision } from "./decisions";
import { inputReasons } from "./input-reasons";
import type { ProviderChanges } from "./provider-changes";
import { sealedText, type Fate } from "./reasons";
import { replacement } from "./replacements";
import { hasUnknown } from "./step";
import type { World } from "./world";

/** A replacement that happens if a sealed secret has changed. */
interface Doubt {
  readonly cause: Deployed;
  /** The new values that decide. What a preview showed holds for these alone. */
  readonly values: unknown;
  /** The resources that would be replaced. */
  readonly witnesses: readonly Deployed[];
  /** Left out where the doubt has no loss of its own. */
  readonly loss?: (certain: boolean) => Asking<Loss>;
}

/**
 * Presumes each sealed secret unchanged, so that all else is judged as usual. The end of a preview shows whether that
 * was so, and the update of the same command goes by it. Where neither tells, the resource may be replaced.
 */
export class SealedSecrets {
  readonly #doubts: Doubt[] = [];

  constructor(
    private readonly world: World,
    private readonly providers: ProviderChanges,
  ) {}

  /** To be called before anything compares `proposed` with `deployed`. */
  presume(proposed: Proposed, deployed: Deployed | undefined): void {
    if (!this.world.start.sealed || !deployed?.custom || deployed.pendingReplacement) return;
    if (isProviderType(deployed.type)) return this.#ofProvider(deployed, proposed);
    // A default provider's name holds its version, so an upgrade moves its resources to a new one.
    const [from, to] = [this.world.stack.providerOf(deployed), proposed.provider];
    if (from && to && from.urn !== to.urn && [from, to].every(({ name }) => isDefaultProvider(name)))
      this.#ofProvider(from, to);
    this.#ofResource(deployed, proposed);
  }

  /** An update cannot wait for its end, so it settles each doubt before the step. */
  *ofStep(): Asking<Loss[]> {
    const { preview, sealed } = this.world.start;
    return preview ? [] : yield* this.#settle((doubt) => sealed?.recall(doubt.cause.urn, this.#factsOf(doubt)));
  }

  *ofPreview(stepOf: ReadonlyMap<Deployed, Step>, settled: ReadonlyMap<string, Settled>): Asking<Loss[]> {
    return yield* this.#settle((doubt) => {
      const fates = doubt.witnesses.map((witness) => this.#fateOf(stepOf.get(witness), settled));
      // A provider's change replaces all its resources or none.
      const fate = fates.includes("kept") ? "kept" : fates.find(Boolean);
      if (fate) this.world.start.sealed?.remember(doubt.cause.urn, this.#factsOf(doubt), fate);
      return fate;
    });
  }

  *#settle(fateOf: (doubt: Doubt) => Fate | undefined): Asking<Loss[]> {
    const losses: Loss[] = [];
    for (const doubt of this.#doubts.splice(0)) {
      if (this.world.replaced.covers(doubt.cause, "may")) continue;
      const fate = fateOf(doubt);
      if (fate !== "kept" && doubt.loss) losses.push(yield* doubt.loss(fate === "replaced"));
    }
    return losses;
  }

  #fateOf(step: Step | undefined, settled: ReadonlyMap<string, Settled>): Fate | undefined {
    const outputs = step && settled.get(step.proposed.urn)?.outputs;
    if (!step?.deployed || !outputs) return undefined;
    const { deployed, proposed } = step;
    if (previewedAsKept(deployed, proposed, outputs)) return "kept";
    const { host, refreshes = false } = this.world.start;
    // A resource that is replaced anyway says nothing of the secret.
    const tells = kindOf(deployed) && !this.world.replaced.covers(deployed, "may") && !hasUnknown(step);
    return tells && previewedAsCreate(deployed, proposed, outputs, { env: host.env, refreshes })
      ? "replaced"
      : undefined;
  }

  /** A refresh can change `modified` between a preview and its update. */
  #factsOf({ cause, values }: Doubt): string {
    return JSON.stringify([cause.id, this.world.start.refreshes ? "" : cause.modified, values]);
  }

  #ofProvider(from: Deployed, to: Provider): void {
    const { clusters, stack } = this.world;
    const sealed = from.presume?.(sentInputs(to));
    const keys = (sealed ? configReasons(sealed, to, clusters) : [])
      .map(({ key }) => key)
      .filter((key) => holds(sealed?.inputs[key], MASKED) && !holds(from.inputs[key], MASKED));
    if (!keys.length) return;
    const reasons = (certain: boolean): ConfigReason[] =>
      keys.map((key) => ({ key, certain, sealed: true, text: sealedText(key, certain) }));
    this.#doubts.push({
      cause: from,
      // A program may fetch a new token in every run.
      values: keys.map((key) => (key === "kubeconfig" && clusters.connection(to)?.cluster) || to.inputs[key]),
      witnesses: stack.under(from).filter(({ external }) => !external),
      loss: (certain) => atOnce(this.providers.replace(from, to, reasons(certain))),
    });
  }

  #ofResource(old: Deployed, next: Proposed): void {
    const known = sentInputs(next);
    if (kindOf(old)?.groupKind === RELEASE && holds(old.inputs.values, MASKED)) {
      // The new values are enough to judge an upgrade by, so none are presumed unless a preview has shown that there is none.
      const doubt = { cause: old, values: next.inputs, witnesses: [old] };
      if (this.world.start.sealed?.recall(doubt.cause.urn, this.#factsOf(doubt)) !== "kept") delete known.values;
      this.#doubts.push(doubt);
    }
    const sealed = old.presume?.(known);
    const reasons = sealed ? this.#reasons(sealed, old, next) : [];
    if (!reasons.length) return;
    const decision = (certain: boolean): Decision => ({
      reasons: reasons.map((reason) => ({ ...reason, certain, sealed: true })),
      deleteFirst: next.deleteBeforeReplace,
    });
    this.#doubts.push({
      cause: old,
      values: reasons.map(({ path }) => {
        const segments = parsePath(path) ?? [];
        return valueAt(next.inputs, ...segments) ?? valueAt(next.inputs, ...segments.slice(0, 1));
      }),
      witnesses: [old],
      loss: (certain) => replacement(old, next, decision(certain), this.world),
    });
  }

  /** The reasons that only the presumption hides. Where no table knows the type, any secret may be one. */
  #reasons(sealed: Deployed, presumed: Deployed, next: Proposed): Reason[] {
    const { clusters, inventory } = this.world;
    if (kindOf(presumed) || managedCluster(presumed.type)) {
      const visible = new Set(inputReasons(presumed, next, clusters).map(({ path }) => path));
      return inputReasons(sealed, next, clusters).filter(({ path }) => !visible.has(path));
    }
    return (inventory.isGuarded(presumed) ? Object.keys(sealed.inputs) : [])
      .filter((key) => holds(sealed.inputs[key], MASKED) && !next.ignoreChanges.includes(key))
      .map((path) => ({ source: "input", path, certain: false, target: path }));
  }
}
