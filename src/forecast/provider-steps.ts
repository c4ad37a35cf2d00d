// Asks a provider what the engine is about to ask it, and reads the reply as the engine will.
import { pruneToShape } from "../kubernetes/normalise";
import { ask, askAhead, type Asking } from "../model/asking";
import { differences, same } from "../model/difference";
import { contains, parsePath, parsePaths } from "../model/paths";
import { providerConfig, sentInputs, sentOutputs, type ProviderConfig } from "../model/plugin-values";
import type { DiffQuestion, ProviderDiff } from "../model/provider-diff";
import type { PlannedStep } from "../model/questions";
import type { Deployed, Proposed, Provider } from "../model/resources";
import { isProviderType, packageOf } from "../model/urn";
import { holds, UNKNOWN } from "../model/values";
import { isBeyondTables } from "./stakes";
import type { World } from "./world";

const SAME: PlannedStep = { op: "same", deleteFirst: false, keys: [] };

/** The step that its provider gives a resource. Nothing, where the tables decide or no answer came. */
export function* providerStep(old: Deployed, next: Proposed, world: World): Asking<PlannedStep | undefined> {
  if (!isBeyondTables(next.provider)) return undefined;
  return yield* put(question(providerConfig(next.provider, world.stack.providerOf(old)), old, next), old, world);
}

/** Whether its provider may see a change. With an unknown configuration, the engine itself does not ask. */
export function mayDiffer(old: Deployed, next: Proposed, { stack }: World): boolean {
  const [from, to] = [stack.providerOf(old), next.provider];
  if (!from || !to || isEdited(old, next)) return true;
  return !holds(to.inputs, UNKNOWN) && (isEdited(from, to) || hasDrifted(old));
}

function isEdited(old: Deployed, next: Provider): boolean {
  return !same(sentInputs(old), sentInputs(next, old));
}

/** An input that has no output is one that the provider does not report. */
function hasDrifted({ inputs, outputs }: Deployed): boolean {
  return differences(inputs, pruneToShape(outputs, inputs)).some(
    ({ path, after }) => (after !== undefined || typeof path.at(-1) === "number") && !path.includes("__defaults"),
  );
}

/** The step of a provider whose configuration goes from `from` to `to`. The new one's plugin answers. */
export function* configStep(from: Deployed, to: Provider, world: World): Asking<PlannedStep | undefined> {
  if (!isBeyondTables(to)) return undefined;
  if (!isEdited(from, to)) return SAME;
  return yield* put(question(providerConfig(to, from), from, { ignoreChanges: [], ...to }), from, world);
}

/** Starts the plugin of a provider that is sure to be asked, while the engine starts its own. */
export function* startAhead(from: Deployed, to: Provider, { stack, stakes }: World): Asking<void> {
  if (!isBeyondTables(to) || holds(to.inputs, UNKNOWN)) return;
  const isChanged = isEdited(from, to);
  if (stack.under(from).some((each) => !each.external && stakes.isAtStake(each) && (isChanged || hasDrifted(each))))
    yield* askAhead("plugin", providerConfig(to, from));
}

function question(
  provider: ProviderConfig,
  old: Deployed,
  next: Provider & Pick<Proposed, "ignoreChanges">,
): DiffQuestion {
  return {
    provider,
    urn: next.urn,
    id: old.id,
    oldInputs: sentInputs(old),
    oldOutputs: sentOutputs(old),
    newInputs: sentInputs(next, old),
    ignoreChanges: next.ignoreChanges,
  };
}

function* put(about: DiffQuestion, old: Deployed, world: World): Asking<PlannedStep | undefined> {
  const { value, unanswered } = yield* ask(isProviderType(old.type) ? "diffConfig" : "diff", about);
  if (unanswered)
    world.notAsked.add(`Holdfast could not ask the ${packageOf(about.provider.type)} provider: ${unanswered}.`);
  return value && toStep(value, about, old);
}

function toStep(diff: ProviderDiff, { oldInputs, newInputs }: DiffQuestion, old: Deployed): PlannedStep {
  const changed =
    diff.changes === undefined ? differences(oldInputs, newInputs).map(({ path }) => path) : parsePaths(diff.changed);
  if (!(diff.changes ?? changed.length)) return SAME;
  const byOption = old.replaceOnChanges.filter((text) => {
    const pattern = parsePath(text);
    return pattern && changed.some((path) => contains(pattern, path));
  });
  const keys = [...new Set([...diff.replaces, ...byOption])];
  return { op: keys.length ? "replace" : "update", deleteFirst: diff.deleteFirst, keys };
}
