import type { Collision } from "../src/forecast/changes";
import { defineRule } from "../src/judge/rule";
import { quoted, shortened } from "../src/model/escape";
import { aliasFor, RETAIN_FIRST } from "../src/report/advice";
import { takeoverViolation } from "../src/report/cluster-findings";
import type { Violation } from "../src/report/finding";
import { objectLabel, resourceLabel } from "../src/report/words";

const DECLARE_ONCE = "If both are meant to stay, declare the object once, and use a Patch or .get for the other.";

function wording({ how, object, holder, newcomer }: Collision): Pick<Violation, "summary" | "advice"> {
  const [old, next] =
    holder.name === newcomer.name
      ? [shortened(holder.urn), shortened(newcomer.urn)]
      : [quoted(holder.name), quoted(newcomer.name)];
  const label = objectLabel(object);
  switch (how) {
    case "declared-twice":
      return {
        summary: `${label} is declared twice, as ${old} and as ${next}.`,
        advice: [
          'The second ends in "already exists" or takes the object over in silence, and removing either then deletes it.',
          DECLARE_ONCE,
        ],
      };
    case "renamed":
      return {
        summary: `${label} is deployed under ${old}, and now declared under ${next} with no alias. Pulumi would create onto the live object, then delete it.`,
        advice: [
          `If it was renamed or moved, add to the options of ${quoted(newcomer.name)}: ${aliasFor(holder, newcomer)}`,
          DECLARE_ONCE,
        ],
      };
    case "handed-over":
      return {
        summary: `${label} passes from ${old} to ${next}. Pulumi would create onto the live object, then delete it.`,
        advice: [`To hand it over, undo the change, find ${old}, ${RETAIN_FIRST}`],
      };
    case "installed":
      return {
        summary: `${label} belongs to Helm ${resourceLabel(holder)}, and is now also declared as ${next}. Helm deletes it when it leaves the Release.`,
        advice: [`To change it, use a Patch. To move off the Release, undo the change, ${RETAIN_FIRST}`],
      };
    case "pending-deletion":
      return {
        summary: `${label} is declared as ${next}, but a failed update left it pending deletion. Pulumi would create onto it, then delete it.`,
        advice: ["To keep it, take the old entry back first: see docs/policies/no-pending-deletion.md."],
      };
    case "removed":
      return {
        summary: `Removing ${old} deletes ${label}, which ${next} still declares.`,
        advice: [`Put ${old} back, ${RETAIN_FIRST}`],
      };
  }
}

export const oneResourcePerObject = defineRule({
  name: "one-resource-per-object",
  title: "One resource per object",
  description: "One Kubernetes object must not stand under two URNs.",
  level: "mandatory",
  severity: "critical",
  remediation: "Give the renamed resource the alias that the message prints, or declare the object once.",
  link: "https://www.pulumi.com/docs/iac/concepts/options/",
  compares: true,

  onLoss: (loss) => {
    if (loss.is === "takeover") return takeoverViolation(loss);
    return loss.is === "collision" ? { ...loss, urn: loss.holder.urn, ...wording(loss) } : undefined;
  },
});
