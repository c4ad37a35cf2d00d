import { CannotJudge } from "../model/errors";
import { LIMITS } from "../model/limits";
import type { Deployed } from "../model/resources";
import { isRecord } from "../model/values";
import { StateEntry } from "../model/state-entry";

const SCHEMA_VERSIONS = [3, 4];

/** The resources in the parsed output of `pulumi stack export`. A new stack has none. */
export function parseExport(document: unknown): Deployed[] {
  if (!isRecord(document) || typeof document.version !== "number" || !("deployment" in document)) {
    throw new CannotJudge("it is not the output of `pulumi stack export`");
  }
  if (!SCHEMA_VERSIONS.includes(document.version)) {
    throw new CannotJudge(
      `it has schema version ${document.version}, and this Holdfast reads ${SCHEMA_VERSIONS.join(" and ")}`,
      document.version > Math.max(...SCHEMA_VERSIONS)
        ? "Upgrade Holdfast."
        : "Export it again with a current Pulumi CLI.",
    );
  }
  const deployment = document.deployment ?? {};
  const resources = isRecord(deployment) ? (deployment.resources ?? []) : undefined;
  if (!Array.isArray(resources)) throw new CannotJudge("its list of resources is malformed");
  if (resources.length > LIMITS.resources)
    throw new CannotJudge(`it holds more than ${LIMITS.resources} resources`, "Split the stack.");
  return resources.map((raw) => new StateEntry(raw));
}
