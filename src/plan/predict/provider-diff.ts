// Asks a provider what the engine is about to ask it, and reads the reply as the engine will.
import type { RunContext } from "../../inventory/run-context";
import { pruneToShape } from "../../kubernetes/normalise";
import { KUBERNETES_PROVIDER } from "../../kubernetes/objects";
import { ask, askAhead, type Asking } from "../../model/asking";
import { differences } from "../../model/difference";
import { contains, parsePath, parsePaths } from "../../model/paths";
import { providerConfig, secretPaths, sentInputs, sentOutputs, type ProviderConfig } from "../../model/plugin-values";
import type { DiffQuestion, ProviderDiff } from "../../model/provider-diff";
import type { Deployed, Proposed, Provider, ReplaceOptions } from "../../model/resources";
import { holds, UNKNOWN } from "../../model/values";
import type { Decision } from "../plan";
import type { Planning } from "../planning";
import { isBeyondTables, isWorthAsking, tablesReplace } from "./worth-asking";

const SAME: Decision = { op: "same", deleteFirst: false, blamed: [] };

/** What its provider does with a resource. Nothing, where the tables decide or no answer came. */
export function* askDiff(
  old: Deployed,
  next: Proposed,
  { replaceOnChanges }: ReplaceOptions,
  { stack, clusters, engine }: Planning,
): Asking<Decision | undefined> {
  if (!isBeyondTables(next.provider)) return undefined;
  const about = question(providerConfig(next.provider, stack.providerOf(old)), old, next, engine?.of(old)?.proposed);
  const { value } = yield* ask("diff", about);
  const decision = value && toDecision(value, about, replaceOnChanges);
  // A provider with no opinion leaves replacements to a replaceOnChanges in its SDK, which a policy is not shown.
  const isSilent = value?.changes === undefined && decision?.op === "update";
  return isSilent && tablesReplace(old, next, clusters) ? undefined : decision;
}

/** What becomes of a provider whose configuration goes from `from` to `to`. The new one's plugin answers. */
export function* askConfigDiff(from: Deployed, to: Provider): Asking<Decision | undefined> {
  if (!isBeyondTables(to)) return undefined;
  if (!isEdited(from, to)) return SAME;
  const about = question(providerConfig(to, from), from, { ignoreChanges: [], ...to });
  const { value } = yield* ask("diffConfig", about);
  const decision = value && toDecision(value, about, from.replaceOnChanges);
  const isSilent = value?.changes === undefined && decision?.op === "update";
  return isSilent && to.type === KUBERNETES_PROVIDER ? undefined : decision;
}

/** Whether its provider may see a change. With an unknown configuration, the engine itself does not ask. */
export function mayDiffer(old: Deployed, next: Proposed, { stack }: RunContext): boolean {
  const from = stack.providerOf(old);
  const to = next.provider;
  if (!from || !to || isEdited(old, next)) return true;
  return !holds(to.inputs, UNKNOWN) && (isEdited(from, to) || hasDrifted(old));
}

/** Starts the plugin of a provider that is sure to be asked, while the engine starts its own. */
export function* startPluginAhead(from: Deployed, to: Provider, planning: Planning): Asking<void> {
  if (planning.engine || !isBeyondTables(to) || holds(to.inputs, UNKNOWN)) return;
  const isChanged = isEdited(from, to);
  const willBeAsked = (resource: Deployed): boolean =>
    !resource.external && isWorthAsking(resource, planning) && (isChanged || hasDrifted(resource));
  if (planning.stack.under(from).some(willBeAsked)) yield* askAhead("plugin", providerConfig(to, from));
}

function isEdited(old: Deployed, next: Provider): boolean {
  return differences(sentInputs(old), sentInputs(next, old)).some(({ path }) => !path.includes("__defaults"));
}

/** An input that has no output is one that the provider does not report. */
function hasDrifted({ inputs, outputs }: Deployed): boolean {
  return differences(inputs, pruneToShape(outputs, inputs)).some(
    ({ path, after }) => (after !== undefined || typeof path.at(-1) === "number") && !path.includes("__defaults"),
  );
}

/** `planned` is the resource in the engine's plan, which lists the inputs that its provider has just filled in. */
function question(
  provider: ProviderConfig,
  old: Deployed,
  next: Provider & Pick<Proposed, "ignoreChanges">,
  planned?: Proposed,
): DiffQuestion {
  const newInputs = sentInputs(next, old);
  const defaults = planned?.rawInputs?.__defaults;
  return {
    provider,
    urn: next.urn,
    id: old.id,
    oldInputs: sentInputs(old),
    oldOutputs: sentOutputs(old),
    newInputs: Array.isArray(defaults) ? { ...newInputs, __defaults: defaults } : newInputs,
    secrets: { inputs: secretPaths(old.rawInputs), outputs: secretPaths(old.rawOutputs) },
    ignoreChanges: next.ignoreChanges,
  };
}

function toDecision(
  diff: ProviderDiff,
  { oldInputs, newInputs }: DiffQuestion,
  replaceOnChanges: readonly string[],
): Decision {
  const changed =
    diff.changes === undefined ? differences(oldInputs, newInputs).map(({ path }) => path) : parsePaths(diff.changed);
  if (!(diff.changes ?? changed.length)) return SAME;
  const byOption = replaceOnChanges.filter((text) => {
    const pattern = parsePath(text);
    return pattern && changed.some((path) => contains(pattern, path));
  });
  const blamed = [...new Set([...diff.replaces, ...byOption])];
  return { op: blamed.length ? "replace" : "update", deleteFirst: diff.deleteFirst, blamed };
}
