import { defineRule } from "../src/judge/rule";

export const previewBeforeUpdate = defineRule({
  name: "preview-before-update",
  title: "Preview before update",
  description: "An update must follow a passing preview, since only a preview can stop a removal.",
  level: "mandatory",
  severity: "high",
  remediation: "Run `pulumi up` without --skip-preview, preview first, or deploy with guardedUp.",
  link: "https://www.pulumi.com/docs/cli/commands/pulumi_preview/",
  compares: true,
  options: {
    mode: {
      type: "string",
      enum: ["auto", "require", "run", "off"],
      description:
        "What to do about an update with no passing preview: run one where that can be done (auto, the default), refuse the update (require), run one or else refuse (run), or nothing (off).",
    },
  },

  // src/pack/preview-gate.ts looks for the preview, or runs it.
  atStart({ unpreviewed }) {
    const [summary, ...advice] = unpreviewed ?? [];
    return summary === undefined ? undefined : { summary, advice };
  },
});
