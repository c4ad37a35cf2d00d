import path from "node:path";
import { findUp, shown, shownPlace } from "../files";
import { expand, textAt } from "../formats/data";
import { parseAssets, parseNugetLock, type Resolved } from "../formats/nuget";
import { lineOf, parseXml, select, valueOf, type Element } from "../formats/xml";
import { distinct, sdkNamed } from "../names";
import type { Context, Sighting, Survey } from "../types";
import { admits, exactSpec, intervalSpec, lowestOf } from "../versions";

const PROJECT_FILE = /\.(cs|fs|vb)proj$/i;

export const needs = ".csproj, .fsproj or .vbproj";

export function survey({ project, files }: Context): Survey | undefined {
  const cwd = project.programDirectory;
  const main = path.basename(textAt(project.document, "main") ?? "");
  const names = PROJECT_FILE.test(main) ? [main] : files.list(cwd).filter((name) => PROJECT_FILE.test(name));
  if (!names[0]) return undefined;
  const projectFile = path.join(cwd, names[0]);
  // In the order in which MSBuild reads them, so the last word counts.
  const above = (name: string): string | undefined => findUp(cwd, `Directory.${name}`);
  const documents = [above("Build.props"), above("Packages.props"), projectFile, above("Build.targets")]
    .filter((file) => file !== undefined)
    .map((file) => ({ file, root: files.read(file, parseXml) }));
  const properties = new Map(
    documents
      .flatMap(({ root }) => select(root, "PropertyGroup", "*"))
      .map(({ name, text }) => [name.toLowerCase(), text.trim()]),
  );
  const items = (kind: string): { file: string; element: Element; name: string }[] =>
    documents.flatMap(({ file, root }) =>
      [...select(root, "ItemGroup", kind), ...select(root, "Choose", "When", "ItemGroup", kind)].map((element) => ({
        file,
        element,
        name: valueOf(element, "Include") ?? valueOf(element, "Update") ?? "",
      })),
    );
  const references = items("PackageReference");
  const central = items("PackageVersion");

  const included = references.filter(({ element }) => valueOf(element, "Include"));
  const declared = distinct(included, ({ name }) => name.toLowerCase()).flatMap((reference): Sighting[] => {
    const sdk = sdkNamed("dotnet", reference.name);
    if (!sdk) return [];
    const versionOf = ({ element }: typeof reference): string | undefined =>
      valueOf(element, "VersionOverride") ?? valueOf(element, "Version");
    const namesakes = [...central, ...references].filter(({ name }) => name.toLowerCase() === sdk.sdk.toLowerCase());
    const source = namesakes.findLast(versionOf) ?? reference;
    const written = expand(versionOf(source) ?? "", /\$\(([\w.-]+)\)/g, (name) => properties.get(name.toLowerCase()));
    return [{ ...sdk, ...intervalSpec(written), path: source.file, line: lineOf(source.element) }];
  });
  const resolvedIn = (file: string, parse: (text: string) => Resolved[]): Sighting[] =>
    distinct(files.read(file, parse) ?? [], ({ name, version }) => `${name}/${version}`).flatMap(
      ({ name, version }) => {
        const sdk =
          declared.find((wanted) => wanted.sdk.toLowerCase() === name.toLowerCase()) ?? sdkNamed("dotnet", name);
        return sdk ? [{ provider: sdk.provider, sdk: sdk.sdk, ...exactSpec(version), path: file }] : [];
      },
    );
  const locked = resolvedIn(path.join(cwd, "packages.lock.json"), parseNugetLock);
  const installed = resolvedIn(path.join(cwd, "obj", "project.assets.json"), parseAssets);

  // Every preview restores. NuGet takes the lowest version allowed; only a wildcard floats, and stays where it last was.
  const restored = declared.map((wanted): Sighting => {
    const lowest = /\*|^\(/.test(wanted.text) ? undefined : lowestOf(wanted);
    const last = [...locked, ...installed].find(
      ({ sdk, version }) => sdk === wanted.sdk && version && admits(wanted, version),
    );
    return lowest ? { ...wanted, ...exactSpec(lowest) } : (last ?? wanted);
  });
  return {
    manager: "NuGet",
    declared,
    locked,
    installed,
    next: distinct([...restored, ...locked, ...installed], ({ sdk }) => sdk),
    notes: [names.length > 1 && `Of ${names.length} project files, only ${shown(projectFile)} was read.`],
    pin: ({ sdk }, version) => {
      const place = declared.find((wanted) => wanted.sdk === sdk);
      const file = `.${path.sep}${names[0]}`;
      if (!place || place.path === projectFile)
        return { commands: [["dotnet", "add", file, "package", sdk, "--version", version]], cwd };
      const advice = `Set the version of ${sdk} to ${version} in ${shownPlace(place)}, then run:`;
      return { advice, commands: [["dotnet", "restore", file]], cwd };
    },
  };
}
