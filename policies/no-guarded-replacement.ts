import type { Reason, Replacement, Step } from "../src/forecast/changes";
import type { Objection, Rule, Run } from "../src/judge/rule";
import { same } from "../src/model/difference";
import { quoted } from "../src/model/escape";
import { capitalised, count, list } from "../src/model/words";
import { replacementAdvice } from "../src/report/advice";
import { withComponent } from "../src/report/versions";
import { resourceLabel, thingLabel } from "../src/report/words";

function because({ source, path, certain, from, to }: Reason): string {
  if (source === "taint") return "it is tainted in the state";
  if (source === "forced" && !certain)
    return "it has a replacementTrigger, and an unknown value keeps this preview from showing whether that changed";
  if (source === "forced") return "the engine was told to, by --replace or a resource option";
  if (!certain) return `${path} is not known until the update`;
  if (source === "drift") return `${path} on the cluster differs from the program's`;
  const values = from ? ` from ${quoted(from)}${to ? ` to ${quoted(to)}` : ""}` : "";
  return `${path === "[*]" ? "an input" : path} changed${values}${source === "replaceOnChanges" ? ", which its replaceOnChanges lists" : ""}`;
}

function objection(loss: Replacement, { world }: Run): Objection {
  const { cause, certainty, reasons, deleteFirst, casualties } = loss;
  const takesOthers = deleteFirst && casualties.some(({ thing, within }) => !within && thing.resource !== cause);
  const subject = capitalised(withComponent(resourceLabel(cause), world.stack.broughtBy(cause)));
  return {
    ...loss,
    urn: cause.urn,
    summary: `${subject} ${certainty} be replaced: ${list([...new Set(reasons.map(because))])}.`,
    lead: takesOthers
      ? `It goes before the new one is made, and so does what depends on it. That ${certainty === "may" ? "would delete" : "deletes"} ${count(casualties.length, "guarded object")}:`
      : undefined,
    advice: replacementAdvice(loss, world),
  };
}

function noticeUpgrade({ proposed, deployed }: Step, run: Run): void {
  const atStake = deployed ? run.forecast.atStakeIn(deployed) : [];
  if (!deployed || !atStake.length || same(deployed.inputs, proposed.inputs) || run.world.isLost(deployed, "may"))
    return;
  const held = list(atStake.map(thingLabel));
  run.notice(
    `${resourceLabel(deployed)} changes, and holds ${held}. Helm deletes what leaves the chart, and no preview shows that: compare with \`helm template\`.`,
  );
}

export const noGuardedReplacement: Rule = {
  name: "no-guarded-replacement",
  title: "No replacement of guarded objects",
  description: "A replacement must not delete a namespace, workload or volume.",
  level: "mandatory",
  severity: "critical",
  remediation: "Undo the change to the field that the message names, and make it in the way that the message gives.",
  link: "https://www.pulumi.com/docs/iac/concepts/options/",
  compares: true,

  onResource(step, run) {
    if (step.presumedUnchanged)
      run.notice(
        "A provider's configuration is unknown, which hides its resources' outputs. What depends on them is judged in the update.",
      );
    if (step.deployed && run.world.orphaning.has(step.deployed)) {
      run.notice(
        `${resourceLabel(step.deployed)} is replaced, but its pods and claims are orphaned, not deleted. Pods that the new selector misses are yours to delete.`,
      );
    }
    if (!step.loss) noticeUpgrade(step, run);
    return step.loss?.is === "replacement" ? objection(step.loss, run) : undefined;
  },

  atEnd({ replacements, dropped }, run) {
    if (dropped.length)
      run.notice(
        `A Helm upgrade dropped ${list(dropped.map(thingLabel), 20)}. Helm deleted each, unless it was marked helm.sh/resource-policy: keep.`,
      );
    return replacements.map((loss) => objection(loss, run));
  },
};
