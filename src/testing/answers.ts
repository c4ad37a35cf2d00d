import type { Host } from "../kubernetes/clusters";
import { differences } from "../model/difference";
import { CannotJudge } from "../model/errors";
import { overlaps, parsePath } from "../model/paths";
import type { DiffQuestion, ProviderDiff } from "../model/provider-diff";
import type { MissingCommit, Sources } from "../model/questions";
import { nameOf } from "../model/urn";
import { holds, UNKNOWN } from "../model/values";
import type { Evidence } from "../settings/schema";
import { chartSourcesOf, type ChartAnswer } from "./chart-answers";
import { clusterSourcesOf, type ClusterAnswers } from "./cluster-answers";

/** How a provider treats one resource, or its own configuration. */
export interface ProviderAnswer {
  /** The inputs whose change replaces it, as property paths. Any other change is made in place. */
  readonly replacedBy?: readonly string[];
  readonly deleteFirst?: boolean;
  /** Why the provider cannot be asked. */
  readonly unanswered?: string;
}

/** What the pack would learn by asking. Where there is no answer, the tables decide. */
export interface Answers {
  /** By the logical name or URN of a resource or a provider. */
  readonly provider?: Readonly<Record<string, ProviderAnswer>>;
  /** By the logical name or URN of a Helm Release. */
  readonly chart?: Readonly<Record<string, ChartAnswer>>;
  readonly cluster?: ClusterAnswers;
  /** The commit that the stack was last deployed from, if the checkout lacks it. */
  readonly checkout?: MissingCommit;
}

export function sourcesOf(
  { provider = {}, chart = {}, cluster, checkout }: Answers,
  allowed: Partial<Evidence>,
  host: Host,
): Sources {
  const answers = new Map(allowed.provider === false ? [] : Object.entries(provider));
  const diff = (question: DiffQuestion): ProviderDiff | undefined => {
    const answer = answers.get(question.urn) ?? answers.get(nameOf(question.urn));
    return answer && toDiff(answer, question);
  };
  return {
    diff,
    diffConfig: diff,
    ...(allowed.git !== false && { checkout: () => checkout }),
    ...(allowed.chart !== false && chartSourcesOf(chart)),
    ...(cluster && allowed.cluster !== false && clusterSourcesOf(cluster, host)),
  };
}

/** Like most providers, it compares the new inputs with the live values where it has them. */
function toDiff(
  { replacedBy = [], deleteFirst = false, unanswered }: ProviderAnswer,
  question: DiffQuestion,
): ProviderDiff {
  const { provider, urn, oldInputs, oldOutputs, newInputs } = question;
  if (unanswered !== undefined) throw new CannotJudge(unanswered);
  if (urn !== provider.urn && holds(provider.inputs, UNKNOWN))
    throw new CannotJudge("its configuration is not known until the update");
  const live = Object.fromEntries(Object.entries(oldInputs).map(([key, value]) => [key, oldOutputs[key] ?? value]));
  const paths = differences(live, newInputs).map(({ path }) => path);
  return {
    changes: paths.length > 0,
    changed: paths.map((path) => path.map((key) => `[${JSON.stringify(key)}]`).join("")),
    replaces: replacedBy.filter((text) => paths.some((path) => overlaps(parsePath(text) ?? [text], path))),
    deleteFirst,
  };
}
