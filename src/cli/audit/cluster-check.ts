// Whether the audit is looking at the stack's own cluster. Another one's objects would be listed as this stack's.
import { runContext } from "../../inventory/run-context";
import { accessOf } from "../../kubernetes/live-objects";
import type { Asking } from "../../model/asking";
import { same } from "../../model/difference";
import { plain } from "../../model/escape";
import { valueAt, type Value } from "../../model/values";
import { wrongClusterViolation } from "../../report/identity-findings";
import { SecretNames } from "../../report/secret-names";
import { Assessment } from "../../run/assessment";
import type { Audit, Risk } from "./report";
import { levelOf } from "./standing";
import type { Subject } from "./subject";

export const CLUSTER_POLICY = "no-wrong-cluster";

export interface CheckedClusters {
  /** Whether a question is for a cluster that is not the stack's. */
  readonly isForAnother: (about: Value) => boolean;
  /** The same audit, with what is wrong said first. */
  readonly addTo: (audit: Audit) => Audit;
}

export function* checkClusters({ start, rulebook }: Subject): Asking<CheckedClusters> {
  const run = runContext(start, rulebook.settings());
  const wrong = (yield* new Assessment(run).ofClusters(run.stack.live)).filter(({ isCertain }) => isCertain);
  const secrets = new SecretNames(run.stack.all);
  const printable = (text: string): string => plain(secrets.inText(text));
  const risks = wrong.map((risk): Risk => {
    const { summary, advice } = wrongClusterViolation(risk, run);
    return {
      edit: null,
      urn: risk.deployed.urn,
      summary: printable(summary),
      policy: CLUSTER_POLICY,
      level: levelOf(CLUSTER_POLICY, rulebook),
      casualties: [],
      tree: [],
      protectedBy: [],
      fix: advice.map(printable),
    };
  });
  const accesses = wrong.map(({ configured }) => ({ ...accessOf(configured) }));
  const unseen = risks.length ? ["That cluster was not asked further, so others' objects and sizes are missing."] : [];
  return {
    isForAnother: (about) => {
      const asked = valueAt(about, "access");
      return asked !== undefined && accesses.some((access) => same(access, asked));
    },
    addTo: (audit) => ({ ...audit, risks: [...risks, ...audit.risks], unseen: [...unseen, ...audit.unseen] }),
  };
}
