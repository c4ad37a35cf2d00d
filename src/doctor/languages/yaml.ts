import path from "node:path";
import { packageOf } from "../../model/urn";
import { findIn, shown } from "../files";
import { at, entriesAt, textAt } from "../formats/data";
import { CORE, distinct, pluginField } from "../names";
import type { Context, Sighting, Survey } from "../types";
import { ANY, exactSpec } from "../versions";

export const needs = "Pulumi.yaml";

/** A YAML program has no SDK: one `version` anywhere in it chooses the plugin for all of that provider's resources. */
export function survey({ project, files }: Context): Survey | undefined {
  const file = findIn(project.programDirectory, "Main.json", "Main.yaml", "Pulumi.yaml") ?? project.file;
  if (!file) return undefined;
  const isCompiled = project.option("compiler") !== undefined;
  const program = file === project.file ? project.document : files.yaml(file);
  const sighting = (provider: string, version: string | undefined, where: string): Sighting => ({
    provider,
    sdk: provider,
    path: where,
    ...(version ? exactSpec(version) : ANY),
  });

  const resources = entriesAt(program, "resources").map(([, resource]) => [
    textAt(resource, "type"),
    textAt(resource, "options", "version"),
  ]);
  const calls = invokesIn(program).map((call) => [textAt(call, "function"), textAt(call, "options", "version")]);
  const packages = entriesAt(project.document, "packages").map(([name, entry]) => {
    const source = textAt(entry) ?? textAt(entry, "source") ?? "";
    const version = textAt(entry, "version") ?? /@(v?\d[\w.+-]*)$/.exec(source)?.[1];
    // An extension has a name of its own, and runs in the provider that is its source.
    const provider = at(entry, "extensions") ? path.posix.basename(source.replace(/@[^/]*$/, "")) : name;
    return { ...sighting(provider, at(entry, "parameters") ? undefined : version, project.file ?? file), sdk: name };
  });
  const inProgram = [...resources, ...calls]
    .flatMap(([token, version]) => (token ? [sighting(packageOf(token), version, file)] : []))
    .filter((found) => !packages.some(({ sdk, provider }) => sdk === found.sdk && provider !== sdk));
  // `pulumi package add` writes these.
  const inside = (folder: string): string[] => files.list(folder).map((name) => path.join(folder, name));
  const sdkFiles = inside(path.join(project.programDirectory, "sdks")).flatMap(inside);
  const locked = sdkFiles.flatMap((lockFile) => {
    const plugin = lockFile.endsWith(".yaml") && files.yaml(lockFile);
    const name = at(plugin, "packageDeclarationVersion") ? pluginField(plugin, "name") : undefined;
    const sdk = path.basename(path.dirname(lockFile));
    return name ? { ...sighting(name, pluginField(plugin, "version"), lockFile), sdk } : [];
  });

  const all = distinct(
    [...inProgram, ...packages].filter(({ provider }) => provider !== CORE),
    ({ provider, text }) => `${provider} ${text}`,
  );
  const versioned = new Set(all.filter(({ text }) => text !== ANY.text).map(({ provider }) => provider));
  const declared = all.filter(({ provider, text }) => text !== ANY.text || !versioned.has(provider));
  // With no version the engine takes the newest plugin that it finds, on whatever machine it runs.
  const unlocked = declared.filter(({ sdk }) => locked.every((held) => held.sdk !== sdk));
  const next = [...locked, ...unlocked].map((found) =>
    found.text === ANY.text ? { ...found, text: "any installed plugin", range: undefined } : found,
  );
  return {
    manager: "YAML",
    declared,
    locked,
    next,
    installed: [],
    aboutOnlyReads: !isCompiled,
    notes: [isCompiled && "The program comes from a compiler, which the doctor does not run."],
    pin: ({ provider }, version) =>
      locked.some((held) => held.provider === provider)
        ? { commands: [["pulumi", "package", "add", `${provider}@${version}`]], cwd: project.root }
        : {
            advice: `Write version: ${version} in the options of the ${provider} provider and its resources in ${shown(file)}.`,
          },
  };
}

function invokesIn(program: unknown): unknown[] {
  // A set visits each value once, however often aliases repeat it.
  const values = new Set([program]);
  for (const value of values) {
    for (const child of Object.values(value ?? {})) if (typeof child === "object") values.add(child);
  }
  return [...values].map((value) => at(value, "fn::invoke")).filter(Boolean);
}
