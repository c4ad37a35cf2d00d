import os from "node:os";
import path from "node:path";
import { exists, findIn, findUp, shown, shownPlace, type Files } from "../files";
import { parseBuildScript, parseCatalog, parseGradleLock, parseProperties, type Artifact } from "../formats/gradle";
import { expand, parseXml, select, valueOf, type Element } from "../formats/xml";
import { distinct, sdkNamed } from "../names";
import type { Context, Sighting, Survey } from "../types";
import { admits, byVersion, exactSpec, intervalSpec } from "../versions";

type Located = Artifact & { readonly path: string };
const MOST_PARENTS = 20;

export function surveyJava({ project, files, env }: Context): Survey | undefined {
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
  const installed = distinct([...locked, ...declared], ({ sdk }) => sdk).flatMap((wanted) => {
    const [group = "", artifact = ""] = wanted.sdk.split(":");
    const folder = isMaven
      ? path.join(os.homedir(), ".m2", "repository", ...group.split("."), artifact)
      : path.join(
          env.GRADLE_USER_HOME || path.join(os.homedir(), ".gradle"),
          "caches",
          "modules-2",
          "files-2.1",
          group,
          artifact,
        );
    const cached = files.list(folder).map((name) => ({
      provider: wanted.provider,
      sdk: wanted.sdk,
      ...exactSpec(name),
      path: path.join(folder, name),
    }));
    return cached
      .filter(({ version }) => version && wanted.range && admits(wanted, version))
      .sort(byVersion)
      .slice(-1);
  });
  return {
    manager: isMaven ? "Maven" : "Gradle",
    declared,
    locked,
    installed,
    copies: [],
    next: distinct([...locked, ...declared], ({ sdk }) => sdk),
    notes: ["A provider that only another library depends on is not seen without a lock file."].filter(
      () => !locked.length,
    ),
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
  return distinct(
    artifacts.toSorted((a, b) => Number(!a.version) - Number(!b.version)),
    ({ name }) => name,
  ).flatMap(({ name, version, ...place }) => {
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
          line: (select(element, "version")[0] ?? element).line,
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
