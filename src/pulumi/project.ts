import * as fs from "node:fs";
import * as path from "node:path";
import { CannotJudge } from "../model/errors";
import { quoted } from "../model/escape";
import { LIMITS } from "../model/limits";
import { isRecord, knownText, valueAt, type Properties } from "../model/values";
import { parseYaml } from "../model/yaml";
import { decodeText, readSmallFile } from "../os/files";

export const PROJECT_VARIABLE = "HOLDFAST_PROJECT_DIR";
/** In the order in which the CLI prefers them. */
const FILE_NAMES = ["Pulumi.json", "Pulumi.yaml", "Pulumi.yml"];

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
    if (file && nameIn(readProject(file)) === name) return { cwd: named.folder, file };
    throw new CannotJudge(
      `${named.by} names no folder of the project ${quoted(name)}`,
      "Give it the absolute path of the folder with the project's Pulumi.yaml.",
    );
  }
  // This variable outranks both Pulumi.yaml and the login, so any folder will do, unless the URL is relative to one.
  if (/^(?!file:)\w+:\/\/|^file:\/\/[/~]|^file:\/\/[A-Za-z]:/.test(env.PULUMI_BACKEND_URL ?? ""))
    return { cwd: process.cwd(), file: undefined };
  throw new CannotJudge(
    "the project's folder was not found",
    `Set ${PROJECT_VARIABLE}, or the setting projectDirectory, to the folder with Pulumi.yaml.`,
  );
}

function statsOf(file: string): fs.Stats | undefined {
  try {
    return fs.statSync(file);
  } catch {
    return undefined;
  }
}

/** Above a folder that is not there may lie another project. */
export function projectFileAbove(start: string): string | undefined {
  if (!statsOf(start)?.isDirectory()) return undefined;
  for (let folder = path.resolve(start); ; folder = path.dirname(folder)) {
    const file = FILE_NAMES.map((name) => path.join(folder, name)).find(
      (candidate) => statsOf(candidate)?.isDirectory() === false,
    );
    if (file || folder === path.dirname(folder)) return file;
  }
}

/** What a project file says about a run. A YAML program can be large, so it is parsed only if it may have one of these. */
export function projectOptions({ file }: Project): { programFolder: string | undefined; refreshes: boolean } {
  const project = file === undefined ? undefined : readProject(file, /(?<![\w./-])(main|refresh)["']?\s*:/);
  if (file === undefined || !project) return { programFolder: undefined, refreshes: false };
  const main = path.resolve(path.dirname(file), knownText(project.main) ?? ".");
  return {
    programFolder: statsOf(main)?.isFile() ? path.dirname(main) : main,
    refreshes: valueAt(project, "options", "refresh") === "always",
  };
}

export function projectNameAbove(folder: string): string | undefined {
  const file = projectFileAbove(folder);
  return file && nameIn(readProject(file));
}

/** YAML reads `name: 2024` as a number. */
export function nameIn(project: Properties | undefined): string | undefined {
  return typeof project?.name === "number" ? String(project.name) : knownText(project?.name);
}

/** Nothing, if it cannot be read. */
export function readProject(file: string, onlyIf = /^/): Properties | undefined {
  const read = readSmallFile(file, LIMITS.smallFileBytes);
  if (!read || "why" in read) return undefined;
  const text = decodeText(read.bytes);
  const parsed = onlyIf.test(text) ? parseYaml(text) : { document: {} };
  const document = parsed && (parsed.document ?? {});
  return isRecord(document) ? document : undefined;
}

/** The provider plugins that a project file puts in place of the installed ones. */
export function projectPlugins(file: string | undefined): { name: string; version?: string; folder: string }[] {
  const listed = file && valueAt(readProject(file, /(?<![\w./-])plugins["']?\s*:/), "plugins", "providers");
  return (Array.isArray(listed) ? listed : []).flatMap((plugin) => {
    const [name, version, folder] = ["name", "version", "path"].map((key) => knownText(valueAt(plugin, key)));
    return file && name && folder ? [{ name, version, folder: path.resolve(path.dirname(file), folder) }] : [];
  });
}
