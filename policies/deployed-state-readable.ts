import { defineRule } from "../src/judge/rule";
import { CannotJudge } from "../src/model/errors";
import { fullName } from "../src/model/stack-name";

export const deployedStateReadable = defineRule({
  name: "deployed-state-readable",
  title: "Deployed state is readable",
  description: "Holdfast must be able to read what is deployed.",
  level: "mandatory",
  severity: "high",
  remediation:
    "Make `pulumi stack export --show-secrets` work in the project's folder, for the identity that runs the update.",
  link: "https://www.pulumi.com/docs/iac/cli/commands/pulumi_stack_export/",
  compares: false,

  atStart({ run }) {
    const { deployed: unreadable, stack } = run.start;
    if (!(unreadable instanceof CannotJudge) || !stack) return undefined;
    return {
      summary: `Holdfast cannot read the deployed state of ${fullName(stack)}: ${unreadable.message.replace(/\.$/, "")}.`,
      advice: [
        "Without it, no downgrade, replacement or removal can be seen.",
        ...(unreadable.remedy ? [unreadable.remedy] : []),
        "A waiver leaves every run unchecked until its date, for as long as the state cannot be read.",
      ],
      unchecked: "This run is not checked for downgrades, replacements or removals.",
      key: { verb: "unreadable", subject: "state", facts: [stack.project, stack.stack] },
    };
  },
});
