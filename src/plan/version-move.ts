import type { Deployed, Provider } from "../model/resources";
import { packageOf } from "../model/urn";
import { versionOf } from "../model/versions";
import type { Step } from "./plan";

export interface VersionMove {
  readonly from: Deployed;
  readonly to: Provider;
  readonly package: string;
  readonly fromVersion: string | undefined;
  readonly toVersion: string | undefined;
  /** Whether the provider itself changes version, rather than a resource changing provider. */
  readonly inPlace: boolean;
}

/** The change of provider version in a step, if it has one. */
export function versionMoveOf({ providerChange, deployed }: Step): VersionMove | undefined {
  if (!providerChange) return undefined;
  const { from, to } = providerChange;
  const name = packageOf(to.type);
  const fromVersion = versionOf(from);
  const toVersion = versionOf(to);
  if (fromVersion === toVersion || name !== packageOf(from.type)) return undefined;
  return { from, to, package: name, fromVersion, toVersion, inPlace: from === deployed };
}
