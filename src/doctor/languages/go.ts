import os from "node:os";
import path from "node:path";
import { list } from "../../model/words";
import { exists, findUp, shown, type Files } from "../files";
import { at } from "../formats/data";
import { parseGoFile } from "../formats/go-mod";
import { CORE, distinct, extensionBase, pluginField, sdkNamed } from "../names";
import type { Context, Copy, Sighting, Survey } from "../types";
import { byVersion, ELSEWHERE, exactSpec, type Spec } from "../versions";

type Read = ReturnType<typeof parseGoFile> & { readonly path: string };

export const needs = "go.mod";

export function survey({ project, files, env }: Context): Survey | undefined {
  const modFile = findUp(project.programDirectory, "go.mod");
  if (!modFile) return undefined;
  const empty = { requires: [], replaces: [], uses: [] };
  const read = (file: string): Read => ({ ...(files.read(file, parseGoFile) ?? empty), path: file });
  const cwd = path.dirname(modFile);
  const own = read(modFile);
  const { GOWORK = "" } = env;
  const workFile = GOWORK === "off" ? undefined : ["", "auto"].includes(GOWORK) ? findUp(cwd, "go.work") : GOWORK;
  const modules = workFile ? workspaceModules(read(workFile), own, read, files) : [own];
  const cache =
    env.GOMODCACHE || path.join(env.GOPATH?.split(path.delimiter)[0] || path.join(os.homedir(), "go"), "pkg", "mod");
  // The cache spells a capital letter as `!` and the small one.
  const inCache = (name: string): string =>
    path.join(
      cache,
      name.replace(/[A-Z]/g, (letter) => `!${letter.toLowerCase()}`),
    );

  // The program may import an SDK that only another module of the workspace requires.
  const requires = [...new Set([own, ...modules])].flatMap((file) =>
    file.requires.map((required) => ({ ...required, indirect: required.indirect || file !== own, path: file.path })),
  );
  const found = distinct(requires, ({ module }) => module).flatMap((required) => {
    const { module } = required;
    const named = sdkNamed("go", module);
    if (named?.provider === CORE) return [];
    // Go builds with the highest version that any module of the workspace requires, and then applies replacements.
    const highest = requires
      .filter((other) => other.module === module)
      .reduce((best, other) => (byVersion(exactSpec(other.version), exactSpec(best.version)) > 0 ? other : best));
    const replacement = modules.flatMap((file) =>
      file.replaces
        .filter((replace) => replace.module === module && (replace.only ?? highest.version) === highest.version)
        .sort((a, b) => Number(!a.only) - Number(!b.only))
        .map((replace) => ({ ...replace, path: file.path })),
    )[0];

    const local =
      replacement && !replacement.version && path.resolve(path.dirname(replacement.path), replacement.target);
    if (!named && !local && !module.includes("pulumi")) return [];
    const cached = inCache(`${replacement?.target ?? module}@${replacement?.version ?? highest.version}`);
    const folder = local || [path.join(cwd, "vendor", module), cached].find(exists);
    const plugin = folder && pluginIn(folder, files);
    const provider = (at(plugin, "resource") === true && pluginField(plugin, "name")) || named?.provider;
    if (!provider) return [];
    const sdk = { provider, sdk: module };
    const stamped = pluginField(plugin, "version");
    const isExtension = extensionBase(plugin) !== undefined;
    const chooser = replacement ?? highest;
    const selected = chooser.version ? goSpec(chooser.version) : ELSEWHERE;
    const locked: Sighting = { ...sdk, ...selected, path: chooser.path, line: chooser.line };
    const installed =
      folder && exists(folder)
        ? [{ ...sdk, ...(stamped ? exactSpec(stamped) : selected), path: folder, isExtension }]
        : [];
    const declared: Sighting = { ...sdk, ...goSpec(required.version), path: required.path, line: required.line };
    const next = locked.version && !isExtension ? locked : (installed[0] ?? locked);
    return [{ required, replacement, declared, locked, installed, next }];
  });
  // The services of one SDK share its base module, so the highest of them gives the version to all.
  const sdks = distinct(
    found.toSorted((a, b) => byVersion(b.next, a.next)),
    ({ required }) => baseOf(required.module),
  );
  const imported = (module: string): string[] =>
    requires.filter((other) => !other.indirect && baseOf(other.module) === baseOf(module)).map((other) => other.module);
  const isDirect = ({ required }: (typeof sdks)[number]): boolean => imported(required.module).length > 0;

  // Each major version is a module of its own, so a library can bring an older one along.
  const first = distinct([...sdks.filter(isDirect), ...sdks], ({ locked }) => locked.provider);
  const used = sdks.filter((sdk) => first.includes(sdk) || isDirect(sdk));
  const copies = sdks
    .filter((sdk) => !used.includes(sdk) && sdk.required.path === modFile)
    .map(({ next, required: { module } }): Copy => ({
      ...next,
      fix: {
        advice: "Upgrade the module that brought it. To see which that is:",
        commands: [["go", "mod", "why", "-m", module]],
        cwd,
      },
    }));
  return {
    manager: "Go modules",
    copies,
    notes: [modules.length > 1 && workFile && `The workspace ${shown(workFile)} applies.`],
    // A require is a minimum, and the lock is the version that Go selects.
    declared: used.map(({ declared }) => ({ ...declared, range: declared.version && `>=${declared.version}` })),
    locked: used.map(({ locked }) => locked),
    installed: used.flatMap(({ installed }) => installed),
    next: used.map(({ next }) => next),
    pin: ({ sdk }, version) => {
      const major = Number(version.split(".")[0]);
      const current = imported(sdk).length ? imported(sdk) : [sdk];
      const wanted = current.map((module) => module.replace(/\/v\d+$/, "") + (major > 1 ? `/v${major}` : ""));
      const replacement = sdks.find(({ required }) => required.module === sdk)?.replacement;
      const editor = replacement?.path === workFile ? "work" : "mod";
      const dropped = `-dropreplace=${sdk}${replacement?.only ? `@${replacement.only}` : ""}`;
      const commands = [
        ...(replacement ? [["go", editor, "edit", dropped, path.relative(cwd, replacement.path)]] : []),
        ["go", "get", ...wanted.map((module) => `${module}@v${version}`)],
        ...(exists(path.join(cwd, "vendor")) ? [["go", "mod", "vendor"]] : []),
      ];
      const advice = `Import ${list(wanted)} in place of ${list(current)}, then run:`;
      return { advice: wanted[0] === current[0] ? undefined : advice, commands, cwd };
    },
  };
}

/** The workspace's file, whose replacements come first, and its modules. Go refuses to build a module that it leaves out. */
function workspaceModules(work: Read, own: Read, read: (file: string) => Read, files: Files): Read[] {
  const members = new Set(work.uses.map((use) => files.realPath(path.resolve(path.dirname(work.path), use, "go.mod"))));
  if (members.delete(files.realPath(own.path)))
    return [work, own, ...[...members].flatMap((member) => (member ? read(member) : []))];
  if (!files.unreadable.length) {
    const remedy = "Add it with `go work use`, or set GOWORK=off";
    files.refuse(work, `it does not use the module of ${shown(own.path)}, so Go will not build that. ${remedy}`);
  }
  return [own];
}

/** The file in which an SDK names its provider, where Pulumi looks for it. */
function pluginIn(folder: string, files: Files): unknown {
  const inside = (parent: string): string[] => files.list(parent).map((name) => path.join(parent, name));
  const places = [folder, ...inside(path.join(folder, "go")), ...inside(folder)];
  const file = places.map((place) => path.join(place, "pulumi-plugin.json")).find(exists);
  return file && files.json(file);
}

/** `…-sdk/network/v3` belongs to `…-sdk/v3`. */
function baseOf(module: string): string {
  return module.replace(/(?<=-native-sdk)\/(?!v\d+$)\w+/, "");
}

/** A pseudo-version names a commit, and says little of the release that it is near. */
function goSpec(version: string): Spec {
  return /\d{14}-[0-9a-f]{12}$/.test(version) ? { text: exactSpec(version).text } : exactSpec(version);
}
