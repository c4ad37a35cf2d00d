import type { Rule } from "../judge/rule";
import type { Finding } from "../report/finding";

/** Findings that wait for their own policy's callback, since only that can report them. */
export class Outbox {
  readonly #waiting = new Map<Rule, Map<string, Finding[]>>();

  /** `subject` is the URN of the resource being judged, or empty for the stack. */
  put(rule: Rule, subject: string, findings: readonly Finding[]): void {
    if (!findings.length) return;
    const subjects = this.#waiting.get(rule) ?? new Map<string, Finding[]>();
    this.#waiting.set(rule, subjects.set(subject, [...(subjects.get(subject) ?? []), ...findings]));
  }

  take(rule: Rule, subject: string): Finding[] {
    const subjects = this.#waiting.get(rule);
    const findings = subjects?.get(subject) ?? [];
    subjects?.delete(subject);
    return findings;
  }

  holdsFor(rule: Rule): boolean {
    return Boolean(this.#waiting.get(rule)?.size);
  }
}
