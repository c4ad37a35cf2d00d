import { NO_HOST } from "../kubernetes/clusters";
import type { SavedPreview } from "../pulumi/saved-preview";
import type { Verdict } from "../report/finding";
import type { Circumstances } from "./judge";
import { judgeWholeRun } from "./whole-run";

/** Judges the engine's real steps. The preview may come from another machine, so no kubeconfig is read. */
export function judgePreview(
  preview: SavedPreview,
  configuration: unknown,
  circumstances: Pick<Circumstances, "env" | "now"> & Partial<Circumstances>,
): Verdict {
  const { stack, stackConfig, deployed, proposed, settled, plan } = preview;
  return judgeWholeRun({
    circumstances: { stack, stackConfig, ...circumstances, preview: true },
    configuration,
    footing: { deployed, plan, host: NO_HOST },
    proposed,
    settled,
  });
}
