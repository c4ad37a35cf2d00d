import type { SharedObject } from "../src/losses/loss";
import { defineRule } from "../src/judge/rule";
import { quoted, shortened } from "../src/model/escape";
import { aliasFor } from "../src/report/advice";
import { takeoverViolation } from "../src/report/cluster-findings";
import type { Violation } from "../src/report/finding";
import { SAFE_WAYS } from "../src/report/safe-ways";
import { objectLabel, resourceLabel } from "../src/report/words";

function wording({ how, ref, holder, newcomer }: SharedObject): Pick<Violation, "summary" | "advice" | "deletes"> {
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
        summary: `This rename deletes ${label}: it is deployed as ${old}, and now declared as ${next} with no alias.`,
        deletes: true,
        advice: [SAFE_WAYS.alias(quoted(newcomer.name), aliasFor(holder, newcomer)), SAFE_WAYS.declareOnce()],
      };
    case "handed-over":
      return {
        summary: `This deletes ${label}, which passes from ${old} to ${next}: Pulumi deletes it with its old resource.`,
        deletes: true,
        advice: [SAFE_WAYS.retainFirst("hand it over", old)],
      };
    case "installed":
      return {
        summary: `This can delete ${label}, which belongs to Helm ${resourceLabel(holder)} and is now also declared as ${next}. Helm deletes it when it leaves the Release.`,
        deletes: true,
        advice: [SAFE_WAYS.declareOnce()],
      };
    case "pending-deletion":
      return {
        summary: `This deletes ${label}, though it is declared as ${next}: a failed update left it pending deletion.`,
        deletes: true,
        advice: [SAFE_WAYS.editState()],
      };
    case "removed":
      return {
        summary: `This deletes ${label}, which ${next} still declares, because ${old} is no longer in the program.`,
        deletes: true,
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
