// What a provider's change does to its resources, and what a move to another provider does to one.
import type { Asking } from "../model/asking";
import { same } from "../model/difference";
import type { Deployed, Proposed } from "../model/resources";
import { isProviderType } from "../model/urn";
import { decideProvider } from "./decisions";
import { certaintyOf, type DeclaredStep, type ProviderChange, type Step } from "./plan";
import type { Planning } from "./planning";
import { startPluginAhead } from "./predict/provider-diff";
import { compareSealedProvider } from "./predict/typed-passphrase";
import { isWorthAsking } from "./predict/worth-asking";
import { canWaitForUpdate, inputsBehind } from "./unknown-values";

type Outcome = Pick<Step, "providerChange" | "leftToUpdate" | "shownSecrets">;

export function* planProviderChange(step: DeclaredStep, planning: Planning): Asking<Outcome> {
  const { deployed, proposed } = step;
  if (!deployed) return {};
  if (isProviderType(proposed.type)) return yield* ofProvider(step, deployed, planning);
  return yield* ofMove(deployed, proposed, planning);
}

function* ofProvider(step: DeclaredStep, from: Deployed, planning: Planning): Asking<Outcome> {
  const to = step.proposed;
  const resources = planning.stack.under(from);
  const sealed = compareSealedProvider(from, to, planning);
  const inPlace: ProviderChange = { from, to, reasons: [], replaces: [] };
  yield* startPluginAhead(from, to, planning);
  // The engine does not ask an aliased provider about its resources.
  const change = from.urn === to.urn ? yield* decideProvider(from, to, resources, planning) : inPlace;

  if (!change.reasons.length) {
    const { reasons, shownSecrets } = sealed;
    if (reasons.length) return { providerChange: { from, to, reasons, replaces: resources }, shownSecrets };
    return { providerChange: same(from.inputs, to.inputs) ? undefined : change, shownSecrets };
  }
  const isInDoubt =
    certaintyOf(change.reasons) === "may" && change.replaces.some((resource) => isWorthAsking(resource, planning));
  const keys = change.reasons.map(({ key }) => key);
  if (isInDoubt && (yield* canWaitForUpdate(step, inputsBehind(keys, to), planning)))
    return { providerChange: inPlace, leftToUpdate: true };
  return { providerChange: change };
}

function* ofMove(old: Deployed, next: Proposed, planning: Planning): Asking<Outcome> {
  const from = planning.stack.providerOf(old);
  const to = next.provider;
  if (!from || !to || planning.earlier.predecessorOf(to) === from) return {};
  const { reasons, shownSecrets } = compareSealedProvider(from, to, planning);
  const change = yield* decideProvider(from, to, [old], planning);
  if (change.reasons.length || !reasons.length) return { providerChange: change, shownSecrets };
  return { providerChange: { from, to, reasons, replaces: [old] }, shownSecrets };
}
