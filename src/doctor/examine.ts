import { exportStack } from "../pulumi/export-stack";
import { diagnose, finding, pinOf, secondCopy } from "./diagnose";
import { Files, shown, shownPlace } from "./files";
import { surveyDotnet } from "./languages/dotnet";
import { surveyGo } from "./languages/go";
import { surveyJava } from "./languages/java";
import { surveyNode } from "./languages/node";
import { surveyPython } from "./languages/python";
import { surveyYaml } from "./languages/yaml";
import { pluginOverride, pluginsOnDisk, pluginsRequested } from "./plugins";
import { findProject } from "./project";
import { compareProviders, type ProviderView } from "./providers";
import type { ProviderReport, Report, Source } from "./report";
import { readStack } from "./stack";
import type { Context, Sighting, Survey } from "./types";

const LANGUAGES = new Map<string | undefined, { survey(context: Context): Survey | undefined; needs: string }>([
  ["nodejs", { survey: surveyNode, needs: "package.json" }],
  ["bun", { survey: surveyNode, needs: "package.json" }],
  ["python", { survey: surveyPython, needs: "requirements.txt or pyproject.toml" }],
  ["go", { survey: surveyGo, needs: "go.mod" }],
  ["dotnet", { survey: surveyDotnet, needs: ".csproj, .fsproj or .vbproj" }],
  ["java", { survey: surveyJava, needs: "pom.xml or build.gradle" }],
  ["yaml", { survey: surveyYaml, needs: "Pulumi.yaml" }],
]);
const NOTHING: Survey = {
  manager: "",
  declared: [],
  locked: [],
  installed: [],
  copies: [],
  notes: [],
  pin: () => ({}),
};

export async function examine(
  directory: string,
  stackName: string | undefined,
  env: NodeJS.ProcessEnv,
  read = exportStack,
): Promise<Report> {
  const files = new Files();
  const project = findProject(directory, files);
  const context = { project, files, env };
  const language = LANGUAGES.get(project.runtime);
  const survey = language?.survey(context) ?? NOTHING;
  if (survey === NOTHING && !files.unreadable.length) {
    if (language) files.refuse({ path: project.programDirectory }, `it holds no ${language.needs}`);
    else
      files.refuse(
        { path: project.file ?? project.root },
        `its runtime is none of ${[...LANGUAGES.keys()].join(", ")}`,
      );
  }
  // The CLI would hang on a pipe, or swell on an alias bomb, where the doctor only refused it.
  const mayAsk = survey.aboutOnlyReads && !files.unreadable.length;
  const [stack, requested] = await Promise.all([
    readStack(context, stackName, read),
    mayAsk ? pluginsRequested(context) : [],
  ]);
  const views = compareProviders(survey, stack, requested, pluginsOnDisk(context));

  const { unread } = stack;
  const findings = [
    ...files.unreadable.map((file) =>
      finding(
        "unreadable",
        "unknown",
        null,
        `${shown(file.path) === "." ? file.path : shownPlace(file)} could not be read: ${file.reason}.`,
        file,
      ),
    ),
    ...(unread?.isFault
      ? [
          finding("unreadable", "unknown", null, `The stack could not be read: ${unread.reason}.`, undefined, {
            advice: unread.remedy,
          }),
        ]
      : []),
    ...views.flatMap((view) => diagnose({ view, survey, isStackRead: !unread })),
    ...survey.copies.map((copy) => secondCopy(copy, survey)),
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
      ...(unread && !unread.isFault ? [`No stack was read: ${unread.reason}. ${unread.remedy ?? ""}`.trim()] : []),
      ...(project.option("binary")
        ? [
            "Pulumi.yaml names a prebuilt binary, which keeps the versions that it was built with. Only its sources were read.",
          ]
        : []),
      ...survey.notes,
      ...views.flatMap(({ name }) => pluginOverride(context, name) ?? []),
    ],
    pin: ranges.length ? { "provider-version-in-range": { ranges: Object.fromEntries(ranges) } } : null,
  };
}

function toReport({
  name,
  deployed,
  declared,
  locked,
  installed,
  copies,
  requested,
  plugins,
  next,
}: ProviderView): ProviderReport {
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
