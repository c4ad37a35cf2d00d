// The engine shows no step for a default provider. All that tells of one is in its resources' references to it.
import type { Deployed } from "../../model/resources";
import { StateEntry } from "../../model/state-entry";
import {
  isDefaultProvider,
  isProviderType,
  nameOf,
  packageOf,
  parseUrn,
  splitReference,
  versionInName,
} from "../../model/urn";
import type { Properties } from "../../model/values";

export function isDefaultProviderUrn(urn: string): boolean {
  return isProviderType(parseUrn(urn)?.type ?? "") && isDefaultProvider(nameOf(urn));
}

/** A default provider is made from the stack's configuration. Of any other, only its predecessor's version can be guessed. */
export function providerFromReference(reference: string, stackConfig: Properties, predecessor?: Deployed): Deployed {
  const { urn, id } = splitReference(reference);
  const type = parseUrn(urn)?.type ?? "";
  const prefix = `${packageOf(type)}:`;
  const configured = Object.entries(stackConfig).flatMap(([key, value]) =>
    key.startsWith(prefix) ? [[key.slice(prefix.length), value] as const] : [],
  );
  const inputs = isDefaultProviderUrn(urn)
    ? { ...Object.fromEntries(configured), version: versionInName(nameOf(urn)) }
    : { version: predecessor?.inputs.version };
  return new StateEntry({ urn, id, type, custom: true, inputs });
}
