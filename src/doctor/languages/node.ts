import path from "node:path";
import { findIn, findUp, shown, type Files } from "../files";
import { textAt } from "../formats/data";
import { isBerry, parseNpmLock, parsePnpmLock, parseYarnLock, type NodeLock } from "../formats/node-locks";
import { distinct, sdkNamed } from "../names";
import type { Context, Copy, Sighting, Survey } from "../types";
import { exactSpec, npmSpec } from "../versions";
import { asSdk, dependenciesOf, describeDependent, walkTree, type Installed, type Tree } from "./node-tree";
import { resolveRequest, sharesLock, workspaceOf } from "./node-workspace";

interface Manager {
  readonly name: string;
  readonly locks: readonly string[];
  readonly parse?: (text: string) => NodeLock;
  /** Its commands to install what is locked, and to add one exact version. */
  readonly install: string;
  readonly add: string;
}

const NPM_LOCKS = ["npm-shrinkwrap.json", "package-lock.json"];
const FROZEN = "install --frozen-lockfile";
const NPM: Manager = { name: "npm", locks: NPM_LOCKS, parse: parseNpmLock, install: "ci", add: "install --save-exact" };
/** In the order in which Pulumi looks for their lock files. */
const MANAGERS: readonly Manager[] = [
  { name: "yarn", locks: ["yarn.lock"], parse: parseYarnLock, install: "install --force", add: "add --exact" },
  { name: "pnpm", locks: ["pnpm-lock.yaml"], parse: parsePnpmLock, install: FROZEN, add: "add --save-exact" },
  { name: "bun", locks: ["bun.lock", "bun.lockb"], install: FROZEN, add: "add --exact" },
  NPM,
];
const ALL_LOCKS = MANAGERS.flatMap((manager) => manager.locks);

export const needs = "package.json";

export async function survey(context: Context): Promise<Survey | undefined> {
  const { project, files } = context;
  const manifestFile = findUp(project.programDirectory, "package.json", "package.yaml");
  if (!manifestFile) return undefined;
  const home = path.dirname(manifestFile);
  const manifest = files.yaml(manifestFile);
  const { manager, root, lockFile } = await findManager(home, context);
  const lockHome = lockFile ? path.dirname(lockFile) : root;
  const lock = lockFile && files.read(lockFile, (text) => ({ versionOf: manager.parse?.(text), berry: isBerry(text) }));
  const berry = lock ? lock.berry : findIn(root, ".yarnrc.yml") !== undefined;
  const member = path.relative(lockHome, home).replaceAll(path.sep, "/");
  // npm and the classic Yarn override nothing that the top package.json itself asks for.
  const appliesOverrides = root !== home || berry || !["npm", "yarn"].includes(manager.name);
  const workspace = { root, manager: manager.name, member: textAt(manifest, "name"), appliesOverrides };
  const tree = walkTree(home, manifest, files);

  const declared: Sighting[] = [];
  const locked: Sighting[] = [];
  const installed: Sighting[] = [];
  const settledElsewhere = new Map<string, string>();
  for (const [name, written] of distinct(dependenciesOf(manifest, "devDependencies"), ([name]) => name)) {
    const present = tree.direct.get(name) ?? inFolder(name, written, home, files);
    const onDisk = present && asSdk(present);
    if (present && !onDisk) continue;
    const request = resolveRequest(name, { spec: written, file: manifestFile }, workspace, files);
    const [, realName = name, spec = ""] = /^(?:npm:(?:(@?[^@]+)@)?)?(.*)$/s.exec(request.spec) ?? [];
    const provider = (onDisk ?? sdkNamed("nodejs", realName))?.provider;
    if (!provider) continue;
    if (request.spec !== written || request.file !== manifestFile) settledElsewhere.set(name, request.file);
    declared.push({ provider, sdk: name, path: request.file, ...npmSpec(spec) });
    const version = lock && (lock.versionOf?.(member, name, request.spec) ?? lock.versionOf?.(member, name, written));
    // Yarn locks a workspace's own packages at a made-up version.
    if (version && version !== "0.0.0-use.local")
      locked.push({ provider, sdk: name, path: lockFile, ...exactSpec(version) });
    if (onDisk) installed.push({ ...onDisk, sdk: name });
  }
  const indirect = indirectSdks(tree, manager, home);

  const others = ALL_LOCKS.filter((name) => !manager.locks.includes(name) && findIn(lockHome, name));
  const stray = lockHome !== home && findIn(home, ...ALL_LOCKS);
  const notes = [
    stray && `${shown(stray)} was not read: ${manager.name} uses only the lock file at the top of the workspace.`,
    lockFile &&
      others.length > 0 &&
      `${others.join(" and ")} lies beside ${shown(lockFile)} and was not read. Keep one lock file: each can give another version.`,
    lockFile && !manager.parse && `${shown(lockFile)} was not read: the doctor does not know Bun's lock files.`,
    findIn(lockHome, ".pnp.cjs") &&
      "Yarn's Plug'n'Play leaves no node_modules to look in, so the lock file stands for what is installed.",
  ];
  const run = (words: string, ...more: string[]): string[][] => [[manager.name, ...words.split(" "), ...more]];
  return {
    manager: manager.name,
    declared,
    locked,
    installed: [...installed, ...indirect.installed],
    copies: indirect.copies,
    notes,
    aboutOnlyReads: true,
    install: locked.length
      ? { commands: run(berry ? "install --immutable" : manager.install), cwd: lockHome }
      : { commands: run("install"), cwd: home },
    pin: ({ sdk }, version) => {
      const file = settledElsewhere.get(sdk);
      if (file)
        return {
          advice: `Set ${sdk} to ${version} in the overrides or the catalog of ${shown(file)}, then run:`,
          commands: run("install"),
          cwd: root,
        };
      const realName = tree.direct.get(sdk)?.name ?? sdk;
      return {
        commands: run(manager.add, `${sdk}@${realName === sdk ? "" : `npm:${realName}@`}${version}`),
        cwd: home,
      };
    },
  };
}

/** The package manager, the top of its workspace, and the one lock file that it reads. */
async function findManager(
  home: string,
  context: Context,
): Promise<{ manager: Manager; root: string; lockFile?: string }> {
  const { project, files } = context;
  const workspace = await workspaceOf(home, context);
  const root = workspace ?? home;
  const named = [
    project.option("packagemanager"),
    textAt(files.json(path.join(root, "package.json")), "packageManager")?.split("@")[0],
    findIn(root, "pnpm-workspace.yaml", "package.yaml") && "pnpm",
  ];
  const [chosen] = named.flatMap((wanted) => MANAGERS.filter(({ name }) => name === wanted));
  const locks = chosen?.locks ?? ALL_LOCKS;
  const found = workspace ? findIn(sharesLock(root, files) ? root : home, ...locks) : findUp(home, ...locks);
  const manager = chosen ?? MANAGERS.find((each) => each.locks.includes(path.basename(found ?? ""))) ?? NPM;
  // The other lock files say which packages they are for. A yarn.lock further up may be another project's.
  const isForeign = manager.name === "yarn" && !findIn(root, "yarn.lock");
  return { manager, root, lockFile: isForeign ? undefined : found };
}

/** A generated SDK is a folder of the project, and can be read before it is installed. */
function inFolder(name: string, spec: string, home: string, files: Files): Installed | undefined {
  const target = /^(?:file|link):(.+)/.exec(spec)?.[1];
  const folder = target && path.resolve(home, target);
  const manifest = folder && files.json(path.join(folder, "package.json"));
  return folder && manifest ? { folder, name, manifest, dependents: [] } : undefined;
}

/** The SDKs that only other packages ask for: the first of each name counts as installed, and any other is a copy. */
function indirectSdks(tree: Tree, manager: Manager, cwd: string): { installed: Sighting[]; copies: Copy[] } {
  const direct = new Set(tree.direct.values());
  const sdks = tree.all.flatMap((found) => {
    const sighting = asSdk(found);
    return sighting ? [{ found, sighting }] : [];
  });
  const installed: Sighting[] = [];
  const copies: Copy[] = [];
  for (const { found, sighting } of sdks.filter(({ found }) => !direct.has(found))) {
    const namesakes = sdks.filter((other) => other.found.name === found.name).map((other) => other.found);
    const first =
      namesakes.find((other) => direct.has(other) || other.folder === tree.resolve(found.name)) ?? namesakes[0];
    if (first === found) {
      installed.push(sighting);
      continue;
    }
    const overrides =
      manager.name === "yarn" ? "resolutions" : manager.name === "pnpm" ? "pnpm.overrides" : "overrides";
    const advice = `Upgrade the package that brought it, or force one version with "${overrides}" in the top package.json. To see who asks for what:`;
    const broughtBy = found.dependents.map((dependent) => describeDependent(dependent, tree));
    copies.push({ ...sighting, broughtBy, fix: { advice, commands: [[manager.name, "why", found.name]], cwd } });
  }
  return { installed, copies };
}
