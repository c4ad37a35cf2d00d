import os from "node:os";
import path from "node:path";
import { exists, findIn, shown, shownPlace, type Files } from "../files";
import { expand } from "../formats/data";
import { parseGradleLock } from "../formats/gradle";
import { lineOf, parseXml, select, valueOf, type Element } from "../formats/xml";
import { distinct, sdkNamed } from "../names";
import type { Context, Sighting, Survey } from "../types";
import { admits, byVersion, exactSpec, intervalSpec } from "../versions";
import { located, readBuild, type Located } from "./gradle";

const MOST_PARENTS = 20;

export const needs = "pom.xml or build.gradle";

export function survey({ project, files, env }: Context): Survey | undefined {
  const cwd = project.programDirectory;
  const pom = findIn(cwd, "pom.xml");
  const build = !pom || project.option("use-executor")?.includes("gradle") ? readBuild(cwd, files) : undefined;
  const programs = build?.programs ?? (pom ? [{ folder: cwd, name: "", artifacts: readMaven(pom, files) }] : []);
  if (!programs.length) return undefined;

  const each = programs.map(({ folder, name, artifacts }) => {
    const lockFile = path.join(folder, "gradle.lockfile");
    const locked = build ? asSdks(located(lockFile, files.read(lockFile, parseGradleLock))) : [];
    const declared = asSdks(artifacts);
    return { name, declared, locked, next: distinct([...locked, ...declared], ({ sdk }) => sdk) };
  });
  const all = (key: "declared" | "locked" | "next"): Sighting[] =>
    distinct(
      each.flatMap((program) => program[key]),
      ({ sdk, text }) => `${sdk} ${text}`,
    );
  const declared = all("declared");
  const locked = all("locked");
  const next = all("next");
  // The build tool's cache is shared by all projects: the highest version in it that this one allows is the one last built with.
  const gradleCache = path.join(
    env.GRADLE_USER_HOME || path.join(os.homedir(), ".gradle"),
    "caches/modules-2/files-2.1",
  );
  const installed = next.flatMap((wanted) => {
    const folder = !build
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
    manager: build ? "Gradle" : "Maven",
    declared,
    locked,
    installed,
    next,
    notes: [!locked.length && "A provider that only another library depends on is not seen without a lock file."],
    pin: ({ sdk }, version) => {
      const places = declared.filter((wanted) => wanted.sdk === sdk).map(shownPlace);
      const advice = `Set the version of ${sdk} to ${version} in ${places.join(" and ") || shown(cwd)}`;
      const holder = each.find((program) => program.locked.some((held) => held.sdk === sdk));
      if (!build || !holder) return { advice: `${advice}.` };
      const gradle = exists(path.join(build.root, "gradlew")) ? `.${path.sep}gradlew` : "gradle";
      const task = holder.name ? `${holder.name}:dependencies` : "dependencies";
      return { advice: `${advice}, then run:`, commands: [[gradle, task, "--update-locks", sdk]], cwd: build.root };
    },
  };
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
