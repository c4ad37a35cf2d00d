import { plain } from "../model/escape";
import { count } from "../model/words";

const MOST_IMPORTANT = 25;
const MOST_MINOR = 5;

/** What a run lets through, and why. Each text is said once. */
export class Notices {
  readonly #important = new Set<string>();
  readonly #minor = new Set<string>();
  #conceal = (text: string): string => text;

  /** `unseen` collects what the run could not look at, for a report that lists that apart. `thorough` is for an audit. */
  constructor(
    private readonly print: (text: string) => void,
    private readonly unseen?: string[],
    private readonly thorough = false,
  ) {}

  /** Every text passes through `conceal` from now on. */
  concealWith(conceal: (text: string) => string): void {
    this.#conceal = conceal;
  }

  notSeen(text: string): void {
    if (this.unseen) this.unseen.push(this.#printable(text));
    else this.say(text);
  }

  /** Said at once, since a run that is blocked may never reach its end. */
  say(text: string): void {
    if (!this.#important.has(text) && this.#important.add(text).size <= MOST_IMPORTANT)
      this.print(this.#printable(text));
  }

  /** Said at the end, so that it drowns nothing. */
  mention(text: string): void {
    if (this.thorough) this.remind(text);
    else this.#minor.add(text);
  }

  /** What was so before this run too. */
  remind(text: string): void {
    if (this.thorough) this.print(this.#printable(text));
  }

  /** Said whatever the limits, as the last word of a run. */
  conclude(text: string): void {
    this.print(this.#printable(text));
  }

  #printable(text: string): string {
    return plain(this.#conceal(text));
  }

  close(): void {
    for (const text of [...this.#minor].slice(0, MOST_MINOR)) this.print(this.#printable(text));
    const left = Math.max(this.#important.size - MOST_IMPORTANT, 0) + Math.max(this.#minor.size - MOST_MINOR, 0);
    if (left) this.print(`${count(left, "more notice")} left out.`);
  }
}
