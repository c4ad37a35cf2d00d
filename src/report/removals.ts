import type { WholeLoss } from "../cascade/casualties";
import type { Removal } from "../losses/loss";
import { identityOf } from "../losses/waiver-keys";
import type { RunContext } from "../inventory/run-context";
import { PATCHES_SAFE_SINCE } from "../kubernetes/patches";
import type { Resource } from "../model/resources";
import { list } from "../model/words";
import { casualtyCount, fromCluster } from "./casualty-tree";
import { chartOf, handToRelease, retainChildren } from "./charts";
import type { Violation } from "./finding";
import { SAFE_WAYS } from "./safe-ways";
import { resourceLabel, thisDeletes } from "./words";

const PATCH_DELETES = `Deleting a Patch deletes the object that it patches when server-side apply is off, and in some cases before provider ${PATCHES_SAFE_SINCE}.`;

type WholeRemoval = WholeLoss<Removal>;

/** One waiver for several removals, tied to just those. */
export function asOne(
  removals: readonly WholeRemoval[],
): Partial<WholeRemoval> & Pick<WholeRemoval, "certainty" | "casualties"> {
  if (removals[0] && removals.length === 1) return removals[0];
  const certainty = removals.some((removal) => removal.certainty === "will") ? "will" : "may";
  const casualties = new Map(removals.flatMap((removal) => removal.casualties).map((each) => [each.object, each]));
  const facts = [certainty, ...removals.map(({ cause }) => identityOf(cause).join(" ")).sort()];
  const key = { is: "removal", verb: "remove", subject: `${removals.length}-resources`, facts } as const;
  return { certainty, casualties: [...casualties.values()], key };
}

/** Single quotes keep `$` as text in sh and PowerShell. */
function flagsFor(flag: string, resources: readonly Resource[]): string {
  return resources.length <= 3 && resources.every(({ urn }) => /^[\w:$/.@-]{1,400}$/.test(urn))
    ? resources.map(({ urn }) => `${flag} '${urn}'`).join(" ")
    : `${flag} with its URN, which \`pulumi stack --show-urns\` lists`;
}

function adviceFor(removals: readonly WholeRemoval[], run: RunContext): string[] {
  const { start } = run;
  const causes = removals.map(({ cause }) => cause);
  if (start.destroys)
    return ["Check that this is the right stack.", SAFE_WAYS.excludeFromDestroy(flagsFor("--exclude", causes))];
  if (removals.some(({ done }) => done)) {
    const canUseNode = start.program?.isInline && start.program.language() === "nodejs";
    return [
      "This update has already run its deletes. If that was not meant, restore from a backup.",
      SAFE_WAYS.holdToPreview(
        canUseNode ? "guardedUp" : "a plan from `pulumi preview --save-plan`, given to `pulumi up --plan`,",
      ),
    ];
  }
  if (start.thorough) return causes.every(({ protect }) => protect) ? [] : [SAFE_WAYS.protect()];
  const charts = causes.map((cause) => chartOf(cause, run));
  const keep = [...new Set(charts.map((chart) => (chart ? retainChildren(chart, run) : SAFE_WAYS.retainThenRemove())))];
  if (removals.some(({ certainty }) => certainty === "will"))
    return ["Not meant? Look for a swallowed error or an early return.", ...keep];

  const hidden = removals.find((removal) => removal.hidden)?.hidden;
  if (!hidden?.sources.length)
    return ["Its parent has unknown inputs, so the update may declare it after all.", ...keep];
  const why = hidden.component
    ? `${resourceLabel(hidden.component)} lists no children while a value is unknown.`
    : "It is made inside an apply, which a preview cannot run while the value is unknown.";
  const sources = list(hidden.sources.map(resourceLabel), 3);
  return [why, SAFE_WAYS.targetSource(sources, flagsFor("--target", hidden.sources))];
}

export function removalViolation(removals: readonly WholeRemoval[], run: RunContext, remark = ""): Violation {
  const removal = asOne(removals);
  const causes = removals.map(({ cause }) => cause);
  const { certainty, casualties } = removal;
  const done = removals.some((each) => each.done);
  const heir = removals.length === 1 && !done ? removals[0]?.heir : undefined;
  const labels = list(causes.map(resourceLabel));
  const verb = certainty === "may" ? "may be" : causes.length > 1 ? "are" : "is";
  const fate = heir ? `moves to ${resourceLabel(heir)}` : `${verb} no longer in the program`;
  const subject = run.start.destroys
    ? `This destroy deletes ${labels}${remark}.`
    : `${done ? "This update deleted" : thisDeletes(certainty)} ${labels}, which ${fate}${remark}.`;
  return {
    ...removal,
    urn: causes[0]?.urn,
    causes: causes.map(({ urn }) => urn),
    summary: removals.some(({ deletesPatched }) => deletesPatched) ? `${subject} ${PATCH_DELETES}` : subject,
    deletes: true,
    done,
    lead: done ? `${casualtyCount(casualties, ` went${fromCluster(casualties)}`)}:` : undefined,
    advice: heir && causes[0] ? handToRelease(causes[0], heir, run) : adviceFor(removals, run),
  };
}
