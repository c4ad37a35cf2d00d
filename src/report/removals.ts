import type { Certainty, Removal } from "../forecast/changes";
import { identityOf } from "../forecast/transitions";
import type { World } from "../forecast/world";
import { patchedKind } from "../kubernetes/objects";
import { PATCHES_SAFE_SINCE } from "../kubernetes/patches";
import type { Deployed } from "../model/resources";
import { capitalised, count, list } from "../model/words";
import type { Violation } from "./finding";
import { SAFE_WAYS } from "./safe-ways";
import { resourceLabel } from "./words";

const PATCH_DELETES = `Deleting a Patch deletes the object that it patches when server-side apply is off, and in some cases before provider ${PATCHES_SAFE_SINCE}.`;

function deletesPatched({ deleted }: Removal, { inventory }: World): boolean {
  return deleted.some((resource) => patchedKind(resource) && inventory.deletedBy(resource));
}

/** One waiver for several removals, tied to just those. */
export function asOne(removals: readonly Removal[]): Partial<Removal> & Pick<Removal, "certainty" | "casualties"> {
  if (removals[0] && removals.length === 1) return removals[0];
  const certainty = removals.some((removal) => removal.certainty === "will") ? "will" : "may";
  const casualties = new Map(removals.flatMap((removal) => removal.casualties).map((each) => [each.thing, each]));
  const facts = [certainty, ...removals.map(({ cause }) => identityOf(cause).join(" ")).sort()];
  const transition = { is: "removal", verb: "remove", subject: `${removals.length}-resources`, facts } as const;
  return { certainty, casualties: [...casualties.values()], transition };
}

/** Single quotes keep `$` as text in sh and PowerShell. */
function excluding(causes: readonly Deployed[]): string {
  return causes.length <= 3 && causes.every(({ urn }) => /^[\w:$/.@-]{1,400}$/.test(urn))
    ? causes.map(({ urn }) => `--exclude '${urn}'`).join(" ")
    : "--exclude with its URN, which `pulumi stack --show-urns` lists";
}

function adviceFor(causes: readonly Deployed[], certainty: Certainty, { start }: World): string[] {
  if (start.destroys) return ["Check that this is the right stack.", SAFE_WAYS.excludeFromDestroy(excluding(causes))];
  if (!start.preview) {
    return [
      "Only a preview can stop a removal, and this update has run its deletes. If that was not meant, restore from a backup.",
      SAFE_WAYS.holdToPreview(),
    ];
  }
  if (start.thorough) return causes.every(({ protect }) => protect) ? [] : [SAFE_WAYS.protect()];
  const why =
    certainty === "may"
      ? "Its parent has unknown inputs, so the update may declare it after all."
      : "Not meant? Look for a swallowed error, an early return, or a resource made inside an apply.";
  return [why, SAFE_WAYS.retainThenRemove()];
}

export function removalViolation(removals: readonly Removal[], world: World, remark = ""): Violation {
  const [removal, causes, { preview, destroys }] = [asOne(removals), removals.map(({ cause }) => cause), world.start];
  const { certainty, casualties } = removal;
  const verb = certainty === "may" ? "may be" : causes.length > 1 ? "are" : "is";
  const fate = destroys ? "would be destroyed" : `${verb} no longer in the program`;
  const subject = `${capitalised(list(causes.map(resourceLabel)))} ${fate}${remark}.`;
  return {
    ...removal,
    urn: causes[0]?.urn,
    causes: causes.map(({ urn }) => urn),
    summary: removals.some((each) => deletesPatched(each, world)) ? `${subject} ${PATCH_DELETES}` : subject,
    lead: preview ? undefined : `This update deleted ${count(casualties.length, "object")}:`,
    advice: adviceFor(causes, certainty, world),
  };
}
