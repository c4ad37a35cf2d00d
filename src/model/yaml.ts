import type * as Yaml from "js-yaml";

/** The first document of a YAML or JSON text. Nothing if it is malformed: the parser's error would quote the text. */
export function parseYaml(text: string): { document: unknown } | undefined {
  // Loaded here, since most previews parse no YAML.
  // eslint-disable-next-line @typescript-eslint/no-require-imports
  const yaml = require("js-yaml") as typeof Yaml;
  try {
    return { document: yaml.loadAll(text, undefined, { json: true })[0] };
  } catch {
    return undefined;
  }
}
