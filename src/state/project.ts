import * as fs from "node:fs";
import * as path from "node:path";
import { CannotJudge } from "../model/errors";
import { LIMITS } from "../model/limits";
import { isRecord, knownText, valueAt, type Properties } from "../model/values";
import { parseYaml } from "../model/yaml";
import { quoted } from "../report/escape";
import { decodeText, readSmallFile } from "./small-file";

export const PROJECT_VARIABLE = "HOLDFAST_PROJECT_DIR";
const FILE_NAMES = ["Pulumi.yaml", "Pulumi.yml", "Pulumi.json"];

/** Where a stack's project is. The CLI must run there, or it takes another backend than the project's. */
export interface Project {
  /** Where the CLI is to run. */
  readonly cwd: string;
  /** Nothing, where only the environment tells the backend. */
  readonly file: string | undefined;
}

export interface Clues {
  readonly name: string;
  /** The folder of the `pulumi` process. */
  readonly engineFolder: string | undefined;
  /** The folder that a setting names, and that setting. */
  readonly named: { readonly folder: string; readonly by: string } | undefined;
  readonly env: NodeJS.ProcessEnv;
}

/** Never guesses: a folder that merely looks right can belong to another backend, with a stack of the same name. */
export function findProject({ name, engineFolder, named, env }: Clues): Project {
  const engineFile = engineFolder === undefined ? undefined : projectFileAbove(engineFolder);
  if (engineFolder !== undefined && engineFile) return { cwd: engineFolder, file: engineFile };
  if (named) {
    const file = path.isAbsolute(named.folder) ? projectFileAbove(named.folder) : undefined;
    if (file && readProject(file).name === name) return { cwd: named.folder, file };
    throw new CannotJudge(`${named.by} names no folder of the project ${quoted(name)}`, "Give it the absolute path of the folder with the project's Pulumi.yaml.");
  }
  // This variable outranks both Pulumi.yaml and the login, so any folder will do, unless the URL is relative to one.
  if (/^(?!file:)\w+:\/\/|^file:\/\/[/~]|^file:\/\/[A-Za-z]:/.test(env.PULUMI_BACKEND_URL ?? "")) return { cwd: process.cwd(), file: undefined };
  throw new CannotJudge("the project's folder was not found", `Set ${PROJECT_VARIABLE}, or the setting projectDirectory, to the folder with Pulumi.yaml.`);
}

function projectFileAbove(start: string): string | undefined {
  for (let folder = path.resolve(start); ; folder = path.dirname(folder)) {
    const file = FILE_NAMES.map((name) => path.join(folder, name)).find((candidate) => fs.existsSync(candidate));
    if (file || folder === path.dirname(folder)) return file;
  }
}

/** What a project file says about a run. A YAML program can be large, so it is parsed only if it mentions one of these. */
export function projectOptions({ file }: Project): { programFolder: string | undefined; refreshes: boolean } {
  if (!file) return { programFolder: undefined, refreshes: false };
  const project = readProject(file, /^"?main"?\s*:|refresh"?\s*:\s*"?always|^\s*\{/m);
  const main = path.resolve(path.dirname(file), knownText(project.main) ?? ".");
  const programFolder = fs.statSync(main, { throwIfNoEntry: false })?.isFile() ? path.dirname(main) : main;
  return { programFolder, refreshes: valueAt(project, "options", "refresh") === "always" };
}

function readProject(file: string, onlyIf = /^/): Properties {
  const read = readSmallFile(file, LIMITS.kubeconfigBytes);
  const text = read && "bytes" in read ? decodeText(read.bytes) : "";
  const document = onlyIf.test(text) ? parseYaml(text)?.document : undefined;
  return isRecord(document) ? document : {};
}
