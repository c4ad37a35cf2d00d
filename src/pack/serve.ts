import { PolicyPack } from "@pulumi/policy";
import { RULES } from "../run/rules";
import { session, toLeanPolicy } from "./crossguard";
import type { HeadStart } from "./head-start";

export function serve(started: HeadStart | undefined): void {
  session().headStart = started;
  new PolicyPack("holdfast", {
    displayName: "Holdfast",
    description:
      "Stops provider downgrades and the accidental deletion of Kubernetes namespaces, workloads and volumes.",
    provider: "kubernetes",
    tags: ["kubernetes", "data-loss"],
    policies: RULES.map(toLeanPolicy),
  });
}
