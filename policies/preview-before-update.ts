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
      enum: ["require", "run"],
      description: "What to do about an update with no passing preview: refuse it, or run the preview.",
    },
  },

  // src/pack/preview-gate.ts looks for the preview, or runs it.
  atStart({ unpreviewed }) {
    const [summary, ...advice] = unpreviewed ?? [];
    return summary === undefined ? undefined : { summary, advice };
  },
});
