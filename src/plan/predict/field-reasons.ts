import { isCertain, type Difference } from "../../model/difference";
import { contains, overlaps, parsePaths, type Path } from "../../model/paths";
import { knownText, MASKED, UNKNOWN, valueAt, type Value } from "../../model/values";
import type { Reason } from "../plan";

/** Pairs each difference with the rule that it falls under. Adding a parent of the rule's field counts; removing one does not. */
export function matching(
  changes: readonly Difference[],
  rules: readonly Path[],
  ignoreChanges: readonly string[],
): [Path, Difference][] {
  if (!changes.length) return [];
  const ignored = parsePaths(ignoreChanges);
  const reaches = (value: Value | undefined, [key, ...rest]: Path): boolean => {
    if (key === undefined || typeof value !== "object" || value === null)
      return key === undefined && value !== undefined;
    return key === "*" ? Object.values(value).some((item) => reaches(item, rest)) : reaches(valueAt(value, key), rest);
  };
  return changes.flatMap((difference) => {
    const { path, before, after } = difference;
    const hits = (rule: Path): boolean =>
      contains(rule, path) ||
      (overlaps(rule, path) &&
        reaches(
          isCertain(difference) ? after : after === UNKNOWN || after === MASKED ? before : after,
          rule.slice(path.length),
        ));
    const heeded = (rule: Path): boolean =>
      !ignored.some((pattern) => contains(pattern, [...path, ...rule.slice(path.length)]));
    return rules.filter((rule) => hits(rule) && heeded(rule)).map((rule): [Path, Difference] => [rule, difference]);
  });
}

export function reason(source: Reason["source"], rule: Path, difference: Difference, showable: boolean): Reason {
  const { path, before, after } = difference;
  const certain = isCertain(difference);
  const name = rule
    .map((segment) => (typeof segment === "number" || segment === "*" ? `[${segment}]` : `.${segment}`))
    .join("")
    .replace(/^\./, "");
  if (!showable || !certain) return { source, path: name, certain };
  // Of the new values, only a name or a namespace is checked for being secret before it is printed.
  const isPublic = /^(metadata\.)?name(space)?$/.test(name);
  const shown =
    path.length === rule.length ? { from: knownText(before), to: isPublic ? knownText(after) : undefined } : {};
  return { source, path: name, certain, ...shown };
}
