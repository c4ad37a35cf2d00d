// The doctor's remedy for a lower version, for a finding to print.
import type { Sources } from "../model/questions";
import { LANGUAGES } from "./examine";
import { Files } from "./files";
import { providerKey } from "./names";
import { findProject } from "./project";
import { withExtensions } from "./providers";
import { commandLine } from "./shell";

/** The lines that get a version of a provider's SDK, as typed in `folder`. Nothing, if the project's files do not name it. */
export async function installFix(
  folder: string,
  { package: name, version }: Parameters<NonNullable<Sources["install"]>>[0],
  env: NodeJS.ProcessEnv,
): Promise<string[] | undefined> {
  const files = new Files();
  const project = findProject(folder, files);
  const language = await LANGUAGES.get(project.runtime)?.();
  const survey = await language?.survey({ project, files, env });
  const sdk = [...(survey?.declared ?? []), ...(survey?.installed ?? [])].find(
    ({ provider }) => providerKey(provider) === providerKey(name),
  );
  if (!survey || !sdk) return undefined;

  // The doctor spells paths from the working folder, and a pack's is its own.
  const own = process.cwd();
  process.chdir(folder);
  try {
    const fix = withExtensions(survey).pin(sdk, version);
    return [fix.advice, commandLine(fix)].filter((line) => line !== undefined);
  } finally {
    process.chdir(own);
  }
}
