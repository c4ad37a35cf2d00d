import { isHook, manifestObjects } from "../kubernetes/helm";
import { CannotJudge } from "../model/errors";
import type { Sources } from "../model/questions";
import { nameOf } from "../model/urn";
import { decodeProperties } from "../model/values";

/** What a Helm Release's chart renders. */
export interface ChartAnswer {
  /** The objects that the proposed inputs give, as Kubernetes manifests. Hooks are among them. */
  readonly proposed?: readonly object[];
  /** The same for the deployed inputs. */
  readonly deployed?: readonly object[];
  /** Why the chart cannot be rendered. */
  readonly unanswered?: string;
}

export function chartSourcesOf(charts: Readonly<Record<string, ChartAnswer>>): Sources {
  const answers = new Map(Object.entries(charts));
  return {
    chart({ urn, revision }) {
      const { unanswered, [revision]: objects } = answers.get(urn) ?? answers.get(nameOf(urn)) ?? {};
      if (!objects && unanswered !== undefined) throw new CannotJudge(unanswered);
      const documents = objects?.map(decodeProperties);
      return documents && { objects: manifestObjects(documents), hooks: documents.filter(isHook), restOnLookup: [] };
    },
  };
}
