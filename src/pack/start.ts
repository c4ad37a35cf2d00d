// The engine runs this file, as the package's `main`. `require("pulumi-holdfast")` gets src/index.ts, which starts nothing.
import { RULES } from "../../policies";
import { session, toLeanPolicy } from "./crossguard";

session().takeHeadStart();

// As CommonJS this loads here, and not before: the export runs in the third of a second that it takes.
import { PolicyPack } from "@pulumi/policy";

new PolicyPack("holdfast", {
  displayName: "Holdfast",
  description: "Stops provider downgrades and the accidental deletion of Kubernetes namespaces, workloads and volumes.",
  provider: "kubernetes",
  tags: ["kubernetes", "data-loss"],
  policies: RULES.map(toLeanPolicy),
});
