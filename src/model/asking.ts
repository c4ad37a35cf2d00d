import type { Answer, Question, Topic, Topics, Unanswered } from "./questions";

/** Questions that are asked side by side. With `ahead` they are only started, and no answers come back. */
export interface Round {
  readonly questions: readonly Question[];
  readonly ahead?: boolean;
}

/** A pure computation that stops to ask. The driver in src/run carries its questions out and the answers back. */
export type Asking<Result> = Generator<Round, Result, readonly Answer[]>;

export function* ask<T extends Topic>(topic: T, about: Topics[T]["question"]): Asking<Answer<T>> {
  const [answer] = yield { questions: [{ topic, about } as Question] };
  return (answer ?? {}) as Answer<T>;
}

/** Runs a computation, and also gives the questions of its that got no answer. */
export function* notingUnanswered<Result>(
  asking: Asking<Result>,
): Asking<{ result: Result; unanswered: Unanswered[] }> {
  const unanswered: Unanswered[] = [];
  let next = asking.next([]);
  while (!next.done) {
    const answers = yield next.value;
    for (const [index, question] of next.value.questions.entries()) {
      const why = answers[index]?.unanswered;
      if (why !== undefined) unanswered.push({ question, why });
    }
    next = asking.next(answers);
  }
  return { result: next.value, unanswered };
}

/** Starts a question without waiting. Asking the same one later takes up that answer. */
export function* askAhead<T extends Topic>(topic: T, about: Topics[T]["question"]): Asking<void> {
  yield { questions: [{ topic, about } as Question], ahead: true };
}

/** Runs several computations in step, so that their questions are asked side by side. */
export function* together<Result>(askings: readonly Asking<Result>[]): Asking<Result[]> {
  const results: Result[] = [];
  let waiting = askings.map((asking, index) => ({ asking, index, answers: [] as readonly Answer[] }));
  while (waiting.length) {
    const paused = waiting.flatMap(({ asking, index, answers }) => {
      const next = asking.next(answers);
      if (next.done) results[index] = next.value;
      return next.done ? [] : [{ asking, index, ...next.value }];
    });
    const questionsOf = (ahead: boolean): Question[] =>
      paused.flatMap((round) => (Boolean(round.ahead) === ahead ? round.questions : []));
    if (questionsOf(true).length) yield { questions: questionsOf(true), ahead: true };
    const answers = questionsOf(false).length ? yield { questions: questionsOf(false) } : [];
    let taken = 0;
    waiting = paused.map(({ asking, index, questions, ahead }) => ({
      asking,
      index,
      answers: ahead ? [] : answers.slice(taken, (taken += questions.length)),
    }));
  }
  return results;
}
