import type { RunContext } from "../src/inventory/run-context";
import { defineRule } from "../src/judge/rule";
import type { WaiverKey } from "../src/losses/waiver-keys";
import { SAFE_WAYS } from "../src/report/safe-ways";

/** It is tied to the state as it is now, so it is spent once an update has changed something. */
function keyOf({ start, stack }: RunContext): WaiverKey {
  const resources = stack.all.filter(({ custom }) => custom);
  const lastChange = resources.reduce((last, { modified = "" }) => (modified > last ? modified : last), "");
  const facts = [start.stack?.project ?? "", start.stack?.stack ?? "", `${resources.length}`, lastChange];
  return { verb: "unplanned", subject: "update", facts };
}

export const previewBeforeUpdate = defineRule({
  name: "preview-before-update",
  title: "Preview before update",
  description: "An update must be judged on the engine's own plan, before its first step.",
  level: "mandatory",
  severity: "high",
  remediation: "Run `pulumi preview` to see why it fails, fix that, and deploy again.",
  link: "https://www.pulumi.com/docs/cli/commands/pulumi_preview/",
  compares: true,
  options: {
    mode: {
      type: "string",
      enum: ["auto", "require", "run", "off"],
      description:
        "With off, Holdfast never runs the program again to get the engine's plan. The other three all mean that it does.",
    },
  },

  onRisk(risk, { run, notices }) {
    if (risk.is !== "no-plan") return undefined;
    const { why, needsPassphrase, isLastChance } = risk;
    const isPreviewed = run.start.preview || run.start.confirms !== undefined;
    if (needsPassphrase && isPreviewed) {
      notices.say(
        `Holdfast goes by this command's preview, and cannot ask the engine again. ${SAFE_WAYS.givePassphrase()}`,
      );
      return undefined;
    }
    if (!isLastChance) {
      notices.say(
        `Holdfast could not ask the engine about a doubt: ${why}. The update asks again, so run it under the pack.`,
      );
      return undefined;
    }
    return {
      summary: `Holdfast cannot get the plan of this update, so it cannot tell what that deletes: ${why}.`,
      advice: [needsPassphrase ? SAFE_WAYS.givePassphrase() : SAFE_WAYS.fixPreview()],
      unchecked: "This update is not checked for removals.",
      key: keyOf(run),
    };
  },
});
