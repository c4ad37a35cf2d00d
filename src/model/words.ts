export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? "" : "s"}`;
}

/** "a", "a and b", "a, b and 7 more". */
export function list(items: readonly string[], most = 5): string {
  const shown = items.length > most ? [...items.slice(0, most), `${items.length - most} more`] : items;
  return shown.length > 1 ? `${shown.slice(0, -1).join(", ")} and ${shown.at(-1)}` : (shown[0] ?? "");
}

/** A type token or a kind, as in `aws:rds/instance:Instance "books"`, keeps its case. */
export function capitalised(text: string): string {
  if (/^\S*:\S|^(?!provider )\S+ "/.test(text)) return text;
  return text.charAt(0).toUpperCase() + text.slice(1);
}

export function suggest(typed: string, known: readonly string[]): string {
  const squash = (text: string): string =>
    text
      .toLowerCase()
      .replace(/[^a-z]/g, "")
      .replace(/(.)\1/g, "$1");
  const near = known.find((name) => withinOneEdit(squash(name), squash(typed)));
  return near ? `Did you mean "${near}"?` : known.length ? `It knows ${known.join(", ")}.` : "It takes none.";
}

/** One letter added, dropped, changed or swapped with the next. */
export function withinOneEdit(a: string, b: string): boolean {
  let start = 0;
  while (start < a.length && a[start] === b[start]) start++;
  const x = a.slice(start);
  const y = b.slice(start);
  const swapped = x[0] === y[1] && x[1] === y[0] && x.slice(2) === y.slice(2);
  return x.slice(1) === y.slice(1) || x.slice(1) === y || x === y.slice(1) || swapped;
}
