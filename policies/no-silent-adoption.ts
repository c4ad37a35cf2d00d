import { defineRule } from "../src/judge/rule";
import { RENDERING_COMPONENTS } from "../src/kubernetes/kinds";
import { adoptsExisting, REFUSES_EXISTING_SINCE } from "../src/kubernetes/lifecycle";
import { parseUrn } from "../src/model/urn";
import { objectLabel, resourceLabel } from "../src/report/words";

export const noSilentAdoption = defineRule({
  name: "no-silent-adoption",
  title: "No silent adoption",
  description: "Creating a Namespace or CRD should not take over one that already exists.",
  level: "advisory",
  severity: "medium",
  remediation: "If the object exists, import it, read it with .get, or use a Patch.",
  link: "https://www.pulumi.com/docs/iac/concepts/resources/options/import/",
  compares: true,

  onRisk(risk, { run: { stack, inventory, clusters, start } }) {
    if (risk.is !== "adoption" || inventory.ignores(risk.ref)) return undefined;
    const { proposed, ref: object, exists } = risk;
    const fromChart = parseUrn(proposed.urn)?.parentTypes.some((type) => RENDERING_COMPONENTS.has(type));
    const known = inventory
      .named(object)
      .some(({ resource }) => clusters.compare(stack.providerOf(resource), proposed.provider) === "same");
    if (fromChart || known || stack.broughtBy(proposed) || !adoptsExisting(proposed.provider, clusters.host.env))
      return undefined;
    return {
      urn: proposed.urn,
      summary: `${resourceLabel(proposed)} is new. ${exists ? `${objectLabel(object)} already exists, so` : `If ${objectLabel(object)} already exists,`} this provider takes it over in silence, and deletes it with the stack.`,
      advice: [
        "That holds for each new Namespace and CRD with a fixed name. If one exists, read it with .get or use a Patch; if it is yours, import it. An import in this run is fine.",
        `From ${REFUSES_EXISTING_SINCE} the provider refuses to take one over, unless upsertExistingObjects is on.`,
      ],
      // One piece of advice for the whole run.
      key: {
        verb: "adopt",
        subject: "existing",
        facts: [start.stack?.project ?? "", start.stack?.stack ?? ""],
      },
    };
  },
});
