import fs from "node:fs";
import path from "node:path";
import { CannotJudge } from "../model/errors";
import { exists, findUp, upFrom, type Files } from "./files";
import { textAt } from "./formats/data";
import type { Project } from "./types";

/** What gives a program's language away where no Pulumi.yaml says it. */
const TELLTALES: readonly (readonly [runtime: string, file: RegExp])[] = [
  ["python", /^(requirements\.txt|pyproject\.toml)$/],
  ["go", /^go\.mod$/],
  ["dotnet", /\.(cs|fs|vb)proj$/],
  ["java", /^(pom\.xml|build\.gradle(\.kts)?)$/],
  ["nodejs", /^package\.(json|yaml)$/],
];

function isFolder(folder: string): boolean {
  try {
    return fs.statSync(folder).isDirectory();
  } catch {
    return false;
  }
}

/** Finds the project in or above `directory`, as Pulumi does. */
export function findProject(directory: string, files: Files): Project {
  if (!isFolder(directory)) {
    const problem = exists(directory) ? `${directory} is not a folder` : `there is no folder ${directory}`;
    throw new CannotJudge(problem, "Name the folder that holds Pulumi.yaml.");
  }
  const start = files.realPath(directory) ?? path.resolve(directory);
  const file = findUp(start, "Pulumi.json", "Pulumi.yaml", "Pulumi.yml");
  const root = file ? path.dirname(file) : start;
  const document = file && files.yaml(file);

  const main = path.resolve(root, textAt(document, "main") ?? ".");
  const programDirectory = upFrom(main).find(isFolder) ?? root;
  const names = files.list(programDirectory);
  const guess = TELLTALES.find(([, telltale]) => names.some((name) => telltale.test(name)))?.[0];
  const runtime = textAt(document, "runtime") ?? textAt(document, "runtime", "name") ?? guess;
  // JavaScript is built into `main`, and the files that give its versions are there before the build.
  if (file && !isFolder(path.dirname(main)) && runtime !== "nodejs" && runtime !== "bun")
    files.refuse({ path: file }, "its `main` names a folder that does not exist");
  if (!file && !runtime)
    throw new CannotJudge(
      `there is no Pulumi.yaml in ${start} or above it`,
      "Run this in a Pulumi project, or name its folder.",
    );
  const option = (name: string): string | undefined => textAt(document, "runtime", "options", name) || undefined;
  return { root, programDirectory, file, document, runtime, option };
}
