import type { VersionMove } from "../plan/version-move";
import type { Deployed, Provider } from "../model/resources";
import { knownText, valueAt } from "../model/values";
import type { Certainty } from "../plan/plan";

export type LossKind =
  "replacement" | "provider-replacement" | "removal" | "drop" | "pending-deletion" | "shared-object" | "wrong-cluster";

/**
 * Names one deletion of one deployed thing, and not the field that caused it, so that it comes out alike from the
 * predictor and from the engine: in a preview, its update, a retry and a saved preview. It holds nothing secret.
 * Users store these keys, so what goes into one is a released format.
 */
export interface WaiverKey {
  /** The kind of loss. Left out where a policy makes the key, which is then that policy's own. */
  readonly is?: LossKind | undefined;
  /** The readable part: what is done, and to what. */
  readonly verb: string;
  readonly subject: string;
  readonly facts: readonly string[];
}

/** Differs for the next resource or object of the same name, so that a waiver is spent once it is used. */
export function identityOf(resource: Deployed): string[] {
  // Stored keys for the objects of extension packages have no UID. The time of their creation tells them apart.
  const uid = resource.type.startsWith("kubernetes:")
    ? knownText(valueAt(resource.outputs, "metadata", "uid"))
    : undefined;
  // A saved preview shows no more of a default provider than its URN and ID.
  return [
    resource.urn,
    resource.id,
    uid ?? "",
    resource.type.startsWith("pulumi:providers:") ? "" : (resource.created ?? ""),
  ];
}

export function keyFor(is: WaiverKey["is"], verb: string, cause: Deployed, ...target: string[]): WaiverKey {
  return { is, verb, subject: cause.name, facts: [...identityOf(cause), ...target] };
}

export function replacing(cause: Deployed, certainty: Certainty): WaiverKey {
  return keyFor("replacement", "replace", cause, certainty);
}

export function replacingProvider(from: Deployed, to: Provider, certainty: Certainty): WaiverKey {
  return keyFor("provider-replacement", "replace", from, certainty, ...(from.urn === to.urn ? [] : [to.urn]));
}

export function movingDefaultNamespace(provider: Deployed, from: string, to: string | undefined): WaiverKey {
  const destination = provider.isSecretAt(["namespace"]) && to ? "will" : (to ?? "may?");
  return keyFor("provider-replacement", "replace", provider, "default-namespace", from, destination);
}

/** A provider keeps its ID from version to version, so the time of its last change tells one move from the next. */
export function movingVersion(
  verb: string,
  { from, to, fromVersion, toVersion, inPlace, package: name }: VersionMove,
): WaiverKey {
  const moment = inPlace || from.urn === to.urn ? (from.modified ?? "") : to.urn;
  return {
    ...keyFor(undefined, verb, from, moment, fromVersion ?? "", toVersion ?? ""),
    subject: `${name}-${fromVersion ?? "any"}-to-${toVersion ?? "any"}`,
  };
}
