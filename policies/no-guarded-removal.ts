import type { Removal } from "../src/forecast/changes";
import type { Objection, Rule, Run } from "../src/judge/rule";
import { capitalised, count, list } from "../src/model/words";
import { resourceLabel, thingLabel } from "../src/report/words";

interface Options {
  readonly maxStatelessRemovals: number;
}

const DEFAULT_MAX_STATELESS = 3;

function objection(removal: Removal, { preview }: Run, remark = ""): Objection {
  const { causes, certainty, casualties } = removal;
  const subject = `${capitalised(list(causes.map(resourceLabel)))} ${certainty === "may" ? "may be" : causes.length > 1 ? "are" : "is"} no longer in the program${remark}.`;
  const tooLate = [
    "This update has already run its deletes: only a preview can stop a removal. Restore from a backup if it was not meant.",
    "To be stopped in time, preview first, deploy with guardedUp, or set the mode of preview-before-update.",
  ];
  const inTime = [
    certainty === "may"
      ? "Its parent has unknown inputs, so the update may declare it after all."
      : "Not meant? Look for a swallowed error, an early return, or a resource made inside an apply.",
    "To stop managing it and keep it, as for a move to .get or to another stack: put it back, set retainOnDelete, and deploy. Then remove it.",
  ];
  return {
    ...removal,
    urn: removal.cause.urn,
    causes: causes.map(({ urn }) => urn),
    summary: subject,
    lead: preview ? undefined : `This update deleted ${count(casualties.length, "object")}:`,
    advice: preview ? inTime : tooLate,
  };
}

export const noGuardedRemoval: Rule<Options> = {
  name: "no-guarded-removal",
  title: "No removal of guarded objects",
  description: "A namespace, volume or stateful workload must not drop out of the program.",
  level: "mandatory",
  severity: "critical",
  remediation: "Put the resource back. To stop managing it and keep it, deploy retainOnDelete first.",
  link: "https://www.pulumi.com/docs/iac/concepts/resources/options/retainondelete/",
  compares: true,
  options: {
    maxStatelessRemovals: {
      type: "integer",
      minimum: 0,
      description:
        "How many Deployments, DaemonSets and CronJobs one update may remove with only a notice. 3 by default.",
    },
  },

  atEnd(
    { removals, statelessRemovals: stateless, unrendered },
    run,
    { maxStatelessRemovals: most = DEFAULT_MAX_STATELESS },
  ) {
    for (const component of unrendered) {
      run.notice(
        `${resourceLabel(component)} lists no children while a value is unknown, so Holdfast cannot see whether the update removes any.`,
      );
    }
    const objections = removals.map((removal) => objection(removal, run));
    if (!stateless) return objections;
    const amount = count(stateless.casualties.length, "stateless workload");
    if (stateless.casualties.length > most)
      return [...objections, objection(stateless, run, `: that is ${amount}, and ${most} may go unasked`)];
    run.notice(
      `This ${run.preview ? "removes" : "removed"} ${list(stateless.casualties.map(({ thing }) => thingLabel(thing)))}. Up to ${most} stateless workloads may go unasked.`,
    );
    return objections;
  },
};
