import type { Proposed } from "../model/resources";
import { isRecord, knownText, MASKED, UNKNOWN, type Properties, type Value } from "../model/values";
import { isAtLeast, versionOf } from "../model/versions";
import { kindOf } from "./objects";

const FOLDS_STRING_DATA_SINCE = "4.0.2";

/** A saved preview masks an unknown secret like any other. But only an unknown value keeps a Secret's `stringData` past Check. */
export function masksUnknown(next: Proposed): boolean {
  const folds = isAtLeast(next.provider && versionOf(next.provider), FOLDS_STRING_DATA_SINCE);
  return folds && kindOf(next)?.groupKind === "/Secret" && next.inputs.stringData !== undefined;
}

/** The resource as it was before Check put the default namespace in place of an unknown one. */
export function withUnknownNamespace(next: Proposed): Proposed {
  const { metadata } = next.inputs;
  return { ...next, inputs: { ...next.inputs, metadata: { ...(isRecord(metadata) && metadata), namespace: UNKNOWN } } };
}

/** Moves a Secret's `stringData` into `data`, as the provider's Check does from v4, unless a value is unknown. */
export function foldStringData(secret: Properties): Properties {
  const { stringData, data, ...rest } = secret;
  if (stringData === UNKNOWN || stringData === MASKED) return { ...rest, data: stringData };
  if (typeof data === "string") return { ...rest, data };
  const encode = (values: Value | undefined, convert: (text: string) => string): Properties =>
    Object.fromEntries(
      Object.entries(isRecord(values) ? values : {}).map(([key, value]) => [
        key,
        knownText(value) ? convert(value as string) : value,
      ]),
    );
  const folded = {
    ...encode(data, (text) => text.replace(/[\r\n]/g, "")),
    ...encode(stringData, (text) => Buffer.from(text).toString("base64")),
  };
  return Object.keys(folded).length ? { ...rest, data: folded } : rest;
}

/** The live value, cut down to the shape of the inputs that made it. This is the old side of the v4 provider's Diff. */
export function pruneToShape(live: Value | undefined, shape: Value | undefined): Value | undefined {
  if (shape === undefined) return undefined;
  if (Array.isArray(live) && Array.isArray(shape))
    return live.slice(0, shape.length).map((item, index) => pruneToShape(item, shape[index]) ?? null);
  if (!isRecord(live) || !isRecord(shape)) return live;
  const pruned: Properties = {};
  for (const key of Object.keys(shape)) if (Object.hasOwn(live, key)) pruned[key] = pruneToShape(live[key], shape[key]);
  return pruned;
}

/** Whether Check would drop the value from an optional field. */
export function isEmpty(value: Value | undefined): boolean {
  return typeof value === "object" && value !== null ? Object.values(value).every(isEmpty) : !value;
}

const DECIMAL_SUFFIXES = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
const BINARY_SUFFIXES = ["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];

/**
 * One spelling for quantities that the API server stores alike: `1024Mi` and `1Gi`, `0.5` and `500m`.
 * It keeps binary and decimal suffixes apart, so `1073741824` is not `1Gi`.
 */
export function canonicalQuantity(value: Value | undefined): Value | undefined {
  const match =
    typeof value === "string" || typeof value === "number"
      ? /^\+?(\d+\.?\d*|\.\d+)([A-Za-z]{0,2})$/.exec(String(value))
      : null;
  if (!match) return value;
  const [, digits = "", suffix = ""] = match;
  const binary = BINARY_SUFFIXES.indexOf(suffix);
  const decimal = DECIMAL_SUFFIXES.indexOf(suffix);
  if (binary >= 0) return `${Number(digits) * 1024 ** (binary + 1)} binary`;
  return decimal >= 0 ? `${Number(`${digits}e${3 * (decimal - 3)}`)} decimal` : value;
}

export const QUANTITY_PARENTS: ReadonlySet<unknown> = new Set(["requests", "limits", "overhead"]);
