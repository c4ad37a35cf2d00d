import { setFlagsFromString } from "node:v8";
import { PolicyPack } from "@pulumi/policy";
import { RULES } from "../run/rules";
import { session, toLeanPolicy } from "./crossguard";
import type { HeadStart } from "./head-start";

/** On a large machine, Node lets garbage grow to three times what is in use. The pack shares its memory with the engine. */
export function collectGarbageSooner(): void {
  setFlagsFromString("--heap-growing-percent=50");
}

export function serve(started: HeadStart | undefined): void {
  collectGarbageSooner();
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
