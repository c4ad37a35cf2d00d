// Values as the engine sends them to a provider's plugin. Unlike decoded ones they keep nulls, assets and internal keys.
import { same } from "./difference";
import { CannotJudge } from "./errors";
import { LIMITS } from "./limits";
import type { Path } from "./paths";
import type { Deployed, Provider, Resource } from "./resources";
import {
  isRecord,
  isSecret,
  MASKED,
  openSecret,
  SECRET_SIGNATURE,
  SIGNATURE,
  UNKNOWN,
  valueAt,
  type Properties,
  type Value,
} from "./values";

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
  const inputs = encodeProperties(resource.rawInputs ?? resource.inputs);
  const before = encodeProperties(deployed?.rawInputs ?? {});
  const internal = Object.fromEntries(Object.entries(before).filter(([key]) => key.startsWith("__")));
  // A bridged provider lists the inputs that it filled in, and fills in the same again. So one that differs is the program's.
  const isStillDefault = (key: Value): boolean =>
    typeof key === "string" && (inputs[key] === undefined || same(before[key], inputs[key]));
  if (Array.isArray(internal.__defaults)) internal.__defaults = internal.__defaults.filter(isStillDefault);
  return { ...internal, ...inputs };
}

export function sentOutputs(resource: Deployed): Properties {
  const outputs = encodeProperties(resource.rawOutputs);
  // Some providers keep a secret copy of the inputs there, and cannot do without it while it is encrypted.
  return outputs.__inputs === MASKED ? { ...outputs, __inputs: sentInputs(resource) } : outputs;
}

/** Where a value of the state has its outermost secrets. */
export function secretPaths(value: Value | undefined, path: Path = []): Path[] {
  if (isSecret(value)) return [path];
  if (Array.isArray(value)) return value.flatMap((item, index) => secretPaths(item, [...path, index]));
  return isRecord(value) ? Object.entries(value).flatMap(([key, item]) => secretPaths(item, [...path, key])) : [];
}

/** Marks the values at these paths as secrets, as the protocol spells them. */
export function withSecrets(properties: Properties, paths: readonly Path[]): Properties {
  const copy = structuredClone(properties);
  for (const path of paths) {
    const holder = valueAt(copy, ...path.slice(0, -1));
    const value = valueAt(copy, ...path);
    if (typeof holder === "object" && holder !== null && value !== undefined && value !== UNKNOWN)
      Object.assign(holder, { [`${path.at(-1)}`]: { [SIGNATURE]: SECRET_SIGNATURE, value } });
  }
  return copy;
}

function encodeProperties(properties: Properties): Properties {
  return encode(properties, 0) as Properties;
}

/** Secrets are opened, so that values compare. `withSecrets` closes them for a plugin that takes them so. */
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
