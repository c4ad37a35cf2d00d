import type { PolicyProviderResource, PolicyResource, ResourceValidationArgs } from "@pulumi/policy";
import type { Proposed, Provider, Settled } from "../model/resources";
import { touchesSecret } from "../model/state-entry";
import { decodeProperties, isRecord, type Properties } from "../model/values";
import { keepInputsWithAssets, keepInputsWithSecrets } from "./engine-requests";
import { SECRETS_VARIABLE } from "./secret-inputs";

const withAssets = keepInputsWithAssets();
export const withSecrets = keepInputsWithSecrets(SECRETS_VARIABLE in process.env);

/** The SDK wraps properties in a proxy that throws at an unknown value, and then lets the policy pass. This reads past it. */
function unwrapped(props: Record<string, unknown>): Properties {
  return (props.__getSpecialProxyTarget ?? props) as Properties;
}

/** Turns CrossGuard's arguments into Holdfast's resources. */
export class Arguments {
  readonly #providers = new Map<string, Provider>();

  proposed({ urn, type, name, props, opts, provider }: ResourceValidationArgs): Proposed {
    const { protect, ignoreChanges, aliases, deleteBeforeReplace, parent } = opts;
    const inputs = decodeProperties(unwrapped(props));
    const rawInputs = withAssets.get(urn) ?? unwrapped(props);
    const marked = withSecrets.get(urn);
    return {
      urn,
      type,
      name,
      inputs,
      rawInputs,
      protect,
      ignoreChanges,
      aliases,
      deleteBeforeReplace,
      parent,
      provider: provider && this.#provider(provider),
      conceals: marked && ((path) => touchesSecret(marked, path)),
    };
  }

  /** One object for each provider, so that what is worked out about it is worked out once. */
  #provider({ urn, type, name, props }: PolicyProviderResource): Provider {
    const rawInputs = withAssets.get(urn) ?? unwrapped(props);
    const provider = this.#providers.get(urn) ?? {
      urn,
      type,
      name,
      rawInputs,
      inputs: decodeProperties(unwrapped(props)),
    };
    this.#providers.set(urn, provider);
    return provider;
  }
}

const urnsOf = (resources: readonly PolicyResource[]): string[] => resources.map(({ urn }) => urn);

/** Keeps of each resource's outputs only what the forecast reads. */
export function settled(resources: readonly PolicyResource[]): Map<string, Settled> {
  return new Map(
    resources.map(({ urn, props, dependencies, propertyDependencies }) => {
      const { status, metadata, id, name } = unwrapped(props);
      const identity = isRecord(metadata) ? { uid: metadata.uid, managedFields: metadata.managedFields } : undefined;
      const outputs = { status: isRecord(status) ? {} : undefined, metadata: identity, id, name };
      const byProperty = Object.entries(propertyDependencies).map(([key, from]) => [key, urnsOf(from)] as const);
      return [
        urn,
        { outputs, dependencies: urnsOf(dependencies), propertyDependencies: Object.fromEntries(byProperty) },
      ];
    }),
  );
}
