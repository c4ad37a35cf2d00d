import path from "node:path";
import { findIn, findUp, upFrom, type Files } from "../files";
import { expand } from "../formats/data";
import { parseBuildScript, parseCatalog, parseProperties, parseSettings, type Artifact } from "../formats/gradle";
import { distinct } from "../names";
import { byVersion, intervalSpec } from "../versions";

export type Located = Artifact & { readonly path: string };

/** A project of the build that Pulumi runs. */
export interface Program {
  readonly folder: string;
  /** As Gradle names it: `:infra`, or "" for the root. */
  readonly name: string;
  readonly artifacts: readonly Located[];
}

/** Pulumi runs Gradle in the folder of settings.gradle. From there `run` reaches every subproject, and from below only that one. */
export function readBuild(start: string, files: Files): { root: string; programs: Program[] } | undefined {
  const settingsFile = findUp(start, "settings.gradle", "settings.gradle.kts");
  const root = settingsFile ? path.dirname(settingsFile) : start;
  const included = (settingsFile && files.read(settingsFile, parseSettings)) || [];
  const ownName = ["", ...path.relative(root, start).split(path.sep).filter(Boolean)].join(":");
  const named = [{ name: "", folder: "." }, ...included, { name: ownName, folder: start }];
  const projects = distinct(named, ({ name }) => name).flatMap(({ name, folder }) => {
    const project = readProject(path.resolve(root, folder), root, files);
    return project ? { ...project, name } : [];
  });
  const reached = projects.filter(({ name }) => !ownName || name === ownName);
  const applications = reached.filter(({ isApplication }) => isApplication);
  const programs = (applications.length ? applications : reached).map((program): Program => {
    const used = new Set([program]);
    for (const { uses } of used) for (const other of projects) if (uses.includes(other.name)) used.add(other);
    // Gradle settles a conflict on the highest version.
    const artifacts = [...used]
      .flatMap((project) => project.artifacts)
      .sort((a, b) => byVersion(intervalSpec(b.version), intervalSpec(a.version)));
    return { folder: program.folder, name: program.name, artifacts };
  });
  if (!programs.length) return undefined;

  const catalogFile = findUp(root, "gradle/libs.versions.toml");
  const catalog = catalogFile ? located(catalogFile, files.read(catalogFile, parseCatalog)) : [];
  return { root, programs: programs.map((program) => ({ ...program, artifacts: [...program.artifacts, ...catalog] })) };
}

export function located(file: string, artifacts: readonly Artifact[] = []): Located[] {
  return artifacts.map((artifact) => ({ ...artifact, path: file }));
}

interface Project {
  readonly folder: string;
  readonly artifacts: readonly Located[];
  readonly uses: readonly string[];
  readonly isApplication: boolean;
}

/** A project inherits the variables of those above it, and what they declare for their subprojects. */
function readProject(folder: string, root: string, files: Files): Project | undefined {
  const chain = [
    ...new Set([
      root,
      ...upFrom(folder)
        .filter((place) => place.startsWith(root))
        .reverse(),
      folder,
    ]),
  ];
  const variables = new Map<string, string>();
  const scripts = chain.flatMap((place) => {
    const file = findIn(place, "build.gradle", "build.gradle.kts");
    const script = file && files.read(file, parseBuildScript);
    const properties = files.read(path.join(place, "gradle.properties"), parseProperties) ?? [];
    for (const [name, value] of [...properties, ...(script ? script.variables : [])]) variables.set(name, value);
    return script ? { ...script, file, isOwn: place === folder } : [];
  });
  if (!scripts.length) return undefined;
  const fill = (version: string): string =>
    expand(version.replace(/\$([\w.]*\w)/g, "${$1}"), /\$\{(?:\w+\.)*(\w+)\}/g, (name) => variables.get(name));
  const artifacts = scripts.flatMap(({ file, isOwn, artifacts: all }) =>
    all
      .filter(({ isShared }) => isOwn || isShared)
      .map(({ name, version, line }) => ({ name, version: fill(version), line, path: file })),
  );
  const own = scripts.find(({ isOwn }) => isOwn);
  return { folder, artifacts, uses: own?.uses ?? [], isApplication: own?.isApplication ?? false };
}
