import type { ChartQuestion, Rendering } from "./chart-questions";
import type { ClusterTopics } from "./cluster-questions";
import type { ProviderConfig } from "./plugin-values";
import type { DiffQuestion, ProviderDiff } from "./provider-diff";
import type { Properties } from "./values";

/** A commit that the stack was last deployed from, and that the checkout lacks. */
export interface MissingCommit {
  readonly commit: string;
  readonly branch?: string | undefined;
  readonly author?: string | undefined;
}

/** What can be asked, by topic. Questions and answers are plain data, so that a run can be written down and replayed. */
export interface Topics extends ClusterTopics {
  /**
   * The engine's own preview of this run, as `pulumi preview --json --show-sames` writes it, with the resources in
   * `exclude` left as they are. An update that asks again says `at` which resource.
   */
  preview: {
    question: { readonly exclude: readonly string[]; readonly at?: string | undefined };
    answer: Properties | "needs the passphrase";
  };
  /** Only asked ahead: it starts a provider's plugin. */
  plugin: { question: ProviderConfig; answer: null };
  diff: { question: DiffQuestion; answer: ProviderDiff };
  diffConfig: { question: DiffQuestion; answer: ProviderDiff };
  chart: { question: ChartQuestion; answer: Rendering };
  /** How to get a version of a provider's SDK in this project, a line each. */
  install: { question: { readonly package: string; readonly version: string }; answer: readonly string[] };
  /** Null, if the checkout lacks none. */
  checkout: { question: Readonly<Record<string, never>>; answer: MissingCommit | null };
  /** The ID of each resource that the stack manages, in the state as an update has saved it by now, which is after the step of `after`. */
  savedIds: { question: { readonly after: string }; answer: Readonly<Record<string, string | undefined>> };
}

export type Topic = keyof Topics;
export type Question<T extends Topic = Topic> = { [Each in T]: { topic: Each; about: Topics[Each]["question"] } }[T];

/** With neither field, this run has nobody to ask: that evidence is turned off, or the entry point has none. */
export interface Answer<T extends Topic = Topic> {
  readonly value?: Topics[T]["answer"];
  /** Why an answer was sought and not had, in a few words that are safe to print. */
  readonly unanswered?: string;
}

export interface Unanswered {
  readonly question: Question;
  readonly why: string;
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
