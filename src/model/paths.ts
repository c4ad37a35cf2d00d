export type Path = readonly (string | number)[];

const SEGMENT = /\.?([^.[\]]+)|\.?\[(\d+|\*)\]|\.?\["((?:[^"\\]|\\.)*)"\]/gy;

/** Reads Pulumi's property path syntax: `spec.containers[0]`, `metadata.labels["a.b"]`, `spec.*`. Malformed text gives nothing. */
export function parsePath(text: string): Path | undefined {
  const segments = [...text.matchAll(SEGMENT)];
  if (!text || segments.reduce((length, [whole]) => length + whole.length, 0) !== text.length) return undefined;
  return segments.map(
    ([, key, index, inQuotes = ""]) =>
      key ?? (index === "*" ? index : index ? Number(index) : inQuotes.replace(/\\(.)/g, "$1")),
  );
}

export function parsePaths(texts: readonly string[]): Path[] {
  return texts.map(parsePath).filter((path) => path !== undefined);
}

/** Whether the two agree for as far as both go. `*` in the pattern is any key or index. */
export function overlaps(pattern: Path, path: Path): boolean {
  return pattern.every((segment, depth) => depth >= path.length || segment === "*" || segment === path[depth]);
}

/** Whether `path` is at or below `pattern`. */
export function contains(pattern: Path, path: Path): boolean {
  return pattern.length <= path.length && overlaps(pattern, path);
}
