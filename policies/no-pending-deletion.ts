import { defineRule } from "../src/judge/rule";
import { SAFE_WAYS } from "../src/report/safe-ways";
import { resourceLabel } from "../src/report/words";

export const noPendingDeletion = defineRule({
  name: "no-pending-deletion",
  title: "No pending deletion",
  description: "An update must not finish a deletion that a failed one left behind.",
  level: "mandatory",
  severity: "critical",
  remediation:
    'Export the state, take out the objects marked "delete": true or make them the live ones again, and import it.',
  link: "https://www.pulumi.com/docs/iac/cli/commands/pulumi_stack_import/",
  compares: true,

  onLoss(loss) {
    if (loss.is !== "pending-deletion") return undefined;
    return {
      ...loss,
      urn: loss.cause.urn,
      summary: `A failed update left the old ${resourceLabel(loss.cause)} pending deletion. The next update carries that out, whatever the program says.`,
      advice: [
        SAFE_WAYS.editState(),
        "Holdfast's docs/policies/no-pending-deletion.md has the commands, and the way back to the old objects.",
      ],
    };
  },
});
