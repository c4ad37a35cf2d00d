// The one value in the middle. The engine's steps or the predictor fill it, and nothing that reads it knows which.
import type { ObjectName } from "../kubernetes/objects";
import type { ConfigReason } from "../kubernetes/provider-config";
import { differences, isCertain } from "../model/difference";
import { parsePath } from "../model/paths";
import type { Deployed, Proposed, Provider, Settled } from "../model/resources";
import { valueAt } from "../model/values";

export type Certainty = "will" | "may";

/** Why a resource is replaced. */
export interface Reason {
  readonly source:
    | "input"
    | "drift"
    | "provider"
    | "type"
    | "taint"
    | "forced"
    | "replaceOnChanges"
    | "replaceWith"
    | "replacementTrigger";
  /** The replacing field, as its table spells it. */
  readonly path: string;
  readonly certain: boolean;
  /** The field is a secret that is encrypted in the state, so only a preview's outcome tells whether it changed. */
  readonly sealed?: true;
  /** The values, where they are plain text that is no secret. */
  readonly from?: string | undefined;
  readonly to?: string | undefined;
}

/** A provider's configuration changes, or a resource moves to another provider. */
export interface ProviderChange {
  readonly from: Deployed;
  readonly to: Provider;
  /** Why that replaces resources. None, if it does not. */
  readonly reasons: readonly ConfigReason[];
  readonly replaces: readonly Deployed[];
  /** The engine's steps mask a secret in it, which may be an unknown one. */
  readonly masked?: boolean;
}

/** A deployed resource that a preview does not declare, though the update may. */
export interface Hidden {
  /** The component that lists no children. Nothing, if an `apply` did not run. */
  readonly component: Deployed | undefined;
  /** The resources whose outputs are unknown. */
  readonly sources: readonly Proposed[];
  /** Whether the program declares it while those stay as they are deployed. */
  readonly shown: boolean;
}

/** What a preview showed of a secret that is encrypted in the state. */
export interface ShownSecret {
  readonly urn: string;
  /** The new values for which it holds. */
  readonly values: string;
  readonly fate: "kept" | "replaced";
}

/** What becomes of one resource. */
export interface Step {
  readonly op: "create" | "same" | "update" | "replace" | "delete";
  /** `may`, where a value that is not known yet decides on a replacement or a deletion. */
  readonly certainty: Certainty;
  readonly deployed: Deployed | undefined;
  readonly proposed: Proposed | undefined;
  /** The object that it declares, if its name is fixed and known. */
  readonly ref?: ObjectName | undefined;
  /** Its dependencies and previewed outputs, once the program has run. */
  readonly settled?: Settled | undefined;

  /** Why it is replaced for its own sake. None, if it is not, or only goes with another. */
  readonly reasons: readonly Reason[];
  /** The property paths that the engine or a provider blames, in their words. These are not to be printed. */
  readonly blamed: readonly string[];
  readonly deleteFirst: boolean;
  /** It, and all that the engine replaces with it, if it has reasons. */
  readonly replaces: readonly Deployed[];
  /** The resources that are deleted for this step. `deletedWith` can spare some. */
  readonly deletes: readonly Deployed[];
  readonly providerChange?: ProviderChange | undefined;
  /** It takes an object that exists into the stack, alone or in place of its old one. */
  readonly imports?: boolean | undefined;

  /** An unknown value could replace or delete it, and the update judges the real one in time. */
  readonly leftToUpdate?: boolean | undefined;
  /** Its unknown values come from nothing that is created or replaced, so what they would edit can wait for the update too. */
  readonly editCanWait?: boolean | undefined;
  /** An unknown value, its own or one further up, shapes its previewed outputs. */
  readonly hasUnknownOutputs?: boolean | undefined;
  readonly hidden?: Hidden | undefined;
  /** The engine shows no step for it, so it is taken to stay. */
  readonly isInferred?: boolean;
  /** The update has carried it out already. */
  readonly done?: boolean | undefined;
  readonly shownSecrets?: readonly ShownSecret[];
  /** What could not be asked of a provider, and why: a line each. */
  readonly notAsked?: readonly string[];
}

export type DeclaredStep = Step & { readonly proposed: Proposed };
export type DeleteStep = Step & { readonly deployed: Deployed };
/** What the engine or a provider says of a resource. */
export type Decision = Pick<Step, "op" | "deleteFirst" | "blamed">;

export interface Plan {
  /** In the order of registration. */
  readonly declared: readonly DeclaredStep[];
  readonly deleted: readonly DeleteStep[];
}

/** The fields of a step that replaces and deletes nothing. */
export const HARMLESS = {
  certainty: "will",
  reasons: [],
  blamed: [],
  deleteFirst: false,
  replaces: [],
  deletes: [],
} as const satisfies Partial<Step>;

export function deleteStep(deployed: Deployed): DeleteStep {
  return { ...HARMLESS, op: "delete", deployed, proposed: undefined, deletes: [deployed] };
}

export function certaintyOf(reasons: readonly { certain: boolean }[]): Certainty {
  return reasons.some(({ certain }) => certain) ? "will" : "may";
}

/** A "may" does not account for a "will". */
export function accountsFor(known: Certainty | undefined, wanted: Certainty): boolean {
  return known === "will" || known === wanted;
}

export function isNamespaceReason({ path }: Reason): boolean {
  return path === "metadata.namespace" || path === "namespace";
}

export function isIdentityReason(reason: Reason): boolean {
  return reason.path === "metadata.name" || isNamespaceReason(reason);
}

/** Whether a deployed input differs at or below a path such as `spec.type`: `may` where a value is unknown. */
export function changeAt({ deployed, proposed }: DeclaredStep, text: string): Certainty | undefined {
  const path = parsePath(text);
  if (!path) throw new TypeError("malformed property path");
  if (!deployed) return undefined;
  const found = differences(valueAt(deployed.inputs, ...path), valueAt(proposed.inputs, ...path));
  if (!found.length) return undefined;
  return found.some(isCertain) ? "will" : "may";
}
