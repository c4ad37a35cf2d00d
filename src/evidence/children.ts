import { appendFileSync } from "node:fs";
import * as path from "node:path";
import { CannotJudge } from "../model/errors";
import type { Sources, Topics } from "../model/questions";
import { CALL_VARIABLE, EXCLUDE_FILE, NESTED_VARIABLE } from "../pulumi/environment";
import { isInline, previewAgain } from "../pulumi/second-preview";
import type { Invocation } from "../pulumi/invocation";

export function childrenSource(invocation: Invocation): Sources {
  const children: Sources["children"] = (about, signal) => previewChildren(invocation, about, signal);
  // A second preview starts no third.
  return invocation.env[NESTED_VARIABLE] === "children" ? {} : { children };
}

/** An excluded resource keeps its deployed outputs, so what is made from them is known and a chart can render. */
async function previewChildren(
  invocation: Invocation,
  { exclude }: Topics["children"]["question"],
  signal: AbortSignal,
): Promise<Topics["children"]["answer"]> {
  const { commandLine, env } = invocation;
  // The first cannot be combined with --exclude, and the second would exclude the children too.
  if (commandLine?.isTargeted || commandLine?.isOn("exclude-dependents"))
    throw new CannotJudge("the run has targets of its own");
  const call = env[CALL_VARIABLE];
  if (call && isInline(invocation)) {
    if (exclude.length)
      appendFileSync(path.join(call, EXCLUDE_FILE), exclude.map((urn) => `${JSON.stringify(urn)}\n`).join(""));
    return "deferred";
  }
  const flags = exclude.map((urn) => `--exclude=${urn}`);
  const log = await previewAgain(invocation, { purpose: "children", flags, signal });
  if (log.errors.length) throw new CannotJudge("a second preview fails");
  return { continued: [...log.continued], parents: [...log.parents] };
}
