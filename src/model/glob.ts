import { indexBy } from "./collections";

/** Matches the whole text. `*` is any run of characters, and nothing else is special. It never backtracks. */
export function matchesGlob(pattern: string, text: string): boolean {
  const [first = "", ...rest] = pattern.split("*");
  const last = rest.pop();
  if (last === undefined) return text === pattern;
  if (!text.startsWith(first)) return false;
  let position = first.length;
  for (const part of rest) {
    const found = text.indexOf(part, position);
    if (found < 0) return false;
    position = found + part.length;
  }
  return text.length - last.length >= position && text.endsWith(last);
}

export function matchesAny(patterns: readonly string[], text: string): boolean {
  return patterns.some((pattern) => matchesGlob(pattern, text));
}

const GRAM = 4;

function grams(text: string): string[] {
  return Array.from({ length: Math.max(text.length - GRAM + 1, 0) }, (_, at) => text.slice(at, at + GRAM));
}

/**
 * Narrows many patterns down to the few that can match a text, as their places in the list, in order.
 * Each is filed under the rarest run of letters that it requires.
 */
export function globIndex(patterns: readonly string[]): (text: string) => number[] {
  const required = patterns.map((pattern) => new Set(pattern.split("*").flatMap(grams)));
  const users = indexBy(required, (runs) => runs);
  const rarity = (run: string): number => users.get(run)?.length ?? Infinity;
  const rarest = (runs: Iterable<string>): string =>
    [...runs].reduce((best, run) => (rarity(run) < rarity(best) ? run : best), "");
  const filed = indexBy(patterns.keys(), (place) => [rarest(required[place] ?? [])]);
  return (text) => [...new Set(["", ...grams(text)])].flatMap((run) => filed.get(run) ?? []).sort((a, b) => a - b);
}
