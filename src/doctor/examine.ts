import { exportStack } from "../pulumi/export-stack";
import { diagnose, finding, pinOf, secondCopy } from "./diagnose";
import { Files, shown, shownPlace } from "./files";
import { pluginOverride, pluginsOnDisk, pluginsRequested } from "./plugins";
import { findProject } from "./project";
import { compareProviders, withExtensions, type ProviderView } from "./providers";
import type { Finding, ProviderReport, Report, Source } from "./report";
import { readStack } from "./stack";
import type { Context, Place, Sighting, Survey } from "./types";

export interface Language {
  /** Nothing, if the program's folder lacks what `needs` names. */
  survey(context: Context): Survey | undefined | Promise<Survey | undefined>;
  readonly needs: string;
}

/** Each is loaded, with its parsers, only for a project in that language. */
export const LANGUAGES = new Map<string | undefined, () => Promise<Language>>([
  ["nodejs", () => import("./languages/node.js")],
  ["bun", () => import("./languages/node.js")],
  ["python", () => import("./languages/python.js")],
  ["go", () => import("./languages/go.js")],
  ["dotnet", () => import("./languages/dotnet.js")],
  ["java", () => import("./languages/java.js")],
  ["yaml", () => import("./languages/yaml.js")],
]);
const NOTHING: Survey = { manager: "", declared: [], locked: [], installed: [], pin: () => ({}) };
const PREBUILT =
  "Pulumi.yaml names a prebuilt binary, which keeps the versions that it was built with. Only its sources were read.";

export async function examine(
  directory: string,
  stackName: string | undefined,
  env: NodeJS.ProcessEnv,
  read = exportStack,
): Promise<Report> {
  const files = new Files();
  const project = findProject(directory, files);
  const context = { project, files, env };
  const language = await LANGUAGES.get(project.runtime)?.();
  const surveyed = await language?.survey(context);
  const survey = withExtensions(surveyed ?? NOTHING);
  if (!surveyed && !files.unreadable.length) {
    const runtimes = [...LANGUAGES.keys()].join(", ");
    if (language) files.refuse({ path: project.programDirectory }, `it holds no ${language.needs}`);
    else files.refuse({ path: project.file ?? project.root }, `its runtime is none of ${runtimes}`);
  }
  // The CLI would hang on a pipe, or swell on an alias bomb, where the doctor only refused it.
  const mayAsk = survey.aboutOnlyReads && !files.unreadable.length;
  const [stack, requested] = await Promise.all([
    readStack(context, stackName, read),
    mayAsk ? pluginsRequested(context) : [],
  ]);
  const views = compareProviders(survey, stack, requested, pluginsOnDisk(context));

  const { unread } = stack;
  const unreadable = (what: string, reason: string, place?: Place, advice?: string): Finding => {
    const message = `${what} could not be read: ${reason}.`;
    return finding({ kind: "unreadable", level: "unknown", message, place, fix: { advice } });
  };
  const findings = [
    ...files.unreadable.map((file) =>
      unreadable(shown(file.path) === "." ? file.path : shownPlace(file), file.reason, file),
    ),
    ...(unread?.isError ? [unreadable("The stack", unread.reason, undefined, unread.remedy)] : []),
    ...views.flatMap((view) => diagnose({ view, survey, isStackRead: !unread })),
    ...(survey.copies ?? []).map((copy) => secondCopy(copy, survey)),
  ];
  const levels = ["block", "unknown", "warning"] as const;
  const ranges = views.filter(({ own }) => own.length).map((view) => [view.name, pinOf(view)] as const);
  return {
    version: 1,
    verdict: (["block", "unknown"] as const).find((level) => findings.some((found) => found.level === level)) ?? "pass",
    project: {
      directory: project.root,
      runtime: language ? (project.runtime ?? null) : null,
      packageManager: survey.manager || null,
    },
    stack: { name: stack.name ?? null, read: !unread, reason: unread?.reason ?? null },
    providers: views.map(toReport),
    findings: findings.sort((a, b) => levels.indexOf(a.level) - levels.indexOf(b.level)),
    notes: [
      unread && !unread.isError && `No stack was read: ${unread.reason}. ${unread.remedy ?? ""}`.trim(),
      project.option("binary") && PREBUILT,
      ...(survey.notes ?? []),
      ...views.map(({ name }) => pluginOverride(context, name)),
    ].filter((note) => typeof note === "string"),
    pin: ranges.length ? { "provider-version-in-range": { ranges: Object.fromEntries(ranges) } } : null,
  };
}

function toReport(view: ProviderView): ProviderReport {
  const { name, deployed, declared, locked, installed, copies, requested, plugins, next } = view;
  const sources = (sightings: readonly Sighting[]): Source[] =>
    sightings.map(({ text, sdk, path, line }) => ({ version: text, sdk, path, line: line ?? null }));
  return {
    name,
    deployed,
    declared: sources(declared),
    locked: sources(locked),
    installed: sources([...installed, ...copies]),
    requested: requested.map(({ text }) => text),
    plugins: plugins.map(({ text, path }) => ({ version: text, path })),
    next: sources(next),
  };
}
