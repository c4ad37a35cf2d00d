export const ROOT_TYPE = "pulumi:pulumi:Stack";
const PROVIDER_PREFIX = "pulumi:providers:";

export interface Urn {
  readonly stack: string;
  readonly project: string;
  /** The types of the resource's ancestors, outermost first, without the root Stack. */
  readonly parentTypes: readonly string[];
  readonly type: string;
  readonly name: string;
}

const SHAPE = /^urn:pulumi:(.*?)::(.*?)::(.+?)::(.*)$/s;

export function parseUrn(urn: string): Urn | undefined {
  const match = SHAPE.exec(urn);
  if (!match) return undefined;
  const [, stack = "", project = "", types = "", name = ""] = match;
  const parentTypes = types.split("$");
  return { stack, project, type: parentTypes.pop() ?? "", parentTypes, name };
}

export function nameOf(urn: string): string {
  return SHAPE.exec(urn)?.[4] ?? urn;
}

/** A provider reference is the provider's URN, two colons and its ID. */
export function splitReference(reference: string): { urn: string; id: string } {
  const cut = reference.lastIndexOf("::");
  return { urn: reference.slice(0, Math.max(cut, 0)), id: reference.slice(cut + 2) };
}

export function isProviderType(type: string): boolean {
  return type.startsWith(PROVIDER_PREFIX);
}

/** The package that a resource or a provider belongs to. */
export function packageOf(type: string): string {
  return isProviderType(type) ? type.slice(PROVIDER_PREFIX.length) : (type.split(":", 1)[0] ?? type);
}

export function isDefaultProvider(name: string): boolean {
  return /^default(_|$)/.test(name);
}

/** The version in a default provider's name: `default_4_25_0`, or `default_4_0_0_alpha_1` for a prerelease. */
export function versionInName(name: string): string | undefined {
  const match = /^default_(\d+)_(\d+)_(\d+)(?:_((?:alpha|beta|rc|dev|pre)(?:_\d+)?))?/.exec(name);
  if (!match) return undefined;
  return match.slice(1, 4).join(".") + (match[4] ? `-${match[4].replace("_", ".")}` : "");
}
