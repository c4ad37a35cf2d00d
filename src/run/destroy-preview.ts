// The engine's word on what a destroy deletes. Silence is not taken for "nothing".
import { dependenciesOf } from "../model/deployed-stack";
import { CannotJudge } from "../model/errors";
import type { Deployed } from "../model/resources";
import { splitReference } from "../model/urn";
import { isRecord, type Properties } from "../model/values";
import type { CommandLine } from "../pulumi/command-line";
import type { Invocation } from "../pulumi/invocation";
import { FailedPreview, preview } from "../pulumi/preview";

/** The output of `destroy --preview-only --json`. It has no steps only where the flags are seen to leave nothing. */
export async function previewDestroy(
  invocation: Invocation,
  deployed: readonly Deployed[] | undefined,
  signal: AbortSignal,
): Promise<Properties> {
  const { ok, digest, errors } = await preview(invocation, [], signal);
  signal.throwIfAborted();
  if (!ok) throw new FailedPreview(errors);
  if (digest && Array.isArray(digest.steps) && digest.steps.length) return digest;
  if (!deployed || leavesNothing(invocation.commandLine, digest, deployed)) return { ...digest, steps: undefined };
  throw new CannotJudge(
    "its preview shows no steps, though the stack has resources",
    "Nothing was changed. Run Pulumi's own `pulumi destroy --preview-only --json` to see why.",
  );
}

function leavesNothing(
  commandLine: CommandLine | undefined,
  digest: Properties | undefined,
  deployed: readonly Deployed[],
): boolean {
  // With every resource protected and excluded, the CLI ends before it starts the engine, and prints nothing.
  if (!digest) return commandLine?.isOn("exclude-protected") === true && isAllProtected(deployed);
  const isNarrowed = ["target", "exclude"].some((name) => commandLine?.values(name).length);
  return isNarrowed && isRecord(digest.changeSummary) && !digest.changeSummary.delete;
}

/**
 * Whether each resource is protected, or is needed by one that is. In a state, what is needed comes first.
 * Unlike `requirementsOf`, this counts providers and the entries that are pending deletion.
 */
function isAllProtected(deployed: readonly Deployed[]): boolean {
  const needed = new Set<string | undefined>();
  for (const resource of deployed.toReversed()) {
    if (!resource.protect && !needed.has(resource.urn)) return false;
    const { parent, providerReference } = resource;
    const provider = providerReference && splitReference(providerReference).urn;
    for (const urn of [parent, provider, ...dependenciesOf(resource)]) needed.add(urn);
  }
  return true;
}
