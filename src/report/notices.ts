import { plain } from "../model/escape";
import { count } from "../model/words";

const MOST_IMPORTANT = 25;
const MOST_MINOR = 5;

/** What a run lets through, and why. Each text is said once. */
export class Notices {
  readonly #important = new Set<string>();
  readonly #minor = new Set<string>();

  /** `unseen` collects what the run could not look at, for a report that lists that apart. `thorough` is for an audit. */
  constructor(
    private readonly print: (text: string) => void,
    private readonly unseen?: string[],
    private readonly thorough = false,
  ) {}

  notSeen(text: string): void {
    if (this.unseen) this.unseen.push(plain(text));
    else this.say(text);
  }

  /** Said at once, since a run that is blocked may never reach its end. */
  say(text: string): void {
    if (!this.#important.has(text) && this.#important.add(text).size <= MOST_IMPORTANT) this.print(plain(text));
  }

  /** Said at the end, so that it drowns nothing. */
  mention(text: string): void {
    if (this.thorough) this.remind(text);
    else this.#minor.add(text);
  }

  /** What was so before this run too. */
  remind(text: string): void {
    if (this.thorough) this.print(plain(text));
  }

  close(): void {
    for (const text of [...this.#minor].slice(0, MOST_MINOR)) this.print(plain(text));
    const left = Math.max(this.#important.size - MOST_IMPORTANT, 0) + Math.max(this.#minor.size - MOST_MINOR, 0);
    if (left) this.print(`${count(left, "more notice")} left out.`);
  }
}
