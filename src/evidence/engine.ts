// The engine as a source: a second preview of the very run that the pack is judging.
import * as path from "node:path";
import { errorDiagnostics } from "../model/diagnostics";
import { CannotJudge } from "../model/errors";
import { quoted } from "../model/escape";
import type { Sources, Topics } from "../model/questions";
import { nameOf, parseUrn, ROOT_TYPE } from "../model/urn";
import { isRecord, knownText, MASKED, type Properties } from "../model/values";
import { withoutPolicyFailure } from "../plan/engine/steps";
import { isPreview, stackConfigFrom } from "../pulumi/environment";
import { csvField } from "../pulumi/flags";
import type { Invocation } from "../pulumi/invocation";
import { isHoldfast } from "../pulumi/packs";
import { preview, type PreviewResult } from "../pulumi/preview";

/** What a failed preview's errors can mean. They can quote a secret, so the cause is given in these words. */
const CAUSES: readonly (readonly [RegExp, string])[] = [
  [/rate.limit|too many requests|(?<![\w:./-])429\b/i, "a rate limit is exceeded"],
  [/(?<![\w:./-])50[0-4]\b|service unavailable|bad gateway/i, "a server reports an error of its own"],
  [/dial tcp|connection (refused|reset)|no such host|i\/o timeout|unreachable/i, "a server cannot be reached"],
  [/immutable|updates to \w+ spec/, "a field cannot be changed"],
  [/(?<![\w:./-])40[13]\b|unauthori[sz]ed|forbidden|access ?denied/i, "access is denied"],
  [/protect/, "a resource is protected"],
  [/unhandled (error|exception)|program (exited|failed)|failed with an unhandled/i, "the program ends in an error"],
];

export function engineSource(invocation: Invocation): Sources {
  return { preview: (about, signal) => previewAgain(invocation, about, signal) };
}

async function previewAgain(
  invocation: Invocation,
  { exclude }: Topics["preview"]["question"],
  signal: AbortSignal,
): Promise<Topics["preview"]["answer"]> {
  const { commandLine, isSealed, env } = invocation;
  if (isSealed) return "needs the passphrase";
  // The first cannot be combined with --exclude, and the second would exclude what is hidden too.
  if (exclude.length && (commandLine?.isTargeted || commandLine?.isOn("exclude-dependents")))
    throw new CannotJudge("the run has targets of its own");

  const result = await preview(
    invocation,
    [...otherPacks(invocation), ...exclude.map((urn) => `--exclude=${urn}`)],
    signal,
  );
  const { ok, digest, errors } = result;
  if (digest && (ok || withoutPolicyFailure(digest))) {
    const hasWaited = !isPreview(env) && invocation.confirms === "at a prompt";
    if (hasWaited || !commandLine) refuseOtherConfiguration(digest, env);
    return digest;
  }
  if (errors.some((line) => line.includes("passphrase must be set"))) return "needs the passphrase";
  throw new CannotJudge(failureOf(result));
}

/** Another pack's remediations change the steps. Holdfast would have nothing to do there. */
function otherPacks({ commandLine, project }: Invocation): string[] {
  const configs = commandLine?.values("policy-pack-config") ?? [];
  return (commandLine?.values("policy-pack") ?? []).flatMap((folder, index) => {
    if (isHoldfast(path.resolve(project.cwd, folder))) return [];
    const config = configs.length ? [`--policy-pack-config=${csvField(configs[index] ?? "")}`] : [];
    return [`--policy-pack=${csvField(folder)}`, ...config];
  });
}

/** A run keeps the configuration that it began with. A new preview reads the files again, and an unseen flag may name others. */
function refuseOtherConfiguration({ config }: Properties, env: NodeJS.ProcessEnv): void {
  const own = stackConfigFrom(env);
  const previewed = isRecord(config) ? config : {};
  const isMasked = (key: string): boolean => typeof previewed[key] === "string" && previewed[key].includes(MASKED);
  const differs = (key: string): boolean => (isMasked(key) ? !(key in own) : own[key] !== previewed[key]);
  const changed = Object.keys({ ...own, ...previewed }).find(differs);
  if (changed !== undefined)
    throw new CannotJudge(`the configuration value ${quoted(changed)} has changed since this command began`);
}

function failureOf({ digest, errors }: PreviewResult): string {
  const urn = errorDiagnostics(digest)
    .flatMap((error) => knownText(error.urn) ?? [])
    .find((each) => parseUrn(each)?.type !== ROOT_TYPE);
  const [, cause] = CAUSES.find(([pattern]) => errors.some((line) => pattern.test(line))) ?? [];
  return `its preview fails${urn ? ` at ${quoted(nameOf(urn))}` : ""}${cause ? `, as ${cause}` : ""}`;
}
