// Carries questions out to their sources, and the answers back.
import type { Asking } from "../model/asking";
import { CannotJudge, describeError } from "../model/errors";
import type { Answer, Question, Sources } from "../model/questions";

/** All of a run's questions together may keep it waiting for this many deadlines. */
const BUDGET_IN_DEADLINES = 10;

type Source = (about: unknown, signal: AbortSignal) => Answer["value"] | Promise<Answer["value"]>;

/** Runs a computation whose answers are all at hand. */
export function answerAtOnce<Result>(asking: Asking<Result>, sources: Sources): Result {
  const { signal } = new AbortController();
  const answer = ({ topic, about }: Question): Answer => {
    try {
      return { value: (sources[topic] as Source | undefined)?.(about, signal) as Answer["value"] };
    } catch (error) {
      if (error instanceof CannotJudge) return { unanswered: error.message };
      throw error;
    }
  };
  let next = asking.next([]);
  while (!next.done) next = asking.next(next.value.ahead ? [] : next.value.questions.map(answer));
  return next.value;
}

/** Awaits answers, each within its deadline and all within the run's budget. An equal question is asked once. */
export class Asker {
  readonly #asked = new Map<string, Promise<Answer>>();
  #waitedMs = 0;

  constructor(
    private readonly sources: Sources,
    private readonly timeoutSeconds: number,
  ) {}

  async answer<Result>(asking: Asking<Result>): Promise<Result> {
    let next = asking.next([]);
    while (!next.done) {
      const { questions, ahead } = next.value;
      const since = Date.now();
      const answers = questions.map((question) => this.#ask(question));
      const awaited = ahead ? [] : await Promise.all(answers);
      if (!questions.some(hasOwnDeadline)) this.#waitedMs += Date.now() - since;
      next = asking.next(awaited);
    }
    return next.value;
  }

  #ask(question: Question): Promise<Answer> {
    const source = this.sources[question.topic] as Source | undefined;
    if (!source) return Promise.resolve({});
    const key = JSON.stringify(question);
    const answer = this.#asked.get(key) ?? this.#withinDeadline(source, question);
    this.#asked.set(key, answer);
    return answer;
  }

  async #withinDeadline(source: Source, question: Question): Promise<Answer> {
    const deadline = new AbortController();
    if (hasOwnDeadline(question)) return answerFrom(() => source(question.about, deadline.signal));
    const budget = BUDGET_IN_DEADLINES * this.timeoutSeconds;
    if (this.#waitedMs > budget * 1000) return { unanswered: `this run has already waited ${budget} s for answers` };
    const seconds = this.timeoutSeconds;
    const late = new CannotJudge(`no answer came in ${seconds} s`);
    const timer = setTimeout(() => deadline.abort(late), seconds * 1000);
    const expiry = new Promise<never>((_, reject) => deadline.signal.addEventListener("abort", () => reject(late)));
    const answer = await answerFrom(() => Promise.race([expiry, source(question.about, deadline.signal)]));
    clearTimeout(timer);
    return answer;
  }
}

/** A preview takes as long as the program does. */
function hasOwnDeadline({ topic }: Question): boolean {
  return topic === "preview";
}

async function answerFrom(call: () => ReturnType<Source>): Promise<Answer> {
  try {
    return { value: await call() };
  } catch (error) {
    return { unanswered: describeError(error) };
  }
}
