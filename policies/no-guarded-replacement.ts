import type { WholeLoss } from "../src/cascade/casualties";
import type { Replacement } from "../src/losses/loss";
import type { Reason } from "../src/plan/plan";
import { sealedText } from "../src/plan/predict/typed-passphrase";
import { defineRule, type Context } from "../src/judge/rule";
import { kindOf } from "../src/kubernetes/objects";
import { quoted, shortened } from "../src/model/escape";
import { capitalised, list } from "../src/model/words";
import { replacementAdvice } from "../src/report/advice";
import { casualtiesGoing } from "../src/report/casualty-tree";
import { chartOf } from "../src/report/charts";
import type { Violation } from "../src/report/finding";
import { outermost } from "../src/report/message";
import { withComponent } from "../src/report/versions";
import { resourceLabel, thisDeletes } from "../src/report/words";

function because({ source, path, certain, from, to, sealed }: Reason, { cause }: Replacement): string {
  if (sealed) return sealedText(path, certain);
  if (source === "taint") return "it is tainted in the state";
  if (source === "type") return `its alias leads to a ${shortened(path)}`;
  if (source === "replacementTrigger" && certain) return "its replacementTrigger changed";
  if (source === "replaceWith")
    return `its replaceWith or deletedWith names a resource that ${certain ? "is" : "may be"} replaced`;
  if (source === "replacementTrigger")
    return "it has a replacementTrigger, and an unknown value keeps this preview from showing whether that changed";
  if (source === "forced") return "the engine was told to, by --replace or a resource option";
  if (source === "provider") return `its provider says so${path ? `, over ${shortened(path)}` : ""}`;
  if (!certain) return `${path} is not known until the update`;
  if (source === "drift")
    return `${path} ${kindOf(cause) ? "on the cluster" : "in the cloud"} differs from the program's`;
  const values = from ? ` from ${quoted(from)}${to ? ` to ${quoted(to)}` : ""}` : "";
  return `${path === "[*]" ? "an input" : path} changed${values}${source === "replaceOnChanges" ? ", which its replaceOnChanges lists" : ""}`;
}

function violation(loss: WholeLoss<Replacement>, { run }: Context): Violation {
  const { cause, certainty, reasons, deleteFirst, casualties } = loss;
  const others = casualties.some(({ object, within }) => !within && object.resource !== cause);
  const label = withComponent(resourceLabel(cause), run.stack.broughtBy(cause));
  const subject = others ? `${outermost(casualties)}, because ${label}` : `${label}, which`;
  const why = list([...new Set(reasons.map((reason) => because(reason, loss)))]);
  const how =
    deleteFirst && others
      ? "It goes before the new one is made, and so does what depends on it."
      : loss.ontoItself && "It keeps its name, so Pulumi deletes the very object that it has just written.";
  const chart = chartOf(cause, run);
  const fromChart = chart
    ? [`It comes from ${quoted(chart.name)}, and has no options of its own: set any with transforms on that.`]
    : [];
  return {
    ...loss,
    urn: cause.urn,
    summary: `${thisDeletes(certainty)} ${subject} ${certainty} be replaced: ${why}.`,
    deletes: true,
    lead: how ? `${how} ${casualtiesGoing(casualties, certainty)}:` : undefined,
    advice: [...replacementAdvice(loss, run), ...fromChart, ...(loss.notAsked ?? [])],
  };
}

export const noGuardedReplacement = defineRule({
  name: "no-guarded-replacement",
  title: "No replacement of guarded objects",
  description: "A replacement must not delete a namespace, workload or volume.",
  level: "mandatory",
  severity: "critical",
  remediation: "Undo the change to the field that the message names, and make it in the way that the message gives.",
  link: "https://www.pulumi.com/docs/iac/concepts/resources/options/deletebeforereplace/",
  compares: true,

  onRisk(risk, { notices, isFirst }) {
    if (risk.is === "left-to-update" && isFirst(risk.is)) {
      notices.say(
        `${capitalised(resourceLabel(risk.resource))} takes a value that this preview does not know, from resources that are not replaced. The update decides, so run it under the pack.`,
      );
    }
    if (risk.is === "orphaned-pods") {
      notices.say(
        `${resourceLabel(risk.workload)} is replaced, but its pods and claims are orphaned, not deleted. Pods that the new selector misses are yours to delete.`,
      );
    }
    return undefined;
  },

  onLoss: (loss, context) => (loss.is === "replacement" ? violation(loss, context) : undefined),
});
