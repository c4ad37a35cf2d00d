import path from "node:path";
import { findIn, findUp, shown, type Files } from "../files";
import { textAt } from "../formats/data";
import { isBerry, parseNpmLock, parsePnpmLock, parseYarnLock, type NodeLock } from "../formats/node-locks";
import { distinct, sdkNamed } from "../names";
import type { Context, Copy, Sighting, Survey } from "../types";
import { exactSpec, npmSpec } from "../versions";
import { asSdk, dependenciesOf, describeDependent, walkTree, type Tree } from "./node-tree";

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

export function survey({ project, files }: Context): Survey | undefined {
  const manifestFile = findUp(project.programDirectory, "package.json", "package.yaml");
  if (!manifestFile) return undefined;
  const home = path.dirname(manifestFile);
  const manifest = files.yaml(manifestFile);
  const chosen = MANAGERS.find(({ name }) => name === project.option("packagemanager"));
  const nearestLock = findUp(home, ...(chosen?.locks ?? ALL_LOCKS));
  const manager = chosen ?? MANAGERS.find(({ locks }) => locks.includes(path.basename(nearestLock ?? ""))) ?? NPM;
  const lockHome = nearestLock ? path.dirname(nearestLock) : home;
  const lock =
    nearestLock && manager.parse
      ? files.read(nearestLock, (text) => ({ versionOf: manager.parse?.(text), berry: isBerry(text) }))
      : undefined;
  const member = path.relative(lockHome, home).replaceAll(path.sep, "/");
  const tree = walkTree(home, manifest, files);

  const [declared, locked, installed]: [Sighting[], Sighting[], Sighting[]] = [[], [], []];
  for (const [name, written] of distinct(dependenciesOf(manifest, "devDependencies"), ([name]) => name)) {
    const [, realName = name, spec = ""] =
      /^(?:npm:(@?[^@]+)@)?(.*)$/s.exec(fromCatalog(name, written, home, files)) ?? [];
    const present = tree.direct.get(name);
    const onDisk = present && asSdk(present);
    const provider = (present ? onDisk : sdkNamed("nodejs", realName))?.provider;
    if (!provider) continue;
    declared.push({ provider, sdk: name, path: manifestFile, ...npmSpec(spec) });
    const version = lock?.versionOf?.(member, name, written);
    // Yarn locks a workspace's own packages at a made-up version.
    if (nearestLock && version && version !== "0.0.0-use.local")
      locked.push({ provider, sdk: name, path: nearestLock, ...exactSpec(version) });
    if (onDisk) installed.push({ ...onDisk, sdk: name });
  }
  const indirect = indirectSdks(tree, manager, home);

  const others = ALL_LOCKS.filter((name) => !manager.locks.includes(name) && findIn(lockHome, name));
  const notes = [
    nearestLock &&
      others.length > 0 &&
      `${others.join(" and ")} lies beside ${shown(nearestLock)} and was not read. Keep one lock file: each can give another version.`,
    nearestLock && !manager.parse && `${shown(nearestLock)} was not read: the doctor does not know Bun's lock files.`,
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
      ? { commands: run(lock?.berry ? "install --immutable" : manager.install), cwd: lockHome }
      : { commands: run("install"), cwd: home },
    pin: ({ sdk }, version) => {
      const realName = tree.direct.get(sdk)?.name ?? sdk;
      return {
        commands: run(manager.add, `${sdk}@${realName === sdk ? "" : `npm:${realName}@`}${version}`),
        cwd: home,
      };
    },
  };
}

/** pnpm's `catalog:` stands for a range in the workspace's file. */
function fromCatalog(name: string, spec: string, home: string, files: Files): string {
  const file = spec.startsWith("catalog:") && findUp(home, "pnpm-workspace.yaml");
  if (!file) return spec;
  const [workspace, catalog] = [files.yaml(file), spec.slice("catalog:".length) || "default"];
  return (
    textAt(workspace, "catalogs", catalog, name) ??
    (catalog === "default" ? textAt(workspace, "catalog", name) : undefined) ??
    spec
  );
}

/** The SDKs that only other packages ask for: the first of each name counts as installed, and any other is a copy. */
function indirectSdks(tree: Tree, manager: Manager, cwd: string): { installed: Sighting[]; copies: Copy[] } {
  const direct = new Set(tree.direct.values());
  const sdks = tree.all.flatMap((found) => {
    const sighting = asSdk(found);
    return sighting ? [{ found, sighting }] : [];
  });
  const [installed, copies]: [Sighting[], Copy[]] = [[], []];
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
