import type { ConfigReason } from "../kubernetes/provider-config";
import type { Deployed, Provider } from "../model/resources";
import { knownText, valueAt } from "../model/values";
import type { Certainty, Reason, VersionMove } from "./reasons";

export type LossKind = "replacement" | "provider-replacement" | "removal" | "drop" | "pending-deletion" | "collision";

/**
 * One change to one deployed thing, told apart from every other. A waiver's key is made from it, so it must come out
 * alike in a preview, its update, a retry and a saved preview, and hold nothing secret.
 * Users store those keys: what goes into a transition is a released format.
 */
export interface Transition {
  /** The kind of loss. Left out where a policy makes the transition, which is then that policy's own. */
  readonly is?: LossKind | undefined;
  /** The readable part of the key: what is done, and to what. */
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

export function transition(is: Transition["is"], verb: string, cause: Deployed, ...target: string[]): Transition {
  return { is, verb, subject: cause.name, facts: [...identityOf(cause), ...target] };
}

export function certaintyOf(reasons: readonly { certain: boolean }[]): Certainty {
  return reasons.some((reason) => reason.certain) ? "will" : "may";
}

/** Where anything is certain, unknown values stay out, so that the update arrives at the same target. */
function decisive<Item extends { certain: boolean }>(
  reasons: readonly Item[],
  target: (reason: Item) => string,
): string[] {
  const certainty = certaintyOf(reasons);
  return [
    certainty,
    ...new Set(
      reasons
        .filter((reason) => reason.certain || certainty === "may")
        .map(target)
        .sort(),
    ),
  ];
}

export function replacing(cause: Deployed, reasons: readonly Pick<Reason, "certain" | "target">[]): Transition {
  return transition("replacement", "replace", cause, ...decisive(reasons, (reason) => reason.target));
}

/** A kubeconfig counts by its key alone, marked secret or not. */
export function replacingProvider(
  from: Deployed,
  to: Provider,
  reasons: readonly Pick<ConfigReason, "certain" | "key">[],
): Transition {
  const valueOf = (key: string): string =>
    key === "kubeconfig" || from.isSecretAt([key]) ? "" : (knownText(to.inputs[key]) ?? "");
  const target =
    from.urn === to.urn ? decisive(reasons, ({ key }) => `${key}=${valueOf(key)}`) : [certaintyOf(reasons), to.urn];
  return transition("provider-replacement", "replace", from, ...target);
}

export function movingDefaultNamespace(provider: Deployed, from: string, to: string | undefined): Transition {
  return transition(
    "provider-replacement",
    "replace",
    provider,
    "default-namespace",
    from,
    provider.isSecretAt(["namespace"]) && to ? "will" : (to ?? "may?"),
  );
}

/** A provider keeps its ID from version to version, so the time of its last change tells one move from the next. */
export function movingVersion(
  verb: string,
  { from, to, fromVersion, toVersion, inPlace, package: name }: VersionMove,
): Transition {
  const moment = inPlace || from.urn === to.urn ? (from.modified ?? "") : to.urn;
  return {
    ...transition(undefined, verb, from, moment, fromVersion ?? "", toVersion ?? ""),
    subject: `${name}-${fromVersion ?? "any"}-to-${toVersion ?? "any"}`,
  };
}
