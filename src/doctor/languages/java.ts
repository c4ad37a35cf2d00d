import os from "node:os";
import path from "node:path";
import { exists, findIn, findUp, shown, shownPlace, type Files } from "../files";
import { expand } from "../formats/data";
import { parseBuildScript, parseCatalog, parseGradleLock, parseProperties, type Artifact } from "../formats/gradle";
import { lineOf, parseXml, select, valueOf, type Element } from "../formats/xml";
import { distinct, sdkNamed } from "../names";
import type { Context, Sighting, Survey } from "../types";
import { admits, byVersion, exactSpec, intervalSpec } from "../versions";

type Located = Artifact & { readonly path: string };
const MOST_PARENTS = 20;

export const needs = "pom.xml or build.gradle";

export function survey({ project, files, env }: Context): Survey | undefined {
  const cwd = project.programDirectory;
  const pom = findIn(cwd, "pom.xml");
  const script = ["", "app"]
    .map((folder) => findIn(path.join(cwd, folder), "build.gradle.kts", "build.gradle"))
    .filter((file) => file !== undefined);
  const isMaven = pom !== undefined && !(script.length && project.option("use-executor")?.includes("gradle"));
  if (!isMaven && !script.length) return undefined;

  const declared = asSdks(isMaven ? readMaven(pom, files) : script.flatMap((file) => readGradle(file, files)));
  const lockFiles = isMaven ? [] : script.map((file) => path.join(path.dirname(file), "gradle.lockfile"));
  const locked = asSdks(lockFiles.flatMap((file) => located(file, files.read(file, parseGradleLock))));
  // The build tool's cache is shared by all projects: the highest version in it that this one allows is the one last built with.
  const gradleCache = path.join(
    env.GRADLE_USER_HOME || path.join(os.homedir(), ".gradle"),
    "caches/modules-2/files-2.1",
  );
  const next = distinct([...locked, ...declared], ({ sdk }) => sdk);
  const installed = next.flatMap((wanted) => {
    const folder = isMaven
      ? path.join(os.homedir(), ".m2/repository", ...wanted.sdk.split(/[.:]/))
      : path.join(gradleCache, ...wanted.sdk.split(":"));
    return files
      .list(folder)
      .map((name) => ({
        provider: wanted.provider,
        sdk: wanted.sdk,
        ...exactSpec(name),
        path: path.join(folder, name),
      }))
      .filter(({ version }) => version && wanted.range && admits(wanted, version))
      .sort(byVersion)
      .slice(-1);
  });
  return {
    manager: isMaven ? "Maven" : "Gradle",
    declared,
    locked,
    installed,
    next,
    notes: [!locked.length && "A provider that only another library depends on is not seen without a lock file."],
    pin: ({ sdk }, version) => {
      const place = declared.find((wanted) => wanted.sdk === sdk);
      const advice = `Set the version of ${sdk} to ${version} in ${place ? shownPlace(place) : shown(script[0] ?? cwd)}`;
      const lock = locked.find((held) => held.sdk === sdk);
      if (!lock) return { advice: `${advice}.` };
      const gradle = exists(path.join(cwd, "gradlew")) ? `.${path.sep}gradlew` : "gradle";
      const task = path.dirname(lock.path) === cwd ? "dependencies" : ":app:dependencies";
      return { advice: `${advice}, then run:`, commands: [[gradle, task, "--update-locks", sdk]], cwd };
    },
  };
}

function located(file: string, artifacts: readonly Artifact[] = []): Located[] {
  return artifacts.map((artifact) => ({ ...artifact, path: file }));
}

/** One for each SDK, preferring an entry that gives a version. */
function asSdks(artifacts: readonly Located[]): Sighting[] {
  const ranked = artifacts.toSorted((a, b) => Number(!a.version) - Number(!b.version));
  return distinct(ranked, ({ name }) => name).flatMap(({ name, version, ...place }) => {
    const sdk = sdkNamed("java", name);
    return sdk ? [{ ...sdk, ...intervalSpec(version), ...place }] : [];
  });
}

function readMaven(first: string, files: Files): Located[] {
  const poms: { file: string; root: Element | undefined }[] = [];
  for (let file: string | undefined = first; file && poms.length < MOST_PARENTS;) {
    const root: Element | undefined = files.read(file, parseXml);
    poms.push({ file, root });
    const [parent] = select(root, "parent");
    const relative: string | undefined = parent && (valueOf(parent, "relativePath") ?? "..");
    file = relative
      ? path.resolve(path.dirname(file), relative, relative.endsWith(".xml") ? "" : "pom.xml")
      : undefined;
  }
  const property = (name: string): string | undefined =>
    poms.map(({ root }) => select(root, "properties", name)[0]?.text.trim()).find(Boolean);
  const artifacts = (...section: string[]): Located[] =>
    poms.flatMap(({ file, root }) =>
      select(root, ...section, "dependencies", "dependency").map((element) => {
        const [group, artifact, version = ""] = ["groupId", "artifactId", "version"].map((key) =>
          expand(valueOf(element, key) ?? "", /\$\{([\w.-]+)\}/g, property),
        );
        return {
          name: `${group}:${artifact}`,
          version,
          path: file,
          line: lineOf(select(element, "version")[0] ?? element),
        };
      }),
    );
  const used = artifacts();
  const names = new Set(used.map(({ name }) => name));
  return [...used, ...artifacts("dependencyManagement").filter(({ name }) => names.has(name))];
}

function readGradle(file: string, files: Files): Located[] {
  const folder = path.dirname(file);
  const script = files.read(file, parseBuildScript);
  const [propertiesFile, catalogFile] = [
    findUp(folder, "gradle.properties"),
    findUp(folder, "gradle/libs.versions.toml"),
  ];
  const variables = new Map([
    ...((propertiesFile && files.read(propertiesFile, parseProperties)) || []),
    ...(script?.variables ?? []),
  ]);
  const fill = (version: string): string =>
    expand(version.replace(/\$(\w+)/g, "${$1}"), /\$\{(?:\w+\.)*(\w+)\}/g, (name) => variables.get(name));
  return [
    ...located(
      file,
      script?.artifacts.map((artifact) => ({ ...artifact, version: fill(artifact.version) })),
    ),
    ...(catalogFile ? located(catalogFile, files.read(catalogFile, parseCatalog)) : []),
  ];
}
