import path from "node:path";
import { exists, findIn, findUp, shown, shownPlace, type Files } from "../files";
import { at, listAt, parseToml } from "../formats/data";
import {
  normalName,
  parsePyproject,
  parsePythonLock,
  parseRequirements,
  parseUvOverrides,
  type Requirement,
} from "../formats/python-files";
import { distinct, extensionBase, pluginField, sdkNamed } from "../names";
import { asArgument } from "../shell";
import type { Context, Copy, Fix, Sdk, Sighting, Survey } from "../types";
import { byVersion, exactSpec } from "../versions";
import { pipEnvironment, poetryEnvironment, uvEnvironment, type Environment } from "./python-environment";
import { isMember } from "./workspace";

type Located = Requirement & { readonly path: string };

export const needs = "requirements.txt or pyproject.toml";

export async function survey(context: Context): Promise<Survey> {
  const { project, files } = context;
  const start = project.programDirectory;
  const chosen = project.option("toolchain")?.toLowerCase() ?? "auto";
  const nearest = findUp(start, "pyproject.toml");
  const uvRoot = nearest && uvWorkspace(path.dirname(nearest), files);
  const lockOf = (tool: string): string | undefined =>
    tool === "uv" && uvRoot ? findIn(uvRoot, "uv.lock") : findUp(start, `${tool}.lock`);
  const toolchain = chosen === "auto" ? ["uv", "poetry"].find((tool) => findUp(start, `${tool}.lock`)) : chosen;
  const manager = toolchain === "uv" || toolchain === "poetry" ? toolchain : "pip";
  const requirementsFile = findIn(start, "requirements.txt") ?? findIn(project.root, "requirements.txt");
  const manifest = (manager === "pip" ? requirementsFile : undefined) ?? nearest ?? requirementsFile;
  const lockFile = manager === "pip" ? undefined : lockOf(manager);
  const home = path.dirname(manifest ?? path.join(start, "requirements.txt"));
  const uvHome = uvRoot ?? (lockFile ? path.dirname(lockFile) : home);
  const environment =
    manager === "pip"
      ? await pipEnvironment(context)
      : manager === "uv"
        ? await uvEnvironment(context, uvHome)
        : await poetryEnvironment(context, home);

  const readAll = (file: string | undefined, parse: (text: string) => Requirement[]): Located[] =>
    file ? (files.read(file, parse) ?? []).map((requirement) => ({ ...requirement, path: file })) : [];
  const listed =
    manifest && manifest === requirementsFile
      ? readRequirements(manifest, files)
      : { wanted: readAll(manifest, parsePyproject), constraints: [] };
  const { installed, copies } = readInstalled(environment, files);
  const asSdks = (requirements: readonly Located[]): Sighting[] =>
    requirements.flatMap(({ name, ...found }) => {
      const provider = (installed.find(({ sdk }) => sdk === name) ?? sdkNamed("python", name))?.provider;
      return provider ? [{ ...found, provider, sdk: name }] : [];
    });
  const overrides = manager === "uv" ? readAll(path.join(uvHome, "pyproject.toml"), parseUvOverrides) : [];
  const declared = asSdks(listed.wanted.map((wanted) => overrides.find(({ name }) => name === wanted.name) ?? wanted));
  // A constraints file is pip's lock file, though it may name packages that nothing needs.
  const locked = asSdks([...readAll(lockFile, parsePythonLock), ...listed.constraints]).filter(
    ({ sdk }) => lockFile ?? [...declared, ...installed].some((used) => used.sdk === sdk),
  );
  const found = { manager, declared, locked, installed, copies, notes: [describe(environment, context)] };

  const add = ({ sdk }: Sdk, version: string): Fix => ({
    commands: [[manager, "add", `${sdk}==${version}`]],
    cwd: home,
  });
  if (manager === "poetry") return { ...found, install: { commands: [["poetry", "install"]], cwd: home }, pin: add };
  // Pulumi runs `uv sync` before the program, so uv's environment is never stale.
  if (manager === "uv") {
    const pin = (sdk: Sdk, version: string): Fix => {
      const override = overrides.find(({ name }) => name === sdk.sdk);
      const advice =
        override && `Write ${sdk.sdk}==${version} under override-dependencies in ${shown(override.path)}, then run:`;
      return { ...add(sdk, version), advice };
    };
    return { ...found, pin };
  }
  const pipInstall = (...what: string[]): string[][] => [
    ...(environment.folder && !exists(environment.folder)
      ? [["pulumi", "install", "--cwd", asArgument(project.root)]]
      : []),
    [environment.folder ? asArgument(environment.python) : environment.python, "-m", "pip", "install", ...what],
  ];
  return {
    ...found,
    install: {
      commands: manifest && manifest === requirementsFile ? pipInstall("-r", asArgument(manifest)) : pipInstall(home),
    },
    pin: ({ sdk }, version) => {
      const places = [...declared, ...locked]
        .filter((wanted) => wanted.sdk === sdk && wanted.version !== version)
        .map(shownPlace);
      const isPinned = declared.some((wanted) => wanted.sdk === sdk) && !places.length;
      const where = places.join(" and ") || shown(manifest ?? path.join(home, "requirements.txt"));
      return {
        advice: isPinned ? undefined : `Write ${sdk}==${version} in ${where}, then run:`,
        commands: pipInstall(`${sdk}==${version}`),
      };
    },
  };
}

/** The top of the uv workspace that `home` is a member of. Only its lock file counts. */
function uvWorkspace(home: string, files: Files): string | undefined {
  const file = findUp(path.dirname(home), "pyproject.toml");
  const workspace = file && at(files.read(file, parseToml), "tool", "uv", "workspace");
  if (!file || !workspace) return undefined;
  const lists = (key: string): boolean => isMember(path.dirname(file), home, listAt(workspace, key));
  return lists("members") && !lists("exclude") ? path.dirname(file) : undefined;
}

function describe({ folder, python, chosenBy, sites }: Environment, { env }: Context): string {
  if (!folder && !sites.length) return "No Python environment was found.";
  if (!folder) return `The program runs in no virtualenv, but with the ${python} that ${chosenBy} gives.`;
  const active = env.VIRTUAL_ENV && path.resolve(env.VIRTUAL_ENV);
  const ignored = active && active !== folder ? ` Pulumi does not use the active one, ${shown(active)}.` : "";
  const missing = exists(folder) ? "" : ", which does not exist yet";
  return `The program runs in the virtualenv ${shown(folder)}, chosen by ${chosenBy}${missing}.${ignored}`;
}

function readRequirements(first: string, files: Files): { wanted: Located[]; constraints: Located[] } {
  const wanted: Located[] = [];
  const constraints: Located[] = [];
  const queue = [{ file: first, isConstraint: false }];
  const seen = new Set<string>();
  for (const { file, isConstraint } of queue) {
    const identity = files.realPath(file) ?? file;
    if (seen.has(identity)) continue;
    seen.add(identity);
    const { requirements = [], includes = [] } = files.read(file, parseRequirements) ?? {};
    for (const requirement of requirements) (isConstraint ? constraints : wanted).push({ ...requirement, path: file });
    for (const { target, line, ...kind } of includes) {
      const included = path.resolve(path.dirname(file), target);
      if (!target.includes("://") && exists(included))
        queue.push({ file: included, isConstraint: isConstraint || kind.isConstraint });
      else files.refuse({ path: file, line }, "it includes a URL, or a file that does not exist");
    }
  }
  return { wanted, constraints };
}

/** A Python SDK asks the engine for the version in its package's metadata, whose folder is named after it. */
function readInstalled({ sites }: Environment, files: Files): { installed: Sighting[]; copies: Copy[] } {
  const all = distinct(sites, (site) => files.realPath(site) ?? site).flatMap((site) =>
    files
      .list(site)
      .flatMap((entry): Sighting[] => {
        const [, name, version = ""] =
          /^([\w.]*pulumi[\w.]*)-([^-]+)(?:-py[\d.]+)?\.(?:dist|egg)-info$/i.exec(entry) ?? [];
        if (!name) return [];
        const plugin = files.json(path.join(site, name.toLowerCase(), "pulumi-plugin.json"));
        const provider = pluginField(plugin, "name") ?? sdkNamed("python", normalName(name))?.provider;
        const base = extensionBase(plugin);
        const found = { sdk: normalName(name), path: path.join(site, entry), isExtension: base !== undefined };
        return provider && at(plugin, "resource") !== false
          ? [{ provider, ...found, ...exactSpec(base ?? version) }]
          : [];
        // Of two in one folder Python may take either, so the lower one counts.
      })
      .sort(byVersion),
  );
  const installed = distinct(all, ({ sdk }) => sdk);
  const fix = { advice: "Delete the virtualenv and install it afresh, or uninstall the copy that you do not want." };
  return { installed, copies: all.filter((found) => !installed.includes(found)).map((found) => ({ ...found, fix })) };
}
