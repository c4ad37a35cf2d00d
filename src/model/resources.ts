import type { Properties, Value } from "./values";

interface Common {
  readonly urn: string;
  readonly type: string;
  /** The logical name, as the program spells it. */
  readonly name: string;
  readonly parent?: string | undefined;
  readonly inputs: Properties;
  /** The inputs before they were decoded, where the entry point has them. Only plugin-values.ts reads these. */
  readonly rawInputs?: Properties | undefined;
  /** Its provider's URN and ID, as the state and the engine's steps give it. */
  readonly providerReference?: string | undefined;
  readonly protect: boolean;
  readonly ignoreChanges: readonly string[];
}

/** The options that replace a resource. The state and the engine's steps have them, and a policy is not shown them. */
export interface ReplaceOptions {
  readonly replaceOnChanges: readonly string[];
  /** URNs whose replacement replaces this too: `replaceWith` and `deletedWith`. */
  readonly replacedWith: readonly string[];
  /** Null, if it has none. */
  readonly replacementTrigger: Value;
}

/** A resource in the last state. */
export interface Deployed extends Common, ReplaceOptions {
  readonly id: string;
  /** False for a component. */
  readonly custom: boolean;
  readonly outputs: Properties;
  readonly rawOutputs: Properties;
  readonly dependencies: readonly string[];
  readonly propertyDependencies: Readonly<Record<string, readonly string[]>>;
  readonly created?: string | undefined;
  readonly modified?: string | undefined;
  /** Read with `.get`, so never deleted. */
  readonly external: boolean;
  readonly retainOnDelete: boolean;
  /** Left by a failed replacement: the next update deletes it. */
  readonly pendingDeletion: boolean;
  /** Already deleted by a delete-first replacement that then failed. */
  readonly pendingReplacement: boolean;
  readonly tainted: boolean;
  readonly deletedWith: string | undefined;
  /** Puts `inputs` in the place of its secrets that are still encrypted. If it has ever had one put in, returns it as it was read. */
  presume?(inputs: Properties): Deployed | undefined;
  /** Whether the input at `path`, or anything around or in it, is marked secret. */
  isSecretAt(path: readonly (string | number)[]): boolean;
  /** Whether the value at `path` is secret in the inputs or in the outputs, and so may not be quoted. `*` is any key. */
  conceals(path: readonly (string | number)[]): boolean;
}

export interface Provider {
  readonly urn: string;
  readonly type: string;
  readonly name: string;
  readonly inputs: Properties;
  readonly rawInputs?: Properties | undefined;
}

/** A resource as the program now declares it. */
export interface Proposed extends Common {
  readonly provider?: Provider | undefined;
  /** Earlier URNs of this resource. */
  readonly aliases: readonly string[];
  readonly deleteBeforeReplace?: boolean | undefined;
  /** Only the engine's steps have these. */
  readonly replaceOptions?: ReplaceOptions;
  /** Whether the input at `path` is secret. Left out where none is, or the entry point cannot tell. */
  readonly conceals?: Deployed["conceals"] | undefined;
}

export type Resource = Deployed | Proposed;

/** A resource as it stands when the program has run. */
export interface Settled {
  /** Where there are none to be had, nothing is inferred from them. */
  readonly outputs?: Properties | undefined;
  readonly dependencies: readonly string[];
  readonly propertyDependencies?: Deployed["propertyDependencies"];
}

/** A deployed resource, as a program would declare it. */
export function redeclared(resource: Deployed, provider: Provider | undefined, inputs = resource.inputs): Proposed {
  const { urn, type, name, parent, protect, ignoreChanges } = resource;
  return { urn, type, name, parent, protect, ignoreChanges, inputs, aliases: [], provider };
}

/** A new resource, as the state will have it before it has outputs. */
export function asDeployed({ urn, type, name, inputs }: Proposed): Deployed {
  return {
    ...{ urn, type, name, inputs, rawInputs: inputs, protect: false, ignoreChanges: [] },
    ...{ id: "", custom: true, outputs: {}, rawOutputs: {}, dependencies: [], propertyDependencies: {} },
    ...{ external: false, retainOnDelete: false, pendingDeletion: false, pendingReplacement: false, tainted: false },
    ...{ replaceOnChanges: [], replacedWith: [], deletedWith: undefined, replacementTrigger: null },
    isSecretAt: () => false,
    conceals: () => false,
  };
}
