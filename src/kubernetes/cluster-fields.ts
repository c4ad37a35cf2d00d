import { differences, same } from "../model/difference";
import { parsePath, type Path } from "../model/paths";
import type { Deployed, Proposed, Provider } from "../model/resources";
import { holds, isRecord, MASKED, UNKNOWN, valueAt, type Properties, type Value } from "../model/values";
import { isAtLeast, parseVersion, versionOf } from "../model/versions";
import { isEmpty } from "./normalise";

type Maybe = Value | undefined;

/** Which changes of a field replace a managed cluster. With nothing set, any change does. */
export interface Condition {
  /** What a field that is left out stands for, if that is not an empty value. */
  readonly default?: Value | ((provider: Provider | undefined, live: Properties) => Maybe);
  /** Brings the spellings of one value to one. */
  readonly spelling?: (value: Value) => Value;
  /** Only from such a value. */
  readonly from?: (before: Maybe, inputs: Properties) => boolean;
  /** Only to such a value. */
  readonly to?: (after: Maybe, before: Maybe, inputs: Properties) => boolean;
  /** The first release of the Pulumi provider that is known to update the field in place. */
  readonly until?: string;
}

/**
 * Property paths, with `[*]` for each item and `.*` for each key.
 * `?` marks a field or a block that keeps its live value when it is left out.
 */
export type FieldRow = readonly [paths: readonly string[], condition?: Condition];

export interface Field extends Condition {
  readonly pattern: Path;
  /** The lengths of the path at which it has a `?`. */
  readonly keptAt: readonly number[];
}

export function parseFields(rows: readonly FieldRow[]): Field[] {
  const parse = (text: string): Path => parsePath(text.replaceAll("?", "")) ?? [];
  return rows.flatMap(([paths, condition]) =>
    paths.map((text) => ({
      ...condition,
      pattern: parse(text),
      keptAt: [...text.matchAll(/\?/g)].map(({ index }) => parse(text.slice(0, index)).length),
    })),
  );
}

/** A field whose new value replaces the cluster, or may. */
export interface FieldChange {
  readonly field: Field;
  readonly path: Path;
  readonly certain: boolean;
  /** In its one spelling. */
  readonly after: Maybe;
}

/** A Terraform provider compares the new inputs with the live cluster, a native one with the old inputs. */
export type Compared = "live" | "inputs";

export function fieldChanges(field: Field, old: Deployed, next: Proposed, compared: Compared): FieldChange[] {
  if (field.until && isAtLeast(next.provider && versionOf(next.provider), field.until)) return [];
  const fallback = typeof field.default === "function" ? field.default(next.provider, old.outputs) : field.default;
  const read = (root: Properties, path: Path): Maybe => {
    const value = valueAt(root, ...path);
    return value === undefined || isHidden(value) || !field.spelling ? value : field.spelling(value);
  };
  return expand(field.pattern, next.inputs).flatMap((path) => {
    if (field.keptAt.some((depth) => isLeftOut(valueAt(next.inputs, ...path.slice(0, depth))))) return [];
    const written = read(old.inputs, path);
    const live = read(old.outputs, path);
    const wanted = read(next.inputs, path);
    const prefersLive = compared === "live" && !holds(live, MASKED);
    const before = (prefersLive ? (live ?? written) : (written ?? live)) ?? fallback;
    const after = wanted ?? fallback;
    // A default that comes from the provider's settings is not always known.
    if (after === undefined && field.default !== undefined) return [];
    // A block that is written for the first time resets the live fields that it leaves out.
    const isEdited = !same(written, wanted) || (written === undefined && compared === "live");
    if (!isEdited || same(before, after) || (isEmpty(before) && isEmpty(after))) return [];

    if (before !== MASKED && field.from?.(before, next.inputs) === false) return [];
    const certain = !holds(before, MASKED) && !holds(after, MASKED) && !holds(after, UNKNOWN);
    return certain && field.to?.(after, before, next.inputs) === false ? [] : [{ field, path, certain, after }];
  });
}

/** The paths in `value` that the pattern stands for. Below what is unknown or left out, the pattern stays. */
function expand(pattern: Path, value: Maybe): Path[] {
  const star = pattern.indexOf("*");
  if (star < 0) return [pattern];
  const parent = pattern.slice(0, star);
  const items = valueAt(value, ...parent);
  const keys = Array.isArray(items) ? [...items.keys()] : isRecord(items) ? Object.keys(items) : undefined;
  if (!keys) return isHidden(items) ? [pattern] : [];
  return keys.flatMap((key) => (key === "*" ? [] : expand([...parent, key, ...pattern.slice(star + 1)], value)));
}

const isHidden = (value: Maybe): boolean => value === UNKNOWN || value === MASKED;
const isLeftOut = (value: Maybe): boolean =>
  value === undefined || value === "" || (Array.isArray(value) && !value.length);

// The vocabulary of the tables.

export const isSet = (value: Maybe): boolean => !isEmpty(value);

export const spelt = (spell: (text: string) => string): Condition => ({
  spelling: (value) => (typeof value === "string" ? spell(value) : value),
});

/** A list whose order does not count. */
export const asSet = (spell = (item: string): string => item): Condition => ({
  spelling: (list) =>
    Array.isArray(list) && !holds(list, UNKNOWN) && !holds(list, MASKED)
      ? [...new Set(list.map((item) => spell(typeof item === "string" ? item : sortedJson(item))))].sort().join(" ")
      : list,
});

const sortedJson = (item: Value): string =>
  JSON.stringify(
    isRecord(item)
      ? Object.entries(item)
          .filter(([key]) => key !== "__defaults")
          .sort()
      : item,
  );

export const ANY_CASE = spelt((text) => text.toLowerCase());
/** `West Europe` and `westeurope`. */
export const PLACE = spelt((text) => text.toLowerCase().replaceAll(" ", ""));
/** A name, or a link that ends in it. */
export const LINK = spelt((text) => text.slice(text.lastIndexOf("/") + 1));
/** The project in a link. A bare name matches that of any project. */
export const LINKS_PROJECT: Condition = {
  ...spelt((text) => /(?:^|\/)projects\/([^/]+)/.exec(text)?.[1] ?? ""),
  from: isSet,
  to: isSet,
};
/** A block is added or taken away, or a list of blocks gets another length. */
export const COUNTED: Condition = { spelling: (value) => (Array.isArray(value) ? value.length : 1) };
/** It can be given a first value, but no other. */
export const ONCE_SET: Condition = { from: isSet };
/** It can be set and changed, but not turned off or taken away. */
export const CLEARED: Condition = { from: isSet, to: isEmpty };
/** Both sides have a value at some place in it, and the values differ. */
export const OVERWRITTEN: Condition = {
  from: (before) => before !== undefined,
  to: (after, before) =>
    differences(before, after).some((each) => each.before !== undefined && each.after !== undefined),
};
export const LOSES_AN_ITEM: Condition = {
  from: isSet,
  to: (after, before) => [before].flat().some((item) => ![after].flat().includes(item)),
};
/** A range can be given by its size alone, as in `/14`. */
export const RANGE: Condition = {
  to: (after, before) =>
    !(typeof after === "string" && typeof before === "string" && after.startsWith("/") && before.endsWith(after)),
};
export const LOWERED: Condition = {
  to: (after, before) => {
    const [next, old] = [after, before].map((text) => (typeof text === "string" ? parseVersion(text) : undefined));
    return next !== undefined && old !== undefined && next.compare(old) < 0;
  },
};
