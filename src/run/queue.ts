import type { Finding } from "../report/finding";

/** Findings that wait for their own policy's callback, since only that can report them. */
export class Queue {
  #waiting: { readonly finding: Finding; readonly at: string | undefined }[] = [];

  /** `at` is the resource whose step the findings must stop. Without it, the next callback will do. */
  put(findings: readonly Finding[], at?: string): void {
    for (const finding of findings) this.#waiting.push({ finding, at });
  }

  take(policy: string, at?: string): Finding[] {
    const due = this.#waiting.filter((each) => each.finding.policy === policy && (each.at ?? at) === at);
    this.#waiting = this.#waiting.filter((each) => !due.includes(each));
    return due.map(({ finding }) => finding);
  }

  /** Takes back the findings that `picks` chooses. */
  withdraw(picks: (finding: Finding) => boolean): Finding[] {
    const picked = this.#waiting.filter(({ finding }) => picks(finding));
    this.#waiting = this.#waiting.filter(({ finding }) => !picks(finding));
    return picked.map(({ finding }) => finding);
  }

  holdsFor(policy: string): boolean {
    return this.#waiting.some(({ finding }) => finding.policy === policy);
  }
}
