// The engine runs this file, as the package's `main`. `require("pulumi-holdfast")` gets src/index.ts, which starts nothing.
import { headStartAtLoad, headStartWith } from "./head-start";

const started = headStartAtLoad(process.env);

// As CommonJS these load here, and not before: the export runs in the third of a second that they take.
import { PolicyPack } from "@pulumi/policy";
import { RULES } from "../../policies";
import { SETTINGS_POLICY } from "../judge/judge";
import { tapConfiguration } from "./configuration-tap";
import { session, toLeanPolicy } from "./crossguard";

session().headStart = started;
tapConfiguration(SETTINGS_POLICY, (options) => (session().headStart ??= headStartWith(options, process.env)));

new PolicyPack("holdfast", {
  displayName: "Holdfast",
  description: "Stops provider downgrades and the accidental deletion of Kubernetes namespaces, workloads and volumes.",
  provider: "kubernetes",
  tags: ["kubernetes", "data-loss"],
  policies: RULES.map(toLeanPolicy),
});
