import type { Path } from "./paths";
import { isRecord, MASKED, UNKNOWN, type Value } from "./values";

export interface Difference {
  readonly path: Path;
  readonly before: Value | undefined;
  readonly after: Value | undefined;
}

/** Where two values differ, as deep as both have the same shape. Arrays are compared by position. */
export function differences(before: Value | undefined, after: Value | undefined): Difference[] {
  const found: Difference[] = [];
  const path: (string | number)[] = [];
  const descend = (key: string | number, old: Value | undefined, next: Value | undefined): void => {
    path.push(key);
    compare(old, next);
    path.pop();
  };
  const compare = (old: Value | undefined, next: Value | undefined): void => {
    if (old === next && next !== UNKNOWN) return;
    if (Array.isArray(old) && Array.isArray(next)) {
      for (let index = 0; index < Math.max(old.length, next.length); index++) descend(index, old[index], next[index]);
    } else if (isRecord(old) && isRecord(next)) {
      for (const key of Object.keys(old)) descend(key, old[key], Object.hasOwn(next, key) ? next[key] : undefined);
      for (const key of Object.keys(next)) if (!Object.hasOwn(old, key)) descend(key, undefined, next[key]);
    } else {
      found.push({ path: [...path], before: old, after: next });
    }
  };
  compare(before, after);
  return found;
}

export function same(before: Value | undefined, after: Value | undefined): boolean {
  return differences(before, after).length === 0;
}

/** A difference is uncertain where one side is not known, or is a secret that was withheld. */
export function isCertain({ before, after }: Pick<Difference, "before" | "after">): boolean {
  return after !== UNKNOWN && after !== MASKED && before !== MASKED;
}
