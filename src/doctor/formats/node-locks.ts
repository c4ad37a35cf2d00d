import { asTable, at, entriesAt, linesOf, Malformed, parseJson, parseYaml, parseYarnSyntax, textAt } from "./data";

/** The version locked for a dependency, which the package in the folder `member` (relative to the lock file) declares as `spec`. */
export type NodeLock = (member: string, name: string, spec: string) => string | undefined;

export function parseNpmLock(text: string): NodeLock {
  const lock = asTable(parseJson(text));
  if (!at(lock, "packages") && !at(lock, "dependencies") && !at(lock, "lockfileVersion"))
    throw new Malformed("it is not a lock file of npm");
  return (member, name) => {
    if (!at(lock, "packages"))
      return member ? undefined : textAt(lock, "dependencies", name, "version")?.replace(/^npm:.+@/, "");
    if (!at(lock, "packages", member)) return undefined;
    const folders = member ? member.split("/") : [];
    for (let depth = folders.length; depth >= 0; depth--) {
      const entry = at(lock, "packages", [...folders.slice(0, depth), "node_modules", name].join("/"));
      if (entry)
        return textAt(at(entry, "link") ? at(lock, "packages", textAt(entry, "resolved") ?? "") : entry, "version");
    }
    return undefined;
  };
}

export function parsePnpmLock(text: string): NodeLock {
  const lock = parseYaml(text);
  if (!at(lock, "lockfileVersion")) throw new Malformed("it is not a lock file of pnpm");
  return (member, name) => {
    const importer = at(lock, "importers") ? at(lock, "importers", member || ".") : !member && lock;
    const entry = ["dependencies", "devDependencies", "optionalDependencies"]
      .map((group) => at(importer, group, name))
      .find(Boolean);
    // Peers follow the version, after `(` or in older files `_`. An alias puts the real name before it.
    const reference = textAt(entry, "version") ?? textAt(entry);
    return reference && (/^(?:\/?(?:@[\w.-]+\/)?[\w.-]+[@/])??(\d+\.\d+\.\d[^(_]*)/.exec(reference)?.[1] ?? reference);
  };
}

export function isBerry(text: string): boolean {
  return /^"?__metadata"?:/m.test(text);
}

export function parseYarnLock(text: string): NodeLock {
  const tidy = linesOf(text)
    .map((line) => line.trimEnd())
    .join("\n");
  // The parser tells the classic syntax by this comment, which Yarn itself does not need.
  const entries = entriesAt(parseYarnSyntax(isBerry(text) ? tidy : `# yarn lockfile v1\n${tidy}`));
  if (entries.some(([, entry]) => !textAt(entry, "version"))) throw new Malformed("an entry in it has no version");
  const versions = new Map(
    entries.flatMap(([key, entry]) => key.split(", ").map((request) => [request, textAt(entry, "version")])),
  );
  return (_, name, spec) => versions.get(`${name}@${spec}`) ?? versions.get(`${name}@npm:${spec}`);
}
