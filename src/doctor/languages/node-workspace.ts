import path from "node:path";
import semver from "semver";
import { askTool } from "../ask-tool";
import { findIn, findUp, upFrom, type Files } from "../files";
import { at, entriesAt, listAt, parseYaml, textAt } from "../formats/data";
import { isBerry } from "../formats/node-locks";
import type { Context } from "../types";
import { dependenciesOf } from "./node-tree";
import { isMember } from "./workspace";

/** Where each package manager keeps its catalogs and its overrides: a file at the top of the workspace, then keys in it. */
const SETTINGS: Readonly<Record<string, Readonly<Record<"catalogs" | "overrides", readonly string[]>>>> = {
  npm: { catalogs: [], overrides: ["package.json overrides"] },
  yarn: { catalogs: [".yarnrc.yml"], overrides: ["package.json resolutions"] },
  pnpm: {
    catalogs: ["pnpm-workspace.yaml"],
    overrides: ["pnpm-workspace.yaml overrides", "package.json pnpm overrides", "package.json resolutions"],
  },
  bun: {
    catalogs: ["package.json workspaces", "package.json"],
    overrides: ["package.json overrides", "package.json resolutions"],
  },
};

/** The top of the workspace that the package in `home` is a member of, if it is one. */
export async function workspaceOf(home: string, context: Context): Promise<string | undefined> {
  const { files } = context;
  const pnpmFile = findUp(home, "pnpm-workspace.yaml");
  if (pnpmFile) {
    const root = path.dirname(pnpmFile);
    if (root === home || isMember(root, home, listAt(files.read(pnpmFile, parseYaml), "packages"))) return root;
  }
  // To a recent Yarn, a lock file starts a project of its own.
  if (files.read(path.join(home, "yarn.lock"), isBerry)) return undefined;
  const roots = upFrom(home)
    .slice(1)
    .map((folder) => ({ folder, members: at(files.json(path.join(folder, "package.json")), "workspaces") }))
    .filter(({ members }) => members);
  const answer = roots.length
    ? await askTool("npm", ["prefix", "--logs-max=0", "--no-update-notifier"], home, context)
    : "";
  return (
    roots.find(({ folder }) => folder === answer?.trim()) ??
    roots.find(({ folder, members }) => isMember(folder, home, [...listAt(members), ...listAt(members, "packages")]))
  )?.folder;
}

/** pnpm can be told to give each member a lock file of its own. */
export function sharesLock(root: string, files: Files): boolean {
  const isOff = (text: string): boolean =>
    /^(shared-workspace-lockfile *=|sharedWorkspaceLockfile:) *false/m.test(text);
  return ![".npmrc", "pnpm-workspace.yaml"].some((name) => files.read(path.join(root, name), isOff));
}

/** What the package manager takes for a dependency, and the file that says so. */
export interface Request {
  readonly spec: string;
  readonly file: string;
}

export interface Workspace {
  readonly root: string;
  readonly manager: string;
  /** The name of the program's own package. */
  readonly member: string | undefined;
  readonly appliesOverrides: boolean;
}

/** An override outranks what package.json asks for, and either may stand for an entry of a catalog. */
export function resolveRequest(name: string, written: Request, workspace: Workspace, files: Files): Request {
  const tables = (kind: "catalogs" | "overrides"): { file: string; table: unknown }[] =>
    (SETTINGS[workspace.manager]?.[kind] ?? []).flatMap((place) => {
      const [fileName = "", ...keys] = place.split(" ");
      const file = findIn(workspace.root, fileName);
      return file
        ? { file, table: at(file.endsWith(".json") ? files.json(file) : files.read(file, parseYaml), ...keys) }
        : [];
    });
  const fromCatalog = (request: Request): Request => {
    if (!request.spec.startsWith("catalog:")) return request;
    const catalog = request.spec.slice("catalog:".length) || "default";
    const entries = tables("catalogs").flatMap(({ file, table }) => {
      const spec =
        textAt(table, "catalogs", catalog, name) ?? (catalog === "default" && textAt(table, "catalog", name));
      return spec ? { spec, file } : [];
    });
    return entries[0] ?? request;
  };

  const asked = fromCatalog(written);
  const overrides = (workspace.appliesOverrides ? tables("overrides") : []).flatMap(({ file, table }) =>
    entriesAt(table).flatMap(([selector, value]) => {
      const spec = textAt(value) ?? textAt(value, ".");
      return spec && selects(selector, name, asked.spec, workspace) ? { selector, spec, file } : [];
    }),
  );
  // A longer selector is the more particular one.
  const [override] = overrides.sort((a, b) => b.selector.length - a.selector.length);
  if (!override) return asked;
  // `$name` stands for what the top package.json asks of `name`.
  const top = dependenciesOf(files.json(path.join(workspace.root, "package.json")), "devDependencies");
  const spec = top.find(([other]) => override.spec === `$${other}`)?.[1] ?? override.spec;
  return fromCatalog({ spec, file: override.file });
}

/** A selector is a name, with the package that depends on it before, or a range after. */
function selects(selector: string, name: string, spec: string, { member, manager }: Workspace): boolean {
  const parent = ["**/", `${member}>`, `${member}/`].find((prefix) => selector.startsWith(prefix)) ?? "";
  const target = selector.slice(parent.length);
  if (!target.startsWith(`${name}@`)) return target === name;
  const range = target.slice(name.length + 1).replace(/^npm:/, "");
  if (range === spec || manager === "yarn") return range === spec;
  return Boolean(semver.validRange(range) && semver.validRange(spec)) && semver.intersects(range, spec);
}
