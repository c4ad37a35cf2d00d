import type * as Yaml from "js-yaml";

/** The first document of a YAML or JSON text. Nothing if it is malformed: the parser's error would quote the text. */
export function parseYaml(text: string): { document: unknown } | undefined {
  try {
    return { document: parseJson(text) ?? loadAll(text)[0] };
  } catch {
    return undefined;
  }
}

/** Every document of a YAML text. Nothing if it is malformed. */
export function parseYamlDocuments(text: string): unknown[] | undefined {
  try {
    return loadAll(text);
  } catch {
    return undefined;
  }
}

function parseJson(text: string): unknown {
  try {
    return text.startsWith("{") ? JSON.parse(text) : undefined;
  } catch {
    return undefined;
  }
}

function loadAll(text: string): unknown[] {
  // Loaded here, since most previews parse no YAML.
  // eslint-disable-next-line @typescript-eslint/no-require-imports
  const yaml = require("js-yaml") as typeof Yaml & { types: { merge: Yaml.Type } };
  // The default schema would make a date of a name such as 2027-01-31.
  return yaml.loadAll(text, undefined, {
    json: true,
    schema: yaml.CORE_SCHEMA.extend({ implicit: [yaml.types.merge] }),
  });
}
