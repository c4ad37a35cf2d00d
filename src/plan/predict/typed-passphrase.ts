// A passphrase that is typed at Pulumi's prompt reaches neither a pack nor a preview that the pack starts. So the state's
// secrets stay encrypted, or "sealed", a policy sees the new ones in plain text, and the engine cannot be asked.
// Each sealed secret is presumed unchanged, so that all else is judged as usual. The end of a preview shows whether that
// was so, and the update of the same command goes by it. Where neither tells, the resource may be replaced.
import { RELEASE } from "../../kubernetes/kinds";
import { managedCluster } from "../../kubernetes/managed-clusters";
import { kindOf } from "../../kubernetes/objects";
import { configReasons, type ConfigReason } from "../../kubernetes/provider-config";
import { parsePath } from "../../model/paths";
import { sentInputs } from "../../model/plugin-values";
import type { Deployed, Proposed, Provider } from "../../model/resources";
import { isDefaultProvider } from "../../model/urn";
import { holds, isRecord, knownText, MASKED, valueAt, type Properties } from "../../model/values";
import type { DeclaredStep, Reason, ShownSecret } from "../plan";
import type { Planning } from "../planning";
import { showsCreate, showsItStands } from "./dry-run";
import { inputReasons, isUnchecked } from "./input-reasons";

type Fate = ShownSecret["fate"];

interface Comparison<Why> {
  /** Why a sealed secret replaces something, or may. */
  readonly reasons: Why[];
  readonly shownSecrets: ShownSecret[];
}

export function sealedText(field: string, certain: boolean): string {
  return certain
    ? `its secret ${field} changed`
    : `its ${field} is a secret that Holdfast cannot compare without the stack's passphrase`;
}

/** To be called before anything else compares the two. */
export function compareSealedProvider(from: Deployed, to: Provider, planning: Planning): Comparison<ConfigReason> {
  const { clusters, stack, start, earlier, program } = planning;
  // A default provider's name holds its version, so an upgrade moves its resources to a new one.
  const isContinued =
    earlier.ofUrn(to.urn) === undefined || (isDefaultProvider(from.name) && isDefaultProvider(to.name));
  if (!start.sealed || !isContinued) return { reasons: [], shownSecrets: [] };
  const known = earlier.changeOf(from);
  if (known?.to.urn === to.urn) return { reasons: known.reasons.filter(({ sealed }) => sealed), shownSecrets: [] };

  const sealed = from.presume?.(sentInputs(to));
  const keys = (sealed ? configReasons(sealed, to, clusters) : [])
    .map(({ key }) => key)
    .filter((key) => holds(sealed?.inputs[key], MASKED) && !holds(from.inputs[key], MASKED));
  if (!keys.length) return { reasons: [], shownSecrets: [] };

  // A program may fetch a new token in every run.
  const values = keys.map((key) => (key === "kubeconfig" && clusters.connection(to)?.cluster) || to.inputs[key]);
  const { fate, shownSecrets } = settle(from, values, planning, () => {
    const fates = (program?.resources ?? []).map((next) => {
      const old = stack.match(next);
      const isWitness = old && stack.providerOf(old) === from;
      return isWitness ? previewedFate(old, next, program?.settled.get(next.urn)?.outputs, planning) : undefined;
    });
    // A provider's change replaces all its resources or none.
    return fates.includes("kept") ? "kept" : fates.find(Boolean);
  });
  if (fate === "kept") return { reasons: [], shownSecrets };
  const certain = fate === "replaced";
  return { reasons: keys.map((key) => ({ key, certain, sealed: true, text: sealedText(key, certain) })), shownSecrets };
}

/** To be called before anything else compares the two. */
export function compareSealedInputs(step: DeclaredStep, old: Deployed, planning: Planning): Comparison<Reason> {
  if (!planning.start.sealed || old.providerReference === undefined) return { reasons: [], shownSecrets: [] };
  const next = step.proposed;
  const previewed = (): Fate | undefined => previewedFate(old, next, step.settled?.outputs, planning);
  const known = sentInputs(next);

  // The new values are enough to judge an upgrade by, so none are presumed unless a preview has shown that there is none.
  const hasSealedValues = kindOf(old)?.groupKind === RELEASE && holds(old.inputs.values, MASKED);
  const upgrade = hasSealedValues ? settle(old, next.inputs, planning, previewed) : undefined;
  if (upgrade && upgrade.fate !== "kept") delete known.values;

  const sealed = old.presume?.(known);
  const hidden = sealed ? hiddenReasons(sealed, old, next, planning) : [];
  if (!hidden.length) return { reasons: [], shownSecrets: upgrade?.shownSecrets ?? [] };
  const values = hidden.map(({ path }) => {
    const segments = parsePath(path) ?? [];
    return valueAt(next.inputs, ...segments) ?? valueAt(next.inputs, ...segments.slice(0, 1));
  });
  const { fate, shownSecrets } = settle(old, values, planning, previewed);
  const reasons = hidden.map((reason): Reason => ({ ...reason, certain: fate === "replaced", sealed: true }));
  return { reasons: fate === "kept" ? [] : reasons, shownSecrets: [...(upgrade?.shownSecrets ?? []), ...shownSecrets] };
}

/** The reasons that only the presumption hides. Where no table knows the type, any secret may be one. */
function hiddenReasons(sealed: Deployed, presumed: Deployed, next: Proposed, planning: Planning): Reason[] {
  const { clusters, inventory } = planning;
  if (kindOf(presumed) || managedCluster(presumed.type)) {
    const visible = new Set(inputReasons(presumed, next, clusters).map(({ path }) => path));
    return inputReasons(sealed, next, clusters).filter(({ path }) => !visible.has(path));
  }
  if (!inventory.isGuarded(presumed)) return [];
  return Object.keys(sealed.inputs)
    .filter((key) => holds(sealed.inputs[key], MASKED) && !next.ignoreChanges.includes(key))
    .map((path) => ({ source: "input", path, certain: false }));
}

/** A preview reads the fate from its outputs, and an update recalls it. It holds for these new values alone. */
function settle(
  cause: Deployed,
  newValues: unknown,
  { start }: Planning,
  previewed: () => Fate | undefined,
): { fate: Fate | undefined; shownSecrets: ShownSecret[] } {
  // A refresh can change `modified` between a preview and its update.
  const values = JSON.stringify([cause.id, start.refreshes ? "" : cause.modified, newValues]);
  if (!start.preview) return { fate: start.sealed?.recall(cause.urn, values), shownSecrets: [] };
  const fate = previewed();
  return { fate, shownSecrets: fate ? [{ urn: cause.urn, values, fate }] : [] };
}

function previewedFate(
  old: Deployed,
  next: Proposed,
  outputs: Properties | undefined,
  planning: Planning,
): Fate | undefined {
  if (!outputs) return undefined;
  if (showsItStands(old, outputs)) return "kept";
  const keepsManagers = isRecord(old.outputs.status) ? undefined : keepsItsFieldManagers(old, next, outputs);
  if (keepsManagers) return "kept";
  // A resource that is replaced anyway says nothing of the secret.
  const isReplacedAnyway = inputReasons(old, next, planning.clusters).some(({ certain }) => certain);
  if (!kindOf(old) || isUnchecked(next) || isReplacedAnyway) return undefined;
  return keepsManagers === false || showsCreate(old, next, outputs, planning) ? "replaced" : undefined;
}

/** A Secret has no `status`. But each create applies under a new field manager. Nothing, where that cannot be seen. */
function keepsItsFieldManagers(old: Deployed, next: Proposed, outputs: Properties): boolean | undefined {
  const uidIn = (side: Properties): string | undefined => knownText(valueAt(side, "metadata", "uid"));
  const managersIn = (side: Properties): string[] =>
    [valueAt(side, "metadata", "managedFields")].flat().flatMap((entry) => knownText(valueAt(entry, "manager")) ?? []);
  const deployed = managersIn(old.outputs);
  const namesItsManager = valueAt(next.inputs, "metadata", "annotations", "pulumi.com/patchFieldManager") !== undefined;
  if (!deployed.length || namesItsManager || !uidIn(outputs) || uidIn(outputs) !== uidIn(old.outputs)) return undefined;
  return managersIn(outputs).every((name) => deployed.includes(name) || !name.startsWith("pulumi-kubernetes-"));
}
