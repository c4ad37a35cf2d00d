import { at, textAt } from "./formats/data";
import type { Sdk } from "./types";

export const CORE = "pulumi";

/** Packages that are named like a provider's SDK and are none. */
const LIBRARY = /^(policy|policies|kubernetesx|query|esc|escsdk|automation|fsharp|holdfast|goprovider)$/;

/** Where a Go SDK lies, between its owner and its major version. */
const GO_PATHS = [
  "pulumi/sdk",
  "pulumi-([\\w-]+)/sdk(?:/go(?:/[\\w-]+)??)?",
  // azure-native has a repository for its SDK, with a module for each service.
  "pulumi-(azure-native)-sdk(?:/\\w+)??",
  "pulumi-terraform-provider/sdks/go/([\\w-]+)",
];

/** How each language names the SDK of a provider. The match is the provider's name. */
const NAMING = {
  nodejs: /^@pulumi(?:verse)?\/([a-z0-9-]+)$/,
  python: /^pulumi(?:verse)?-([a-z0-9-]+)$/,
  go: new RegExp(`^[\\w.-]+/[\\w.-]+/(?:${GO_PATHS.join("|")})(?:/v\\d+)?$`),
  dotnet: /^Pulumi(?:verse)?\.([a-z0-9]+)$/i,
  java: /^com\.pulumi(?:verse)?:([a-z0-9-]+)$/,
} as const;

/** The SDK that a package is by its name, if it is one. */
export function sdkNamed(language: keyof typeof NAMING, sdk: string): Sdk | undefined {
  const match = NAMING[language].exec(sdk);
  const provider = match ? (match.slice(1).find(Boolean) ?? CORE).toLowerCase() : undefined;
  return provider && !LIBRARY.test(providerKey(provider)) ? { provider, sdk } : undefined;
}

/** What a `pulumi-plugin.json`, or `pulumi` in package.json, says of its provider. A parameterized one has its own name. */
export function pluginField(plugin: unknown, field: "name" | "version"): string | undefined {
  return textAt(at(plugin, "parameterization") ?? plugin, field);
}

/** An extension SDK has a version of its own. It asks the engine for the provider and the version that it was generated from. */
export function extensionBase(plugin: unknown): string | undefined {
  return at(plugin, "extensionParameterization") ? textAt(plugin, "version") : undefined;
}

/** The same for every spelling of one provider: `azure-native`, `azure_native`, `AzureNative`. */
export function providerKey(provider: string): string {
  return provider.toLowerCase().replace(/[-_.]/g, "");
}

/** The first of each `key`. */
export function distinct<T>(items: readonly T[], key: (item: T) => string): T[] {
  const seen = new Set<string>();
  return items.filter((item) => seen.size < seen.add(key(item)).size);
}
