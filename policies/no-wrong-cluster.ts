import { defineRule } from "../src/judge/rule";
import { unsureClusterLine, wrongClusterViolation } from "../src/report/identity-findings";

export const noWrongCluster = defineRule({
  name: "no-wrong-cluster",
  title: "No wrong cluster",
  description: "A run must change only the cluster that its stack was deployed to.",
  level: "mandatory",
  severity: "critical",
  remediation:
    "Switch back to the stack's context, and pin it. After a rebuild or a restore, waive this and run `pulumi refresh`.",
  link: "https://www.pulumi.com/registry/packages/kubernetes/installation-configuration/",
  compares: true,

  onRisk(risk, { run, notices }) {
    if (risk.is !== "wrong-cluster") return undefined;
    if (risk.isCertain) return wrongClusterViolation(risk, run);
    notices.notSeen(unsureClusterLine(risk, run));
    return undefined;
  },
});
