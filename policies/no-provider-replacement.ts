import { defineRule } from "../src/judge/rule";
import { count, list } from "../src/model/words";
import { providerAdvice } from "../src/report/advice";
import { fromCluster } from "../src/report/casualty-tree";
import { outermost } from "../src/report/message";
import { withComponent } from "../src/report/versions";
import { providerLabel, resourceLabel, thisDeletes } from "../src/report/words";

export const noProviderReplacement = defineRule({
  name: "no-provider-replacement",
  title: "No provider replacement",
  description: "A change of provider must not replace guarded objects.",
  level: "mandatory",
  severity: "critical",
  remediation: "Undo the change, set the provider's clusterIdentifier and deploy. Then make the change.",
  link: "https://www.pulumi.com/docs/iac/concepts/resources/options/provider/",
  compares: true,

  onLoss(loss, { run }) {
    if (loss.is !== "provider-replacement") return undefined;
    const { cause, to, first, certainty, reasons, casualties } = loss;
    const provider = withComponent(providerLabel(cause), run.stack.broughtBy(cause));
    const why = list(reasons.map(({ text }) => text));
    const followsDefault = reasons.some(({ key }) => key === "namespace");
    const [newProvider, alongside] = followsDefault
      ? ["", "also rely on that default"]
      : [providerLabel(to), "also move"];
    const subject = !first
      ? provider
      : followsDefault
        ? `it takes its namespace from ${provider}, and`
        : `it moves from ${provider} to ${newProvider === providerLabel(cause) ? "a new one" : newProvider}, and`;
    const others = first && casualties.some(({ object, within }) => !within && object.resource !== first);
    return {
      ...loss,
      urn: cause.urn,
      summary: `${thisDeletes(certainty)} ${first ? resourceLabel(first) : outermost(casualties)}, because ${subject} ${certainty} be replaced: ${why}.`,
      deletes: true,
      lead: others
        ? () =>
            `It goes${fromCluster(casualties)}, with whichever of these ${count(casualties.length, "object")} ${alongside}:`
        : undefined,
      advice: [...providerAdvice(loss, run), ...(loss.notAsked ?? [])],
    };
  },
});
