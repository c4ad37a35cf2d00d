// The engine's steps mask their secrets, and a secret value can decide what a chart drops or where a provider points.
import { holds, isRecord, isSecret, MASKED, type Properties, type Value } from "../model/values";
import { withoutPolicyFailure } from "../plan/engine/steps";
import { csvField } from "../pulumi/flags";
import type { Invocation } from "../pulumi/invocation";
import { HOLDFAST } from "../pulumi/packs";
import { FailedPreview, preview } from "../pulumi/preview";
import { receiveSecretInputs } from "../pulumi/secret-inputs";

/** The engine's preview. If a resource that changes has a secret, a second preview under the pack supplies its value. */
export async function previewWithSecrets(invocation: Invocation): Promise<Properties> {
  const { signal } = new AbortController();
  const { ok, digest, errors } = await preview(invocation, [], signal);
  // Another pack's violation fails a preview only at its end.
  const masked = ok ? digest : digest && withoutPolicyFailure(digest);
  if (!masked) throw new FailedPreview(errors);
  const steps = Array.isArray(masked.steps) ? masked.steps : [];
  if (!steps.some(hidesAChange)) return masked;

  const shown = await receiveSecretInputs((variables) =>
    preview(invocation, [`--policy-pack=${csvField(HOLDFAST)}`], signal, variables),
  );
  const opened = (step: Value): Value => {
    if (!hidesAChange(step)) return step;
    const { inputs, urn } = step.newState;
    return { ...step, newState: { ...step.newState, inputs: unmasked(inputs, shown[urn as string]) } };
  };
  return { ...masked, steps: steps.map(opened) };
}

/** What stays the same has its secrets in the state. */
function hidesAChange(step: Value): step is Properties & { newState: Properties } {
  return isRecord(step) && step.op !== "same" && isRecord(step.newState) && holds(step.newState.inputs, MASKED);
}

function unmasked(masked: Value | undefined, shown: Value | undefined): Value | undefined {
  if (masked === MASKED) return isSecret(shown) ? shown : masked;
  if (Array.isArray(masked) && Array.isArray(shown))
    return masked.map((item, index) => unmasked(item, shown[index]) ?? null);
  if (!isRecord(masked) || !isRecord(shown)) return masked;
  return Object.fromEntries(Object.entries(masked).map(([key, item]) => [key, unmasked(item, shown[key])]));
}
