import { liveSources } from "../../evidence";
import { withholding } from "../../evidence/masks";
import type { FORMATS } from "../../report/formats";
import { Asker } from "../../run/answers";
import { evidenceOf } from "../../settings/schema";
import { checkClusters } from "./cluster-check";
import { MADE_UP_SERVER } from "./edits";
import { examine } from "./examine";
import { render } from "./render";
import { findSubject, type Request } from "./subject";

export interface AuditOptions extends Request {
  readonly format: (typeof FORMATS)[number];
  readonly colour: boolean;
}

/** Says what a deployed stack stands to lose. It changes nothing. */
export async function audit(options: AuditOptions): Promise<{ output: string; exitCode: 0 }> {
  const subject = await findSubject(options, process.env);
  const evidence = evidenceOf(subject.rulebook.settings());
  const live = liveSources(evidence, subject.invocation);
  try {
    const { isForAnother, addTo } = await new Asker(live.sources, evidence.timeoutSeconds).answer(
      checkClusters(subject),
    );
    const sources = withholding(
      live.sources,
      (about) => isForAnother(about) || JSON.stringify(about).includes(MADE_UP_SERVER),
    );
    const report = addTo(await new Asker(sources, evidence.timeoutSeconds).answer(examine(subject)));
    return { output: render(report, options.format, options.colour), exitCode: 0 };
  } finally {
    live.close();
  }
}
