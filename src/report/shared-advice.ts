import { list } from "../model/words";

/** Has advice that several findings share print once in a run. */
export class SharedAdvice {
  /** The subject of the finding that printed each piece. */
  readonly #printedFor = new Map<string, string>();

  /** The lines to print for a finding. An indented line belongs to the one before it. */
  unsaid(advice: readonly string[], subject: string): string[] {
    const pieces = advice.length ? advice.join("\n").split(/\n(?! )/) : [];
    const earlier = pieces.flatMap((piece) => this.#printedFor.get(piece) ?? []);
    const place = pieces.findIndex((piece) => this.#printedFor.has(piece));
    const fresh = pieces.filter((piece) => !this.#printedFor.has(piece));
    for (const piece of fresh) this.#printedFor.set(piece, subject);
    if (earlier.length) {
      // It stands in the place of the first piece left out, since the next can start with "Or".
      const pointer = `The ${fresh.length ? "other " : ""}advice is the same as for ${list([...new Set(earlier)], 3)}.`;
      fresh.splice(place, 0, pointer);
    }
    return fresh.flatMap((piece) => piece.split("\n"));
  }
}
