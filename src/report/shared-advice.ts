import { list } from "../model/words";

/** Has advice that several findings share print once in a run. */
export class SharedAdvice {
  /** The subject of the finding that printed each piece. */
  readonly #printedFor = new Map<string, string>();

  /** The lines to print for a finding. An indented line belongs to the one before it. */
  unsaid(advice: readonly string[], subject: string): string[] {
    const pieces = advice.length ? advice.join("\n").split(/\n(?! )/) : [];
    const earlier = pieces.flatMap((piece) => this.#printedFor.get(piece) ?? []);
    const fresh = pieces.filter((piece) => !this.#printedFor.has(piece));
    for (const piece of fresh) this.#printedFor.set(piece, subject);
    const lines = fresh.flatMap((piece) => piece.split("\n"));
    if (!earlier.length) return lines;
    return [
      ...lines,
      `The ${fresh.length ? "other " : ""}advice is the same as for ${list([...new Set(earlier)], 3)}.`,
    ];
  }
}
