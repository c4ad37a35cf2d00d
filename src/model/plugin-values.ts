// Values as the engine sends them to a provider's plugin. Unlike decoded ones they keep nulls, assets and internal keys.
import { CannotJudge } from "./errors";
import { LIMITS } from "./limits";
import type { Deployed, Provider, Resource } from "./resources";
import { isRecord, isSecret, openSecret, SIGNATURE, UNKNOWN, type Properties, type Value } from "./values";

const REFERENCE_SIGNATURE = "5cf8f73096256a8f31e491e813e4eb8e";

/** All that it takes to find, start and configure a provider's plugin. */
export interface ProviderConfig {
  readonly urn: string;
  readonly type: string;
  readonly inputs: Properties;
}

/**
 * A policy is not shown `__internal`, which names the plugin behind a parameterised provider. It is taken from
 * `deployed`, the provider that this one continues.
 */
export function providerConfig(provider: Provider, deployed?: Deployed): ProviderConfig {
  const { urn, type } = provider;
  return { urn, type, inputs: sentInputs(provider, deployed?.type === type ? deployed : undefined) };
}

/** The engine hides a resource's top-level `__` keys from a policy, so those of `deployed` stand in for them. */
export function sentInputs(resource: Resource | Provider, deployed?: Deployed): Properties {
  const internal = Object.entries(deployed?.rawInputs ?? {}).filter(([key]) => key.startsWith("__"));
  return encodeProperties({ ...Object.fromEntries(internal), ...(resource.rawInputs ?? resource.inputs) });
}

export function sentOutputs(resource: Deployed): Properties {
  return encodeProperties(resource.rawOutputs);
}

function encodeProperties(properties: Properties): Properties {
  return encode(properties, 0) as Properties;
}

/** Secrets are opened, as for a plugin that does not know them: a policy is not told which new inputs are secret. */
function encode(value: unknown, depth: number): Value {
  if (typeof value === "string" || typeof value === "number" || typeof value === "boolean") return value;
  if (depth > LIMITS.nesting)
    throw new CannotJudge(`a resource's properties are nested more than ${LIMITS.nesting} deep`);
  if (Array.isArray(value)) return value.map((item) => encode(item, depth + 1));
  if (!isRecord(value)) return null;
  if (isSecret(value)) return encode(openSecret(value), depth + 1);
  if (value[SIGNATURE] === REFERENCE_SIGNATURE) return encode(value.id ?? value.urn, depth + 1);
  // The SDK's own asset objects have lost the hash, by which a provider compares.
  if ("__pulumiAsset" in value || "__pulumiArchive" in value) return UNKNOWN;
  const entries = Object.entries(value).filter(([, item]) => item !== undefined);
  return Object.fromEntries(entries.map(([key, item]) => [key, encode(item, depth + 1)]));
}
