import { once } from "../model/collections";
import { languageOf, type ProgramKind } from "../model/language";
import { valueAt } from "../model/values";
import type { Invocation } from "./invocation";
import { readProject } from "./project";

/** A YAML program can be large, so its file is parsed only for a finding. */
export function programKind({ project, commandLine }: Invocation): ProgramKind {
  const language = once(() => {
    const runtime = project.file && readProject(project.file)?.runtime;
    return languageOf(valueAt(runtime, "name") ?? runtime);
  });
  return { language, isInline: Boolean(commandLine?.values("client").length) };
}
