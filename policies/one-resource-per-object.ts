import type { SharedObject } from "../src/losses/loss";
import { defineRule } from "../src/judge/rule";
import { quoted, shortened } from "../src/model/escape";
import { aliasFor } from "../src/report/advice";
import { takeoverViolation } from "../src/report/cluster-findings";
import type { Violation } from "../src/report/finding";
import { SAFE_WAYS } from "../src/report/safe-ways";
import { objectLabel, resourceLabel } from "../src/report/words";

function wording({ how, ref, holder, newcomer }: SharedObject): Pick<Violation, "summary" | "advice"> {
  const [old, next] =
    holder.name === newcomer.name
      ? [shortened(holder.urn), shortened(newcomer.urn)]
      : [quoted(holder.name), quoted(newcomer.name)];
  const label = objectLabel(ref);
  switch (how) {
    case "declared-twice":
      return {
        summary: `${label} is declared twice, as ${old} and as ${next}.`,
        advice: [
          'The second ends in "already exists" or takes the object over in silence, and removing either then deletes it.',
          SAFE_WAYS.declareOnce(),
        ],
      };
    case "renamed":
      return {
        summary: `${label} is deployed under ${old}, and now declared under ${next} with no alias. Pulumi would create onto the live object, then delete it.`,
        advice: [SAFE_WAYS.alias(quoted(newcomer.name), aliasFor(holder, newcomer)), SAFE_WAYS.declareOnce()],
      };
    case "handed-over":
      return {
        summary: `${label} passes from ${old} to ${next}. Pulumi would create onto the live object, then delete it.`,
        advice: [SAFE_WAYS.retainFirst("hand it over", old)],
      };
    case "installed":
      return {
        summary: `${label} belongs to Helm ${resourceLabel(holder)}, and is now also declared as ${next}. Helm deletes it when it leaves the Release.`,
        advice: [SAFE_WAYS.declareOnce()],
      };
    case "pending-deletion":
      return {
        summary: `${label} is declared as ${next}, but a failed update left it pending deletion. Pulumi would create onto it, then delete it.`,
        advice: [SAFE_WAYS.editState()],
      };
    case "removed":
      return {
        summary: `Removing ${old} deletes ${label}, which ${next} still declares.`,
        advice: [SAFE_WAYS.retainFirst("keep the object", old)],
      };
  }
}

export const oneResourcePerObject = defineRule({
  name: "one-resource-per-object",
  title: "One resource per object",
  description: "Two resources must not manage the same Kubernetes object.",
  level: "mandatory",
  severity: "critical",
  remediation: "Give the renamed resource the alias that the message prints, or declare the object once.",
  link: "https://www.pulumi.com/docs/iac/concepts/resources/options/aliases/",
  compares: true,

  onLoss: (loss) => {
    if (loss.is === "takeover") return takeoverViolation(loss);
    return loss.is === "shared-object" ? { ...loss, urn: loss.holder.urn, ...wording(loss) } : undefined;
  },
});
