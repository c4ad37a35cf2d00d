import { CannotJudge } from "./errors";
import { LIMITS } from "./limits";

export type Value = null | boolean | number | string | Value[] | Properties;
export interface Properties {
  [key: string]: Value | undefined;
}

/** The engine's stand-in for a value that a preview does not know yet. */
export const UNKNOWN = "04da6b54-80e4-46f7-96ec-b56ff0331ba9";
/** A secret whose value was withheld, as `preview --json` writes it. */
export const MASKED = "[secret]";
/** Stands for any asset or archive: a policy sees their source and the state their hash, so they cannot be compared. */
const ASSET = "[asset]";

// One stand-in for each of string, bool, number, array, asset, archive and object.
const UNKNOWNS = new Set([
  UNKNOWN,
  "1c4a061d-8072-4f0a-a4cb-0ff528b18fe7",
  "3eeb2bf0-c639-47a8-9e75-3b44932eb421",
  "6a19a0b0-7e62-4c92-b797-7f8e31da9cc2",
  "030794c1-ac77-496b-92df-f27374a8bd58",
  "e48ece36-62e2-4504-bad9-02848725956a",
  "dd056dcd-154b-4c76-9bd3-c8f88648b5ff",
]);
export const SIGNATURE = "4dabf18193072939515e22adb298388d";
export const SECRET_SIGNATURE = "1b47061264138c4ac30d75fd1eb44270";

export function isRecord(value: unknown): value is Properties {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function isSecret(value: unknown): boolean {
  return value === MASKED || (isRecord(value) && value[SIGNATURE] === SECRET_SIGNATURE);
}

/** Wraps a value as a state export with `--show-secrets` does. */
export function asSecret(value: Value): Properties {
  return { [SIGNATURE]: SECRET_SIGNATURE, plaintext: JSON.stringify(value) };
}

/** Copies engine values into plain ones: secrets opened or masked, one stand-in for unknowns, nulls dropped from maps. */
export function decode(value: unknown, depth = 0): Value {
  if (typeof value === "string") return value.length === UNKNOWN.length && UNKNOWNS.has(value) ? UNKNOWN : value;
  if (typeof value === "number" || typeof value === "boolean") return value;
  if (depth > LIMITS.nesting)
    throw new CannotJudge(`a resource's properties are nested more than ${LIMITS.nesting} deep`);
  if (Array.isArray(value)) return value.map((item) => decode(item, depth + 1));
  if (!isRecord(value)) return null;
  if (isSecret(value)) return decode(openSecret(value), depth + 1);
  if (SIGNATURE in value || "__pulumiAsset" in value || "__pulumiArchive" in value) return ASSET;
  const copy: Properties = {};
  for (const key of Object.keys(value)) {
    if (value[key] !== null && value[key] !== undefined && key !== "__proto__")
      copy[key] = decode(value[key], depth + 1);
  }
  return copy;
}

export function decodeProperties(value: unknown): Properties {
  const decoded = decode(value);
  return isRecord(decoded) ? decoded : {};
}

export function openSecret(secret: Properties): unknown {
  if (typeof secret.plaintext !== "string") return secret.value ?? MASKED;
  try {
    return JSON.parse(secret.plaintext);
  } catch {
    throw new CannotJudge("a secret in the state is not valid JSON");
  }
}

/** Whether `value` is or holds `standIn`. */
export function holds(value: Value | undefined, standIn: typeof UNKNOWN | typeof MASKED): boolean {
  if (typeof value !== "object" || value === null) return value === standIn;
  return (Array.isArray(value) ? value : Object.values(value)).some((item) => holds(item, standIn));
}

export function valueAt(root: Value | undefined, ...path: readonly (string | number)[]): Value | undefined {
  let value = root;
  for (const key of path) {
    if (Array.isArray(value)) value = typeof key === "number" ? value[key] : undefined;
    else if (isRecord(value)) value = Object.hasOwn(value, key) ? value[key] : undefined;
    else return value === UNKNOWN || value === MASKED ? value : undefined;
  }
  return value;
}

/** The value as text, if it is text that is known and not empty. */
export function knownText(value: unknown): string | undefined {
  return typeof value === "string" && value !== "" && value !== UNKNOWN && value !== MASKED ? value : undefined;
}

/** Most SDKs send a provider's booleans as text. */
export function isTrue(value: Value | undefined): boolean {
  return value === true || value === "true";
}
