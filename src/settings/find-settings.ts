// Finds holdfast.json, for the commands that bring their own settings.
import * as fs from "node:fs";
import * as path from "node:path";
import { CannotJudge } from "../model/errors";
import { quoted } from "../model/escape";
import { projectFileAbove } from "../pulumi/project";
import { readConfigFile, SETTINGS_FILE } from "./config-file";

/** What lies at the top of a repository. */
const REPOSITORY_MARKS = [".git", ".hg", ".jj"];
/** Names that people give a file which they mean as the settings. */
const NEARLY = /^\.?holdfast(rc|(rc|[.-]config|[.-]settings)?\.(json[c5]?|ya?ml|toml)(\.txt|\.json)?)$/i;

/** The settings of the project that `folder` is in. With no file they are empty. */
export function readSettings(folder: string): { file: string | undefined; configuration: unknown } {
  const file = findSettingsFile(folder);
  return { file, configuration: file === undefined ? {} : readConfigFile(file) };
}

/** The nearest holdfast.json from the project's folder up to the top of its repository. It refuses one that is nearly that. */
export function findSettingsFile(folder: string): string | undefined {
  const projectFile = projectFileAbove(folder);
  if (!projectFile) return undefined;
  for (const each of foldersToTop(fs.realpathSync(path.dirname(projectFile)))) {
    const file = settingsFileIn(each);
    if (file) return file;
  }
  return undefined;
}

/** Outside a repository, a file further up could be anybody's. */
function foldersToTop(start: string): string[] {
  const folders: string[] = [];
  for (let folder = start; !folders.includes(folder); folder = path.dirname(folder)) {
    folders.push(folder);
    if (REPOSITORY_MARKS.some((mark) => fs.existsSync(path.join(folder, mark)))) return folders;
  }
  return [start];
}

function settingsFileIn(folder: string): string | undefined {
  const file = path.join(folder, SETTINGS_FILE);
  if (fs.existsSync(file)) return file;
  const names = namesIn(folder);
  if (names.includes(SETTINGS_FILE))
    throw new CannotJudge(`cannot use ${quoted(file)}: it is a link that leads to no file`, "Repair it, or remove it.");
  const nearly = names.find((name) => NEARLY.test(name));
  if (nearly === undefined) return undefined;
  throw new CannotJudge(
    `${quoted(path.join(folder, nearly))} looks like settings, but Holdfast reads only ${SETTINGS_FILE}`,
    `Save it as JSON under that name. If it is something else, put a ${SETTINGS_FILE} beside it: {} will do.`,
  );
}

function namesIn(folder: string): string[] {
  try {
    return fs.readdirSync(folder);
  } catch {
    // A folder can be entered without being listed.
    return [];
  }
}
