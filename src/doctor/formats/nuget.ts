import { at, entriesAt, Malformed, parseJson, textAt } from "./data";

export interface Resolved {
  readonly name: string;
  readonly version: string;
}

/** packages.lock.json, over all target frameworks. */
export function parseNugetLock(text: string): Resolved[] {
  const lock = parseJson(text);
  if (!at(lock, "dependencies")) throw new Malformed("it is not a lock file of NuGet");
  return entriesAt(lock, "dependencies")
    .flatMap(([, framework]) => entriesAt(framework))
    .flatMap(([name, entry]) => {
      const version = textAt(entry, "resolved");
      return version ? [{ name, version }] : [];
    });
}

/** obj/project.assets.json, which lists what the last restore fetched. */
export function parseAssets(text: string): Resolved[] {
  const assets = parseJson(text);
  if (!at(assets, "libraries")) throw new Malformed("it is not the result of a restore by NuGet");
  return entriesAt(assets, "libraries")
    .filter(([, library]) => at(library, "type") !== "project")
    .map(([key]) => {
      const [name = "", version = ""] = key.split("/");
      return { name, version };
    });
}
