import type { ChartQuestion, Rendering } from "./chart-questions";
import type { ClusterTopics } from "./cluster-questions";
import type { ProviderConfig } from "./plugin-values";
import type { DiffQuestion, ProviderDiff } from "./provider-diff";

/** The engine's own decision about a deployed resource, where a saved preview tells it. */
export interface PlannedStep {
  readonly op: "same" | "update" | "replace" | "delete";
  readonly deleteFirst: boolean;
  /** The property paths that the engine blames for a replacement. */
  readonly keys: readonly string[];
}

/** What can be asked, by topic. Questions and answers are plain data, so that a run can be written down and replayed. */
export interface Topics extends ClusterTopics {
  /** Null, if the engine has no step for that deployed resource. */
  step: { question: { readonly urn: string }; answer: PlannedStep | null };
  /** Only asked ahead: it starts a provider's plugin. */
  plugin: { question: ProviderConfig; answer: null };
  diff: { question: DiffQuestion; answer: ProviderDiff };
  diffConfig: { question: DiffQuestion; answer: ProviderDiff };
  chart: { question: ChartQuestion; answer: Rendering };
  /** The ID of each resource that the stack manages, in the state as an update has saved it by now, which is after the step of `after`. */
  savedIds: { question: { readonly after: string }; answer: Readonly<Record<string, string | undefined>> };
  /** What a second preview declares, with some resources left as they are. Deferred, if `guardedUp` will run and judge it. */
  children: {
    question: { readonly exclude: readonly string[] };
    answer: { readonly continued: readonly string[]; readonly parents: readonly string[] } | "deferred";
  };
}

export type Topic = keyof Topics;
export type Question<T extends Topic = Topic> = { [Each in T]: { topic: Each; about: Topics[Each]["question"] } }[T];

/** With neither field, this run has nobody to ask: that evidence is turned off, or the entry point has none. */
export interface Answer<T extends Topic = Topic> {
  readonly value?: Topics[T]["answer"];
  /** Why an answer was sought and not had, in a few words that are safe to print. */
  readonly unanswered?: string;
}

/**
 * Who answers each topic. A source that cannot answer throws a CannotJudge, and one that has nothing on a question
 * returns nothing. `signal` aborts at the question's deadline.
 */
export type Sources = {
  readonly [T in Topic]?: (
    about: Topics[T]["question"],
    signal: AbortSignal,
  ) => Topics[T]["answer"] | undefined | Promise<Topics[T]["answer"] | undefined>;
};
