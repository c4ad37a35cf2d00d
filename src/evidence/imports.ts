import { CannotJudge } from "../model/errors";
import type { Sources } from "../model/questions";
import { isPreview, NESTED_VARIABLE } from "../pulumi/environment";
import type { EventLog } from "../pulumi/event-log";
import { previewAgain } from "../pulumi/second-preview";
import type { Workplace } from "../pulumi/workplace";

/** Tells an import from a takeover. It is asked only of a resource that would otherwise be blocked. */
export function importsSource(workplace: Workplace): Sources {
  let preview: Promise<EventLog> | undefined;
  return {
    async imports({ urn }, signal) {
      // An enforced pack runs in that second preview too, and leaves the verdict to the one that started it.
      if (workplace.env[NESTED_VARIABLE] === "imports") return true;
      // An update saves an import before it shows the resource to a policy.
      if (!isPreview(workplace.env))
        return (await workplace.readState(signal)).some((each) => each.urn === urn && !each.external);
      const log = await (preview ??= previewAgain(workplace, { purpose: "imports", flags: [], signal }));
      if (!log.declared.has(urn)) throw new CannotJudge("a second preview does not get that far");
      return log.imported.has(urn);
    },
  };
}
