import os from "node:os";
import path from "node:path";
import { exists, findUp, shown } from "../files";
import { parseGoFile } from "../formats/go-mod";
import { CORE, distinct, pluginField, sdkNamed } from "../names";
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
  const workFile = env.GOWORK === "off" ? undefined : env.GOWORK || findUp(cwd, "go.work");
  const work = workFile ? [read(workFile)] : [];
  const members = work.flatMap(({ uses, path: file }) =>
    [...new Set(uses)].map((use) => read(path.resolve(path.dirname(file), use, "go.mod"))),
  );
  const modules = [...work, own, ...members];
  const cache =
    env.GOMODCACHE || path.join(env.GOPATH?.split(path.delimiter)[0] || path.join(os.homedir(), "go"), "pkg", "mod");
  // The cache spells a capital letter as `!` and the small one.
  const inCache = (name: string): string =>
    path.join(
      cache,
      name.replace(/[A-Z]/g, (letter) => `!${letter.toLowerCase()}`),
    );

  const sdks = own.requires.flatMap((required) => {
    const { module } = required;
    const sdk = sdkNamed("go", module);
    if (!sdk || sdk.provider === CORE) return [];
    // Go builds with the highest version that any module of the workspace requires, and then applies replacements.
    const highest = modules
      .flatMap((file) => file.requires.map((other) => ({ ...other, path: file.path })))
      .filter((other) => other.module === module)
      .reduce((best, other) => (byVersion(exactSpec(other.version), exactSpec(best.version)) > 0 ? other : best));
    const replacement = modules.flatMap((file) =>
      file.replaces
        .filter((replace) => replace.module === module && (replace.only ?? highest.version) === highest.version)
        .sort((a, b) => Number(!a.only) - Number(!b.only))
        .map((replace) => ({ ...replace, path: file.path })),
    )[0];

    const folder =
      replacement && !replacement.version
        ? path.resolve(path.dirname(replacement.path), replacement.target)
        : [
            path.join(cwd, "vendor", module),
            inCache(`${replacement?.target ?? module}@${replacement?.version ?? highest.version}`),
          ].find(exists);
    const plugin =
      folder &&
      files
        .list(path.join(folder, "go"))
        .map((name) => files.json(path.join(folder, "go", name, "pulumi-plugin.json")))
        .find(Boolean);
    const stamped = pluginField(plugin, "version");
    const chooser = replacement ?? highest;
    const selected = chooser.version ? goSpec(chooser.version) : ELSEWHERE;
    const locked: Sighting = { ...sdk, ...selected, path: chooser.path, line: chooser.line };
    const installed =
      folder && exists(folder) ? [{ ...sdk, ...(stamped ? exactSpec(stamped) : selected), path: folder }] : [];
    const declared: Sighting = { ...sdk, ...goSpec(required.version), path: modFile, line: required.line };
    return [
      { required, replacement, declared, locked, installed, next: locked.version ? locked : (installed[0] ?? locked) },
    ];
  });

  // Each major version is a module of its own, so a library can bring an older one along.
  const first = distinct(
    sdks.toSorted((a, b) => Number(a.required.indirect) - Number(b.required.indirect)),
    ({ locked }) => locked.provider,
  );
  const used = sdks.filter((sdk) => first.includes(sdk) || !sdk.required.indirect);
  const copies = sdks
    .filter((sdk) => !used.includes(sdk))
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
    notes: [workFile && `The workspace ${shown(workFile)} applies.`],
    // A require is a minimum, and the lock is the version that Go selects.
    declared: used.map(({ declared }) => ({ ...declared, range: declared.version && `>=${declared.version}` })),
    locked: used.map(({ locked }) => locked),
    installed: used.flatMap(({ installed }) => installed),
    next: used.map(({ next }) => next),
    pin: ({ sdk }, version) => {
      const major = Number(version.split(".")[0]);
      const module = sdk.replace(/\/v\d+$/, "") + (major > 1 ? `/v${major}` : "");
      const replacement = sdks.find(({ required }) => required.module === sdk)?.replacement;
      const editor = replacement?.path === workFile ? "work" : "mod";
      const dropped = `-dropreplace=${sdk}${replacement?.only ? `@${replacement.only}` : ""}`;
      const commands = [
        ...(replacement ? [["go", editor, "edit", dropped, path.relative(cwd, replacement.path)]] : []),
        ["go", "get", `${module}@v${version}`],
        ...(exists(path.join(cwd, "vendor")) ? [["go", "mod", "vendor"]] : []),
      ];
      return { advice: module === sdk ? undefined : `Import ${module} in place of ${sdk}, then run:`, commands, cwd };
    },
  };
}

/** A pseudo-version names a commit, and says little of the release that it is near. */
function goSpec(version: string): Spec {
  return /\d{14}-[0-9a-f]{12}$/.test(version) ? { text: exactSpec(version).text } : exactSpec(version);
}
