import path from "node:path";
import { exists, upFrom, type Files } from "../files";
import { at, entriesAt, textAt } from "../formats/data";
import { CORE, extensionBase, pluginField, sdkNamed } from "../names";
import type { Sighting } from "../types";
import { exactSpec } from "../versions";

const PACKAGE_NAME = /^(@[\w~-][\w.~-]*\/)?[\w~-][\w.~-]*$/;
const MOST_PACKAGES = 50_000;

/** An installed package that the program can reach. */
export interface Installed {
  readonly folder: string;
  readonly name: string;
  readonly manifest: unknown;
  /** The first of these lies on the shortest way from the program. */
  readonly dependents: Installed[];
}

export interface Tree {
  /** What the program itself gets for each name that it declares. */
  readonly direct: ReadonlyMap<string, Installed>;
  readonly all: readonly Installed[];
  /** The folder that the program itself would load `name` from. */
  resolve(name: string): string | undefined;
}

export function dependenciesOf(manifest: unknown, ...more: readonly string[]): [name: string, spec: string][] {
  return ["dependencies", "optionalDependencies", "peerDependencies", ...more]
    .flatMap((group) => entriesAt(manifest, group))
    .flatMap(([name, spec]) =>
      PACKAGE_NAME.test(name) && typeof spec === "string" ? [[name, spec] as [string, string]] : [],
    );
}

/** Follows dependencies as Node resolves them, which reads a hoisted tree and pnpm's links alike. */
export function walkTree(start: string, manifest: unknown, files: Files): Tree {
  const resolve = (name: string, from = start): string | undefined => {
    const link = upFrom(from)
      .map((folder) => path.join(folder, "node_modules", name))
      .find(exists);
    return link && files.realPath(link);
  };
  const seen = new Map<string, Installed | undefined>([[start, undefined]]);
  const all: Installed[] = [];
  const visit = (name: string, dependent?: Installed): Installed | undefined => {
    const folder = resolve(name, dependent?.folder);
    if (!folder) return undefined;
    if (!seen.has(folder)) {
      const found = files.json(path.join(folder, "package.json"));
      // A policy pack runs in a process of its own, so its SDK never meets the program's.
      const isPack = textAt(found, "name") === "pulumi-holdfast" || exists(path.join(folder, "PulumiPolicy.yaml"));
      const entry =
        found && !isPack ? { folder, name: textAt(found, "name") ?? name, manifest: found, dependents: [] } : undefined;
      seen.set(folder, entry);
      if (entry) all.push(entry);
    }
    const installed = seen.get(folder);
    if (dependent && !installed?.dependents.includes(dependent)) installed?.dependents.push(dependent);
    return installed;
  };

  const direct = new Map<string, Installed>();
  for (const [name] of dependenciesOf(manifest, "devDependencies")) {
    const installed = visit(name);
    if (installed) direct.set(name, installed);
  }
  for (const dependent of all) {
    if (all.length > MOST_PACKAGES) {
      files.refuse({ path: path.join(start, "node_modules") }, `it holds more than ${MOST_PACKAGES} packages`);
      break;
    }
    for (const [name] of dependenciesOf(dependent.manifest)) visit(name, dependent);
  }
  return { direct, all, resolve };
}

/** The package as an SDK, if it is one. Each resource asks the engine for the `version` in its SDK's package.json. */
export function asSdk({ folder, name, manifest }: Installed): Sighting | undefined {
  const isProvider = at(manifest, "pulumi", "resource") === true;
  const provider = isProvider
    ? (pluginField(at(manifest, "pulumi"), "name") ?? sdkNamed("nodejs", name)?.provider)
    : name === "@pulumi/pulumi" && CORE;
  const base = extensionBase(at(manifest, "pulumi"));
  const version = exactSpec(base ?? textAt(manifest, "version") ?? "unknown");
  return provider ? { provider, sdk: name, path: folder, ...version, isExtension: base !== undefined } : undefined;
}

/** `library 1.2.0 (through app-kit)`: a package, and the dependency of the program that leads to it. */
export function describeDependent(dependent: Installed, tree: Tree): string {
  const direct = new Set(tree.direct.values());
  let top = dependent;
  while (!direct.has(top) && top.dependents[0]) top = top.dependents[0];
  const version = exactSpec(textAt(dependent.manifest, "version") ?? "").version;
  return [dependent.name, version, top !== dependent && `(through ${top.name})`].filter(Boolean).join(" ");
}
